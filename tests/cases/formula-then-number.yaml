format: 1
title: Training neural networks by hand
seed: 1
questions:
- id: q1
  topic: backprop
  level: 3
  kind: chain-rule-formula
  text: First write a gradient in letters, using the chain rule. Then find its value.
  given: z₁ = w₁₀ + w₁₁·x and A₁ = σ(z₁), and unit 2 likewise; f = β₀ + β₁·A₁ + β₂·A₂. The residual is e = y − f, and the loss is R = e². x = 2, y = −3, w₁₀ = −3, w₁₁ = 0.5, w₂₀ = 0.5, w₂₁ = 0.5, β₀ = −3, β₁ = −0.5, β₂ = −1.5, σ(−2) ≈ 0.1192, σ(−1.5) ≈ 0.1824, σ(1.5) ≈ 0.8176, σ(2) ≈ 0.8808
  problem:
    kind: network
    layers:
    - {weights: [[0.5], [0.5]], biases: [-3, 0.5], activation: sigmoid}
    - {weights: [[-0.5, -1.5]], biases: [-3], activation: linear}
    x: [[2]]
    y: [[-3]]
    loss: squared
  parts:
  - name: formula
    prompt: Write ∂R/∂β₂ as a formula.
    type: formula
    symbols: [e, x, beta1, beta2, z2, A2, y, f]
    answer: -2*e*A2
    mistakes:
    - id: loss-sign
      answer: 2*e*A2
      did: lost the sign of the loss's slope
      says: Raising {@f} lowers the residual, so a minus sign appears. Here {e=}.
    - id: factor-two
      answer: -e*A2
      did: got the loss's factor of 2 wrong
      says: The square brings down a 2, and this loss has no ½. Here {e=}.
    - id: input-omitted
      answer: -2*e
      did: left out the input
      says: This weight's input, {A2=}, also multiplies it.
    - id: z-for-activation
      answer: -2*e*z2
      did: used z where the activation A belongs
      says: '{@beta2} multiplies {A2=}, not {z2=}.'
    hint: Start from ∂R/∂β₂ = ∂R/∂f · A₂, and replace each piece by its own formula.
    why: |-
      Put each of these lines into the one above it:
      ∂R/∂β₂ = ∂R/∂f · A₂
      ∂R/∂f = −2 · e
    skill: writing formulas
  - {name: dR/dbeta2, answer: -2.10274}
  working:
  - The formula is −2 · e · A₂
  - 'Put each of these lines into the one above it:'
  - ∂R/∂β₂ = ∂R/∂f · A₂
  - ∂R/∂f = −2 · e
  - z₁ = w₁₀ + w₁₁ · x = −3 + 0.5 × 2 = −2
  - z₂ = w₂₀ + w₂₁ · x = 0.5 + 0.5 × 2 = 1.5
  - A₁ = σ(z₁) = σ(−2) ≈ 0.1192
  - A₂ = σ(z₂) = σ(1.5) ≈ 0.8176
  - f = β₀ + β₁ · A₁ + β₂ · A₂ ≈ −3 + (−0.5) × 0.1192 + (−1.5) × 0.8176 ≈ −4.286
  - e = y − f ≈ −3 − (−4.286) ≈ 1.286
  - ∂R/∂f = −2 · e ≈ −2 × 1.286 ≈ −2.572
  - ∂R/∂β₂ = ∂R/∂f · A₂ ≈ −2.572 × 0.8176 ≈ −2.103
