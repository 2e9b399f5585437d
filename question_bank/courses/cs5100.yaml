format: 1
title: CS5100 Data Analysis
loss: squared
notation: {activation: g}
topics:
  - forward: 2
  - backprop: 4
  - gd-step: 4
  - dead-relu: 2
  - saturation: 1
  - initialisation: 2
  - landscapes: 1
  - ridge: 2
  - overfitting: 2
  - minibatches: 2
  - pytorch-loop: 3
  - classification: 1
