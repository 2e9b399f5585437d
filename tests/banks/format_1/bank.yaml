# A bank as instructors have written them. It has to go on working, so never edit it.
format: 1
title: Week 4
seed: 7                        # The same seed always gives the same numbers.
questions:
  # A fixed problem. The keys, working, hints and named mistakes come from the solver.
  - id: lecture
    text: This is the network from the lecture.
    problem:
      kind: network
      layers:                  # One row of weights per unit.
        - {weights: [[1], [-1]], biases: [0, 1], activation: relu}
        - {weights: [[1, 2]], biases: [0.5], activation: linear}
      x: 2
      y: 3
      loss: squared
      update: {rule: gd, rate: 0.05}
    parts: [f, e, dR/dw11, new_w11]        # Leave this out to ask the whole working.

  # A template. Its numbers are drawn afresh for each seed and variant.
  - id: one-step
    count: 2
    text: The loss is R = {a}·w². Take one step of gradient descent from {w=}, with {eta=}.
    variables:
      a: [2, 3, 4]
      w: {from: -3, to: 3, step: 0.5}
      eta: [0.01, 0.05, 0.1]
    where: [w != 0, w != 1, w != 2]
    steps:                     # Each is asked in turn, with follow-through credit.
      - name: g
        formula: 2*a*w
        meaning: the gradient
        why: The slope of w² is 2w, and the number in front stays.
        mistakes:              # Wrong rules, with what to tell a student who follows one.
          - id: two-dropped
            formula: a*w
            did: dropped the 2
            says: The power comes down in front, so the slope of w² is 2w.
      - name: new_w
        formula: w - eta*g
        meaning: the weight after the step
        why: Move against the gradient, by the learning rate times the gradient.
        mistakes:
          - id: uphill
            formula: w + eta*g
            did: stepped uphill
            says: A gradient points uphill, so subtract {eta} times it.

  # A question written out in full, with each kind of answer.
  - id: own
    text: A unit has the weights w = [1, −2], and its input is x = [3, 0.5].
    parts:
      - {name: z, prompt: Find z = w·x., answer: 2}
      - {name: R, prompt: The target is 5. Find (5 − z)²., answer: (5 - z)^2}
      - {name: length, prompt: Find the length of w., answer: sqrt(5), tolerance: 0.05}
      - name: slopes
        prompt: Find the gradient of z with respect to w.
        answer: [3, 0.5]
      - name: rule
        type: formula
        prompt: With A = σ(z), write the sigmoid's slope in terms of A.
        symbols: [A]
        answer: A*(1 - A)
      - name: far
        prompt: What happens to that slope as z grows very large?
        options:               # These are shuffled.
          - {text: It shrinks towards 0., right: true}
          - text: It rises towards 1.
            says: It is A that nears 1, which makes the factor 1 − A tiny.
      - name: order
        prompt: Put these in the order in which they are found.
        lines: [the weighted sum, the activation, the loss, the gradient]

  - id: graph
    problem:
      kind: graph
      inputs: {x: -2, y: 5, z: -4}
      nodes: {q: x + y, f: q * z}
      update: {rule: momentum, rate: 0.1, momentum: 0.5}
    show: [q]
    parts: [df/dz, {name: df/dx, answer: -4}, new_x]

  - id: shapes
    figures:
      - table: [[unit, weight], [1, 2]]
      - code: loss.backward()
      - plot: {x_label: step, y_label: R, series: [{label: loss, points: [[0, 2], [1, 1]]}]}
    parts:
      - {name: n, type: count, answer: 1876}
      - {name: M, answer: [[1, 2], [3, 4]], mistakes: [{id: transpose-missed, answer: [[1, 3], [2, 4]]}]}

  - {id: drawn, topic: backprop, level: 2, activation: relu}
