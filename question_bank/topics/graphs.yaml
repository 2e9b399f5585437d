format: 1
title: Branches, merges and shared weights
lesson: |
  Any calculation can be drawn as a graph: each node is one small step, and arrows show what uses what. No path leads back to where it began, so it is called a directed acyclic graph, or DAG. Work forward to get every value. Then start at the output and go back, a node at a time:

    gradient passed back = gradient that arrives × local slope

  The local slope is how fast that one node changes with that one input. Where values merge, three cases cover most of it:

    A sum hands the gradient to each input, whole.
    A product multiplies it by the other input.
    A max hands it all to the larger input, and none to the other.

  Where a value branches, it is used in several places, and a nudge to it reaches the output along every path. So multiply along each path, then add the paths. Finish all the nodes that use a value before you work out its gradient.

  A shared weight is just a branch. A convolution slides the same few weights, its kernel, along the input:

    {@z1} = {@w1}·{@x1} + {@w2}·{@x2}
    {@z2} = {@w1}·{@x2} + {@w2}·{@x3}

  {@w1} is used at each place, so it collects a term from each:

    {@dR/dw1} = {@dR/dz1}·{@x1} + {@dR/dz2}·{@x2}

  The terms are added, not averaged, and the weight then takes one step with the total.
questions:
  - id: why-paths-add
    level: 1
    text: >-
      {@x} is used by two nodes, {@p} and {@q}, and both lead to the output {@f}. Nudging {@x} up by 0.01 raises {@f} by
      {a} through {@p}, and by {b} through {@q}.
    variables: {a: [0.02, 0.03, 0.05, 0.07], b: [0.04, 0.06, 0.08, 0.09]}
    steps:
      - name: change
        formula: a + b
        meaning: the whole change in {@f}
        why: The one nudge travels along both paths, and the two changes add up.
        skill: adding paths at a branch
        mistakes:
          - {id: one-path-kept, formula: a, says: "The {b} through {@q} reaches {@f} too."}
          - {id: one-path-kept, formula: b, says: "The {a} through {@p} reaches {@f} too."}
          - {id: paths-multiplied, formula: a*b/0.01, says: "Slopes multiply along one path, but separate paths add."}
          - id: paths-averaged
            did: averaged the paths instead of adding them
            formula: (a + b)/2
            says: Both changes happen in full.
      - name: slope
        formula: change/0.01
        why: A slope is the change in {@f} divided by the nudge that caused it.
        skill: adding paths at a branch
        mistakes:
          - id: change-for-slope
            did: gave the change in the output for its slope
            formula: change
            says: Divide it by the nudge, 0.01.
    parts:
      - {name: slope, prompt: "Estimate {@df/dx} from these numbers."}
  - id: order-of-gradients
    level: 2
    text: A graph has {@p} = 2·{@x}, then {@q} = {@p}², then {@r} = {@p} + {@q}, and the output {@f} = {@r}·{@x}.
    parts:
      - name: order
        prompt: In which order does the backward pass finish these gradients?
        hint: A value's gradient is finished only after that of every node that uses it.
        why: "{@f} uses {@r}, {@r} uses {@q}, both {@q} and {@r} use {@p}, and {@p} uses {@x}. So each waits for the one before."
        skill: adding paths at a branch
        lines: ["{@df/dr}", "{@df/dq}", "{@df/dp}", "{@df/dx}"]
        mistakes:
          - {answer: B A, id: chain-broken, says: "{@df/dq} needs the gradient that arrives from {@r}."}
          - {answer: C B, id: one-path-kept, says: "{@p} is used by {@q} as well as by {@r}, so it waits for {@df/dq}."}
          - {answer: D C, id: one-path-kept, says: "{@x} is used by {@p} as well as by {@f}, so it waits for {@df/dp}."}
  - id: skip-connection
    level: 2
    text: A block adds its input back on, so that {@f} = {@x} + {@h}, where {@h} is worked out from {@x}. The slope {@dh/dx} is {slope}.
    variables: {slope: [0.01, 0.02, 0.05, -0.01, -0.02, -0.05], g: [2, 3, 4, -2, -3]}
    show: []
    steps:
      - name: dR/dx
        formula: g + g*slope
        why: "{@x} reaches {@f} directly, with slope 1, and also through {@h}. Add the two paths."
        skill: adding paths at a branch
        mistakes:
          - {id: one-path-kept, formula: g*slope, says: "{@x} also goes straight into the sum, which hands back {g} whole."}
          - {id: one-path-kept, formula: g, says: "{@x} also reaches {@f} through {@h}, which adds {g} × {slope}."}
          - {id: chain-broken, formula: 1 + slope, says: "That is {@df/dx}. The {g} that arrives multiplies it."}
    parts:
      - name: dR/dx
        prompt: The gradient {@g} = {@dR/df} = {g} arrives from the loss {@R}. Find {@dR/dx}.
        why: The direct path keeps the gradient from vanishing, however small the slope of {@h} is.
  - id: uses-that-disagree
    level: 3
    text: One weight is used in two places. For one example, the first use gives it the gradient {g}, and the second −{g}.
    variables: {g: [2, 3, 4, 5, 6]}
    parts:
      - name: step
        prompt: What does a step of plain gradient descent on this example do to it?
        hint: How many weights are there to move?
        why: There is one weight, and its gradient is the sum over its uses. Here they cancel to 0.
        skill: shared weights
        options:
          - {text: "It stays at the value that it had before.", right: true}
          - text: It falls in the first place, and rises in the second.
            id: shared-weight-split
            did: moved each use of a shared weight on its own
            says: Both places hold the same one number, so they cannot move apart.
          - text: It falls, as the first use is the one that counts.
            id: one-path-kept
            says: Every use counts, and their gradients are added.
          - text: It rises, as the two gradients have a negative product.
            id: paths-multiplied
            says: Slopes multiply along one path, but separate paths add.
