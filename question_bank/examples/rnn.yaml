# Two steps of a recurrent network. W and U are used in both, so their gradients add two paths.
kind: graph
inputs:
  W: [[0.5, -1], [0.2, 0.4]]
  U: [[1, 0.5], [-0.5, 1]]
  v: [1, -2]
constants: {h0: [0.5, -0.5], x1: [1, -1], x2: [0.5, 1], y: 1}
nodes:
  z1: W @ h0 + U @ x1
  h1: tanh(z1)
  z2: W @ h1 + U @ x2
  h2: tanh(z2)
  f: v @ h2
  L: (y - f)^2 / 2
