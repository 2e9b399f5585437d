format: 1
title: Trial moves and finite differences
lesson: |
  You can go downhill with no gradient at all. Make a few small trial moves, called perturbations, and measure the loss after each. Keep the best move, or blend them: towards those that helped, and away from those that hurt. This needs only the loss, so it works on a program that you cannot differentiate.

  A trial also measures a slope. Nudge one weight {@w} by a small {@h}, and leave the rest alone:

    one-sided: slope ≈ ({@R}({@w} + {@h}) − {@R}({@w}))/{@h}
    central:   slope ≈ ({@R}({@w} + {@h}) − {@R}({@w} − {@h}))/(2{@h})

  These are finite differences. On a smooth loss, making {@h} ten times smaller typically cuts the one-sided error about 10 times, and the central error about 100 times. But a computer rounds, so with too tiny an {@h} the change in the loss is lost.

  Nudging weights one by one costs one or two forward passes for each weight. Backpropagation finds every gradient from one forward pass and one backward pass, so it is far cheaper for training.

  Finite differences are still the way to check backprop code, since they use only the forward pass. If the two nearly agree, that gradient passes. If not, their ratio is a clue: −1 suggests a lost sign, and 2 a lost factor of 2. Check away from kinks, such as ReLU's at 0, where the slope jumps and the two can differ with no bug.
questions:
  - id: what-trials-need
    level: 1
    text: A robot's walk is scored by a program that you can run, but cannot look inside. You want to improve its settings by trial moves.
    parts:
      - name: needs
        prompt: What do you need from the program?
        skill: trial moves
        hint: What do you compare after each trial?
        why: Trial moves compare scores and nothing else, so the program can stay a closed box.
        options:
          - {text: Its score for any settings that you try, right: true}
          - text: Its gradient at the settings that you have now
            id: trials-need-gradient
            did: thought that trial moves need a gradient
            says: Trying a move and measuring the result takes the place of the gradient.
          - text: A formula for its score
            id: trials-need-formula
            did: thought that trial moves need the loss's formula
            says: Running the program gives each score. How it gets there does not matter.
  - id: cost-of-nudging
    level: 2
    text: A network has {P=} parameters. You estimate its whole gradient by nudging one parameter at a time. Each measurement of the loss takes one forward pass.
    variables: {P: [7, 25, 60, 150, 400, 1000, 2500]}
    steps:
      - name: passes
        formula: P + 1
        meaning: the passes for one-sided differences
        why: Each parameter needs one nudged loss, and they all share one loss with no nudge.
        skill: finite differences
        mistakes:
          - formula: P
            id: base-loss-uncounted
            did: forgot to count the loss with no nudge
            says: Each nudged loss is compared with the loss before any nudge, which takes a pass too.
          - formula: 2 * P
            id: base-loss-repeated
            did: measured the same loss again for every parameter
            says: The loss with no nudge is the same for all of them, so measure it once.
      - name: central_passes
        formula: 2 * P
        meaning: the passes for central differences
        why: Each parameter is nudged once up and once down. The loss with no nudge is not used.
        skill: finite differences
        mistakes:
          - formula: 2
            id: all-nudged-at-once
            did: nudged every parameter at once to get separate slopes
            says: Moving them all together gives one slope, along that one direction.
    parts:
      - {name: passes, type: count, prompt: "One-sided differences use {@R}({@w} + {@h}) − {@R}({@w}). How many passes do they need, at the least?"}
      - name: central_passes
        type: count
        prompt: Central differences use {@R}({@w} + {@h}) − {@R}({@w} − {@h}). How many passes do they need?
        why: Backpropagation gets all {P} gradients from one forward pass and one backward pass.
  - id: on-a-staircase
    level: 2
    text: This loss is a staircase, like a count of wrong answers. You are at X, where the weight is {@w} = 1.5.
    figures:
      - plot:
          x_label: weight
          y_label: loss
          series:
            - {label: loss, points: [[0, 4], [1, 4], [1, 3], [2, 3], [2, 2], [3, 2], [3, 1], [4, 1], [4, 0], [5, 0]]}
            - {label: X, points: [[1.5, 3]], joined: false}
    parts:
      - name: way
        prompt: Which of these can find a lower loss?
        skill: trial moves
        hint: How far from X does the ground stay level?
        why: The gradient at X is 0, and so is the change from any move shorter than 0.5. A trial has to be long enough to reach the next stair.
        options:
          - {text: Trial moves of 1 each way, right: true}
          - text: Trial moves of 0.01 each way
            id: smaller-nudge-assumed-better
            did: assumed that a smaller nudge is always better
            says: Both of those trials stay on the same stair, so the loss does not change.
          - text: Descent with a large learning rate
            id: rate-for-zero-slope
            did: expected a larger rate to make up for a slope of 0
            says: The slope at X is 0, and any learning rate times 0 is still 0.
  - id: nudge-too-small
    level: 3
    text: The slope of this loss at w = 3 is 6, but the check prints 0.0.
    figures:
      - code: |
          def loss(w):
              return w * w

          w, h = 3.0, 1e-20
          print((loss(w + h) - loss(w - h)) / (2 * h))
    parts:
      - name: cause
        prompt: Why does it print 0.0?
        skill: checking a gradient
        hint: A Python float keeps about 16 significant figures.
        why: Both w + h and w − h round to exactly 3.0, so the two losses are equal. With h = 1e-5, the check gives 6 to many figures.
        options:
          - {text: h is so small that rounding wipes out the nudge., right: true}
          - text: h is still too large for the estimate to be close.
            id: smaller-nudge-assumed-better
            did: assumed that a smaller nudge is always better
            says: In exact arithmetic, any h at all would give 6 for this loss.
          - text: The difference should be divided by h, and not by 2h.
            id: half-the-gap
            did: divided a central difference by one nudge, not two
            says: The two points are 2h apart, so 2h is right. Dividing by h would still print 0.0.
  - id: check-at-a-kink
    level: 3
    text: For {@R} = {k}·ReLU({@w}) at {@w} = 0, PyTorch gives the gradient 0. You check it by a central difference, with {h=}.
    variables: {k: [3, 4, 5, 6, 8], h: [0.1, 0.01]}
    steps:
      - name: central
        formula: (k * relu(h) - k * relu(-h)) / (2 * h)
        meaning: the central estimate of the slope
        why: The loss is {@k}·ReLU({@w}), with {k=}. Subtract its value at −{@h} from its value at {@h}, and divide by 2{@h}.
        skill: finite differences
        mistakes:
          - formula: (k * relu(h) - k * relu(-h)) / h
            id: half-the-gap
            did: divided a central difference by one nudge, not two
            says: The loss at −{@h} is 0, but the distance from −{@h} to {@h} is still 2{@h}.
    parts:
      - {name: central, prompt: "Find ({@R}({@w} + {@h}) − {@R}({@w} − {@h}))/(2{@h})."}
      - name: verdict
        prompt: The two disagree. What does that show?
        skill: checking a gradient
        hint: What is the slope just left of 0, and just right of it?
        why: The slope jumps from 0 to {k} here, so there is no one right value. PyTorch picks 0, and the check gives the mean of the two sides. Check at another {@w}.
        options:
          - {text: The check was made at a kink., right: true}
          - text: PyTorch's backward pass has a bug.
            id: check-misread
            did: misread what a gradient check shows
            says: A check can show a bug only where the loss has one slope.
          - text: The nudge needs to be smaller.
            id: smaller-nudge-assumed-better
            did: assumed that a smaller nudge is always better
            says: Here {@h} cancels, so every {@h} gives the same estimate.
  - id: tuning-an-oven
    level: 1
    text: You tune an oven's heat and time. After each bake, a machine gives the loaf a score. Nobody knows how the score depends on the settings.
    parts:
      - name: choice
        prompt: Can trial moves improve the settings?
        options:
          - {text: "Yes: bake at nearby settings, and keep the best.", right: true}
          - text: "No: each trial needs the score's gradient to aim it."
            id: trials-need-gradient
            did: thought that trial moves need a gradient
            says: A trial can go in any direction. Its score tells you whether it helped.
          - text: "No: the trials cannot be compared without a formula."
            id: trials-need-formula
            did: thought that trial moves need the loss's formula
            says: The measured scores can be compared as they are.
        hint: What does a trial move have to measure?
        why: Trial moves need only a score for each setting that is tried.
        skill: trial moves
  - id: rounded-score
    level: 2
    text: A program reports its loss rounded to a whole number. Nudging a weight by 0.001 either way leaves the report at 7, so your estimate of the slope is 0.
    parts:
      - name: choice
        prompt: What could reveal which way is downhill?
        options:
          - {text: "Nudging the weight by much more.", right: true}
          - text: Nudging the weight by much less.
            id: smaller-nudge-assumed-better
            did: assumed that a smaller nudge is always better
            says: A smaller nudge changes the loss even less, so the rounding still hides it.
          - text: Using that slope with a larger rate.
            id: rate-for-zero-slope
            did: expected a larger rate to make up for a slope of 0
            says: Any learning rate times a slope of 0 is still 0.
        hint: How much does the loss have to change before the report does?
        why: The report is a staircase. A trial has to be long enough to reach another stair.
        skill: trial moves
