format: 1
title: Clipping a gradient
lesson: |
  On a cliff in the loss, one huge gradient can throw the parameters far away. Clipping cuts the gradient down before the step. The word has two meanings, so check which one your course uses.

  Clipping by norm rescales. The norm is the length of the whole gradient, with all layers taken together: square every entry, add, and take the square root. If it is above the limit {@c}, multiply every entry by {@c}/norm. If not, change nothing. The direction is kept.

    {@c} = 2 turns [6, −8], whose norm is 10, into [1.2, −1.6]

  Clipping by value clamps. Each entry is held between −{@c} and {@c} on its own, and an entry already in that range is left alone. The direction can change.

    {@c} = 2 turns [6, −8] into [2, −2]

  Then step as usual, with the clipped gradient: new {@theta} = {@theta} − {@eta}·{@g}. With clipping by norm, such a step is never longer than {@eta}·{@c}.

  In PyTorch the two are clip_grad_norm_ and clip_grad_value_. Either goes after backward(), which finds the gradients, and before step(), which uses them.
questions:
  - id: what-it-is-for
    level: 1
    text: Most gradients in a run have a length between 1 and 3. Now and then one has length 500, and the loss leaps up. You add clipping by norm, with a limit of 5.
    parts:
      - name: cure
        prompt: What changes, under plain descent?
        skill: clipping by norm
        hint: What does clipping act on, and when does it act?
        why: A rare, huge gradient makes a huge step. Clipping cuts that gradient down, and leaves the ordinary ones alone.
        options:
          - {text: "The rare huge steps shrink, and the rest stay as they were.", right: true}
          - text: Every step, huge or ordinary, becomes the same length.
            id: rescaled-below-limit
            says: A gradient within the limit is left exactly as it is.
          - text: Every weight is held between −5 and 5 from then on.
            id: weights-clipped
            did: clipped the weights instead of the gradient
            says: Clipping acts on the gradient. Over many steps, a weight can still reach any size.
          - text: The rare huge steps are skipped, and the rest stay as they were.
            id: clipped-step-skipped
            did: thought that a clipped step is skipped
            says: The step is still taken, with a smaller gradient.

  - id: longest-step
    level: 2
    text: "Any gradient longer than {c=} is rescaled to length {@c}. Then new {@theta} = {@theta} − {@eta}·{@g}, with {eta=}. On a cliff, the gradient's length is {norm}."
    variables:
      c: [2, 3, 4, 5]
      eta: [0.01, 0.05, 0.1]
      norm: [200, 300, 500, 800]
    steps:
      - name: distance
        formula: eta*c
        meaning: the length of this step
        why: After clipping, the gradient's length is {@c}, however long it was before.
        skill: clipping by norm
        mistakes:
          - {id: clip-ignored, formula: eta*norm, says: "The step uses the clipped gradient, whose length is {c}."}
          - {id: rate-omitted, formula: c, says: "{@c} limits the gradient. The step is {eta=} times that."}
          - id: clipped-to-one
            did: rescaled to length 1 instead of the limit
            formula: eta
            says: The gradient is rescaled to length {c}, not to length 1.
    parts:
      - {name: distance, prompt: "How long is this step?"}

  - id: where-it-goes
    level: 2
    text: These lines make one training step in PyTorch. The old gradients are already cleared.
    parts:
      - name: order
        prompt: Put them in order, so that the step uses clipped gradients.
        code: true
        skill: clipping by norm
        hint: Gradients can be clipped only once they exist, and only before they are used.
        why: backward() finds the gradients, clipping changes them in place, and step() uses them.
        lines:
          - loss = loss_fn(model(x), y)
          - loss.backward()
          - clip_grad_norm_(model.parameters(), 1.0)
          - optimizer.step()
        mistakes:
          - answer: C B
            id: clip-misplaced
            did: clipped anywhere but between backward() and step()
            says: Before backward() there are no gradients to clip, so the step is not limited.
          - answer: D C
            id: clip-ignored
            says: By then step() has already used the unclipped gradients.

  - id: tiny-gradients
    level: 3
    text: In a deep network, the first layer's gradients are about 0.000001, and it hardly learns. The whole gradient's norm is 0.3. A friend adds clip_grad_norm_(model.parameters(), 1.0).
    parts:
      - name: effect
        prompt: What happens to the first layer's gradients?
        skill: clipping by norm
        hint: Compare the norm with the limit.
        why: The norm 0.3 is within the limit 1, so nothing changes. Clipping treats exploding gradients, and never vanishing ones.
        options:
          - {text: They stay exactly as they were before., right: true}
          - text: They grow by the factor 1/0.3, like all the rest.
            id: rescaled-below-limit
            says: Clipping only ever shrinks a gradient.
          - text: They grow until that layer's own norm is 1.
            id: norm-per-layer
            says: There is one norm for all the layers together, and clipping never enlarges anything.
          - text: They are set to 0, since they are so small.
            id: small-entries-cut
            did: thought that clipping removes small entries
            says: Clipping has an upper limit on size, and no lower one.

  - id: longest-clamped
    level: 3
    text: "A gradient has {n=} entries. Each is clamped to between −{@c} and {@c}, with {c=}."
    variables:
      n: [9, 16, 25, 100, 400]
      c: [0.5, 2, 3]
    steps:
      - name: longest
        formula: sqrt(n*c^2)
        meaning: the largest norm that the clamped gradient can have
        why: The norm is largest when every entry is at the limit.
        skill: clipping by value
        mistakes:
          - {id: rescaled-for-clamped, formula: c, says: "Clamping limits each entry, not the length. All {n} entries can be {c} at once."}
          - {id: squared-norm, formula: n*c^2, says: A length needs the square root at the end.}
          - {id: norm-as-sum, formula: n*c, says: "Square the entries before adding them, and then take the square root."}
    parts:
      - {name: longest, prompt: "What is the largest norm that the clamped gradient can have?"}

  - id: one-huge-gradient
    level: 1
    text: A model's only weight is 20, and its gradient is 100. You clip by norm with a limit of 2, and take a step of plain descent with {@eta} = 0.5.
    parts:
      - name: choice
        prompt: What is the weight now?
        options:
          - {text: "19", right: true}
          - text: "2"
            id: weights-clipped
            did: clipped the weights instead of the gradient
            says: The limit applies to the gradient. The weight itself may be any size.
          - text: "20"
            id: clipped-step-skipped
            did: thought that a clipped step is skipped
            says: The step is still taken, with the gradient cut down to 2.
        hint: Clip the gradient, and then step as usual.
        why: The gradient is cut from 100 to 2, so the weight becomes 20 − 0.5 × 2.
        skill: clipping by norm

  - id: clipped-too-soon
    level: 2
    text: A PyTorch loop runs zero_grad(), the forward pass, clip_grad_norm_, backward() and step(), in that order. Its steps are still sometimes huge.
    parts:
      - name: choice
        prompt: Where should the clipping line go?
        options:
          - {text: "Between backward() and step().", right: true}
          - text: Between zero_grad() and the forward pass.
            id: clip-misplaced
            did: clipped anywhere but between backward() and step()
            says: The gradients have just been cleared there, so there is nothing to clip.
          - text: After step(), at the very end of the loop.
            id: clip-ignored
            says: By then step() has already used the unclipped gradients.
        hint: When do this batch's gradients exist, and when are they used?
        why: backward() makes the gradients and step() uses them, so clipping goes between the two.
        skill: clipping by norm

  - id: one-tiny-entry
    level: 3
    text: A gradient is [0.001, 3, −4], so its norm is about 5. It is clipped by norm, with a limit of 10.
    parts:
      - name: choice
        prompt: What does its first entry become?
        options:
          - {text: "0.001", right: true}
          - text: "0"
            id: small-entries-cut
            did: thought that clipping removes small entries
            says: Clipping has no lower limit, so it does not remove small entries.
          - text: About 0.002
            id: rescaled-below-limit
            says: The norm is within the limit, so the gradient is not rescaled.
        hint: Is the norm above the limit?
        why: The norm is below 10, so every entry stays as it is.
        skill: clipping by norm
