format: 1
title: Vanishing and exploding gradients
lesson: |
  The sigmoid's slope is {@A}·(1 − {@A}), where {@A} is its output. It is steepest at {@z} = 0, and even there the slope is only 0.25. Far from 0, on either side, the curve is almost flat:

    {@A} = 0.5     slope 0.25
    {@A} = 0.9     slope 0.09
    {@A} = 0.99    slope 0.0099
    {@A} = 0.01    slope 0.0099

  A unit out on a flat part is saturated. Every gradient that goes back through it is multiplied by that tiny slope, so it learns very slowly, even when the prediction is badly wrong. Unlike an off ReLU's, its slope is never exactly 0.

  Now chain many layers, each with one unit. Going back through a layer multiplies the gradient by a factor:

    factor = weight × the activation's slope

  After {@n} such layers the gradient has been multiplied by that factor {@n} times. If the factor's size is below 1, the gradient vanishes: ten layers at 0.5 leave about a thousandth. If it is above 1, the gradient explodes: ten layers at 2 make it about a thousand times larger. The earliest layers suffer most, since they are farthest from the loss.

  A ReLU that is on has a slope of 1, which helps. But the weights still multiply, so a ReLU chain can vanish or explode too.
questions:
  - id: wrong-but-slow
    level: 1
    text: >-
      A network's prediction is far from its target. One of its sigmoid units has {@z} = 9,
      and that unit's weight and bias hardly change from step to step.
    parts:
      - name: reason
        prompt: Why do they hardly change?
        options:
          - {text: "The sigmoid's slope there is almost 0.", right: true}
          - text: "The sigmoid's output there is almost 0."
            id: saturated-output-as-zero
            did: confused a sigmoid's output with its slope
            says: σ(9) is almost 1. It is the slope, {@A}(1 − {@A}), that is almost 0.
          - text: "They are already near their best values."
            id: small-gradient-as-success
            did: took a small gradient to mean a good fit
            says: The prediction is far off. A flat curve makes a gradient small, good fit or not.
        hint: σ(9) is about 0.9999. Put that into {@A}(1 − {@A}).
        why: The unit is saturated. Its slope is about 0.0001, and that multiplies both gradients.
        skill: spotting saturation

  - id: sizes-by-layer
    level: 2
    text: >-
      You print the typical size of the gradients in each layer of a deep sigmoid network.
      Layer 1 is next to the input. The loss is still high.
    figures:
      - table:
          - [layer, "1", "2", "3", "4", "5"]
          - [size, "0.00002", "0.0003", "0.002", "0.03", "0.2"]
    parts:
      - name: reading
        prompt: What does this show?
        options:
          - {text: "Vanishing gradients; layer 1 barely learns.", right: true}
          - text: "Exploding gradients; layer 5 is out of control."
            id: gradient-read-forwards
            did: followed the gradient from input to output
            says: Gradients travel from layer 5 back to layer 1, and on that way they shrink.
          - text: "Healthy training; layer 1 has finished first."
            id: small-gradient-as-success
            did: took a small gradient to mean a good fit
            says: A steady tenfold drop at each layer comes from the chain rule, not from a good fit.
        hint: In which direction does the gradient travel?
        why: Each layer on the way back multiplies by about 0.1, so little reaches the first.
        skill: gradients along a chain

  - id: weight-that-balances
    level: 3
    variables: {A: [0.1, 0.2, 0.4, 0.5, 0.6, 0.8, 0.9]}
    text: >-
      Every layer of a deep chain is one sigmoid unit, with the same positive weight {@w} and
      the same output {A=}.
    steps:
      - name: w
        formula: 1/(A*(1 - A))
        meaning: the weight at which the gradient neither vanishes nor explodes
        why: Each layer multiplies by {@w}·{@A}(1 − {@A}), and that has to be exactly 1.
        skill: gradients along a chain
        mistakes:
          - {formula: "1", id: slope-omitted, says: "The slope {@A}(1 − {@A}) multiplies it too."}
          - {formula: 1/A, id: slope-is-activation, says: "The slope is {@A}(1 − {@A}), not {@A}."}
          - formula: A*(1 - A)
            id: slope-not-inverted
            did: matched the slope instead of undoing it
            says: That is the slope itself. The weight has to undo it, so take 1 over it.

  - id: relu-is-no-guarantee
    level: 3
    text: >-
      A chain has 30 layers of one unit each, and every weight is 0.5. You swap its sigmoids
      for ReLUs, and every unit is on.
    parts:
      - name: effect
        prompt: What now happens to the gradient on its way back?
        options:
          - {text: "It still vanishes, though more slowly.", right: true}
          - text: "It keeps its size, as the slope is 1."
            id: outgoing-weight-omitted
            says: The slope is 1, but each layer still multiplies by its weight, 0.5.
          - text: "It explodes, as ReLU has no upper limit."
            id: slope-is-activation
            says: ReLU's output has no upper limit, but its slope is never more than 1.
        hint: One layer's factor is its weight times its slope.
        why: The factor was at most 0.5 × 0.25. Now it is 0.5 × 1, which is still below 1.
        skill: gradients along a chain

  - id: almost-fully-on
    level: 1
    text: For one example, a sigmoid unit's output is {@A} = 0.999, and its bias has a tiny gradient.
    parts:
      - name: choice
        prompt: What can you conclude?
        options:
          - {text: "Its slope is near 0, whether or not the prediction is good.", right: true}
          - text: It sends almost 0 forward, as a ReLU does when it is off.
            id: saturated-output-as-zero
            did: confused a sigmoid's output with its slope
            says: It sends 0.999 forward. What is almost 0 is its slope.
          - text: The network's prediction has to be close to the target already.
            id: small-gradient-as-success
            did: took a small gradient to mean a good fit
            says: The slope is about 0.001, and that shrinks the gradient even when the prediction is far off.
        hint: Work out {@A}(1 − {@A}).
        why: The slope is 0.999 × 0.001, so a tiny gradient here says little about the fit.
        skill: spotting saturation

  - id: last-layer-learns-alone
    level: 2
    text: In a deep sigmoid network with a high loss, the gradients next to the output are about 0.1. Those next to the input are a million times smaller.
    parts:
      - name: choice
        prompt: What is happening?
        options:
          - {text: "The gradient shrinks on its way to the input.", right: true}
          - text: The gradient explodes on its way to the output.
            id: gradient-read-forwards
            did: followed the gradient from input to output
            says: The gradient starts at the output and travels towards the input, so it is shrinking.
          - text: The early layers have found their best weights.
            id: small-gradient-as-success
            did: took a small gradient to mean a good fit
            says: Many small slopes multiplied together give a tiny gradient, however poor the weights are.
        hint: At which end does the backward pass start?
        why: The gradient starts at 0.1, and the layers shrink it on the way back. It vanishes.
        skill: gradients along a chain
