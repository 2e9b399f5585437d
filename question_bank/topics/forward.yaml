format: 1
title: The forward pass
lesson: |
  A network turns an input {@x} into a prediction {@f}. Ours has two hidden units between them.

  Each unit does two things. First it finds a weighted sum: {@z1} = {@w10} + {@w11}·{@x}, where {@w11} is its weight and {@w10} its bias, or intercept. Then it bends that sum with an activation function, to get its activation {@A1}. ReLU keeps a positive {@z} and turns anything else into 0. The sigmoid σ squashes {@z} to between 0 and 1:

    σ({@z}) = 1/(1 + exp(−{@z}))

  Some notes write g({@z}) for whichever of the two is in use.

  The output is one more weighted sum, this time of the activations:

    {@f} = {@beta0} + {@beta1}·{@A1} + {@beta2}·{@A2}

  Its weights are {@beta1} and {@beta2}, and its bias is {@beta0}. So in this network, the names that end in 0 are the biases.

  To score the prediction, take the residual {@e} = {@e:terms}, the {@e:words}. The loss is {@R} = {@e}². Some courses use ½{@e}², so check which one a question asks for. Adding {@e}² over all the examples gives the residual sum of squares, or RSS.

  The commonest slips are a forgotten bias, and passing on {@z} where {@A} belongs.
questions:
  - id: order-of-the-pass
    level: 1
    text: A network has just been given an input {@x} and its target {@y}.
    parts:
      - name: order
        prompt: Put the forward pass in order.
        lines:
          - Find each hidden unit's weighted sum.
          - Find each hidden unit's activation.
          - Find the prediction.
          - Find the residual.
          - Find the loss.
        mistakes:
          - answer: B A
            id: activation-before-sum
            did: put the activation before the weighted sum
            says: The activation bends the weighted sum, so the sum has to come first.
          - answer: D C
            id: residual-before-prediction
            did: put the residual before the prediction
            says: The residual is the {@e:words}, so it needs the prediction.
          - answer: E D
            id: loss-before-residual
            did: put the loss before the residual
            says: The loss is made by squaring the residual.
        hint: Each line needs the result of the line before it. Which needs only {@x}?
        why: The order is {@z}, {@A}, {@f}, {@e}, {@R}. Each one is worked out from the one before.
        skill: the prediction

  - id: possible-activations
    level: 1
    text: A network has two sigmoid units. Three students each report {@A1} and {@A2}.
    parts:
      - name: possible
        prompt: Only one report is possible. Which?
        options:
          - {text: "0.27 and 0.95", right: true}
          - text: "−0.27 and 0.73"
            id: sigmoid-negative
            did: let a sigmoid go below 0
            says: A negative {@z} gives an activation between 0 and 0.5, never a negative one.
          - text: "0.50 and 1.95"
            id: sigmoid-above-one
            did: let a sigmoid go above 1
            says: However large {@z} is, σ({@z}) stays below 1. It is ReLU that can grow without end.
        hint: What range does the sigmoid squash every number into?
        why: Each sigmoid gives a number between 0 and 1. The two need not add up to 1.
        skill: activations

  - id: miss-either-way
    level: 2
    variables: {y: [2, 3, 4, 5, 6], miss: [1.5, 3, 4, 5]}
    steps:
      - {name: low, formula: y - miss}
      - {name: high, formula: y + miss}
    show: []
    text: The target is {y=}. One network predicts {low}, and another predicts {high}.
    parts:
      - name: compare
        prompt: With {@e} = {@e:terms} and {@R} = {@e}², how do the two compare?
        options:
          - {text: "Opposite residuals, and the same loss.", right: true}
          - text: "Opposite residuals, and opposite losses."
            id: square-omitted
            says: Squaring removes the sign, so this loss is never negative.
          - text: "The same residual, and the same loss."
            id: residual-unsigned
            did: dropped the residual's sign
            says: The residual keeps its sign. It is positive on one side of the target, and negative on the other.
        hint: Work out {@e:terms} for each network, and then square it.
        why: The residuals are {miss} and −{miss}. Squaring makes too high and too low cost the same.
        skill: the loss

  - id: without-activations
    level: 3
    text: >-
      Someone takes the activations out of a network with one input, two hidden units and one output, so that {@A1} = {@z1} and {@A2} = {@z2}.
      Then they add a hundred more such hidden units.
    parts:
      - name: shapes
        prompt: What can a plot of the prediction {@f} against the input {@x} now look like?
        options:
          - {text: "Any straight line, and nothing else.", right: true}
          - text: "A line with up to one bend for each unit."
            id: bends-without-activation
            did: expected bends with no activation
            says: Each bend comes from a ReLU. Straight lines added together stay straight.
          - text: "Only a straight line through {@f} = 0 at {@x} = 0."
            id: forward-bias-dropped
            says: The biases are still there, and they move the line up or down.
        hint: Put {@z1} = {@w10} + {@w11}·{@x} into {@f} = {@beta0} + {@beta1}·{@z1} + …, and collect the terms in {@x}.
        why: Everything collects into {@f} = {@a} + {@b}·{@x}. The activations are what let a network bend.
        skill: activations

  - id: what-comes-next
    level: 1
    text: Halfway through a forward pass, you have found each hidden unit's weighted sum, and nothing else.
    parts:
      - name: choice
        prompt: Which of these plans works?
        options:
          - {text: "Find the activations from the sums, and then the prediction.", right: true}
          - text: Start again, since the activations should have come first.
            id: activation-before-sum
            did: put the activation before the weighted sum
            says: An activation is made from its weighted sum, so the sums were rightly first.
          - text: Find the residual from the sums, and then the prediction.
            id: residual-before-prediction
            did: put the residual before the prediction
            says: The residual compares the prediction with the target, so it needs the prediction.
          - text: Find the prediction, then the loss, and from that the residual.
            id: loss-before-residual
            did: put the loss before the residual
            says: The loss is made from the residual, and squaring loses the residual's sign.
        hint: What is each weighted sum used for?
        why: The sums give the activations, and those give the prediction. The residual and then the loss come last.
        skill: the prediction

  - id: either-side-of-zero
    level: 1
    text: A sigmoid unit's weighted sum is −3 for one input, and 3 for another.
    parts:
      - name: choice
        prompt: Roughly what are its two activations?
        options:
          - {text: "0.05 and 0.95", right: true}
          - text: −0.95 and 0.95
            id: sigmoid-negative
            did: let a sigmoid go below 0
            says: A sigmoid is never negative. Far below 0, it is just above 0.
          - text: 0.05 and 3.00
            id: sigmoid-above-one
            did: let a sigmoid go above 1
            says: A sigmoid stays below 1, however large its weighted sum is.
        hint: Between which two numbers does every sigmoid's output lie?
        why: σ(−3) is about 0.05 and σ(3) is about 0.95. Both lie between 0 and 1.
        skill: activations

  - id: fitting-without-activations
    level: 3
    text: A network has one input, one output and three hidden layers. Every unit has a bias, and none has an activation function.
    parts:
      - name: choice
        prompt: Which of these can it fit exactly, for every {@x}?
        options:
          - {text: "Both {@y} = 2·{@x} and {@y} = 2·{@x} + 5, but no bent line.", right: true}
          - text: Both {@y} = 2·{@x} and {@y} = 2·{@x} + 5, and a bent line too.
            id: bends-without-activation
            did: expected bends with no activation
            says: Only an activation can make a bend. Weighted sums of straight lines are straight, however many layers there are.
          - text: Only {@y} = 2·{@x}, and neither {@y} = 2·{@x} + 5 nor a bent line.
            id: forward-bias-dropped
            says: The output's bias can add the 5.
        hint: What shape is a weighted sum of straight lines?
        why: Each layer turns straight lines into straight lines. The biases can shift them, but nothing can bend them.
        skill: activations
