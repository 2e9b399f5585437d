# Four examples at once: 200 steps of Adam teach a small classifier "one or the other, not both".
kind: network
layers:
  - {weights: [[1, -0.5], [-1, 1.5]], biases: [-0.5, -0.5], activation: tanh}
  - {weights: [[0.5, 1]], biases: [0], activation: sigmoid}
x: [[0, 0], [0, 1], [1, 0], [1, 1]]
y: [0, 1, 1, 0]
loss: cross-entropy
reduce: mean
update: {rule: adam, rate: 0.1}
steps: 200
