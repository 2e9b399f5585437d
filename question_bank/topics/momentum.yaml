format: 1
title: Momentum
lesson: |
  Plain descent forgets each step as soon as it has taken it. Momentum remembers the previous update, {@v}, and carries a share {@alpha} of it into the next one:

    new {@v} = {@alpha}·{@v} − {@eta}·{@g}
    new {@theta} = {@theta} + new {@v}

  In one line, that is {@theta} ← {@theta} − {@eta}·{@g} + {@alpha}·(previous update). {@v} starts at 0, so the first step is a plain one. With {@alpha} = 0, every step is. Find each gradient {@g} afresh, at the {@theta} that the step starts from.

  When the gradient keeps its sign, the updates pile up. On a steady slope they approach 1/(1 − {@alpha}) plain steps each, which is 10 for {@alpha} = 0.9. When the gradient keeps flipping sign, as it does across a narrow valley, the updates partly cancel.

  The price is overshoot. At the minimum the gradient is 0 but {@v} is not, so {@theta} can sail past and have to swing back. In a bowl, with {@alpha} too near 1, the swings take a long time to die away. With {@alpha} at 1 or more, they never do.

  PyTorch's SGD remembers a sum of gradients, {@b}, with no rate in it:

    new {@b} = {@alpha}·{@b} + {@g}
    new {@theta} = {@theta} − {@eta}·new {@b}

  While {@eta} stays the same, {@v} = −{@eta}·{@b} and the two rules take the same steps. Once {@eta} changes, they differ.
questions:
  - id: gradient-turns-zero
    level: 1
    text: Momentum with {@alpha} = 0.9 has been moving {@theta} to the right. Now {@theta} reaches a flat stretch, where the gradient is exactly 0.
    parts:
      - name: next
        prompt: What does the next step do?
        skill: judging momentum
        hint: Put {@g} = 0 into new {@v} = {@alpha}·{@v} − {@eta}·{@g}.
        why: With {@g} = 0, the new update is 0.9 times the previous one. That is how momentum coasts across a flat stretch.
        options:
          - {text: "It moves {@theta} to the right, by a little less than before.", right: true}
          - text: It leaves {@theta} exactly where it is.
            id: momentum-omitted
            says: Plain descent would stop. Momentum still adds {@alpha} times the previous update.
          - text: It moves {@theta} to the left, by a little less than before.
            id: momentum-subtracted
            says: The previous update is added, so the move keeps its direction.
          - text: It moves {@theta} to the right, by a little more than before.
            id: momentum-grows-unpushed
            did: expected momentum to speed up with no gradient
            says: "{@alpha} is below 1, so with no gradient to push it, the update shrinks."

  - id: order-of-a-step
    level: 1
    text: A step of momentum starts from {@theta} and the previous update {@v}. It has three jobs.
    parts:
      - name: order
        prompt: Put them in order.
        skill: momentum
        hint: Each job needs the result of the one before.
        why: The gradient goes into the new {@v}, and the new {@v} moves {@theta}.
        lines:
          - Find the gradient {@g} at the current {@theta}.
          - Replace {@v} by {@alpha}·{@v} − {@eta}·{@g}.
          - Add {@v} to {@theta}.
        mistakes:
          - answer: C B
            id: old-velocity
            says: "{@theta} moves by the new {@v}, so {@v} has to be replaced first."
          - answer: B A
            id: stale-gradient
            did: reused an earlier step's gradient
            says: "{@v} needs this step's gradient, so find that first."

  - id: narrow-valley
    level: 2
    text: In a long, narrow valley, the gradient across the valley flips sign at every step. The gradient along it is small, but keeps its sign.
    parts:
      - name: effect
        prompt: In each of the two directions, what happens to the gradients that momentum remembers?
        skill: judging momentum
        hint: "{@v} is a sum of past gradient steps, with the older ones counting for less."
        why: Terms of opposite sign partly cancel, and terms of one sign add up. So momentum gains speed along the valley, and not across it.
        options:
          - {text: "They partly cancel across the valley, and add up along it.", right: true}
          - text: They add up across the valley, and partly cancel along it.
            id: cancelling-misplaced
            did: mixed up where momentum cancels and where it builds
            says: It is the gradients that flip sign that cancel, and those point across the valley.
          - text: They add up both across the valley and along it.
            id: momentum-ignores-signs
            did: added up gradients without their signs
            says: "{@v} keeps signs, so a push to the left undoes most of a push to the right."
          - text: They are forgotten in both directions after one step.
            id: momentum-omitted
            says: "{@v} holds a share of the previous {@v}, which holds a share of the one before, and so on."

  - id: top-speed
    level: 3
    text: |
      On a long, even slope the gradient {@g} stays the same at every step.
      Momentum uses new {@v} = {@alpha}·{@v} − {@eta}·{@g}. After many steps, {@v} levels off.
    variables:
      g: [-6, -4, -3, 3, 4, 6]
      eta: [0.01, 0.02, 0.05]
      alpha: [0.6, 0.75, 0.8, 0.9, 0.95]
    steps:
      - name: v
        formula: -eta*g/(1 - alpha)
        meaning: the update that it settles at
        why: Once {@v} has levelled off, {@v} = {@alpha}·{@v} − {@eta}·{@g}. Solve that for {@v}.
        skill: judging momentum
        mistakes:
          - {id: momentum-omitted, formula: -eta*g, says: "That is one plain step. The updates pile up, to 1/(1 − {@alpha}) times that."}
          - {id: uphill, formula: eta*g/(1 - alpha), says: "The update goes against the gradient, so its sign is the opposite of {g}."}
          - {id: momentum-subtracted, formula: -eta*g/(1 + alpha), says: "Taking {@alpha}·{@v} from both sides leaves (1 − {@alpha})·{@v}."}
          - id: one-update-remembered
            did: remembered only one earlier gradient
            formula: -eta*g*(1 + alpha)
            says: That is the second update. Later ones go on growing.
    parts:
      - {name: v, prompt: "What value does {@v} settle at?"}

  - id: same-as-pytorch
    level: 3
    text: "Your notes use new {@v} = {@alpha}·{@v} − {@eta}·{@g}, then new {@theta} = {@theta} + new {@v}. You train with torch.optim.SGD(params, lr={@eta}, momentum={@alpha}), from the same start."
    parts:
      - name: same
        prompt: When do the two take the same steps?
        skill: momentum in PyTorch
        hint: PyTorch uses new {@b} = {@alpha}·{@b} + {@g}, then new {@theta} = {@theta} − {@eta}·new {@b}. Try {@v} = −{@eta}·{@b}.
        why: With a fixed {@eta}, {@v} is −{@eta}·{@b} at every step. When {@eta} changes, PyTorch applies the new rate to all that {@b} remembers, while {@v} keeps the old rates.
        options:
          - {text: For as long as the rate does not change., right: true}
          - text: Always, even when the rate changes.
            id: buffer-holds-rate
            did: kept the old rate in PyTorch's memory
            says: PyTorch's memory holds no rate, so a new rate rescales the old gradients too.
          - text: Only if lr is first multiplied by 1 − {@alpha}.
            id: momentum-averaged
            says: That would suit notes that scale the gradient by 1 − {@alpha}. Here both rules count it in full.
          - text: In the first step, and never after that.
            id: pytorch-momentum-unrelated
            did: took PyTorch's momentum for a different method
            says: The formulas look different, but multiplying {@b} by −{@eta} turns one into the other.

  - id: coasting
    level: 1
    text: Momentum has {@alpha} = 0.5, and its last update was {@v} = −8. For the next two steps, the gradient is exactly 0.
    parts:
      - name: choice
        prompt: What are the next two updates?
        options:
          - {text: "−4 and then −2", right: true}
          - text: −12 and then −18
            id: momentum-grows-unpushed
            did: expected momentum to speed up with no gradient
            says: With no gradient, each update is just {@alpha} times the last, so it shrinks.
          - text: 0 and then 0
            id: momentum-omitted
            says: Each update still carries {@alpha} times the one before.
          - text: 4 and then −2
            id: momentum-subtracted
            says: The share of the last update is added, so the sign stays the same.
        hint: Put {@g} = 0 into new {@v} = {@alpha}·{@v} − {@eta}·{@g}, twice.
        why: With no gradient, each update is half the one before.
        skill: judging momentum

  - id: second-step-of-momentum
    level: 1
    text: Momentum has taken its first step, and is about to take its second.
    parts:
      - name: choice
        prompt: What moves {@theta} in the second step?
        options:
          - {text: "A new {@v}, made with the gradient at the current {@theta}.", right: true}
          - text: A new {@v}, made with the gradient at the very first {@theta}.
            id: stale-gradient
            did: reused an earlier step's gradient
            says: "{@theta} has moved, so the gradient has to be found afresh."
          - text: The first step's {@v}, which is replaced only afterwards.
            id: old-velocity
            says: "{@v} is replaced first, and {@theta} moves by the new one."
        hint: "Which comes first in a step: the gradient, the new {@v} or the move?"
        why: Each step finds a fresh gradient, makes the new {@v} from it, and adds that to {@theta}.
        skill: momentum

  - id: steady-and-flipping
    level: 2
    text: Momentum with {@alpha} = 0.9 trains two weights. The first has the gradient 1 at every step. The second has the gradients 1, −1, 1, −1, and so on.
    parts:
      - name: choice
        prompt: After many steps, how do the sizes of their updates compare?
        options:
          - {text: "The first weight's are far larger.", right: true}
          - text: The second weight's are far larger.
            id: cancelling-misplaced
            did: mixed up where momentum cancels and where it builds
            says: Gradients that flip sign partly cancel. It is the steady ones that add up.
          - text: Both are about ten plain steps long.
            id: momentum-ignores-signs
            did: added up gradients without their signs
            says: "{@v} keeps signs, so the second weight's gradients mostly cancel."
          - text: Both are exactly one plain step long.
            id: momentum-omitted
            says: That is plain descent. Momentum carries a share of each update into the next.
        hint: "{@v} adds up past gradient steps, with their signs."
        why: The first weight's updates approach ten plain steps. The second's settle at about half of one.
        skill: judging momentum

  - id: rate-cut-midway
    level: 3
    text: One run uses new {@v} = {@alpha}·{@v} − {@eta}·{@g}, and adds that to {@theta}. Another uses PyTorch's SGD, with the same start, rate and momentum of 0.9. Both halve the rate after step 20, while still moving.
    parts:
      - name: choice
        prompt: Which steps do the two runs share?
        options:
          - {text: "Steps 1 to 20, but not step 21.", right: true}
          - text: Step 1, but none of steps 2 to 21.
            id: pytorch-momentum-unrelated
            did: took PyTorch's momentum for a different method
            says: While the rate is fixed, {@v} = −{@eta}·{@b}, so the steps are the same.
          - text: Steps 1 to 20, and step 21 as well.
            id: buffer-holds-rate
            did: kept the old rate in PyTorch's memory
            says: PyTorch applies the halved rate to all that it remembers, while {@v} keeps the old rate.
        hint: PyTorch remembers {@b}, a sum of gradients with no rate in it. When is {@v} equal to −{@eta}·{@b}?
        why: The two rules agree while the rate is fixed. At step 21, only PyTorch halves the remembered part of the move.
        skill: momentum in PyTorch
