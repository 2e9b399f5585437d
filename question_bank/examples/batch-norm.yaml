# Batch norm over three examples, one to a row, with two features.
kind: graph
inputs:
  X: [[1, 2], [2, 6], [6, 1]]
  gamma: [2, 0.5]
  beta: [1, -1]
constants: {Y: [[0, 1], [1, 0], [2, -1]], epsilon: 0.01}
nodes:
  mu: mean(X, axis=0)
  D: X - mu
  v: mean(D^2, axis=0)
  N: D / sqrt(v + epsilon)
  F: gamma ⊙ N + beta
  L: sum((F - Y)^2) / 2
