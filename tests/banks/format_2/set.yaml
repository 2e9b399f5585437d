format: 2
students: 3
title: Week 4
seed: 0
papers:
- student:
    label: '1001'
    name: Ada Lovelace
    identity: {Name: Ada Lovelace, Student ID: '1001', Email: ada@example.edu}
    ids: {NUMBER 1: '1001', EMAIL 1: ada@example.edu}
  questions:
  - id: chain
    topic: backprop
    level: 1
    kind: first-step-back
    text: The forward pass is done. Start back from the loss, to find a weight's gradient.
    given: z₁ = w₁₀ + w₁₁·x and A₁ = ReLU(z₁), and unit 2 likewise; f = β₀ + β₁·A₁ + β₂·A₂. The residual is e = y − f, and the loss is R = ½e². x = 2, y = 3, w₁₀ = 3, w₁₁ = −3, w₂₀ = 0.5, w₂₁ = 0.5, β₀ = −3, β₁ = 3, β₂ = 1.5, z₁ = −3, z₂ = 1.5, A₁ = 0, A₂ = 1.5, f = −0.75, e = 3.75
    problem:
      kind: network
      layers:
      - {weights: [[-3], [0.5]], biases: [3, 0.5], activation: relu}
      - {weights: [[3, 1.5]], biases: [-3], activation: linear}
      x: [[2]]
      y: [[3]]
      loss: half-squared
    show: [z1, z2, A1, A2, f, e]
    parts:
    - {name: dR/df, answer: -3.75}
    - {name: dR/dbeta2, answer: -5.625}
    working:
    - ∂R/∂f = −e = −3.75
    - ∂R/∂β₂ = ∂R/∂f · A₂ = −3.75 × 1.5 = −5.625
  - id: q2
    text: Add 52 and 517.
    variables: {a: 52, b: 517}
    steps:
    - {name: s, formula: a + b}
    show: []
    parts:
    - {name: s, answer: 569}
    working:
    - s = a + b = 52 + 517 = 569
  - id: q3
    topic: pytorch-loop
    level: 2
    kind: predict-a-run
    text: loss_fn is nn.CrossEntropyLoss(). The model gives logits of shape (64, 10), and y holds class numbers, with shape (64,).
    figures:
    - code: |-
        for x, y in loader:
            pred = model(x)
            loss = loss_fn(pred, y)
            loss.backward()
            optimizer.step()
    parts:
    - name: effect
      prompt: This loop may have a bug. What happens when it runs?
      type: choice
      options:
      - text: Each step uses its own batch's gradient and no other.
        id: gradient-replaced
        did: had backward() replace the stored gradient
        says: backward() adds to what each .grad holds, and only zero_grad() clears it.
      - text: Each step uses the first batch's gradient over again.
        id: gradient-stuck
        did: had backward() leave a filled .grad alone
        says: backward() adds to what each .grad holds, and only zero_grad() clears it.
      - text: Each step uses the sum of all the gradients so far.
      - text: The second backward() stops with an error.
        id: error-expected
        did: expected PyTorch to stop with an error
        says: backward() adds to what each .grad holds, and only zero_grad() clears it.
      answer: C
      hint: PyTorch does just what each line says, and does not check that it makes sense.
      why: There is no zero_grad(). backward() adds to what each .grad holds, and only zero_grad() clears it. Nothing stops with an error, which is why this bug is so easy to miss.
      skill: finding bugs in a loop
    working:
    - 'The answer is C: Each step uses the sum of all the gradients so far.'
    - There is no zero_grad(). backward() adds to what each .grad holds, and only zero_grad() clears it. Nothing stops with an error, which is why this bug is so easy to miss.
  - id: q4
    topic: overfitting
    level: 1
    kind: best-epoch
    text: A network trained for 12 epochs, and its weights were saved after each one.
    figures:
    - plot:
        x_label: epoch
        y_label: loss
        series:
        - {label: validation, joined: true, points: [[1, 86], [2, 73], [3, 62], [4, 53], [5, 57], [6, 50], [7, 57], [8, 58], [9, 64], [10, 68], [11, 68], [12, 74]]}
        - {label: training, joined: true, points: [[1, 72], [2, 51], [3, 37], [4, 28], [5, 21], [6, 16], [7, 13], [8, 10], [9, 8], [10, 6], [11, 5], [12, 4]]}
    - {table: [[epoch, '1', '2', '3', '4', '5', '6', '7', '8', '9', '10', '11', '12'], [validation, '86', '73', '62', '53', '57', '50', '57', '58', '64', '68', '68', '74'], [training, '72', '51', '37', '28', '21', '16', '13', '10', '8', '6', '5', '4']]}
    steps:
    - name: best_epoch
      formula: '6'
      meaning: the epoch to keep
      why: The validation loss stands in for new data, so keep the epoch where it is lowest.
      skill: reading loss curves
      mistakes:
      - id: best-by-training-loss
        formula: '12'
        did: judged by the training loss
        says: The training loss falls even while a network overfits. Go by the validation loss.
      - id: first-rise-for-best
        formula: '4'
        did: went by the first rise, not the best epoch
        says: The validation loss rises after that, but then goes lower.
    parts:
    - name: best_epoch
      prompt: Which epoch's weights should you keep?
      type: count
      answer: 6
      why: The validation loss is lowest, at 50, after epoch 6.
    working:
    - best epoch = 6
    - The validation loss is lowest, at 50, after epoch 6.
  - id: q5
    topic: graphs
    level: 1
    kind: two-paths
    text: x is used twice. The gradient of the output f has come back as far as p and q.
    given: b = −4, x = 3, p = 9, q = −12, f = −108, ∂f/∂p = −12, ∂f/∂q = 9
    problem:
      kind: graph
      inputs: {b: -4, x: 3}
      nodes: {p: x^2, q: x*b, f: p*q}
    show: [p, q, f, df/dp, df/dq]
    parts:
    - {name: df/dx, answer: -108}
    working:
    - ∂f/∂x = 2 · ∂f/∂p · x + ∂f/∂q · b = 2 × (−12) × 3 + 9 × (−4) = −108
- student:
    label: '1002'
    name: Ben Núñez
    identity: {Name: Ben Núñez, Student ID: '1002', Email: ben@example.edu}
    ids: {NUMBER 1: '1002', EMAIL 1: ben@example.edu}
  questions:
  - id: chain
    topic: backprop
    level: 1
    kind: first-step-back
    text: The forward pass is done. Start back from the loss, to find a weight's gradient.
    given: z₁ = w₁₀ + w₁₁·x and A₁ = ReLU(z₁), and unit 2 likewise; f = β₀ + β₁·A₁ + β₂·A₂. The residual is e = y − f, and the loss is R = ½e². x = −2, y = 10, w₁₀ = −3, w₁₁ = 0.5, w₂₀ = 0.5, w₂₁ = −3, β₀ = 2, β₁ = 0.5, β₂ = 2, z₁ = −4, z₂ = 6.5, A₁ = 0, A₂ = 6.5, f = 15, e = −5
    problem:
      kind: network
      layers:
      - {weights: [[0.5], [-3]], biases: [-3, 0.5], activation: relu}
      - {weights: [[0.5, 2]], biases: [2], activation: linear}
      x: [[-2]]
      y: [[10]]
      loss: half-squared
    show: [z1, z2, A1, A2, f, e]
    parts:
    - {name: dR/df, answer: 5}
    - {name: dR/dbeta2, answer: 32.5}
    working:
    - ∂R/∂f = −e = −(−5) = 5
    - ∂R/∂β₂ = ∂R/∂f · A₂ = 5 × 6.5 = 32.5
  - id: q2
    text: Add 83 and 946.
    variables: {a: 83, b: 946}
    steps:
    - {name: s, formula: a + b}
    show: []
    parts:
    - {name: s, answer: 1029}
    working:
    - s = a + b = 83 + 946 = 1029
  - id: q3
    topic: pytorch-loop
    level: 2
    kind: predict-a-run
    text: loss_fn is nn.MSELoss(). The model gives predictions of shape (16, 1), and y holds targets, with shape (16,).
    figures:
    - code: |-
        for x, y in loader:
            pred = model(x).squeeze(1)
            loss = loss_fn(pred, y)
            opt.zero_grad()
            loss.backward()
    parts:
    - name: effect
      prompt: This loop may have a bug. What happens when it runs?
      type: choice
      options:
      - text: It runs with no error, but every weight becomes 0.
        id: zero-grad-resets-weights
        did: had zero_grad() reset the weights
        says: zero_grad() touches only the gradients. The weights keep their values.
      - text: It stops with an error, as the gradients were never used.
        id: error-expected
        did: expected PyTorch to stop with an error
        says: Nothing checks that a gradient gets used.
      - text: It trains, since backward() moves the weights itself.
        id: backward-moves-weights
        did: had backward() move the weights
        says: backward() only fills in each .grad. The weights move when step() is called.
      - text: It runs with no error, but the weights never change.
      answer: D
      hint: PyTorch does just what each line says, and does not check that it makes sense.
      why: There is no step(). backward() only fills in each .grad. The weights move when step() is called. Nothing stops with an error, which is why this bug is so easy to miss.
      skill: finding bugs in a loop
    working:
    - 'The answer is D: It runs with no error, but the weights never change.'
    - There is no step(). backward() only fills in each .grad. The weights move when step() is called. Nothing stops with an error, which is why this bug is so easy to miss.
  - id: q4
    topic: overfitting
    level: 1
    kind: best-epoch
    text: A network trained for 12 epochs, and its weights were saved after each one.
    figures:
    - plot:
        x_label: epoch
        y_label: loss
        series:
        - {label: validation, joined: true, points: [[1, 80], [2, 68], [3, 58], [4, 65], [5, 64], [6, 54], [7, 50], [8, 53], [9, 56], [10, 62], [11, 68], [12, 68]]}
        - {label: training, joined: true, points: [[1, 65], [2, 47], [3, 34], [4, 26], [5, 20], [6, 15], [7, 12], [8, 10], [9, 8], [10, 6], [11, 5], [12, 4]]}
    - {table: [[epoch, '1', '2', '3', '4', '5', '6', '7', '8', '9', '10', '11', '12'], [validation, '80', '68', '58', '65', '64', '54', '50', '53', '56', '62', '68', '68'], [training, '65', '47', '34', '26', '20', '15', '12', '10', '8', '6', '5', '4']]}
    steps:
    - name: best_epoch
      formula: '7'
      meaning: the epoch to keep
      why: The validation loss stands in for new data, so keep the epoch where it is lowest.
      skill: reading loss curves
      mistakes:
      - id: best-by-training-loss
        formula: '12'
        did: judged by the training loss
        says: The training loss falls even while a network overfits. Go by the validation loss.
      - id: first-rise-for-best
        formula: '3'
        did: went by the first rise, not the best epoch
        says: The validation loss rises after that, but then goes lower.
    parts:
    - name: best_epoch
      prompt: Which epoch's weights should you keep?
      type: count
      answer: 7
      why: The validation loss is lowest, at 50, after epoch 7.
    working:
    - best epoch = 7
    - The validation loss is lowest, at 50, after epoch 7.
  - id: q5
    topic: graphs
    level: 1
    kind: two-paths
    text: x is used twice. The gradient of the output f has come back as far as p and q.
    given: b = −2, x = −3, p = 9, q = 6, f = 54, ∂f/∂p = 6, ∂f/∂q = 9
    problem:
      kind: graph
      inputs: {b: -2, x: -3}
      nodes: {p: x^2, q: x*b, f: p*q}
    show: [p, q, f, df/dp, df/dq]
    parts:
    - {name: df/dx, answer: -54}
    working:
    - ∂f/∂x = 2 · ∂f/∂p · x + ∂f/∂q · b = 2 × 6 × (−3) + 9 × (−2) = −54
- student:
    label: '1003'
    name: Chi Wu
    identity: {Name: Chi Wu, Student ID: '1003', Email: chi@example.edu}
    ids: {NUMBER 1: '1003', EMAIL 1: chi@example.edu}
  questions:
  - id: chain
    topic: backprop
    level: 1
    kind: first-step-back
    text: The forward pass is done. Start back from the loss, to find a weight's gradient.
    given: z₁ = w₁₀ + w₁₁·x and A₁ = ReLU(z₁), and unit 2 likewise; f = β₀ + β₁·A₁ + β₂·A₂. The residual is e = y − f, and the loss is R = ½e². x = −3, y = 4, w₁₀ = 2, w₁₁ = 2, w₂₀ = −1, w₂₁ = −0.5, β₀ = 2, β₁ = −2, β₂ = 0.5, z₁ = −4, z₂ = 0.5, A₁ = 0, A₂ = 0.5, f = 2.25, e = 1.75
    problem:
      kind: network
      layers:
      - {weights: [[2], [-0.5]], biases: [2, -1], activation: relu}
      - {weights: [[-2, 0.5]], biases: [2], activation: linear}
      x: [[-3]]
      y: [[4]]
      loss: half-squared
    show: [z1, z2, A1, A2, f, e]
    parts:
    - {name: dR/df, answer: -1.75}
    - {name: dR/dbeta2, answer: -0.875}
    working:
    - ∂R/∂f = −e = −1.75
    - ∂R/∂β₂ = ∂R/∂f · A₂ = −1.75 × 0.5 = −0.875
  - id: q2
    text: Add 49 and 206.
    variables: {a: 49, b: 206}
    steps:
    - {name: s, formula: a + b}
    show: []
    parts:
    - {name: s, answer: 255}
    working:
    - s = a + b = 49 + 206 = 255
  - id: q3
    topic: pytorch-loop
    level: 2
    kind: predict-a-run
    text: criterion is nn.MSELoss(). The model gives predictions of shape (64, 1), and y holds targets, with shape (64,).
    figures:
    - code: |-
        for x, y in loader:
            opt.zero_grad()
            pred = model(x)
            loss = criterion(pred, y.unsqueeze(1))
            loss.backward()
    parts:
    - name: effect
      prompt: This loop may have a bug. What happens when it runs?
      type: choice
      options:
      - text: It trains, since backward() moves the weights itself.
        id: backward-moves-weights
        did: had backward() move the weights
        says: backward() only fills in each .grad. The weights move when step() is called.
      - text: It stops with an error, as the gradients were never used.
        id: error-expected
        did: expected PyTorch to stop with an error
        says: Nothing checks that a gradient gets used.
      - text: It runs with no error, but every weight becomes 0.
        id: zero-grad-resets-weights
        did: had zero_grad() reset the weights
        says: zero_grad() touches only the gradients. The weights keep their values.
      - text: It runs with no error, but the weights never change.
      answer: D
      hint: PyTorch does just what each line says, and does not check that it makes sense.
      why: There is no step(). backward() only fills in each .grad. The weights move when step() is called. Nothing stops with an error, which is why this bug is so easy to miss.
      skill: finding bugs in a loop
    working:
    - 'The answer is D: It runs with no error, but the weights never change.'
    - There is no step(). backward() only fills in each .grad. The weights move when step() is called. Nothing stops with an error, which is why this bug is so easy to miss.
  - id: q4
    topic: overfitting
    level: 1
    kind: best-epoch
    text: A network trained for 12 epochs, and its weights were saved after each one.
    figures:
    - plot:
        x_label: epoch
        y_label: loss
        series:
        - {label: validation, joined: true, points: [[1, 82], [2, 72], [3, 59], [4, 50], [5, 56], [6, 53], [7, 47], [8, 44], [9, 47], [10, 50], [11, 56], [12, 58]]}
        - {label: training, joined: true, points: [[1, 68], [2, 46], [3, 33], [4, 24], [5, 18], [6, 14], [7, 11], [8, 9], [9, 7], [10, 6], [11, 4], [12, 3]]}
    - {table: [[epoch, '1', '2', '3', '4', '5', '6', '7', '8', '9', '10', '11', '12'], [validation, '82', '72', '59', '50', '56', '53', '47', '44', '47', '50', '56', '58'], [training, '68', '46', '33', '24', '18', '14', '11', '9', '7', '6', '4', '3']]}
    steps:
    - name: best_epoch
      formula: '8'
      meaning: the epoch to keep
      why: The validation loss stands in for new data, so keep the epoch where it is lowest.
      skill: reading loss curves
      mistakes:
      - id: best-by-training-loss
        formula: '12'
        did: judged by the training loss
        says: The training loss falls even while a network overfits. Go by the validation loss.
      - id: first-rise-for-best
        formula: '4'
        did: went by the first rise, not the best epoch
        says: The validation loss rises after that, but then goes lower.
    parts:
    - name: best_epoch
      prompt: Which epoch's weights should you keep?
      type: count
      answer: 8
      why: The validation loss is lowest, at 44, after epoch 8.
    working:
    - best epoch = 8
    - The validation loss is lowest, at 44, after epoch 8.
  - id: q5
    topic: graphs
    level: 1
    kind: two-paths
    text: x is used twice. The gradient of the output f has come back as far as p and q.
    given: b = 2, x = −4, p = 16, q = −8, f = −128, ∂f/∂p = −8, ∂f/∂q = 16
    problem:
      kind: graph
      inputs: {b: 2, x: -4}
      nodes: {p: x^2, q: x*b, f: p*q}
    show: [p, q, f, df/dp, df/dq]
    parts:
    - {name: df/dx, answer: 96}
    working:
    - ∂f/∂x = 2 · ∂f/∂p · x + ∂f/∂q · b = 2 × (−8) × (−4) + 16 × 2 = 96
complete: true
