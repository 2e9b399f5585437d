format: 1
title: A step of gradient descent
lesson: |
  A gradient points uphill. To lower the loss, move each parameter a little the other way:

    new value = old value − {@eta} × gradient

  With all the parameters in one list {@theta}, and their gradients in the list ∇{@R}, that is new {@theta} = {@theta} − {@eta}·∇{@R}.

  The learning rate {@eta} sets the size of the step. Every parameter moves, biases included. Find all the gradients first, from the old values, and only then update.

  Run the forward pass again to see what the step did. With a small enough rate, the prediction moves part of the way to the target. With a large one it can overshoot, and the loss can even rise.

  A large step can also push a ReLU unit's {@z} below 0, which switches the unit off for that input. It then gets no gradient from that input, though a step on another example can switch it back on.
questions:
  - id: which-way
    level: 1
    variables: {w: [-3, -2, 2, 3], g: [-6, -5, -4]}
    show: []
    text: A weight is {w=}, and its gradient is {@dR/dw} = {g}.
    parts:
      - name: way
        prompt: What does a step of gradient descent do to {@w}?
        options:
          - {text: "It raises {@w}.", right: true}
          - text: "It lowers {@w}."
            id: uphill
            says: The step subtracts {@eta} times the gradient, and subtracting a negative number adds.
          - text: "It sets {@w} to 0."
            id: descent-to-zero
            did: expected descent to aim for a weight of 0
            says: Descent makes the loss small, not the weight. It moves {@w} against its gradient.
        hint: The rule is new {@w} = {@w} − {@eta} × gradient, and {@eta} is positive.
        why: A negative gradient says that the loss falls as {@w} rises, so the step raises {@w}.
        skill: updates

  - id: order-of-a-step
    level: 1
    text: You are about to train a network for one step, by hand.
    parts:
      - name: order
        prompt: Put the work in order.
        lines:
          - Run the forward pass.
          - Find {@dR/df}, the loss's slope.
          - Find the hidden layer's gradients.
          - Update the output layer's weights.
        mistakes:
          - answer: D C
            id: updated-weight-used
            says: The hidden layer's gradients use the old output weights, so update afterwards.
          - answer: B A
            id: gradients-before-forward
            did: looked for gradients before the forward pass
            says: The gradients are made from the residual and the activations, so find those first.
        hint: Every gradient has to come from the values before the step.
        why: First go forward, then find every gradient, and only then change any parameter.
        skill: updates

  - id: loss-keeps-rising
    level: 2
    text: You train on one example, and have checked that your gradients are right.
    figures:
      - table:
          - [step, "0", "1", "2", "3"]
          - ["residual {@e}", "1", "−2", "4", "−8"]
          - ["loss {@R}", "1", "4", "16", "64"]
    parts:
      - name: cure
        prompt: What should you change?
        options:
          - {text: "Use a smaller learning rate.", right: true}
          - text: "Use a larger learning rate."
            id: rate-raised-on-overshoot
            did: raised a rate that already overshoots
            says: The residual changes sign at each step, so every step already goes too far.
          - text: "Add the gradient instead."
            id: uphill
            says: The direction is right, since each step crosses the target. It just goes too far.
          - text: "Nothing; train for longer."
            id: divergence-waited-out
            did: waited for a growing loss to settle
            says: Each residual is twice the size of the one before, so more steps only make it worse.
        hint: Look at the sign of the residual from one step to the next.
        why: Each step crosses the target and ends farther from it. Smaller steps cure that.
        skill: judging a step

  - id: doubling-the-rate
    level: 3
    text: >-
      You take one step of gradient descent on a network. Then you go back to the
      same start, and take the step again with twice the learning rate.
    parts:
      - name: doubles
        prompt: Which of these is sure to be doubled?
        options:
          - {text: "The change in each parameter.", right: true}
          - text: "The gradient of each parameter."
            id: rate-in-the-gradient
            did: let the rate change the gradient
            says: The gradients depend on the start and the example. The rate only scales the move.
          - text: "The amount that the loss falls."
            id: loss-falls-in-proportion
            did: expected the loss to fall in step with the rate
            says: That is roughly so for tiny steps only. A larger one can even raise the loss.
        hint: Where does {@eta} appear in new value = old value − {@eta} × gradient?
        why: Each change is −{@eta} × gradient, so it doubles. The loss is curved, so its fall need not.
        skill: judging a step
  - id: step-on-a-vector
    level: 2
    variables: {theta1: [2, 3, 5], theta2: [-4, -1, 1], g1: [-6, -4, 4, 8], g2: [-8, -2, 6]}
    show: []
    text: >-
      A model has two parameters, {@theta} = [{theta1}, {theta2}]. The vector ∇{@R} = [{g1}, {g2}] lists the gradient
      of each. Take one step, new {@theta} = {@theta} − {@eta}·∇{@R}, with {@eta} = 0.1.
    steps:
      - name: new_theta1
        formula: theta1 - 0.1*g1
        meaning: the first parameter after the step
        why: Each parameter moves against its own entry of ∇{@R}.
        skill: updates
        mistakes:
          - {id: uphill, formula: theta1 + 0.1*g1, says: "∇{@R} points uphill, so subtract."}
          - {id: rate-omitted, formula: theta1 - g1, says: "Multiply each entry of ∇{@R} by {@eta} = 0.1 first."}
      - name: new_theta2
        formula: theta2 - 0.1*g2
        meaning: the second parameter after the step
        why: Each parameter moves against its own entry of ∇{@R}.
        skill: updates
        mistakes:
          - {id: uphill, formula: theta2 + 0.1*g2, says: "∇{@R} points uphill, so subtract."}
          - {id: rate-omitted, formula: theta2 - g2, says: "Multiply each entry of ∇{@R} by {@eta} = 0.1 first."}
    parts: [new_theta1, new_theta2]

  - id: starting-the-second-step
    level: 1
    text: You have just finished one step of gradient descent by hand, and want to take a second.
    parts:
      - name: choice
        prompt: Which plan is right?
        options:
          - {text: "Go forward, find every gradient, and then update.", right: true}
          - text: Find every gradient, go forward, and then update.
            id: gradients-before-forward
            did: looked for gradients before the forward pass
            says: The weights have changed, so the gradients need a new forward pass first.
          - text: Go forward, and update each layer before going back through it.
            id: updated-weight-used
            says: Going back through a layer uses its weights as they were in the forward pass.
        hint: What are the gradients made from?
        why: Each step needs its own forward pass, and all its gradients, before any parameter changes.
        skill: updates

  - id: swinging-wider
    level: 2
    text: A loss is one bowl, lowest at {@w} = 0. With the right gradients, descent takes {@w} from 2 to −3, then to 4.5, and then to −6.75.
    parts:
      - name: choice
        prompt: What will bring {@w} to the bottom?
        options:
          - {text: "Cutting the learning rate to a tenth.", right: true}
          - text: Making the learning rate ten times as large.
            id: rate-raised-on-overshoot
            did: raised a rate that already overshoots
            says: Each step already jumps past 0. Larger steps would jump farther past it.
          - text: Taking a thousand more steps like these.
            id: divergence-waited-out
            did: waited for a growing loss to settle
            says: Each step ends 1.5 times as far from 0 as it began, so the swings only grow.
          - text: Stepping along the gradient, not against it.
            id: uphill
            says: Each step does set off towards 0. Going the other way would climb the bowl.
        hint: Does each step stop short of 0, or go past it?
        why: The steps overshoot, by more each time. A tenth of the rate takes 2 to 1.5, and on down towards 0.
        skill: judging a step

  - id: a-third-of-the-rate
    level: 3
    text: With {@eta} = 0.3, a weight's gradient is 6, and one step lowers the network's loss by 0.9. You redo that step from the same start, with {@eta} = 0.1.
    parts:
      - name: choice
        prompt: What can you be sure of?
        options:
          - {text: "That weight now falls by 0.6.", right: true}
          - text: That weight's gradient is now 2.
            id: rate-in-the-gradient
            did: let the rate change the gradient
            says: The start is the same, so the gradient is still 6. The rate only scales the move.
          - text: The loss now falls by 0.3.
            id: loss-falls-in-proportion
            did: expected the loss to fall in step with the rate
            says: The loss is curved, so a third of the step need not give a third of the fall.
        hint: Which of the three is worked out by multiplying by {@eta}?
        why: The weight falls by {@eta} times its gradient, which is 0.1 × 6. The new loss needs a new forward pass.
        skill: judging a step
