format: 1
title: Minibatches
lesson: |
  The exact gradient needs every training example, which is slow. Stochastic gradient descent (SGD) shuffles the {@n} examples, cuts them into minibatches of {@B}, and takes one step for each batch. One pass through all the examples is an epoch.

    steps in an epoch = {@n}/{@B}, rounded up
    updates in a run = epochs × steps in an epoch

  So 1257 examples in batches of 32 take 40 steps: 39 full batches, and a last one of 9. PyTorch's DataLoader keeps that short batch unless you pass drop_last=True, which leaves 39 steps. If {@B} goes into {@n} exactly, there is no short batch.

  Here a batch's loss is the mean of its examples' losses, so its gradient is the mean of their gradients. Add them up and divide once, by the size of that batch. To combine the mean losses of batches of different sizes, weight each by its size.

  A random batch's gradient is right on average, but noisy. With examples drawn independently:

    variance of the mean = variance for one example / {@B}

  Four times the examples takes four times the arithmetic, and only halves the standard deviation. So small batches give many cheap steps, and their noise can shake the weights out of a shallow valley. The price is a jumpy path, which jitters near the bottom unless the learning rate is lowered.

  The noise also acts as an implicit regulariser. Like a penalty, it tends to work against overfitting, though nothing was added to the loss.
questions:
  - id: why-minibatches
    level: 1
    text: A training set has a million examples. You use random minibatches of 100, in place of the whole set, for each step.
    parts:
      - name: gain
        prompt: What do you gain?
        skill: batch size and noise
        hint: Think about how much work one step needs.
        why: Each step needs a ten-thousandth of the work, and its gradient is still right on average.
        options:
          - {text: Each step takes far less work., right: true}
          - text: Each step's gradient is more accurate.
            id: noise-backwards
            did: expected a larger batch to be noisier
            says: The whole set gives the exact gradient. A batch gives only an estimate of it.
          - text: Each epoch has fewer examples in it.
            id: epoch-for-batch
            did: mixed up an epoch and a batch
            says: An epoch is still one pass through all the examples, now in 10,000 steps.
  - id: loss-went-up
    level: 2
    text: During SGD with a small learning rate, the loss on the whole training set rises slightly after one step. Over many steps it is falling.
    parts:
      - name: reason
        prompt: What is the likeliest reason for the rise?
        skill: batch size and noise
        hint: Which examples did that step look at?
        why: A batch's gradient is right only on average. One batch can point the wrong way for the set as a whole.
        options:
          - {text: That batch was not typical of the whole set., right: true}
          - text: The step's gradient was worked out wrongly.
            id: noise-taken-for-bug
            did: expected every SGD step to lower the whole loss
            says: A small step lowers the loss on its own batch. It promises nothing for the rest.
          - text: The network has started to overfit.
            id: noise-taken-for-overfitting
            did: took batch noise for overfitting
            says: Overfitting shows in the validation loss, and this is the training loss.
  - id: helpful-noise
    level: 2
    text: Descent on the whole training set is stuck at the bottom of a shallow valley, where its gradient is 0. You switch to small random batches.
    parts:
      - name: effect
        prompt: What happens now?
        skill: batch size and noise
        hint: Numbers can average 0 without each being 0.
        why: The batches' gradients average to 0 there, but each one alone is usually not 0. That noise can carry the weights over a low hill, though nothing guarantees it.
        options:
          - {text: The weights jitter and may leave the valley., right: true}
          - text: The weights stay, as each batch's gradient is 0.
            id: batch-gradient-exact
            did: took a batch's gradient for the exact one
            says: Only the mean over all the examples is 0. A few of them will pull one way or another.
          - text: The noise steers the weights to the deepest valley.
            id: deepest-assumed
            did: expected descent to find the deepest valley
            says: Noise is random. It does not know where the deepest valley is.
  - id: why-shuffle
    level: 3
    text: A training file lists all its cats, and then all its dogs. Minibatches are cut from it in that order, with no shuffling.
    parts:
      - name: harm
        prompt: What goes wrong?
        skill: batch size and noise
        hint: What does a single batch contain?
        why: A batch stands in for the whole set only if it is a fair sample. Here the weights are pulled towards cats for a long stretch, and then towards dogs.
        options:
          - {text: Long runs of steps all lean towards one class., right: true}
          - text: Some of the examples are never used in an epoch.
            id: order-skips-examples
            did: thought that the order decides which examples are used
            says: An epoch uses every example, whatever their order.
          - text: Nothing, since the same gradients get added up.
            id: stale-weight
            did: used the weight from before the last step
            says: The weights move after every batch, so the order changes the gradients that follow.
  - id: epochs-from-steps
    level: 3
    text: A run takes {T} steps on {n} examples, in minibatches of {B}. In each epoch, any examples left over make a smaller last batch.
    variables: {n: [170, 230, 370, 460, 1257], B: [32, 50, 100], T: [120, 200, 240, 600, 1200]}
    where: [T / ceil(n / B) == floor(T / ceil(n / B)), n / B > 2]
    steps:
      - name: steps
        formula: ceil(n / B)
        meaning: the steps in one epoch
        why: "Each batch is one step, even a short one: round up (ceil)."
        skill: counting steps
        mistakes:
          - formula: floor(n / B)
            id: short-batch-forgotten
            did: forgot the short last batch
            says: "{B} does not go into {n} exactly. The examples left over make one more step."
      - name: epochs
        formula: T / steps
        meaning: the epochs in the run
        why: Divide the steps in the run by the steps in one epoch.
        skill: counting steps
        mistakes:
          - formula: T * B / n
            id: steps-not-whole
            did: counted a fraction of a step
            says: The short last batch takes a whole step too.
          - formula: T
            id: one-update-per-epoch
            did: counted one update per epoch
            says: An epoch takes one step for every batch.
    parts:
      - {name: epochs, prompt: "How many epochs is that?"}
  - id: noise-as-regulariser
    level: 3
    text: One network is trained twice with no penalty, on small random batches and on the whole set at once. Both runs reach the same training loss, but the small batches do better on new data.
    parts:
      - name: reason
        prompt: What is the likeliest reason?
        skill: batch size and noise
        hint: The data and the loss are the same. What differs between the steps of the two runs?
        why: Noisy steps make it harder to settle on weights that suit only the fine detail of the training set. This is called implicit regularisation. It often helps, though not always.
        options:
          - {text: The noise in their steps worked against overfitting., right: true}
          - text: Their gradients were closer to the exact gradient.
            id: noise-backwards
            did: expected a larger batch to be noisier
            says: The whole set gives the exact gradient. A batch gives only an estimate of it.
          - text: Each of their epochs showed the network more examples.
            id: epoch-for-batch
            did: mixed up an epoch and a batch
            says: An epoch is one pass through the same examples, whatever the batch size.
  - id: smaller-batches
    level: 1
    text: You train on 6000 examples, and cut the size of the random batches from 600 to 60.
    parts:
      - name: choice
        prompt: What changes?
        options:
          - {text: "Each step is cheaper, and its gradient is noisier.", right: true}
          - text: Each step is cheaper, and its gradient is less noisy.
            id: noise-backwards
            did: expected a larger batch to be noisier
            says: A mean over fewer examples varies more from batch to batch.
          - text: Each epoch now covers 60 examples in place of 600.
            id: epoch-for-batch
            did: mixed up an epoch and a batch
            says: An epoch still covers all 6000 examples. It is a batch that has 60.
        hint: What does one step look at, and what does one epoch look at?
        why: A step on 60 examples takes a tenth of the arithmetic, and gives a rougher estimate of the gradient.
        skill: batch size and noise
  - id: jagged-curve
    level: 2
    text: You plot each random batch's training loss during SGD. The curve is jagged, but its trend is down. The validation loss falls from epoch to epoch.
    parts:
      - name: choice
        prompt: What do the small upward jumps most likely show?
        options:
          - {text: "Some batches hold harder examples than others.", right: true}
          - text: A bug, since correct SGD lowers the loss every time.
            id: noise-taken-for-bug
            did: expected every SGD step to lower the whole loss
            says: Each point comes from a different batch, so correct code gives a jagged curve too.
          - text: Short spells in which the network is overfitting.
            id: noise-taken-for-overfitting
            did: took batch noise for overfitting
            says: Overfitting shows as a rising validation loss, and here that is falling.
        hint: Are two neighbouring points measured on the same examples?
        why: Each batch is a different random sample, so its loss is noisy. Judge by the trend.
        skill: batch size and noise
  - id: one-batch-disagrees
    level: 2
    text: For one weight, the gradient of the mean loss on the whole training set is 2. At the same weights, you draw a random batch of four examples.
    parts:
      - name: choice
        prompt: What can you say of that batch's gradient for this weight?
        options:
          - {text: "It is 2 on average, but may even be negative.", right: true}
          - text: It is exactly 2, as the examples come from that set.
            id: batch-gradient-exact
            did: took a batch's gradient for the exact one
            says: Only the mean over all the examples is 2. Four of them can have quite another mean.
          - text: It is sure to lead towards the deepest valley of the loss.
            id: deepest-assumed
            did: expected descent to find the deepest valley
            says: A gradient tells only of the slope at one spot, and a batch adds random noise to that.
        hint: Does every example have the same gradient?
        why: A random batch's gradient is right on average, but any one batch can be far off.
        skill: batch size and noise
  - id: same-examples-new-order
    level: 3
    text: Two runs of SGD start from the same weights, and do one epoch on 100 examples in batches of 10. One takes them in the file's order, and the other shuffles them first.
    parts:
      - name: choice
        prompt: How do the two runs compare?
        options:
          - {text: "They use the same examples, but may end at different weights.", right: true}
          - text: The shuffled run misses some examples, and uses others twice.
            id: order-skips-examples
            did: thought that the order decides which examples are used
            says: Shuffling only reorders them. Each run uses every example once.
          - text: They use the same examples, so must end at the very same weights.
            id: stale-weight
            did: used the weight from before the last step
            says: Each gradient is found at the weights that the last step left, so the order matters.
        hint: What does shuffling change, and at which weights is each gradient found?
        why: Both use each example once. But the batches differ, and the weights move after each one.
        skill: batch size and noise
  - id: larger-batches-overfit
    level: 3
    text: You raise the batch size from 16 to 4096, on the same training set. The network reaches the same training loss as before, but does worse on new data.
    parts:
      - name: choice
        prompt: Which explanation fits?
        options:
          - {text: "Less noisy steps did less to hold back overfitting.", right: true}
          - text: The larger batches made each gradient much noisier.
            id: noise-backwards
            did: expected a larger batch to be noisier
            says: A mean over more examples is less noisy.
          - text: Each epoch now covered a different number of examples.
            id: epoch-for-batch
            did: mixed up an epoch and a batch
            says: An epoch is one pass through the whole training set, at any batch size.
        hint: What does a larger batch do to the noise in a gradient?
        why: The noise of small batches can act as an implicit regulariser, and large batches have less of it.
        skill: batch size and noise
