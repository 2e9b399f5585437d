format: 1
title: Backpropagation
lesson: |
  A gradient such as ∂R/∂w₁₁ says how fast the loss R changes when one parameter is nudged up. Backpropagation finds them all by walking from the loss back to the input, and multiplying by one slope at each link. That is the chain rule.

  Start at the loss. With R = e² and e = y − f, ∂R/∂f = −2e. Mind the sign: raising f lowers e. With R = ½e² it is just −e.

  Then three rules do all the rest:

    To a bias: pass the gradient on unchanged.
    To a weight: multiply by that weight's input.
    Back through a unit: multiply by its outgoing weight, and by its activation's slope.

  ReLU's slope is 1 when z is above 0 and otherwise 0, so a unit that is off passes nothing back. The sigmoid's slope is A·(1 − A), using the activation A and not z.

  Here they are for unit 1, whose weight is w₁₁ and whose bias is w₁₀. Its outgoing weight, which carries it to the output, is β₁:

    ∂R/∂β₀  = ∂R/∂f
    ∂R/∂β₁  = ∂R/∂f · A₁
    ∂R/∂z₁  = ∂R/∂f · β₁ · slope
    ∂R/∂w₁₀ = ∂R/∂z₁
    ∂R/∂w₁₁ = ∂R/∂z₁ · x

  Unit 2 goes the same way, which makes seven parameters' gradients in all. Listed together they form one vector, written ∇R, which is also called the gradient.
questions:
  - id: reading-a-gradient
    level: 1
    variables: {g: [-8, -6, -5, -4, -3, -2]}
    steps:
      - {name: change, formula: -g/100}
      - {name: size, formula: -g}
    show: []
    text: Backpropagation gives ∂R/∂w₁₁ = {g}. You nudge w₁₁ up by 0.01, and change nothing else.
    parts:
      - name: effect
        prompt: What happens to the loss R?
        options:
          - {text: "It falls by about {change}.", right: true}
          - text: "It rises by about {change}."
            id: gradient-sign-misread
            did: misread a gradient's sign
            says: A negative gradient means that the loss falls as the weight rises.
          - text: "It falls by about {size}."
            id: gradient-as-change
            did: took a gradient for the change itself
            says: A gradient is a slope. Multiply it by the size of the nudge, 0.01.
        hint: A gradient is the change in the loss divided by the change in the weight.
        why: The loss changes by about the gradient times the nudge, which is {g} × 0.01.
        skill: reading a gradient

  - id: order-of-the-way-back
    level: 2
    text: The forward pass is done, and you want the gradient of the first-layer weight w₁₁.
    parts:
      - name: order
        prompt: Put these in the order in which backpropagation finds them.
        lines: [∂R/∂f, ∂R/∂A₁, ∂R/∂z₁, ∂R/∂w₁₁]
        mistakes:
          - answer: D A
            id: backward-from-the-input
            did: started the backward pass at the input
            says: Each gradient is made from the one nearer the loss, so start at the loss.
          - answer: C B
            id: sum-before-activation-going-back
            did: reached the weighted sum before the activation on the way back
            says: Forwards, z₁ comes before A₁. Going back, you meet A₁ first.
        hint: Write down the forward pass from w₁₁ to the loss, and read it backwards.
        why: Forwards it is w₁₁, z₁, A₁, f, R. The gradients are found in the opposite order.
        skill: going back through a unit

  - id: spot-the-slip
    level: 2
    variables:
      g: [-6, -4, 4, 6]
      beta1: [-3, -2, 2, 3]
      z1: [1.5, 2.5, 5]
      x: [-2, 3, 4]
    steps:
      - {name: through, formula: g*beta1}
      - {name: outgoing, formula: g*z1}
      - {name: incoming, formula: through*x}
    show: []
    text: >-
      A student's ReLU network has {x=}, z₁ = A₁ = {z1}, {beta1=} and ∂R/∂f = {g}.
      They write down these four gradients.
    parts:
      - name: line
        prompt: Which one is wrong?
        options:
          - {text: "∂R/∂w₁₀ = {incoming}", right: true}
          - text: "∂R/∂w₁₁ = {incoming}"
            id: right-line-doubted
            did: doubted a line that was right
            says: That one is right. It is ∂R/∂z₁ times the weight's input, {x=}.
          - text: "∂R/∂z₁ = {through}"
            id: right-line-doubted
            did: doubted a line that was right
            says: That one is right. It is ∂R/∂f times {beta1=}, times ReLU's slope of 1.
          - text: "∂R/∂β₁ = {outgoing}"
            id: right-line-doubted
            did: doubted a line that was right
            says: That one is right. It is ∂R/∂f times that weight's input, A₁ = {z1}.
        hint: w₁₀ is a bias, and w₁₁ is a weight. Which of them multiplies x?
        why: A bias is only added on, so ∂R/∂w₁₀ = ∂R/∂z₁ = {through}, with no factor of x.
        skill: hidden-layer gradients

  - id: halving-the-loss
    level: 3
    text: >-
      You found all seven gradients with the loss R = e². Then you see that the exam paper
      asks for R = ½e², on the same network and the same example.
    parts:
      - name: mend
        prompt: How do you mend your answers?
        options:
          - {text: "Halve all seven of the gradients.", right: true}
          - text: "Halve only the output layer's three."
            id: half-stops-at-the-output
            did: changed only the gradients nearest the loss
            says: The hidden layer's gradients are multiples of ∂R/∂f too, so they halve with it.
          - text: "Leave them, since the ½ cancels."
            id: factor-two
            says: The ½ cancels the 2 in −2e and leaves −e, which is half of what you had.
        hint: Which factor do all seven gradients start from?
        why: ∂R/∂f goes from −2e to −e, and every gradient is ∂R/∂f times something unchanged.
        skill: the loss's slope
