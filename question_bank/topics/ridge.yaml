format: 1
title: The ridge penalty and weight decay
lesson: |
  Large weights let a network bend sharply to fit noise. A ridge penalty discourages them, by adding their squares to the loss {@L} on the data:

    {@R} = {@L} + {@lambda}·Σ{@w}²

  The number {@lambda} sets how much this matters. Here the sum has every weight and no bias: in our network with two hidden units, {@w11}, {@w21}, {@beta1} and {@beta2}. The slope of {@lambda}{@w}² is 2{@lambda}{@w}, so each weight's gradient gains that term, and a bias's gains nothing:

    {@dR/dw} = {@dL/dw} + 2{@lambda}{@w}
    new {@w} = (1 − 2{@eta}{@lambda})·{@w} − {@eta}·{@dL/dw}

  So each step shrinks the weight a little, as well as following the data. That is why it is also called weight decay.

  PyTorch's SGD has a setting, weight_decay, that adds weight_decay × {@w} to each gradient. Take care in four ways.

  First, the penalty {@lambda}{@w}² matches weight_decay = 2{@lambda}, not {@lambda}.

  Second, MSELoss averages. If your {@L} is a sum over {@n} examples with one output, the same steps need weight_decay = 2{@lambda}/{@n}, and a learning rate {@n} times as large.

  Third, weight_decay shrinks every parameter that it is given, biases included. To spare the biases, put them in a group of their own with weight_decay=0.

  Fourth, the optimiser AdamW (see the topic adam) is different. Separately from its gradient step, it multiplies each parameter by:

    1 − lr × weight_decay

  That is not the same as running Adam on a loss with the penalty in it.
questions:
  - id: a-stronger-penalty
    level: 1
    text: >-
      You fit a straight line {@f} = {@b} + {@w}·{@x} with the loss {@R} = Σ{@e}² + {@lambda}{@w}². Then you make {@lambda}
      enormous, and find the {@w} and {@b} with the lowest {@R} again.
    parts:
      - name: effect
        prompt: What does the line now predict?
        options:
          - {text: "About the average target, for every {@x}.", right: true}
          - text: "About 0, whatever the targets and {@x} are."
            id: bias-penalised
            says: The penalty pushes {@w} to 0, but {@b} is free, and it settles at the average target.
          - text: "Each training target, more closely than before."
            id: penalty-improves-fit
            did: expected a penalty to fit the training data better
            says: The penalty gives up some fit on the training data, in return for a smaller {@w}.
        hint: Which of {@w} and {@b} is in the penalty? What is left once that one is near 0?
        why: A huge {@lambda} forces {@w} near 0. The line is then flat, and the best {@b} is the average target.
        skill: the penalty and its gradient

  - id: no-pull-from-the-data
    level: 2
    variables:
      w: [-5, -4, 3, 4, 5, 10]
      eta: [0.1, 0.2]
      lambda: [0.25, 0.5]
    text: >-
      The loss is {@R} = {@L} + {@lambda}{@w}², with {lambda=}. A weight starts at {w=}, and the data's gradient
      {@dL/dw} stays at 0. You take two steps of gradient descent with {eta=}.
    parts:
      - {name: factor, prompt: "What number does each step multiply {@w} by?"}
      - {name: w_t2, prompt: "What is {@w} after both steps?"}
    steps:
      - name: factor
        formula: 1 - 2*eta*lambda
        meaning: the number that each step multiplies {@w} by
        why: The gradient is just 2{@lambda}{@w}, so new {@w} = {@w} − {@eta}·2{@lambda}{@w} = (1 − 2{@eta}{@lambda})·{@w}.
        skill: steps with a penalty
        mistakes:
          - {formula: 1 - eta*lambda, id: ridge-two-dropped, says: "The slope of {@lambda}{@w}² is 2{@lambda}{@w}."}
          - formula: 1 + 2*eta*lambda
            id: ridge-subtracted
            says: The penalty's slope is added to the gradient, so the step shrinks {@w}.
          - {formula: 1 - 2*lambda, id: rate-omitted, says: "The move is scaled by {eta=}."}
      - name: w_t2
        formula: w*factor^2
        meaning: the weight after both steps
        why: Each step multiplies by the same factor, so {@w} fades towards 0 without reaching it.
        skill: steps with a penalty
        mistakes:
          - formula: w*(2*factor - 1)
            id: same-shrink-twice
            did: reused the first step's gradient
            says: The second step starts from a smaller {@w}, so it takes off less than the first.

  - id: sparing-the-bias
    level: 2
    text: You want the steps of the penalty 0.01·Σ{@w}², on the weights only. The loss has no penalty.
    figures:
      - code: |
          model = torch.nn.Linear(3, 1)
          optimiser = torch.optim.SGD(
              model.parameters(), lr=0.1, weight_decay=0.02
          )
    parts:
      - name: fault
        prompt: What is wrong with this code?
        options:
          - {text: "It shrinks the bias as well.", right: true}
          - text: "weight_decay should be 0.01."
            id: weight-decay-as-lambda
            did: took weight_decay to be the penalty's strength
            says: The slope of 0.01·{@w}² is 0.02·{@w}, so 0.02 is right.
          - text: "weight_decay should be 0.002."
            id: decay-times-rate
            did: multiplied weight_decay by the rate
            says: SGD multiplies by lr itself, so 0.02 is right.
        hint: What does model.parameters() hold?
        why: weight_decay acts on every parameter that it is given. Give the bias a group with weight_decay=0.
        skill: weight decay

  - id: adamw-differs
    level: 3
    text: >-
      Adam divides each gradient by its typical size. You compare two runs from the same start.
      One is Adam on the loss {@L} + {@lambda}·Σ{@w}². The other is AdamW on {@L}, with weight_decay = 2{@lambda}.
      The model has no biases.
    parts:
      - name: same
        prompt: Do the two runs take the same steps?
        options:
          - {text: "No: AdamW's shrinking skips Adam's division.", right: true}
          - text: "Yes: 2{@lambda} matches the penalty, as it does in SGD."
            id: adamw-as-penalty
            did: took AdamW's decay for a penalty in the loss
            says: Adam divides the penalty's 2{@lambda}{@w} along with the rest. AdamW keeps its decay apart.
          - text: "No: they would match with weight_decay = {@lambda}."
            id: weight-decay-as-lambda
            did: took weight_decay to be the penalty's strength
            says: The gap is not a factor of 2. Only one of the runs divides the decay.
        hint: In which run does the term 2{@lambda}{@w} become a part of the gradient?
        why: >-
          AdamW multiplies {@w} by 1 − lr × weight_decay, separately from the gradient. A penalty in
          the loss joins the gradient, and is divided with it.
        skill: weight decay

  - id: penalty-switched-on
    level: 1
    text: A straight line has the least possible squared error on its training data, and its weight is 4. You add a ridge penalty on the weight, and find the best line again.
    parts:
      - name: choice
        prompt: What happens to the weight, and to the squared error on the training data?
        options:
          - {text: "The weight shrinks, and the error rises.", right: true}
          - text: The weight shrinks, and the error falls too.
            id: penalty-improves-fit
            did: expected a penalty to fit the training data better
            says: The error was already the least possible, so no other line can lower it.
          - text: The weight grows, and the error rises.
            id: ridge-subtracted
            says: The penalty is added to the loss, so it favours a smaller weight.
        hint: Could any line have a lower training error than the first one?
        why: The penalty trades some fit on the training data for a smaller weight.
        skill: the penalty and its gradient

  - id: choosing-weight-decay
    level: 2
    text: You want the steps of the penalty 0.03·Σ{@w}² from PyTorch's SGD, with lr=0.5. The model has no biases, and the loss has no penalty.
    parts:
      - name: choice
        prompt: What should weight_decay be?
        options:
          - {text: "0.06", right: true}
          - text: 0.06 × 0.5
            id: decay-times-rate
            did: multiplied weight_decay by the rate
            says: SGD multiplies the whole gradient by lr itself, so leave the rate out.
          - text: "0.03"
            id: weight-decay-as-lambda
            did: took weight_decay to be the penalty's strength
            says: The slope of 0.03·{@w}² is 0.06·{@w}, and weight_decay has to match that.
        hint: SGD adds weight_decay × {@w} to the gradient. What does the penalty add?
        why: The penalty adds 0.06·{@w} to each gradient, so weight_decay is 0.06 at any learning rate.
        skill: weight decay

  - id: where-adamw-decays
    level: 3
    text: Adam divides each gradient by its typical size. You train with AdamW, at lr=0.1 and weight_decay=0.2.
    parts:
      - name: choice
        prompt: How does the decay act on a weight {@w}?
        options:
          - {text: "It multiplies {@w} by 0.98, apart from the gradient step.", right: true}
          - text: It adds 0.2·{@w} to the gradient, before Adam's division.
            id: adamw-as-penalty
            did: took AdamW's decay for a penalty in the loss
            says: That is what a penalty in the loss would do. AdamW keeps its decay out of the gradient.
          - text: It multiplies {@w} by 0.96, as the slope of 0.2·{@w}² has a 2.
            id: weight-decay-as-lambda
            did: took weight_decay to be the penalty's strength
            says: weight_decay is not doubled. The factor is 1 − 0.1 × 0.2.
        hint: Does AdamW's decay ever join the gradient?
        why: AdamW multiplies each parameter by 1 − lr × weight_decay, which is 0.98 here.
        skill: weight decay
