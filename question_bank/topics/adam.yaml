format: 1
title: Adam
lesson: |
  Adam gives each parameter a step of its own size. It keeps two running averages for each: {@m} of the gradient, and {@v} of the gradient's square. Both start at 0. (This {@v} has nothing to do with momentum's {@v}.)

    {@m} ← {@beta1}·{@m} + (1 − {@beta1})·{@g}
    {@v} ← {@beta2}·{@v} + (1 − {@beta2})·{@g}²

  Starting at 0 keeps the early averages too close to 0. Bias correction scales them back up, using the step number t = 1, 2, 3, …

    {@mhat} = {@m}/(1 − {@beta1}ᵗ)
    {@vhat} = {@v}/(1 − {@beta2}ᵗ)
    new {@theta} = {@theta} − {@eta}·{@mhat}/(√{@vhat} + {@epsilon})

  The next step carries on from {@m} and {@v}, not from the corrected {@mhat} and {@vhat}. The tiny {@epsilon} only prevents a division by 0. PyTorch's defaults are {@beta1} = 0.9, {@beta2} = 0.999 and {@epsilon} = 10⁻⁸. Questions here often use a smaller {@beta1} and {@beta2}, to keep the sums easy.

  In step 1, {@mhat} is {@g} and √{@vhat} is the size of {@g}. So, {@epsilon} aside, every parameter whose gradient is not 0 moves by exactly {@eta}, against that gradient's sign. This is sign descent, and with {@beta1} = {@beta2} = 0 Adam does it at every step.

  With the defaults, a gradient that stays the same still gives moves of {@eta}. One that keeps flipping sign gives much smaller moves, because it cancels in {@m} but not in {@v}.
questions:
  - id: why-correct
    level: 1
    text: Adam divides its running average {@m} by 1 − {@beta1}ᵗ, where t is the step number.
    parts:
      - name: reason
        prompt: What is that for?
        skill: bias correction
        hint: With {@beta1} = 0.9, work out {@m} after one gradient of 5.
        why: After one gradient of 5, with {@beta1} = 0.9, {@m} is only 0.5. Dividing by 1 − 0.9 gives 5 again. As t grows, the divisor nears 1 and the correction fades.
        options:
          - {text: "{@m} starts at 0, so at first it is too near 0.", right: true}
          - text: The network's biases need a larger step.
            id: correction-for-biases
            did: took bias correction to be about the network's biases
            says: Here 'bias' means an average that is off on one side. Every parameter gets the correction.
          - text: It stops the step from dividing by 0.
            id: correction-for-epsilon
            did: took bias correction for a guard against dividing by 0
            says: That is the job of {@epsilon}, which is added to √{@vhat}.
          - text: It brings the steps down to 0 as t grows.
            id: correction-as-schedule
            did: took bias correction for a shrinking learning rate
            says: 1 − {@beta1}ᵗ approaches 1, so in the end dividing by it changes nothing.

  - id: loss-scaled-up
    level: 2
    text: You train again from the same start with the loss multiplied by 100, so every gradient is 100 times as large. Adam's settings stay the same, and {@epsilon} is too small to matter.
    parts:
      - name: steps
        prompt: What happens to Adam's steps?
        skill: Adam's step
        hint: See what happens to {@mhat}, then to {@vhat}, then to √{@vhat}.
        why: "{@mhat} grows 100 times. {@vhat} grows 10,000 times, so √{@vhat} grows 100 times. The two factors cancel."
        options:
          - {text: They stay the same size as before., right: true}
          - text: They become 100 times as large.
            id: not-normalised
            says: That is plain descent. Adam divides by √{@vhat}, which grows 100 times too.
          - text: They become 100 times smaller.
            id: root-dropped
            says: "{@vhat} grows 10,000 times, but Adam divides by its square root."
          - text: They become 10 times as large.
            id: gradient-not-squared
            says: "{@v} averages the gradient's square, so √{@vhat} grows 100 times and not 10."

  - id: spot-the-bug
    level: 2
    text: This is meant to be step t of Adam for one parameter, with t counted from 1, beta1 = 0.9 and beta2 = 0.999.
    figures:
      - code: |
          m = beta1 * m + (1 - beta1) * g
          v = beta2 * v + (1 - beta2) * g**2
          m_hat = m / (1 - beta1)
          v_hat = v / (1 - beta2)
          theta = theta - eta * m_hat / (sqrt(v_hat) + epsilon)
    parts:
      - name: bug
        prompt: For which values of t are all five lines right?
        skill: bias correction
        hint: Where should t appear?
        why: Lines 3 and 4 should divide by 1 − {@beta}ᵗ. At t = 1 that is 1 − {@beta}, so a test of one step would miss the bug.
        options:
          - {text: Only for t = 1., right: true}
          - text: For every t.
            id: correction-without-power
            says: The divisor is 1 − {@beta}ᵗ, and t appears nowhere in this code.
          - text: For every t except 1.
            id: correction-late
            did: put the power's effect in the wrong steps
            says: A power of 1 changes nothing, so the first step is the one where the missing power does no harm.
          - text: For no t at all.
            id: first-correction-misjudged
            did: missed that the power makes no difference in step 1
            says: The power is missing, but at t = 1 it makes no difference.

  - id: without-memory
    level: 3
    text: Set {@beta1} = 0 and {@beta2} = 0 in Adam, and take {@epsilon} = 0. No gradient is 0.
    parts:
      - name: rule
        prompt: Which rule is left?
        skill: Adam's step
        hint: With no memory, {@mhat} is {@g} and {@vhat} is {@g}².
        why: The step is {@eta}·{@g}/√({@g}²), and {@g} over its own size is its sign. Adam is sign descent with running averages added.
        options:
          - {text: "new {@theta} = {@theta} − {@eta}·sign({@g})", right: true}
          - text: new {@theta} = {@theta} − {@eta}·{@g}
            id: not-normalised
            says: The step is still divided by √{@vhat}, which is now the size of {@g}.
          - text: new {@theta} = {@theta} − {@eta}/{@g}
            id: root-dropped
            says: That is {@g} over {@g}². Adam divides by the square root of {@g}².
          - text: new {@theta} = {@theta} − {@eta}·{@g}/(length of the whole gradient)
            id: ball-for-box
            says: Adam treats each parameter on its own, and never takes the length of the whole gradient.

  - id: uncorrected-first-move
    level: 3
    text: |
      Someone leaves bias correction out of Adam, and uses new {@theta} = {@theta} − {@eta}·{@m}/√{@v}.
      In step 1, {@m} = (1 − {@beta1})·{@g} and {@v} = (1 − {@beta2})·{@g}².
    variables:
      eta: [0.1, 0.2, 0.01]
      beta1: [0.6, 0.7, 0.8]
      beta2: [0.96, 0.99]
      g: [3, 4, 5, 6]
    steps:
      - name: distance
        formula: eta*(1 - beta1)*g/sqrt((1 - beta2)*g^2)
        meaning: how far {@theta} moves in step 1
        why: Find {@m} and {@v}, and use them as they are. With the correction, {@theta} would move by exactly {@eta}.
        skill: bias correction
        mistakes:
          - {id: root-dropped, formula: eta*(1 - beta1)*g/((1 - beta2)*g^2), says: "Divide by the square root of {@v}."}
          - {id: rate-omitted, formula: (1 - beta1)*g/sqrt((1 - beta2)*g^2), says: "The move is scaled by {eta=}."}
          - id: errors-cancel
            did: assumed that the two missing corrections cancel
            formula: eta
            says: "{@m} is too small by the factor 1 − {@beta1}, and √{@v} by √(1 − {@beta2}). These differ, so they do not cancel."
    parts:
      - {name: distance, prompt: "How far does {@theta} move in step 1? Give a positive number."}

  - id: average-of-fours
    level: 1
    text: With {@beta1} = 0.9, a weight's gradient is 4 at every step. After step 1, Adam's running average {@m} is only 0.4.
    parts:
      - name: choice
        prompt: What does bias correction do to this average?
        options:
          - {text: "It scales it up to 4, and matters less at each later step.", right: true}
          - text: Nothing, as it is applied to biases and not to weights.
            id: correction-for-biases
            did: took bias correction to be about the network's biases
            says: The bias in the name is the average's lean towards 0. Weights are corrected too.
          - text: It adds a tiny number, so that nothing is divided by 0.
            id: correction-for-epsilon
            did: took bias correction for a guard against dividing by 0
            says: That tiny number is {@epsilon}. The correction divides 0.4 by 1 − 0.9.
          - text: It scales it up to 4 now, and down towards 0 in later steps.
            id: correction-as-schedule
            did: took bias correction for a shrinking learning rate
            says: The corrected average is 4 at every step. The divisor nears 1, so the correction fades.
        hint: The average started at 0. What should it be, if every gradient is 4?
        why: Dividing 0.4 by 1 − 0.9 gives 4. Later {@m} nears 4 by itself, and the divisor nears 1.
        skill: bias correction

  - id: small-and-large-gradients
    level: 2
    text: In Adam's first step, one weight has the gradient 1 and another has the gradient 9. {@epsilon} is too small to matter.
    parts:
      - name: choice
        prompt: How far does the second move, compared with the first?
        options:
          - {text: "Just as far.", right: true}
          - text: 9 times as far.
            id: not-normalised
            says: That is plain descent. Adam divides each gradient by its own √{@vhat}, here 1 and 9.
          - text: A ninth as far.
            id: root-dropped
            says: "{@vhat} is 81, but Adam divides by its square root, 9."
          - text: 3 times as far.
            id: gradient-not-squared
            says: "{@vhat} is the gradient's square, 81, so √{@vhat} is 9 and not 3."
        hint: In step 1, {@mhat} is {@g} and {@vhat} is {@g}².
        why: Each gradient is divided by its own size, so both weights move by {@eta}.
        skill: Adam's step

  - id: one-divisor-throughout
    level: 2
    text: With {@beta1} = 0.5, a student corrects Adam's {@m} by dividing it by 0.5 in step 1, and by 0.5 again in step 2.
    parts:
      - name: choice
        prompt: Which of the two divisors is right?
        options:
          - {text: "Only the one in step 1.", right: true}
          - text: Only the one in step 2.
            id: correction-late
            did: put the power's effect in the wrong steps
            says: Step 1 needs 1 − 0.5, which is 0.5. It is step 2 that needs another divisor, 1 − 0.5².
          - text: Neither of them is right.
            id: first-correction-misjudged
            did: missed that the power makes no difference in step 1
            says: In step 1 the power is 1, so the divisor is 1 − 0.5, which is 0.5.
          - text: Both of them are right.
            id: correction-without-power
            says: Step 2 needs 1 − 0.5², which is 0.75.
        hint: Work out 1 − {@beta1}ᵗ for each step.
        why: The divisors should be 1 − 0.5 = 0.5, and then 1 − 0.5² = 0.75.
        skill: bias correction
