title: Every kind of part and figure
seed: 3
glossary: {wobble: A small move to and fro.}
questions:
  - id: numbers
    text: Some numbers, written out.
    parts:
      - name: third
        prompt: Give a third.
        answer: 1/3
        mistakes: [{answer: 3, did: turned it over, says: Divide 1 by 3.}]
      - {name: rough, prompt: Give π roughly., answer: 3.1416, tolerance: 0.01}
      - {name: nothing, prompt: Give nought., answer: 0}
      - {name: tiny, prompt: Give the slope far out., answer: exp(-20)}
      - {name: batches, prompt: How many batches?, type: count, answer: 1257}
      - name: close
        prompt: Give the new loss.
        answer: 16.245
        mistakes: [{answer: 16.26, did: added too much}]
      - {name: v, answer: [0.5, -1], mistakes: [{answer: [0.5, 1], did: lost a sign}]}
      - {name: M, answer: [[1, 2, 1/7], [3, -4, 0.00125]]}
  - id: words
    text: Read the figures.
    figures:
      - plot:
          x_label: epoch
          y_label: loss
          series:
            - {label: training, points: [[1, 2], [2, 1.1], [3, 0.7], [4, 0.5], [5, 0.4]]}
            - {label: validation, points: [[1, 2.2], [2, 1.4], [3, 1.2], [4, 1.3], [5, 1.6]]}
            - {label: A, joined: false, points: [[3, 1.2]]}
      - table: [[epoch, 1, 2, 3], [loss, 2.2, 1.4, 1.2]]
      - code: |
          for x, y in loader:
              loss = criterion(model(x), y)  # a comment that is so long that it has to wrap onto the following line of the page

              print(f"{loss:.3f}")
    parts:
      - name: keep
        prompt: Which epoch do you keep?
        options:
          - {text: The third., right: true}
          - {text: The last., says: Training loss always falls.}
          - The first.
      - name: loop
        prompt: Put the loop in order.
        code: true
        lines: [opt.zero_grad(), loss = f(x), loss.backward(), opt.step()]
        also: [B A C D]
        mistakes: [{answer: D C, did: stepped first, says: A step needs gradients.}]
      - name: g
        prompt: Differentiate x³.
        type: formula
        answer: 3*x^2
        symbols: [x]
        mistakes:
          - {answer: x^2, did: dropped the 3}
          - {answer: 3*x^3, did: kept the power}
          - {answer: x*x*3, did: wrote it oddly}
      - {name: h, prompt: Differentiate √x., type: formula, answer: 1/(2*sqrt(x)), symbols: [x]}
  - id: wide
    problem:
      kind: network
      layers:
        - {weights: [[1, 0.5], [-1, 2], [0.5, 0.5]], biases: [0, 1, -1], activation: tanh}
        - {weights: [[1, 2, -1], [0.5, -1, 1]], activation: softmax}
      x: [[1, 2], [0.5, -1]]
      y: [[1, 0], [0, 1]]
      loss: cross-entropy
      update: {rule: spectral, rate: 0.1}
    parts: [R, dR/dW2_1_1, new_W1_1_2]
  - id: graph
    problem:
      kind: graph
      inputs: {x: -2, y: 5, z: -4}
      nodes: {q: x + y, p: "max(q, z)^2", r: sigmoid(x) / q, f: p * z + r - x}
      update: {rule: adam, rate: 0.1}
      steps: 2
    parts: [f, df/dx, x_t2]
