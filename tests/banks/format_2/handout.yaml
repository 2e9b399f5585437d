format: 2
students: 3
title: Week 4
papers:
- for: [0381ce5ddbbeeaf8, 25a4cef178ef5d77, b281bc2c616cb3c3]
  questions:
  - fingerprint: 6b24cb7ef9babbd3
    text: The forward pass is done. Start back from the loss, to find a weight's gradient.
    given: |-
      z₁ = w₁₀ + w₁₁·x and A₁ = ReLU(z₁), and unit 2 likewise; f = β₀ + β₁·A₁ + β₂·A₂. The residual is e = y − f, and the loss is R = ½e².
      x = −2, y = 10, w₁₀ = −3, w₁₁ = 0.5, w₂₀ = 0.5, w₂₁ = −3, β₀ = 2, β₁ = 0.5, β₂ = 2, z₁ = −4, z₂ = 6.5, A₁ = 0, A₂ = 6.5, f = 15, e = −5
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
    - name: dR/df
      prompt: Find ∂R/∂f, how the loss changes with the prediction.
    - name: dR/dbeta2
      prompt: Find ∂R/∂β₂, how the loss changes with the weight from unit 2 to the output.
  - fingerprint: 27e697982e0ed6b9
    text: Add 83 and 946.
    withheld: true
    parts:
    - {name: s, prompt: Find s.}
  - fingerprint: b3a614c5b47ced03
    text: loss_fn is nn.MSELoss(). The model gives predictions of shape (16, 1), and y holds targets, with shape (16,).
    figures:
    - code: |-
        for x, y in loader:
            pred = model(x).squeeze(1)
            loss = loss_fn(pred, y)
            opt.zero_grad()
            loss.backward()
    withheld: true
    parts:
    - name: part 1
      prompt: This loop may have a bug. What happens when it runs?
      type: choice
      options:
      - It runs with no error, but every weight becomes 0.
      - It stops with an error, as the gradients were never used.
      - It trains, since backward() moves the weights itself.
      - It runs with no error, but the weights never change.
  - fingerprint: 038dc2470fd4191c
    text: A network trained for 12 epochs, and its weights were saved after each one.
    figures:
    - plot:
        x_label: epoch
        y_label: loss
        series:
        - {label: validation, joined: true, points: [[1, 80], [2, 68], [3, 58], [4, 65], [5, 64], [6, 54], [7, 50], [8, 53], [9, 56], [10, 62], [11, 68], [12, 68]]}
        - {label: training, joined: true, points: [[1, 65], [2, 47], [3, 34], [4, 26], [5, 20], [6, 15], [7, 12], [8, 10], [9, 8], [10, 6], [11, 5], [12, 4]]}
    - {table: [[epoch, '1', '2', '3', '4', '5', '6', '7', '8', '9', '10', '11', '12'], [validation, '80', '68', '58', '65', '64', '54', '50', '53', '56', '62', '68', '68'], [training, '65', '47', '34', '26', '20', '15', '12', '10', '8', '6', '5', '4']]}
    withheld: true
    parts:
    - name: best_epoch
      prompt: Which epoch's weights should you keep?
      type: count
  - fingerprint: 6a4c57d1b14ec97b
    text: x is used twice. The gradient of the output f has come back as far as p and q.
    given: b = −2, x = −3, p = 9, q = 6, f = 54, ∂f/∂p = 6, ∂f/∂q = 9
    problem:
      kind: graph
      inputs: {b: -2, x: -3}
      nodes: {p: x^2, q: x*b, f: p*q}
    show: [p, q, f, df/dp, df/dq]
    parts:
    - name: df/dx
      prompt: Find ∂f/∂x, how f changes with x.
- for: [177f85df57ad121d, e66183d01d667dfe, fe675fe7aaee830b]
  questions:
  - fingerprint: 66c2189222b836ab
    text: The forward pass is done. Start back from the loss, to find a weight's gradient.
    given: |-
      z₁ = w₁₀ + w₁₁·x and A₁ = ReLU(z₁), and unit 2 likewise; f = β₀ + β₁·A₁ + β₂·A₂. The residual is e = y − f, and the loss is R = ½e².
      x = 2, y = 3, w₁₀ = 3, w₁₁ = −3, w₂₀ = 0.5, w₂₁ = 0.5, β₀ = −3, β₁ = 3, β₂ = 1.5, z₁ = −3, z₂ = 1.5, A₁ = 0, A₂ = 1.5, f = −0.75, e = 3.75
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
    - name: dR/df
      prompt: Find ∂R/∂f, how the loss changes with the prediction.
    - name: dR/dbeta2
      prompt: Find ∂R/∂β₂, how the loss changes with the weight from unit 2 to the output.
  - fingerprint: 1a9c9aa932dc0c68
    text: Add 52 and 517.
    withheld: true
    parts:
    - {name: s, prompt: Find s.}
  - fingerprint: 5a250b516d3b5ecc
    text: loss_fn is nn.CrossEntropyLoss(). The model gives logits of shape (64, 10), and y holds class numbers, with shape (64,).
    figures:
    - code: |-
        for x, y in loader:
            pred = model(x)
            loss = loss_fn(pred, y)
            loss.backward()
            optimizer.step()
    withheld: true
    parts:
    - name: part 1
      prompt: This loop may have a bug. What happens when it runs?
      type: choice
      options:
      - Each step uses its own batch's gradient and no other.
      - Each step uses the first batch's gradient over again.
      - Each step uses the sum of all the gradients so far.
      - The second backward() stops with an error.
  - fingerprint: 6b21c85ef483490f
    text: A network trained for 12 epochs, and its weights were saved after each one.
    figures:
    - plot:
        x_label: epoch
        y_label: loss
        series:
        - {label: validation, joined: true, points: [[1, 86], [2, 73], [3, 62], [4, 53], [5, 57], [6, 50], [7, 57], [8, 58], [9, 64], [10, 68], [11, 68], [12, 74]]}
        - {label: training, joined: true, points: [[1, 72], [2, 51], [3, 37], [4, 28], [5, 21], [6, 16], [7, 13], [8, 10], [9, 8], [10, 6], [11, 5], [12, 4]]}
    - {table: [[epoch, '1', '2', '3', '4', '5', '6', '7', '8', '9', '10', '11', '12'], [validation, '86', '73', '62', '53', '57', '50', '57', '58', '64', '68', '68', '74'], [training, '72', '51', '37', '28', '21', '16', '13', '10', '8', '6', '5', '4']]}
    withheld: true
    parts:
    - name: best_epoch
      prompt: Which epoch's weights should you keep?
      type: count
  - fingerprint: da79ab8cda06e631
    text: x is used twice. The gradient of the output f has come back as far as p and q.
    given: b = −4, x = 3, p = 9, q = −12, f = −108, ∂f/∂p = −12, ∂f/∂q = 9
    problem:
      kind: graph
      inputs: {b: -4, x: 3}
      nodes: {p: x^2, q: x*b, f: p*q}
    show: [p, q, f, df/dp, df/dq]
    parts:
    - name: df/dx
      prompt: Find ∂f/∂x, how f changes with x.
- for: [8c9a013ab70c0434, a422188e31c43bad, fa76aa0f2b667f26]
  questions:
  - fingerprint: 64f6a8cf6dce5288
    text: The forward pass is done. Start back from the loss, to find a weight's gradient.
    given: |-
      z₁ = w₁₀ + w₁₁·x and A₁ = ReLU(z₁), and unit 2 likewise; f = β₀ + β₁·A₁ + β₂·A₂. The residual is e = y − f, and the loss is R = ½e².
      x = −3, y = 4, w₁₀ = 2, w₁₁ = 2, w₂₀ = −1, w₂₁ = −0.5, β₀ = 2, β₁ = −2, β₂ = 0.5, z₁ = −4, z₂ = 0.5, A₁ = 0, A₂ = 0.5, f = 2.25, e = 1.75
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
    - name: dR/df
      prompt: Find ∂R/∂f, how the loss changes with the prediction.
    - name: dR/dbeta2
      prompt: Find ∂R/∂β₂, how the loss changes with the weight from unit 2 to the output.
  - fingerprint: 5ed5285cf53b2941
    text: Add 49 and 206.
    withheld: true
    parts:
    - {name: s, prompt: Find s.}
  - fingerprint: 7a14599639d86957
    text: criterion is nn.MSELoss(). The model gives predictions of shape (64, 1), and y holds targets, with shape (64,).
    figures:
    - code: |-
        for x, y in loader:
            opt.zero_grad()
            pred = model(x)
            loss = criterion(pred, y.unsqueeze(1))
            loss.backward()
    withheld: true
    parts:
    - name: part 1
      prompt: This loop may have a bug. What happens when it runs?
      type: choice
      options:
      - It trains, since backward() moves the weights itself.
      - It stops with an error, as the gradients were never used.
      - It runs with no error, but every weight becomes 0.
      - It runs with no error, but the weights never change.
  - fingerprint: a453e6afeabf51df
    text: A network trained for 12 epochs, and its weights were saved after each one.
    figures:
    - plot:
        x_label: epoch
        y_label: loss
        series:
        - {label: validation, joined: true, points: [[1, 82], [2, 72], [3, 59], [4, 50], [5, 56], [6, 53], [7, 47], [8, 44], [9, 47], [10, 50], [11, 56], [12, 58]]}
        - {label: training, joined: true, points: [[1, 68], [2, 46], [3, 33], [4, 24], [5, 18], [6, 14], [7, 11], [8, 9], [9, 7], [10, 6], [11, 4], [12, 3]]}
    - {table: [[epoch, '1', '2', '3', '4', '5', '6', '7', '8', '9', '10', '11', '12'], [validation, '82', '72', '59', '50', '56', '53', '47', '44', '47', '50', '56', '58'], [training, '68', '46', '33', '24', '18', '14', '11', '9', '7', '6', '4', '3']]}
    withheld: true
    parts:
    - name: best_epoch
      prompt: Which epoch's weights should you keep?
      type: count
  - fingerprint: dd70b0b5ac8b100a
    text: x is used twice. The gradient of the output f has come back as far as p and q.
    given: b = 2, x = −4, p = 16, q = −8, f = −128, ∂f/∂p = −8, ∂f/∂q = 16
    problem:
      kind: graph
      inputs: {b: 2, x: -4}
      nodes: {p: x^2, q: x*b, f: p*q}
    show: [p, q, f, df/dp, df/dq]
    parts:
    - name: df/dx
      prompt: Find ∂f/∂x, how f changes with x.
complete: true
