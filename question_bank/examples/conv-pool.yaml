# A 2×2 kernel slides over a 3×5 image. ReLU and 2×2 max pooling leave two numbers.
kind: graph
inputs:
  K: [[1, -1], [0.5, 2]]
  b: -1
  w: [0.5, -1]
constants:
  X: [[1, 2, 0, 1, 3], [0, 1, 3, 1, 0], [2, 0, 1, 2, 1]]
  y: 2
nodes:
  Z: conv(X, K) + b
  A: relu(Z)
  P: maxpool(A, 2)
  f: w @ flatten(P)
  L: (y - f)^2 / 2
update: {rule: gd, rate: 0.01}
