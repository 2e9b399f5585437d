# One attention head over two tokens, one to a row.
kind: graph
inputs:
  Wq: [[1, 0.5], [-0.5, 1]]
  Wk: [[0.5, -1], [1, 1.5]]
  Wv: [[1, 2], [-1, 0.5]]
constants: {X: [[1, 0.5], [-1, 1]], Y: [[1, 0], [0, 1]]}
nodes:
  Q: X @ Wq
  K: X @ Wk
  V: X @ Wv
  S: Q @ K^T / sqrt(2)
  A: softmax(S)
  H: A @ V
  L: sum((H - Y)^2) / 2
