format: 1
title: Training neural networks by hand
seed: 7
questions:
- id: q1
  topic: gd-step
  level: 1
  kind: one-update
  text: Two gradients are already found. Use them to update a weight and a bias.
  given: 'z₁ = w₁₀ + w₁₁·x and A₁ = σ(z₁), and unit 2 likewise; f = β₀ + β₁·A₁ + β₂·A₂. The residual is e = y − f, and the loss is R = e². Gradient descent: new θ = θ − η·g, for each parameter θ and its gradient g. x = 0.5, y = −3, w₁₀ = 2, w₁₁ = 1.5, w₂₀ = 3, w₂₁ = −0.5, β₀ = 2, β₁ = −1.5, β₂ = −2, η = 0.1, ∂R/∂w₁₁ ≈ −0.1449, ∂R/∂β₀ ≈ 3.421'
  problem:
    kind: network
    layers:
    - {weights: [[1.5], [-0.5]], biases: [2, 3], activation: sigmoid}
    - {weights: [[-1.5, -2]], biases: [2], activation: linear}
    x: [[0.5]]
    y: [[-3]]
    loss: squared
    update: {rule: gd, rate: 0.1}
  show: [dR/dw11, dR/dbeta0]
  parts:
  - {name: new_w11, answer: 1.514489}
  - {name: new_beta0, answer: 1.65794}
  working:
  - new w₁₁ = w₁₁ − η · ∂R/∂w₁₁ ≈ 1.5 − 0.1 × (−0.1449) ≈ 1.5145
  - new β₀ = β₀ − η · ∂R/∂β₀ ≈ 2 − 0.1 × 3.421 ≈ 1.658
