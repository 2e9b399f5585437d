# Worked examples that others have published. `gives` is a part of what `solve --json` prints,
# with each figure recomputed to twelve significant figures.
- source: CS5100 Data Analysis, notes for week 4
  problem:
    layers:
      - {weights: [[1], [-1]], biases: [0, 1], activation: relu}
      - {weights: [[1, 2]], biases: [0.5], activation: linear}
    x: [[2]]
    y: [[3]]
    loss: squared
    update: {rule: gd, rate: 0.05}
  gives:
    outputs: [[2.5]]
    loss: 0.25
    gradients:
      - {weights: [[-2], [0]], biases: [-1, 0]}
      - {weights: [[-2, 0]], biases: [-1]}
    after: {outputs: [[3.025]]}

- source: MIT 6.7960 Deep Learning, autumn 2024, lecture 2
  problem:
    layers:
      - {weights: [[1, -3], [0.2, 1]], activation: tanh}
      - {weights: [[1, -1]], activation: linear}
    x: [[1, 0.1]]
    y: [[0.5]]
    loss: half-squared
    update: {rule: gd, rate: 0.2}
  gives:
    outputs: [[0.313055164666]]
    loss: 0.0174741857291
    gradients:
      - weights: [[-0.11866128813, -0.011866128813], [0.171080128637, 0.0171080128637]]
      - weights: [[-0.112983434575, -0.0544593883656]]
    after:
      layers:
        - weights: [[1.02373225763, -2.99762677424], [0.165783974273, 0.996578397427]]
        - weights: [[1.02259668691, -0.989108122327]]

# The article has 0.291027924 for the loss after the step, which is out from its seventh figure.
- source: Matt Mazur, "A Step by Step Backpropagation Example"
  problem:
    layers:
      - {weights: [[0.15, 0.2], [0.25, 0.3]], biases: [0.35, 0.35], activation: sigmoid}
      - {weights: [[0.4, 0.45], [0.5, 0.55]], biases: [0.6, 0.6], activation: sigmoid}
    x: [[0.05, 0.1]]
    y: [[0.01, 0.99]]
    loss: half-squared
    update: {rule: gd, rate: 0.5, freeze_biases: true}
  gives:
    outputs: [[0.751365069552, 0.772928465321]]
    loss: 0.29837110876
    gradients:
      - weights: [[0.000438567734474, 0.000877135468949], [0.000497712735261, 0.000995425470522]]
      - weights: [[0.0821670405642, 0.0826676278475], [-0.0226025404775, -0.022740242216]]
    after:
      layers:
        - weights: [[0.149780716133, 0.199561432266], [0.249751143632, 0.299502287265]]
        - weights: [[0.358916479718, 0.408666186076], [0.511301270239, 0.561370121108]]
      loss: 0.291027773694

- source: Stanford CS231n course notes, a sum inside a product
  problem:
    inputs: {x: -2, y: 5, z: -4}
    nodes: {q: x + y, f: q * z}
  gives:
    value: -12
    gradients: {x: -4, y: -4, z: 3}

- source: Stanford CS231n course notes, a sigmoid unit
  problem:
    inputs: {w0: 2, x0: -1, w1: -3, x1: -2, w2: -3}
    nodes: {s: w0*x0 + w1*x1 + w2, f: 1/(1 + exp(-s))}
  gives:
    value: 0.73105857863
    gradients:
      {w0: -0.196611933241, x0: 0.393223866483, w1: -0.393223866483, x1: -0.589835799724, w2: 0.196611933241}

- source: Zhang, Lipton, Li and Smola, "Dive into Deep Learning", on momentum
  problem:
    inputs: {x1: -5, x2: -2}
    nodes: {f: 0.1*x1^2 + 2*x2^2}
    update: {rule: momentum, rate: 0.6, momentum: 0.5}
    steps: 20
  gives:
    after: {inputs: {x1: 0.00718786673729, x2: 0.00255327475471}}
