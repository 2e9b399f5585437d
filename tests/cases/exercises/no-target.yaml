layers:
- weights:
  - [1, 0]
  - [0, 1]
  - [-1, 0]
  - [0, -1]
  biases: [-1, -1, -1, -1]
  activation: relu
- weights:
  - [1, 1, 1, 1]
  - [-1, -1, -1, -1]
  biases: [0, 2]
  activation: softmax
x: [3, 14]
