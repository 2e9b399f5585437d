format: 1
title: Overfitting
lesson: |
  A network with many parameters can memorise its training data, noise and all, and then do worse on new data. That is overfitting. To see it, keep some examples out of training, as a validation set. The training loss goes on falling while the validation loss turns upwards.

  Parameters add up quickly. Each unit has one weight per input, and a bias:

    parameters in a layer = (inputs + 1) × units

  More parameters than examples is a risk, though not proof of a bad model. The plainest cure is a smaller network: fewer hidden units have less room to memorise. Too few cannot fit the pattern either, which is underfitting. More data and a ridge penalty also help, as do the two cures below.

  An epoch is one pass through the training data. Early stopping has two meanings, so check which is wanted:

    First rise: stop when the validation loss first goes up.
    Patience: stop after so many epochs in a row with no new best.

  Each new best puts the patience count back to 0. Under either rule, keep the weights with the lowest validation loss so far, and not those that you stopped at.

  Dropout sets each unit to 0 with chance {@p}, afresh at every training step, so that no unit is relied on. PyTorch scales up the kept units, which leaves each one's average unchanged:

    in training: 0 if dropped, {@A}/(1 − {@p}) if kept
    at test time, after model.eval(): just {@A}

  The original method does no scaling in training, and multiplies by 1 − {@p} at test time. Some books use {@p} for the chance of being kept.
questions:
  - id: spot-overfitting
    level: 1
    text: Three networks were trained on the same data.
    variables: {a: [1, 2, 3], b: [31, 34, 38], c: [11, 12, 14], d: [15, 16, 18], e: [41, 42], f: [43, 45]}
    show: []
    figures:
      - table:
          - [network, small, medium, large]
          - [training loss, "{e}", "{c}", "{a}"]
          - [validation loss, "{f}", "{d}", "{b}"]
    parts:
      - name: best
        prompt: Which should you use on new data?
        skill: reading loss curves
        hint: One of the two rows was measured on examples that the networks did not learn from.
        why: The medium one has the lowest validation loss. The large one overfits, and the small one underfits.
        options:
          - {text: The medium one, right: true}
          - text: The large one
            id: best-by-training-loss
            did: judged by the training loss
            says: Its training loss is just {a}, but on examples that it has not seen its loss is {b}.
          - text: The small one
            id: best-by-gap
            did: judged by the gap between the two losses
            says: Its two losses are close together, but both are high.
  - id: dropout-left-on
    level: 2
    text: A trained PyTorch network with dropout gives a different prediction each time that it is run on the same input. No optimiser step is taken in between.
    parts:
      - name: cure
        prompt: What makes its predictions steady?
        skill: scaling for dropout
        hint: Something in the network is still making random choices.
        why: A model starts in training mode, where dropout picks new units on every run. model.eval() switches dropout off.
        options:
          - {text: Calling model.eval() first, right: true}
          - text: Running it inside torch.no_grad()
            id: no-grad-for-eval
            did: expected no_grad to switch dropout off
            says: torch.no_grad() only stops gradients from being recorded. Units are still dropped.
          - text: Multiplying its output by 1 − {@p}
            id: dropout-scaled-at-test
            did: scaled at test time as well as in training
            says: Scaling does not remove the randomness, and PyTorch has already scaled during training.
  - id: which-remedy
    level: 2
    text: A network's training loss is near 0, and its validation loss is high and rising.
    parts:
      - name: remedy
        prompt: Which change is likeliest to lower the validation loss?
        skill: reading loss curves
        hint: Is the trouble that it cannot fit the training data, or that it fits it too closely?
        why: It is overfitting. More data makes memorising harder. Fewer hidden units, early stopping, dropout and a ridge penalty also help.
        options:
          - {text: Training on more examples, right: true}
          - text: Training for a few more epochs
            id: best-by-training-loss
            did: judged by the training loss
            says: The validation loss is already rising as the epochs go by.
          - text: Removing its ridge penalty
            id: remedy-reversed
            did: weakened a guard against overfitting
            says: The penalty holds the weights back. Without it, fitting noise is easier still.
  - id: honest-score
    level: 3
    text: You train 50 networks, each with early stopping, and pick the one with the lowest validation loss. Now you need an honest figure for its loss on new data.
    parts:
      - name: score
        prompt: Which figure should you report?
        skill: early stopping
        hint: Which examples have had no say in any choice that you made?
        why: Choosing by the validation loss fits the validation set a little. Only examples that played no part in any choice give a fair figure.
        options:
          - {text: Its loss on a test set that has not been used, right: true}
          - text: Its validation loss at the epoch that was kept
            id: validation-as-test
            did: trusted a score that had been used for choosing
            says: The lowest of many validation losses is partly luck, so it tends to be too low.
          - text: Its training loss at the epoch that was kept
            id: best-by-training-loss
            did: judged by the training loss
            says: The network was fitted to those very examples, so that loss flatters it.
  - id: keep-the-best
    level: 3
    text: These are the jobs in one epoch of training with early stopping. A counter holds the epochs since the lowest validation loss so far. The run should stop as soon as the counter reaches the patience.
    parts:
      - name: order
        prompt: Put them in order.
        skill: early stopping
        hint: Each job needs the result of the one before it.
        why: Train, measure, compare with the best so far, and only then decide whether to stop.
        lines:
          - Update the weights on every training batch.
          - Measure the validation loss of the updated weights.
          - At a new best, save the weights and set the counter to 0; if not, add 1.
          - If the counter equals the patience, stop and load the saved weights.
        mistakes:
          - answer: D C
            id: patience-miscounted
            did: counted the patience one epoch out
            says: Count this epoch before you decide, or the run stops an epoch late.
          - answer: C B
            id: judged-before-measuring
            did: judged an epoch before measuring it
            says: You cannot tell whether this epoch is a new best until it is measured.
  - id: fewer-units
    level: 1
    variables: {units: [200, 500, 1000], examples: [40, 60, 80]}
    text: A network with {units} hidden units is trained on {examples} examples. Its training loss is almost 0, and its validation loss is high.
    parts:
      - name: cure
        prompt: Which of these is a usual cure?
        skill: reading loss curves
        hint: Is the trouble that it cannot fit the training data, or that it has memorised it?
        why: It is overfitting. Fewer hidden units mean fewer parameters, and less room to memorise noise. Let the validation loss decide how many to keep.
        options:
          - {text: Use fewer hidden units., right: true}
          - text: Use fewer training examples.
            id: remedy-reversed
            did: weakened a guard against overfitting
            says: Fewer examples are easier still to memorise.
          - text: Get the training loss lower still.
            id: best-by-training-loss
            did: judged by the training loss
            says: It already fits the training data. The trouble is on examples that it has not seen.
  - id: measuring-with-dropout
    level: 2
    text: Straight after a training step, you run a PyTorch network with dropout inside torch.no_grad(). You have not called model.eval().
    parts:
      - name: choice
        prompt: What does dropout do in that run?
        options:
          - {text: "It drops units, and scales up the rest.", right: true}
          - text: It does nothing, as no_grad has switched it off.
            id: no-grad-for-eval
            did: expected no_grad to switch dropout off
            says: torch.no_grad() only stops gradients from being recorded. It is model.eval() that switches dropout off.
          - text: It keeps every unit, and multiplies each by 1 − {@p}.
            id: dropout-scaled-at-test
            did: scaled at test time as well as in training
            says: PyTorch's dropout never multiplies by 1 − {@p}. It scales up the kept units in training mode.
        hint: Which mode is the model in?
        why: The model is still in training mode, so dropout acts just as it does in training.
        skill: scaling for dropout
  - id: after-more-dropout
    level: 2
    text: A network was overfitting. Adding dropout raised its training loss from 1 to 4, and lowered its validation loss from 20 to 9. It still overfits a little.
    parts:
      - name: choice
        prompt: Which next move makes sense?
        options:
          - {text: "Keep the dropout, and try a ridge penalty too.", right: true}
          - text: Remove the dropout, as it made the training loss worse.
            id: best-by-training-loss
            did: judged by the training loss
            says: The validation loss is the guide to new data, and dropout lowered it.
          - text: Keep the dropout, and throw away half the training data.
            id: remedy-reversed
            did: weakened a guard against overfitting
            says: Fewer examples are easier to memorise, so that invites more overfitting.
        hint: Which loss tells you about new data, and which changes make memorising harder?
        why: Dropout helped on unseen examples. A ridge penalty is another guard against overfitting.
        skill: reading loss curves
  - id: best-of-many
    level: 3
    text: You try 200 settings, and keep the network with the lowest validation loss, 0.30. Its training loss is 0.10. On a large test set, used just once, its loss is 0.36.
    parts:
      - name: choice
        prompt: Which is the fairest estimate of its loss on new data?
        options:
          - {text: "0.36", right: true}
          - text: "0.30"
            id: validation-as-test
            did: trusted a score that had been used for choosing
            says: That score won a contest among 200, so it is likely to be partly luck.
          - text: "0.10"
            id: best-by-training-loss
            did: judged by the training loss
            says: That was measured on the examples that the network was fitted to.
        hint: Which of the three played no part in making or choosing the network?
        why: Only the test set had no say in the weights or in the choice of settings.
        skill: early stopping
  - id: end-of-an-epoch
    level: 3
    text: Early stopping has a patience of 3. Epoch 5 had the lowest validation loss so far, and epochs 6 and 7 did not beat it. The updates of epoch 8 have just finished.
    parts:
      - name: choice
        prompt: What should happen now?
        options:
          - {text: "Measure the validation loss, and stop unless it is a new best.", right: true}
          - text: Count epoch 8 as no better and stop, with no need to measure.
            id: judged-before-measuring
            did: judged an epoch before measuring it
            says: Epoch 8 may be a new best. Only its validation loss can tell you.
          - text: Measure the validation loss, and run epoch 9 whatever it is.
            id: patience-miscounted
            did: counted the patience one epoch out
            says: With no new best, epoch 8 is the third such epoch in a row, so the run stops there.
        hint: What do you need to know before you can count epoch 8?
        why: Measure first. A new best resets the count, and anything else brings it to 3.
        skill: early stopping
