layers:
- weights:
  - [13]
  - [-7]
  - [11]
  activation: linear
x: 1
y: [1, 0, 0]
loss: hinge
margin: 10
