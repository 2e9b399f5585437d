# Momentum in a long, narrow valley. The numbers are from Dive into Deep Learning.
kind: graph
inputs: {x1: -5, x2: -2}
nodes: {f: 0.1*x1^2 + 2*x2^2}
update: {rule: momentum, rate: 0.6, momentum: 0.5}
steps: 20
