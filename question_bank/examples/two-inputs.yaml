# Two inputs, two tanh units and no biases. The numbers are from MIT 6.7960, Fall 2024, lecture 2.
kind: network
layers:
  - {weights: [[1, -3], [0.2, 1]], activation: tanh}
  - {weights: [[1, -1]], activation: linear}
x: [1, 0.1]
y: 0.5
loss: half-squared
update: {rule: gd, rate: 0.2}
