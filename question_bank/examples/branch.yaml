# An expression graph in which w is used twice, so its gradient is the sum of two paths.
kind: graph
inputs: {w: 3, a: 2, b: -0.5}
nodes:
  p: w * a
  q: w + b
  f: p * q
