format: 1
title: MIT 6.7960 Deep Learning, lecture 2
loss: half-squared
notation: {R: J, L: J, w: theta}
topics:
  - backprop: 1
  - gd-step: 2
  - minibatches: 2
  - momentum: 2
  - landscapes: 2
  - saturation: 1
  - perturbation: 1
  - clipping: 2
  - steepest-descent: 3
  - adam: 1
  - graphs: 3
  - layers: 3
