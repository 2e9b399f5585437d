layers:
- weights:
  - [1, -1]
  - [-1, 2]
  - [-2, 1]
  activation: softmax
x: [1, 1]
y: 1
loss: cross-entropy
update: {rate: 0.5}
