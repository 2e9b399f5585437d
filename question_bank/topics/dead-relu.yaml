format: 1
title: ReLU units that are off or dead
lesson: |
  A ReLU unit is off for an example when its weighted sum {@z} is not above 0. It then sends 0 forward, and its slope is 0, so it lets nothing back. If unit 1 is off, three gradients are 0 for that example:

    {@dR/dw10} and {@dR/dw11}, because ReLU's slope is 0
    {@dR/dbeta1}, because its input {@A1} is 0

  The output's bias {@beta0}, and any unit that is on, learn as usual.

  Being off is normal. The unit still learns from the examples that switch it on. It is dead only when it is off for every training example. So check them all: a unit that is off for one example may be on for the next. A large step can kill a unit, by pushing every {@z} below 0 at once.

  In the first hidden layer, when each step follows only the gradient from the data, a dead unit stays dead. Its inputs never change, and nor do its weight and bias. A higher learning rate does not help, since any rate times 0 is 0.

  Otherwise it may come back. In a later layer, its inputs move as the earlier layers learn. And two things can move it with no gradient from the data: a penalty, which pulls the weights towards 0, and momentum, which repeats a share of the last step. You can also revive it yourself: raise its bias, give it a fresh random start, or add an example that switches it on.
questions:
  - id: one-example-only
    level: 1
    variables: {z: [-4, -3, -2.5, -1.5, -0.5], count: [50, 200, 1000]}
    text: >-
      A training set has {count} examples. You try one of them, and a ReLU unit's weighted
      sum comes out as {z=}.
    parts:
      - name: conclusion
        prompt: What can you conclude about the unit?
        options:
          - {text: "It is off here, and may be on for others.", right: true}
          - text: "It is dead, and will not learn any more."
            id: off-taken-for-dead
            did: called a unit dead without its being off everywhere
            says: Dead means off for all {count} examples, and you have seen only one.
          - text: "It is on, and passes on a negative number."
            id: activation-skipped
            says: ReLU turns a negative {@z} into 0, so the unit is off for this example.
        hint: How many examples does a unit have to be off for, to count as dead?
        why: A healthy unit is often off. To call it dead, you have to check every example.
        skill: telling off from dead

  - id: what-revives
    level: 2
    text: >-
      A ReLU unit in the first hidden layer is dead. You are using plain gradient descent,
      with no penalty.
    parts:
      - name: cure
        prompt: Which of these could bring it back to life?
        options:
          - {text: "Raising its bias by hand.", right: true}
          - text: "Raising the learning rate."
            id: rate-revives
            did: expected a larger rate to move a zero gradient
            says: Its gradients are exactly 0, and any rate times 0 is still 0.
          - text: "Training for much longer."
            id: time-revives
            did: expected more steps to move a zero gradient
            says: Its inputs, weight and bias never change, so every step is like the last.
          - text: "Raising its outgoing weight."
            id: outgoing-revives
            did: expected the outgoing weight to switch a unit on
            says: The outgoing weight comes after the unit, so it has no effect on {@z}.
        hint: The unit comes back only if {@z} rises above 0 for some example. What is {@z} made of?
        why: A higher bias raises {@z} for every example. Once one {@z} is above 0, gradient flows again.
        skill: reviving a unit

  - id: leaky-slope
    level: 2
    variables:
      leak: [0.01, 0.1, 0.2]
      z: [-4, -3, -2.5, -1.5]
      g: [-6, -5, 2, 5, 8]
    text: >-
      A leaky ReLU gives {@A} = {@z} when {@z} is above 0, and {@A} = {leak}·{@z} otherwise. One such unit
      has {z=}, and the gradient arriving at its output is {@g} = {@dR/dA} = {g}.
    steps:
      - name: dR/dz
        formula: g*leak
        meaning: the gradient that gets back through the unit
        why: Below 0 the slope is {leak} and not 0, so some gradient always gets through.
        skill: an off unit's gradients
        mistakes:
          - formula: "0"
            id: leak-ignored
            did: treated a leaky ReLU as a plain one
            says: A plain ReLU would give 0. This one still has a slope of {leak} below 0.
          - {formula: g, id: slope-omitted, says: "At {z=} the slope is {leak}, not 1."}
          - formula: g*leak*z
            id: slope-is-activation
            says: "{leak}·{@z} is the output. The slope is just {leak}."

  - id: sure-to-stay-dead
    level: 3
    text: >-
      Four ReLU units, in four networks, are each off for every training example just now.
      Training goes on, with the same examples. No penalty is used unless the option names one.
    parts:
      - name: stays
        prompt: Which unit is sure to stay dead?
        options:
          - {text: "First hidden layer, plain gradient descent.", right: true}
          - text: "Second hidden layer, plain gradient descent."
            id: deep-unit-dead-for-good
            did: forgot that a later layer's inputs move
            says: Its inputs change as the first layer learns, and that can lift {@z} above 0.
          - text: "First hidden layer, a penalty on the weights."
            id: penalised-unit-dead-for-good
            did: forgot that a penalty moves a dead unit
            says: The penalty shrinks its weight. With a positive bias, {@z} can then rise above 0.
          - text: "First hidden layer, descent with momentum."
            id: moving-unit-dead-for-good
            did: forgot that momentum moves a dead unit
            says: Momentum from earlier steps keeps it moving for a while, and may switch it on.
        hint: "{@z} can change only if the unit's inputs, its weight or its bias change."
        why: Only there are the inputs fixed and the unit's own updates exactly 0, so {@z} never moves.
        skill: reviving a unit

  - id: off-for-all-three
    level: 2
    text: A first-layer ReLU unit has {@z} = {@x} − 5, and the only training inputs are 1, 2 and 3. Training is by plain gradient descent, with no penalty.
    parts:
      - name: choice
        prompt: Which change gives its weight a chance to learn?
        options:
          - {text: "Adding an example with {@x} = 8.", right: true}
          - text: Using 100 times the learning rate.
            id: rate-revives
            did: expected a larger rate to move a zero gradient
            says: It is off for all three inputs, so its gradient is 0, and 100 times 0 is 0.
          - text: Taking 100 times as many steps.
            id: time-revives
            did: expected more steps to move a zero gradient
            says: Each step changes its weight and bias by 0, so it stays off.
          - text: Flipping its outgoing weight's sign.
            id: outgoing-revives
            did: expected the outgoing weight to switch a unit on
            says: "{@z} is still −4, −3 and −2, so ReLU's slope of 0 still blocks the gradient."
        hint: Work out {@z} for each input. Which change gives a {@z} above 0?
        why: At {@x} = 8, {@z} is 3. The unit is on for that example, so a gradient can get through.
        skill: reviving a unit

  - id: back-from-the-dead
    level: 3
    text: A ReLU unit was off for every training example. Some steps later, with the same examples and no change by hand, it is on for one of them.
    parts:
      - name: choice
        prompt: Which of these cannot be the explanation?
        options:
          - {text: "It is in the first layer, and plain descent on the data moved its bias.", right: true}
          - text: It is in the third layer, and the layers before it changed its inputs.
            id: deep-unit-dead-for-good
            did: forgot that a later layer's inputs move
            says: That can happen. The earlier layers go on learning through other units.
          - text: It is in the first layer, and a penalty shrank its negative weight.
            id: penalised-unit-dead-for-good
            did: forgot that a penalty moves a dead unit
            says: That can happen. A penalty moves a weight with no gradient from the data.
          - text: It is in the first layer, and momentum from earlier steps moved its bias.
            id: moving-unit-dead-for-good
            did: forgot that momentum moves a dead unit
            says: That can happen. Momentum repeats a share of the last step, even when the gradient is 0.
        hint: What gradient does the data give to a dead unit's weight and bias?
        why: The data gives a dead unit's weight and bias a gradient of exactly 0, so plain descent cannot move them.
        skill: reviving a unit
