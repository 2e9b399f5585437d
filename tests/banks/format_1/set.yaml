format: 1
title: Week 4
seed: 7
questions:
- id: lecture
  text: This is the network from the lecture.
  given: 'z₁ = w₁₀ + w₁₁·x and A₁ = ReLU(z₁), and unit 2 likewise; f = β₀ + β₁·A₁ + β₂·A₂. The residual is e = y − f, and the loss is R = e². Gradient descent: new θ = θ − η·g, for each parameter θ and its gradient g. x = 2, y = 3, w₁₀ = 0, w₁₁ = 1, w₂₀ = 1, w₂₁ = −1, β₀ = 0.5, β₁ = 1, β₂ = 2, η = 0.05'
  problem:
    kind: network
    layers:
    - {weights: [[1], [-1]], biases: [0, 1], activation: relu}
    - {weights: [[1, 2]], biases: [0.5], activation: linear}
    x: [[2]]
    y: [[3]]
    loss: squared
    update: {rule: gd, rate: 0.05}
  parts:
  - {name: f, answer: 2.5}
  - {name: e, answer: 0.5}
  - {name: dR/dw11, answer: -2}
  - {name: new_w11, answer: 1.1}
  working:
  - z₁ = w₁₀ + w₁₁ · x = 0 + 1 × 2 = 2
  - z₂ = w₂₀ + w₂₁ · x = 1 + (−1) × 2 = −1
  - A₁ = ReLU(z₁) = ReLU(2) = 2
  - A₂ = ReLU(z₂) = ReLU(−1) = 0
  - f = β₀ + β₁ · A₁ + β₂ · A₂ = 0.5 + 1 × 2 + 2 × 0 = 2.5
  - e = y − f = 3 − 2.5 = 0.5
  - ∂R/∂f = −2 · e = −2 × 0.5 = −1
  - ∂R/∂z₁ = ∂R/∂f · β₁ · ReLU′(z₁) = −1 × 1 × 1 = −1
  - ∂R/∂w₁₁ = ∂R/∂z₁ · x = −1 × 2 = −2
  - new w₁₁ = w₁₁ − η · ∂R/∂w₁₁ = 1 − 0.05 × (−2) = 1.1
- id: one-step-1
  text: The loss is R = 2·w². Take one step of gradient descent from w = −2.5, with η = 0.01.
  variables: {a: 2, w: -2.5, eta: 0.01}
  steps:
  - name: g
    formula: 2*a*w
    meaning: the gradient
    why: The slope of w² is 2w, and the number in front stays.
    mistakes:
    - id: two-dropped
      formula: a*w
      did: dropped the 2
      says: The power comes down in front, so the slope of w² is 2w.
  - name: new_w
    formula: w - eta*g
    meaning: the weight after the step
    why: Move against the gradient, by the learning rate times the gradient.
    mistakes:
    - id: uphill
      formula: w + eta*g
      did: stepped uphill
      says: A gradient points uphill, so subtract {eta} times it.
  show: []
  parts:
  - {name: g, answer: -10}
  - {name: new_w, answer: -2.4}
  working:
  - g = 2 · a · w = 2 × 2 × (−2.5) = −10
  - new w = w − η · g = −2.5 − 0.01 × (−10) = −2.4
- id: one-step-2
  text: The loss is R = 2·w². Take one step of gradient descent from w = 0.5, with η = 0.01.
  variables: {a: 2, w: 0.5, eta: 0.01}
  steps:
  - name: g
    formula: 2*a*w
    meaning: the gradient
    why: The slope of w² is 2w, and the number in front stays.
    mistakes:
    - id: two-dropped
      formula: a*w
      did: dropped the 2
      says: The power comes down in front, so the slope of w² is 2w.
  - name: new_w
    formula: w - eta*g
    meaning: the weight after the step
    why: Move against the gradient, by the learning rate times the gradient.
    mistakes:
    - id: uphill
      formula: w + eta*g
      did: stepped uphill
      says: A gradient points uphill, so subtract {eta} times it.
  show: []
  parts:
  - {name: g, answer: 2}
  - {name: new_w, answer: 0.48}
  working:
  - g = 2 · a · w = 2 × 2 × 0.5 = 2
  - new w = w − η · g = 0.5 − 0.01 × 2 = 0.48
- id: own
  text: A unit has the weights w = [1, −2], and its input is x = [3, 0.5].
  steps:
  - {name: z, formula: '2'}
  - {name: R, formula: (5 - z)^2}
  - {name: length, formula: sqrt(5)}
  - {name: slopes_1, formula: '3'}
  - {name: slopes_2, formula: '0.5'}
  parts:
  - name: z
    prompt: Find z = w·x.
    answer: 2
  - name: R
    prompt: The target is 5. Find (5 − z)².
    answer: 9
  - {name: length, prompt: Find the length of w., answer: 2.23607, tolerance: 0.05}
  - name: slopes
    prompt: Find the gradient of z with respect to w.
    cells: [slopes_1, slopes_2]
    answer: [3, 0.5]
  - name: rule
    prompt: With A = σ(z), write the sigmoid's slope in terms of A.
    type: formula
    symbols: [A]
    answer: A*(1 - A)
  - name: far
    prompt: What happens to that slope as z grows very large?
    type: choice
    options:
    - text: It rises towards 1.
      id: own.far.2
      did: chose “It rises towards 1”
      says: It is A that nears 1, which makes the factor 1 − A tiny.
    - {text: It shrinks towards 0.}
    answer: B
  - name: order
    prompt: Put these in the order in which they are found.
    type: order
    lines: [the weighted sum, the loss, the gradient, the activation]
    shuffled: true
    answer: A D B C
  working:
  - z = 2
  - R = (5 − z)² = (5 − 2)² = 9
  - length = √(5) ≈ 2.236
  - slopes₁ = 3
  - slopes₂ = 0.5
  - slopes = [3, 0.5]
  - The formula is A · (1 − A)
  - 'The answer is B: It shrinks towards 0.'
  - The order is A D B C.
- id: graph
  given: 'Momentum, with v starting at 0: new v = α·v − η·g, then new θ = θ + new v, for each parameter θ and its gradient g. x = −2, y = 5, z = −4, η = 0.1, α = 0.5, q = 3'
  problem:
    kind: graph
    inputs: {x: -2, y: 5, z: -4}
    nodes: {q: x + y, f: q*z}
    update: {rule: momentum, rate: 0.1, momentum: 0.5}
  show: [q]
  parts:
  - {name: df/dz, answer: 3}
  - {name: df/dx, answer: -4}
  - {name: new_x, answer: -1.6}
  working:
  - ∂f/∂z = q = 3
  - ∂f/∂q = z = −4
  - ∂f/∂x = ∂f/∂q = −4
  - new v[x] = α · v[x] − η · ∂f/∂x = 0.5 × 0 − 0.1 × (−4) = 0.4
  - new x = x + new v[x] = −2 + 0.4 = −1.6
- id: shapes
  figures:
  - {table: [[unit, weight], ['1', '2']]}
  - {code: loss.backward()}
  - plot:
      x_label: step
      y_label: R
      series:
      - {label: loss, joined: true, points: [[0, 2], [1, 1]]}
  steps:
  - {name: n, formula: '1876'}
  - {name: M_1, formula: '1'}
  - name: M_2
    formula: '2'
    mistakes:
    - {id: transpose-missed, formula: '3', did: missed a transpose}
  - name: M_3
    formula: '3'
    mistakes:
    - {id: transpose-missed, formula: '2', did: missed a transpose}
  - {name: M_4, formula: '4'}
  parts:
  - {name: n, type: count, answer: 1876}
  - {name: M, cells: [[M_1, M_2], [M_3, M_4]], answer: [[1, 2], [3, 4]]}
  working:
  - n = 1876
  - M₁ = 1
  - M₂ = 2
  - M₃ = 3
  - M₄ = 4
  - M = [[1, 2], [3, 4]]
- id: drawn
  topic: backprop
  level: 2
  kind: along-the-chain
  text: The forward pass is done. Walk the chain rule back from the loss, one link at a time.
  given: z₁ = w₁₀ + w₁₁·x and A₁ = ReLU(z₁), and unit 2 likewise; f = β₀ + β₁·A₁ + β₂·A₂. The residual is e = y − f, and the loss is R = e². x = −3, y = −6, w₁₀ = −2, w₁₁ = −3, w₂₀ = 3, w₂₁ = 1.5, β₀ = 0.5, β₁ = −1.5, β₂ = 3, z₁ = 7, z₂ = −1.5, A₁ = 7, A₂ = 0, f = −10
  problem:
    kind: network
    layers:
    - {weights: [[-3], [1.5]], biases: [-2, 3], activation: relu}
    - {weights: [[-1.5, 3]], biases: [0.5], activation: linear}
    x: [[-3]]
    y: [[-6]]
    loss: squared
  show: [z1, z2, A1, A2, f]
  parts:
  - {name: e, answer: 4}
  - {name: dR/df, answer: -8}
  - {name: dR/dbeta0, answer: -8}
  - {name: dR/dbeta1, answer: -56}
  - {name: dR/dz1, answer: 12}
  - {name: dR/dw10, answer: 12}
  - {name: dR/dw11, answer: -36}
  - {name: dR/dz2, answer: 0}
  working:
  - e = y − f = −6 − (−10) = 4
  - ∂R/∂f = −2 · e = −2 × 4 = −8
  - ∂R/∂β₀ = ∂R/∂f = −8
  - ∂R/∂β₁ = ∂R/∂f · A₁ = −8 × 7 = −56
  - ∂R/∂z₁ = ∂R/∂f · β₁ · ReLU′(z₁) = −8 × (−1.5) × 1 = 12
  - ∂R/∂w₁₀ = ∂R/∂z₁ = 12
  - ∂R/∂w₁₁ = ∂R/∂z₁ · x = 12 × (−3) = −36
  - ∂R/∂z₂ = ∂R/∂f · β₂ · ReLU′(z₂) = −8 × 3 × 0 = 0
