format: 1
title: Backpropagation
lesson: |
  A gradient such as ∂R/∂w₁₁ says how fast the loss R changes when one parameter is nudged up. Backpropagation finds them all by walking from the loss back to the input, and multiplying by one slope at each link. That is the chain rule.

  Start at the loss. With R = e² and e = y − f, ∂R/∂f = −2e. The minus is there because raising f lowers e. With R = ½e² it is just −e.

  Then three rules do all the rest:

    To a bias: pass the gradient on unchanged.
    To a weight: multiply by that weight's input.
    Back through a unit: multiply by its outgoing weight, and by its activation's slope.

  ReLU's slope is 1 when z is above 0 and otherwise 0, so a unit that is off passes nothing back. The sigmoid's slope is A·(1 − A), using the activation A and not z.
