format: 1
title: Cross-entropy with sigmoid and softmax
lesson: |
  A classifier's last layer gives raw scores {@z}, called logits. They are turned into probabilities {@f} in one of two ways.

    Two classes, one logit:  {@f} = σ({@z}) is the probability of class 1.
    One logit per class:     {@f} = exp({@z}) / {@S}, where {@S} adds up every exp({@z}).

  Here exp({@z}) is 2.718… to the power {@z}, and ln, the natural logarithm, undoes it.

  The second way is softmax. Its probabilities add up to 1, and its target {@y} is one-hot: 1 for the true class and 0 for the rest.

  The loss is the cross-entropy: −ln of the probability that was given to the true class. It is near 0 for a confident right answer, and large for a confident wrong one.

    Sigmoid:  {@R} = −{@y}·ln {@f} − (1 − {@y})·ln(1 − {@f})
    Softmax:  {@R} = −Σ {@y}·ln {@f}

  Going back, the slope of ln cancels against the slope of the sigmoid or softmax. In both cases all that is left is

    {@dR/dz} = {@f} − {@y}

  There is no 2, and no {@f}(1 − {@f}) to multiply by: that is already in it. Under softmax the true class gets {@f} − 1, which is negative, and each wrong class gets its own {@f}. So a step pushes the true class's logit up and the others down.

  From there it is ordinary backpropagation. A bias gets {@f} − {@y}, and a weight gets ({@f} − {@y}) times its input.
questions:
  - id: largest-loss
    level: 1
    text: Three classifiers give these probabilities to classes 1, 2 and 3. The true class is 1.
    parts:
      - name: worst
        prompt: Which has the largest cross-entropy?
        hint: Only one of the three probabilities enters the loss.
        why: The loss is −ln of the true class's probability, so the smallest such probability, 0.2, is the worst.
        skill: probabilities and their loss
        options:
          - {text: "0.2, 0.4, 0.4", right: true}
          - text: 0.3, 0.7, 0.0
            id: wrong-class-scored
            did: scored the wrong class's probability
            says: How the rest is shared among wrong classes does not enter the loss, and −ln 0.3 is less than −ln 0.2.
          - text: 0.9, 0.05, 0.05
            id: log-sign
            says: With its minus sign, −ln {@f} is smallest when {@f} is largest.
  - id: guessing-loss
    level: 2
    text: >-
      A new classifier gives the same logit to each of its {C} classes. Its loss is the cross-entropy
      {@R} = −ln {@f}, where {@f} is the softmax probability of the true class.
    variables: {C: [4, 5, 8, 10, 20, 25, 50, 100]}
    steps:
      - name: f
        formula: 1/C
        meaning: the probability of the true class
        why: Equal logits get equal shares of a total of 1.
        skill: probabilities and their loss
        mistakes:
          - id: sigmoid-for-softmax
            did: used a sigmoid where the softmax belongs
            formula: "0.5"
            says: A half is right for two classes. Softmax shares 1 among all {C}.
      - name: R
        formula: -ln(f)
        meaning: the loss
        why: Cross-entropy is −ln of the probability given to the right answer.
        skill: probabilities and their loss
        mistakes:
          - {id: log-sign, formula: ln(f), says: "ln of a probability is negative; the minus turns it round."}
          - {id: log-base-ten, formula: -ln(f)/ln(10), says: "Use ln, not the logarithm to base 10."}
    parts:
      - f
      - {name: R, why: "A first loss near ln {C} is a quick check that a new classifier is wired up properly."}
  - id: shifted-logits
    level: 2
    text: The same number, 5, is added to every logit of a softmax.
    parts:
      - name: effect
        prompt: What happens to the probabilities?
        hint: exp({@z} + 5) is exp({@z}) times exp(5).
        why: The top and the bottom of each fraction are both multiplied by exp(5), which cancels. Only the gaps between logits matter.
        skill: probabilities and their loss
        options:
          - {text: "They stay just as they were.", right: true}
          - text: They move closer to being equal.
            id: softmax-without-exp
            says: That would be so for {@z} divided by the sum of the logits. With exp, the 5 becomes a common factor.
          - text: They all move closer to 1.
            id: sigmoid-for-softmax
            did: used a sigmoid where the softmax belongs
            says: Separate sigmoids would. Softmax probabilities always add up to 1.
  - id: gradients-add-to-zero
    level: 3
    text: >-
      A softmax over three classes is trained with cross-entropy, on a one-hot target. For one example
      the gradients at the first two logits are {g1} and {g2}.
    variables: {g1: [0.05, 0.1, 0.15, 0.2, 0.3], g2: [0.25, 0.35, 0.4, 0.6]}
    steps:
      - name: f3
        formula: 1 - g1 - g2
        meaning: the probability of class 3
        why: A positive {@f} − {@y} belongs to a wrong class, and is its probability. The three add up to 1.
        skill: probabilities and their loss
      - name: g3
        formula: f3 - 1
        why: The other two are wrong classes, so class 3 is the true one, and its {@y} is 1.
        skill: the gradient at the logits
        mistakes:
          - {id: loss-sign, formula: 1 - f3, says: "The gradient is {@f} − {@y}, which is negative for the true class."}
          - id: target-not-subtracted
            did: did not subtract the target
            formula: f3
            says: That is class 3's probability. Its target, 1, is taken off.
    parts:
      - {name: g3, prompt: "Find the gradient at the third logit.", why: "The gradients at a softmax's logits always add up to 0."}
