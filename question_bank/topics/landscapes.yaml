format: 1
title: Loss landscapes
lesson: |
  Plot the loss against a parameter {@theta} and you get a landscape. Gradient descent walks it in fog: it feels only the slope under its feet. (The made-up curves in this topic can dip below 0. Only their shape matters.)

    new {@theta} = {@theta} − {@eta}·slope

  To find the slope of a sum of powers, multiply each term by its power, and then lower the power by 1. So {@theta}⁴ − 3{@theta}² + 2{@theta} has the slope 4{@theta}³ − 6{@theta} + 2.

  A convex loss is one bowl. A network's loss is non-convex, and may have many valleys. Small steps run down into the valley that they start above, and settle at its floor, a local minimum. That need not be the global minimum, the lowest of all. Another start may end somewhere else.

  In a big network this matters less than it sounds. In practice most of the valleys that descent finds have a low loss, so any of them is good enough. That is experience, and not a guarantee.

  Three other kinds of ground give trouble:

    Plateau: the slope is nearly 0, so steps are tiny.
    Cliff: the slope is huge, so one step flies far away.
    Kink: the slope jumps. At a V-shaped dip, steps hop from side to side.

  Exactly at a kink there is no one slope. PyTorch still gives a gradient there, with no error: 0 for ReLU at 0, and 0 for abs at 0.

  A slope of 0 does not prove that you are at a minimum. Hilltops are level too, and so are saddle points, where the ground curves up one way and down another.

  Why not set every gradient to 0, and solve? For a straight line with squared error that works, because the equations are linear. In a network the weights multiply each other and sit inside activations, so in general no closed formula solves the equations. We take steps instead.
questions:
  - id: why-take-steps
    level: 1
    text: The straight line with the least squared error comes from a closed formula. A network with hidden units is trained by many small steps.
    parts:
      - name: reason
        prompt: Why is there no such formula for the network?
        skill: why we take steps
        hint: The formula comes from setting each gradient to 0. What would those equations look like here?
        why: For a line, setting the gradients to 0 gives linear equations, which can be solved at once. In a network the weights multiply each other and sit inside activations, and no general formula solves that.
        options:
          - {text: "Setting its gradients to 0 gives equations that are not linear.", right: true}
          - text: Its gradients can only be estimated, and never worked out exactly.
            id: gradients-thought-inexact
            did: took backprop's gradients for estimates
            says: Backpropagation gives the gradients exactly. The hard part is finding where they are all 0.
          - text: It has too many parameters for any formula to handle.
            id: size-blamed
            did: blamed the count of parameters for the lack of a formula
            says: A linear model with thousands of weights still has a closed formula. Size is not the cause.
  - id: level-spot
    level: 2
    text: Descent has reached a spot where every gradient is exactly 0. The loss is non-convex.
    parts:
      - name: meaning
        prompt: What can you be sure of?
        skill: local minima
        hint: Think of every kind of place where the ground is level.
        why: A step is {@eta} times the gradient, so it is 0. The spot could be a valley floor, a hilltop, a saddle point or a flat stretch.
        options:
          - {text: More steps of plain descent will not move it., right: true}
          - text: No other parameters anywhere give a lower loss.
            id: deepest-assumed
            did: expected descent to find the deepest valley
            says: A gradient describes only one spot. Another valley may be deeper.
          - text: No parameters close by give a lower loss.
            id: hilltop-for-valley
            did: took a hilltop for the bottom of a valley
            says: Hilltops and saddle points are level too, and both have lower ground close by.
          - text: A larger learning rate will get it moving again.
            id: rate-for-zero-slope
            did: expected a larger rate to make up for a slope of 0
            says: Any learning rate times a gradient of 0 is still 0.
  - id: two-runs-differ
    level: 2
    text: Two runs train the same network on the same data, by plain descent with the same small learning rate. They start from different random weights, and settle at different losses.
    parts:
      - name: reason
        prompt: What is the likeliest reason?
        skill: local minima
        hint: What decides where small steps downhill end up?
        why: The loss is non-convex, so the start decides where descent ends. Trying several starts, and keeping the best, is a simple remedy.
        options:
          - {text: They have run down into different valleys., right: true}
          - text: One has a bug, since descent finds the lowest loss.
            id: deepest-assumed
            did: expected descent to find the deepest valley
            says: Descent finds the floor of the valley that it starts above, which need not be the lowest.
          - text: Each start gives the landscape a different shape.
            id: start-shapes-landscape
            did: thought that the start changes the landscape
            says: The network, the data and the loss fix the landscape. The start is only a place on it.
  - id: saddle
    level: 3
    text: The loss {@R} = {c} + {p}·{@a}² − {q}·{@b}² depends on two parameters, {@a} and {@b}. At {@a} = 0 and {@b} = 0, both gradients are 0.
    variables: {c: [4, 5, 6, 8], p: [2, 3, 4], q: [2, 4, 6]}
    parts:
      - name: spot
        prompt: What kind of spot is that?
        skill: reading a landscape
        hint: Nudge {@a} alone, and then {@b} alone. What does the loss do each time?
        why: Moving {@a} raises the loss, and moving {@b} lowers it. A level spot like that is a saddle point. Descent slows down near one, though lower ground is close by.
        options:
          - {text: A saddle point, right: true}
          - text: A local minimum
            id: hilltop-for-valley
            did: took a hilltop for the bottom of a valley
            says: Along {@b} it is a hilltop, since moving {@b} either way lowers the loss.
          - text: A hilltop in every direction
            id: feature-misread
            did: took one kind of ground for another
            says: Moving {@a} either way raises the loss.
  - id: formula-for-a-bowl
    level: 3
    text: The model {@f} = {@w}·{@x} is fitted to two examples, so its loss is {@R} = ({y1} − {x1}·{@w})² + ({y2} − {x2}·{@w})². Here the best {@w} can be found with no descent.
    variables: {x1: [2], x2: [4, 6], y1: [1, 3, 4, 5], y2: [2, 5, 7, 8]}
    where: y1 * x2 != y2 * x1
    show: []
    steps:
      - name: w
        formula: (x1*y1 + x2*y2) / (x1^2 + x2^2)
        meaning: the best weight
        why: The slope is −2·{@x1}·({@y1} − {@x1}·{@w}) − 2·{@x2}·({@y2} − {@x2}·{@w}), with {@x1} = {x1}, {@y1} = {y1}, {@x2} = {x2} and {@y2} = {y2}. Set it to 0, and solve for {@w}.
        skill: why we take steps
        mistakes:
          - formula: (y1 + y2) / (x1 + x2)
            id: input-omitted
            says: By the chain rule, each bracket's slope is also multiplied by its own input, {x1} or {x2}.
    parts:
      - {name: w, prompt: "Set the slope to 0, and solve for the best {@w}."}
      - name: network
        prompt: Which change to the model would, in general, leave no closed formula?
        skill: why we take steps
        hint: The equation was easy to solve because it was linear in {@w}.
        why: With more examples, more inputs or a bias, the equations stay linear. Weights inside a sigmoid make them non-linear.
        options:
          - {text: Adding a layer of sigmoid units, right: true}
          - text: Adding a thousand more inputs and weights
            id: size-blamed
            did: blamed the count of parameters for the lack of a formula
            says: That gives more equations, but they are all still linear.
          - text: Adding a million more examples
            id: data-blamed
            did: blamed the amount of data for the lack of a formula
            says: More examples only make the sums in the formula longer.
  - id: good-enough
    level: 2
    text: You train a big network from five random starts. The runs end with very different weights, and all five have a low loss on new data.
    parts:
      - name: reading
        prompt: What should you make of that?
        skill: local minima
        hint: What do you want from training, one special set of weights or a low loss?
        why: A big network has many valleys, and in practice most that descent finds are good enough. You do not need the global minimum.
        options:
          - {text: "It is usual: many valleys are good enough to use.", right: true}
          - text: Four runs failed, as only the global minimum is of use.
            id: only-global-minimum-useful
            did: took only the global minimum to be of any use
            says: A network is judged by its loss on new data, and all five do well there.
          - text: There is a bug, as every run should reach one spot.
            id: deepest-assumed
            did: expected descent to find the deepest valley
            says: The loss is non-convex, so different starts can lead to different valleys.
  - id: gradient-at-a-kink
    level: 2
    text: ReLU has a kink at 0. Its slope is 0 to the left and 1 to the right. You ask PyTorch for the gradient of ReLU({@z}) at exactly {@z} = 0.
    parts:
      - name: result
        prompt: What does PyTorch do?
        skill: reading a landscape
        hint: A network that starts at all zeros sits on this kink. Does its training stop?
        why: There is no one true slope at a kink, so PyTorch uses a fixed choice. For ReLU that is 0, and training carries on.
        options:
          - {text: "It gives 0, the slope to the left.", right: true}
          - text: It stops with an error message.
            id: error-expected
            did: expected PyTorch to stop with an error
            says: PyTorch has a value ready for the kink, and does not even warn.
          - text: It gives 0.5, the mean of the two.
            id: kink-slopes-averaged
            did: expected PyTorch to average the slopes at ReLU's kink
            says: Nudging each way would give 0.5. PyTorch does not nudge, and takes ReLU's slope there to be 0.
  - id: tiny-network-huge-line
    level: 1
    text: A linear model with 5000 weights has a closed formula for its least squared error. A sigmoid network with seven parameters, in general, has none.
    parts:
      - name: choice
        prompt: What does the network lack?
        options:
          - {text: "Linear equations for where its gradients are 0.", right: true}
          - text: A way to work out its gradients without estimating.
            id: gradients-thought-inexact
            did: took backprop's gradients for estimates
            says: Backpropagation gives exact gradients. What is hard is solving for where they are 0.
          - text: A small enough number of parameters to solve for.
            id: size-blamed
            did: blamed the count of parameters for the lack of a formula
            says: It has only seven, and the model with 5000 does have a formula.
        hint: Where do the network's weights sit in its prediction?
        why: Its weights multiply each other and sit inside sigmoids, so setting the gradients to 0 gives equations that are not linear.
        skill: why we take steps
  - id: stuck-at-the-start
    level: 2
    text: Plain descent on the loss {@R} = {@theta}⁴ − 2{@theta}² starts at exactly {@theta} = 0, and does not move. At {@theta} = 0.1 and at {@theta} = −0.1, the loss is lower than at 0.
    parts:
      - name: choice
        prompt: What is going on?
        options:
          - {text: "It is on a hilltop, and needs a different start.", right: true}
          - text: It is on a valley floor, since the slope there is 0.
            id: hilltop-for-valley
            did: took a hilltop for the bottom of a valley
            says: The loss is lower on both sides, so this level spot is a hilltop.
          - text: It is on a hilltop, and needs a larger learning rate.
            id: rate-for-zero-slope
            did: expected a larger rate to make up for a slope of 0
            says: The slope is exactly 0, so the step is 0 at any learning rate.
        hint: What is the slope at 0, and which way does the ground curve?
        why: The slope is 0 on this hilltop, so no rate moves it. A start a little to either side runs downhill.
        skill: local minima
  - id: a-new-start
    level: 2
    text: Descent has settled in a valley. You keep the network, the data and the loss, and start again from new random weights.
    parts:
      - name: choice
        prompt: What has the new start changed?
        options:
          - {text: "Where on the landscape descent sets out.", right: true}
          - text: Where the landscape's hills and valleys lie.
            id: start-shapes-landscape
            did: thought that the start changes the landscape
            says: Any given weights have the same loss as before, so the landscape is the same.
          - text: Nothing of note, as both runs must end at the lowest loss.
            id: deepest-assumed
            did: expected descent to find the deepest valley
            says: Descent only goes downhill from its start, and either run may end in a shallow valley.
        hint: What do you need to know to work out the loss at given weights?
        why: The landscape is fixed. A new start is another place on it, and may lie above another valley.
        skill: local minima
  - id: not-the-very-lowest
    level: 2
    text: Your network does its job well on new data. A friend proves that some other weights have a very slightly lower training loss.
    parts:
      - name: choice
        prompt: What follows for your network?
        options:
          - {text: "It is still as useful as it was.", right: true}
          - text: It is of no use, as it missed the global minimum.
            id: only-global-minimum-useful
            did: took only the global minimum to be of any use
            says: It does its job on new data, and that is what it was trained for.
          - text: Its training had a bug, or it would have found them.
            id: deepest-assumed
            did: expected descent to find the deepest valley
            says: Descent with no bug can settle in a valley that is not the deepest.
        hint: What is a network judged by?
        why: A valley does not have to be the deepest to be good enough.
        skill: local minima
  - id: exactly-on-the-kink
    level: 2
    text: In PyTorch, the loss is {@R} = 6·ReLU({@w}), and {@w} is exactly 0. You call backward().
    parts:
      - name: choice
        prompt: What is the gradient of {@w}?
        options:
          - {text: "0", right: true}
          - text: "3"
            id: kink-slopes-averaged
            did: expected PyTorch to average the slopes at ReLU's kink
            says: That is the mean of the slopes 0 and 6. PyTorch takes ReLU's slope at 0 to be 0.
          - text: There is none, as PyTorch raises an error.
            id: error-expected
            did: expected PyTorch to stop with an error
            says: PyTorch uses a fixed slope at the kink, and raises no error.
        hint: Which slope does PyTorch use for ReLU at 0?
        why: PyTorch takes ReLU's slope at 0 to be 0, and 6 × 0 is 0.
        skill: reading a landscape
