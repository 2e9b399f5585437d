layers:
- weights:
  - [2, -1, 3]
  biases: [-1]
  activation: step
x: [1, 0, -1]
y: 1
