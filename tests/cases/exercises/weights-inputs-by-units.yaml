layers:
- weights:
  - [1, -1, -2]
  - [-1, 2, 1]
  activation: softmax
x: [1, 1]
y: [0, 1, 0]
loss: cross-entropy
