format: 1
title: Backpropagation
lesson: |
  A gradient such as {@dR/dw11} says how fast the loss {@R} changes when one parameter is nudged up. Backpropagation finds them all by walking from the loss back to the input, and multiplying by one slope at each link. That is the chain rule.

  Start at the loss. With {@R} = {@e}² and {@e} = {@e:terms}, {@dR/df} = {@e:sign}2{@e}. Mind the sign: raising {@f} {@e:moves} {@e}. With {@R} = ½{@e}² it is just {@e:sign}{@e}.

  Then three rules do all the rest:

    To a bias: pass the gradient on unchanged.
    To a weight: multiply by that weight's input.
    Back through a unit: multiply by its outgoing weight, and by its activation's slope.

  ReLU's slope is 1 when {@z} is above 0 and otherwise 0, so a unit that is off passes nothing back. The sigmoid's slope is {@A}·(1 − {@A}), using the activation {@A} and not {@z}.

  Here they are for unit 1, whose weight is {@w11} and whose bias is {@w10}. Its outgoing weight, which carries it to the output, is {@beta1}:

    {@dR/dbeta0}  = {@dR/df}
    {@dR/dbeta1}  = {@dR/df} · {@A1}
    {@dR/dz1}  = {@dR/df} · {@beta1} · slope
    {@dR/dw10} = {@dR/dz1}
    {@dR/dw11} = {@dR/dz1} · {@x}

  Unit 2 goes the same way, which makes seven parameters' gradients in all. Listed together they form one vector, written ∇{@R}, which is also called the gradient.
questions:
  - id: reading-a-gradient
    level: 1
    variables: {g: [-8, -6, -5, -4, -3, -2]}
    steps:
      - {name: change, formula: -g/100}
      - {name: size, formula: -g}
    show: []
    text: Backpropagation gives {@dR/dw11} = {g}. You nudge {@w11} up by 0.01, and change nothing else.
    parts:
      - name: effect
        prompt: What happens to the loss {@R}?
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
    text: The forward pass is done, and you want the gradient of the first-layer weight {@w11}.
    parts:
      - name: order
        prompt: Put these in the order in which backpropagation finds them.
        lines: ["{@dR/df}", "{@dR/dA1}", "{@dR/dz1}", "{@dR/dw11}"]
        mistakes:
          - answer: D A
            id: backward-from-the-input
            did: started the backward pass at the input
            says: Each gradient is made from the one nearer the loss, so start at the loss.
          - answer: C B
            id: sum-before-activation-going-back
            did: reached the weighted sum before the activation on the way back
            says: Forwards, {@z1} comes before {@A1}. Going back, you meet {@A1} first.
        hint: Write down the forward pass from {@w11} to the loss, and read it backwards.
        why: Forwards it is {@w11}, {@z1}, {@A1}, {@f}, {@R}. The gradients are found in the opposite order.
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
      A student's ReLU network has {x=}, {@z1} = {@A1} = {z1}, {beta1=} and {@dR/df} = {g}.
      They write down these four gradients.
    parts:
      - name: line
        prompt: Which one is wrong?
        options:
          - {text: "{@dR/dw10} = {incoming}", right: true}
          - text: "{@dR/dw11} = {incoming}"
            id: right-line-doubted
            did: doubted a line that was right
            says: That one is right. It is {@dR/dz1} times the weight's input, {x=}.
          - text: "{@dR/dz1} = {through}"
            id: right-line-doubted
            did: doubted a line that was right
            says: That one is right. It is {@dR/df} times {beta1=}, times ReLU's slope of 1.
          - text: "{@dR/dbeta1} = {outgoing}"
            id: right-line-doubted
            did: doubted a line that was right
            says: That one is right. It is {@dR/df} times that weight's input, {@A1} = {z1}.
        hint: "{@w10} is a bias, and {@w11} is a weight. Which of them multiplies {@x}?"
        why: A bias is only added on, so {@dR/dw10} = {@dR/dz1} = {through}, with no factor of {@x}.
        skill: hidden-layer gradients

  - id: halving-the-loss
    level: 3
    text: >-
      You found all seven gradients with the loss {@R} = {@e}². Then you see that the exam paper
      asks for {@R} = ½{@e}², on the same network and the same example.
    parts:
      - name: mend
        prompt: How do you mend your answers?
        options:
          - {text: "Halve all seven of the gradients.", right: true}
          - text: "Halve only the output layer's three."
            id: half-stops-at-the-output
            did: changed only the gradients nearest the loss
            says: The hidden layer's gradients are multiples of {@dR/df} too, so they halve with it.
          - text: "Leave them, since the ½ cancels."
            id: factor-two
            says: The ½ cancels the 2 in {@e:sign}2{@e} and leaves {@e:sign}{@e}, which is half of what you had.
        hint: Which factor do all seven gradients start from?
        why: "{@dR/df} goes from {@e:sign}2{@e} to {@e:sign}{@e}, and every gradient is {@dR/df} times something unchanged."
        skill: the loss's slope

  - id: next-on-the-way-back
    level: 2
    text: You are going back through hidden unit 2. So far you have found only {@dR/df}.
    parts:
      - name: choice
        prompt: Which gradient does backpropagation find next, and from what?
        options:
          - {text: "{@dR/dA2}, from {@dR/df}", right: true}
          - text: "{@dR/dz2}, and then {@dR/dA2} from that"
            id: sum-before-activation-going-back
            did: reached the weighted sum before the activation on the way back
            says: Going back, you meet {@A2} before {@z2}. {@dR/dz2} is made from {@dR/dA2}.
          - text: "{@dR/dw21}, and then the others from that"
            id: backward-from-the-input
            did: started the backward pass at the input
            says: "{@w21} is farthest from the loss, so its gradient comes last."
        hint: Which of unit 2's values goes straight into {@f}?
        why: "{@A2} goes straight into {@f}, so its gradient is next. Then come {@z2} and {@w21}."
        skill: going back through a unit

  - id: dropping-the-half
    level: 3
    text: With the loss {@R} = ½{@e}², a network has {@dR/dbeta1} = 4 and {@dR/dw11} = 6. The loss is changed to {@R} = {@e}², and nothing else changes.
    parts:
      - name: choice
        prompt: What are the two gradients now?
        options:
          - {text: "8 and 12", right: true}
          - text: 8 and 6
            id: half-stops-at-the-output
            did: changed only the gradients nearest the loss
            says: "{@dR/dw11} is a multiple of {@dR/df} too, so it doubles as well."
          - text: 4 and 6
            id: factor-two
            says: Without the ½, nothing cancels the 2 from the square, so every gradient doubles.
        hint: What happens to {@dR/df}, and which gradients are made from it?
        why: The loss is doubled, so {@dR/df} doubles, and so does every gradient behind it.
        skill: the loss's slope
