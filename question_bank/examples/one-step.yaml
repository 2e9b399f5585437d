# One step of gradient descent on the 1-2-1 network. The new prediction is exactly 121/40.
# The numbers are from the week 4 notes of CS5100 Data Analysis.
kind: network
layers:
  - {weights: [[1], [-1]], biases: [0, 1], activation: relu}
  - {weights: [[1, 2]], biases: [0.5], activation: linear}
x: 2
y: 3
loss: squared
update: {rule: gd, rate: 0.05}
