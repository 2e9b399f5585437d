format: 1
title: Training neural networks by hand
seed: 2
questions:
- id: q1
  topic: backprop
  level: 3
  kind: chain-rule-formula
  text: First write a gradient in letters, using the chain rule. Then find its value.
  given: z₁ = w₁₀ + w₁₁·x and A₁ = ReLU(z₁), and unit 2 likewise; f = β₀ + β₁·A₁ + β₂·A₂. The residual is e = y − f, and the loss is R = ½e². x = 4, y = 0, w₁₀ = 0.5, w₁₁ = −2, w₂₀ = 0.5, w₂₁ = 0.5, β₀ = 3, β₁ = 2, β₂ = 0.5
  problem:
    kind: network
    layers:
    - {weights: [[-2], [0.5]], biases: [0.5, 0.5], activation: relu}
    - {weights: [[2, 0.5]], biases: [3], activation: linear}
    x: [[4]]
    y: [[0]]
    loss: half-squared
  parts:
  - name: formula
    prompt: Write ∂R/∂w₂₁ as a formula. Unit 2 is on.
    type: formula
    symbols: [e, x, beta1, beta2, z2, A2, y, f]
    answer: -e*beta2*x
    mistakes:
    - id: loss-sign
      answer: e*beta2*x
      did: lost the sign of the loss's slope
      says: Raising f lowers e, so a minus sign appears. Here {e=}.
    - id: factor-two
      answer: -2*e*beta2*x
      did: got the loss's factor of 2 wrong
      says: The loss here is ½e², and the ½ cancels the 2. Here {e=}.
    - id: slope-is-activation
      answer: -e*beta2*A2*x
      did: used the activation as its own slope
      says: ReLU's slope is 1 if z is above 0, and otherwise 0. Here {z2=}.
    - id: mask-alone
      answer: x
      did: passed back only ReLU's 0 or 1
      says: The 0 or 1 multiplies the gradient that arrives; it does not replace it.
    - id: outgoing-weight-omitted
      answer: -e*x
      did: left out the outgoing weight
      says: This unit reaches the loss through {beta2=}, so that multiplies its gradient.
    - id: other-units-weight
      answer: -e*beta1*x
      did: used the other unit's weight
      says: This unit's own outgoing weight is {beta2=}, not {beta1=}.
    - id: input-omitted
      answer: -e*beta2
      did: left out the input
      says: This weight's input, {x=}, also multiplies it.
    - id: weight-for-input
      answer: -e*beta2*w21
      did: multiplied by the weight instead of its input
      says: Use what goes into the weight, {x=}, and not {w21=} itself.
    hint: Start from ∂R/∂w₂₁ = ∂R/∂z₂ · x, and replace each piece by its own formula.
    why: |-
      Put each of these lines into the one above it:
      ∂R/∂w₂₁ = ∂R/∂z₂ · x
      ∂R/∂z₂ = ∂R/∂f · β₂ · ReLU′(z₂)
      ∂R/∂f = −e
    skill: writing formulas
  - {name: dR/dw21, answer: 8.5}
  working:
  - The formula is −e · β₂ · x
  - 'Put each of these lines into the one above it:'
  - ∂R/∂w₂₁ = ∂R/∂z₂ · x
  - ∂R/∂z₂ = ∂R/∂f · β₂ · ReLU′(z₂)
  - ∂R/∂f = −e
  - z₁ = w₁₀ + w₁₁ · x = 0.5 + (−2) × 4 = −7.5
  - z₂ = w₂₀ + w₂₁ · x = 0.5 + 0.5 × 4 = 2.5
  - A₁ = ReLU(z₁) = ReLU(−7.5) = 0
  - A₂ = ReLU(z₂) = ReLU(2.5) = 2.5
  - f = β₀ + β₁ · A₁ + β₂ · A₂ = 3 + 2 × 0 + 0.5 × 2.5 = 4.25
  - e = y − f = 0 − 4.25 = −4.25
  - ∂R/∂f = −e = −(−4.25) = 4.25
  - ∂R/∂z₂ = ∂R/∂f · β₂ · ReLU′(z₂) = 4.25 × 0.5 × 1 = 2.125
  - ∂R/∂w₂₁ = ∂R/∂z₂ · x = 2.125 × 4 = 8.5
