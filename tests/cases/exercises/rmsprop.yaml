inputs: {x1: -5, x2: -2}
nodes: {f: 0.1*x1^2+2*x2^2}
steps: 20
update: {rule: rmsprop, rate: 0.4, decay: 0.9, epsilon: 1e-6}
