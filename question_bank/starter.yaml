# A question bank for backprop-tutor. Keep the entries you want, and delete the rest.
#
#   backprop-tutor bank check FILE            finds faults
#   backprop-tutor practice FILE --no-save    shows it as a student sees it
#   backprop-tutor export FILE -o set.yaml    fixes the numbers, for handing out and marking
#
# Put text in 'single quotes' if it holds a backslash or ': ', or starts with { or [.
# In any text, {w} is the value of w, {w=} is "w = 2", and {@w} is its symbol.
format: 1
title: Week 4
seed: 7                        # The same seed always gives the same numbers.
questions:
  # Built-in questions. 'backprop-tutor topics' lists the topics; levels go from 1 to 3.
  - {id: warm-up, topic: forward, level: 1, count: 2}

  # The same, held to your course's conventions and to numbers of your choice.
  - id: chain
    topic: backprop
    level: 2
    activation: relu
    loss: half-squared
    numbers: {x: [2, 3, 4]}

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
    text: The loss is {@R} = {a}·{@w}². Take one step of gradient descent from {w=}, with {eta=}.
    variables:
      a: [2, 3, 4]
      w: {from: -3, to: 3, step: 0.5}
      eta: [0.01, 0.05, 0.1]
    where: [w != 0, w != 1, w != 2]
    steps:                     # Each is asked in turn, with follow-through credit.
      - name: g
        formula: 2*a*w
        meaning: the gradient
        why: The slope of {@w}² is 2{@w}, and the number in front stays.
        mistakes:              # Wrong rules, with what to tell a student who follows one.
          - id: two-dropped
            formula: a*w
            did: dropped the 2
            says: The power comes down in front, so the slope of {@w}² is 2{@w}.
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
    text: A unit has the weights {@w} = [1, −2], and its input is {@x} = [3, 0.5].
    parts:
      - {name: z, prompt: "Find {@z} = {@w}·{@x}.", answer: 2}
      - {name: R, prompt: "The target is 5. Find (5 − {@z})².", answer: (5 - z)^2}
      - {name: length, prompt: "Find the length of {@w}.", answer: sqrt(5), tolerance: 0.05}
      - name: slopes
        prompt: Find the gradient of {@z} with respect to {@w}.
        answer: [3, 0.5]
      - name: rule
        type: formula
        prompt: With {@A} = σ({@z}), write the sigmoid's slope in terms of {@A}.
        symbols: [A]
        answer: A*(1 - A)
      - name: far
        prompt: What happens to that slope as {@z} grows very large?
        options:               # These are shuffled.
          - {text: It shrinks towards 0., right: true}
          - text: It rises towards 1.
            says: It is {@A} that nears 1, which makes the factor 1 − {@A} tiny.
      - name: order
        prompt: Put these in the order in which they are found.
        lines: [the weighted sum, the activation, the loss, the gradient]
