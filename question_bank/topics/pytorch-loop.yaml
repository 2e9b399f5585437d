format: 1
title: The PyTorch training loop
lesson: |
  PyTorch trains a model by running five lines on each batch of inputs x and targets y:

    opt.zero_grad()          throw away the stored gradients
    out = model(x)           the forward pass
    loss = loss_fn(out, y)   one number for how wrong it is
    loss.backward()          find each gradient, and add it to .grad
    opt.step()               move each weight, using its .grad

  backward() adds to what is stored, so without zero_grad() the gradients pile up. zero_grad() may go anywhere except between backward() and step(). There it wipes the gradients before they are used, and nothing is learnt. Clipping, which cuts down a gradient that is too large, has to go between those two.

  The loss has to suit the job:

    an amount     MSELoss, with y shaped just like the output
    yes or no     BCEWithLogitsLoss, with y shaped just like the output
    one of many   CrossEntropyLoss, with y as class numbers of shape ({@n},)

  Shape ({@n},) is a flat list, and ({@n}, 1) is a column. Given a column of outputs and a flat y, MSELoss warns and then compares every output with every target; a hand-written mean of squares does the same with no warning. Any one of these cures it:

    y.reshape(-1, 1)   makes y a column; -1 means "as many rows as needed"
    y.unsqueeze(1)     does the same, by adding a dimension of size 1
    out.squeeze(1)     makes the output flat, by removing that dimension

  MSELoss averages over the outputs as well as the examples. CrossEntropyLoss wants raw scores, called logits. It applies softmax itself, which turns them into probabilities: exp of each, divided by the total of those.

  Large targets make large gradients. Standardise them: train on (y − mean) / spread, with the training set's mean and standard deviation, and undo that on each prediction.

  To keep the best weights, use deepcopy(model.state_dict()). Without the copy they go on changing as the model trains. Most of these bugs raise no error.
questions:
  - id: mean-over-outputs
    level: 1
    text: >-
      A model's output and its targets both have shape ({examples}, {outputs}): {examples} examples,
      with {outputs} outputs each. All the squared errors add up to {total}.
    variables: {examples: [4, 5, 10], outputs: [2, 3, 6], total: [30, 60, 90, 120]}
    steps:
      - name: loss
        formula: total/(examples*outputs)
        why: MSELoss averages over every entry, so over the outputs as well as the examples.
        skill: losses and targets
        mistakes:
          - id: outputs-not-averaged
            did: averaged over the examples but not the outputs
            formula: total/examples
            says: MSELoss divides by the {outputs} outputs too.
          - {id: sum-for-mean, formula: total, says: "MSELoss is a mean unless you ask for a sum."}
    parts:
      - {name: loss, prompt: "What does nn.MSELoss() return?"}
  - id: who-finds-the-gradients
    level: 1
    text: A training loop in PyTorch has no formula for any gradient in it.
    parts:
      - name: source
        prompt: Where do the gradients come from?
        hint: Think about what you do by hand once the forward pass is written down.
        why: Autograd records each step of the forward pass, and backward() runs the chain rule back through that record.
        skill: the lines of the loop
        options:
          - {text: "The chain rule, run back over a record of the forward pass.", right: true}
          - text: Nudging each weight in turn, and watching how the loss changes.
            id: autograd-as-nudging
            did: took autograd for trial nudges
            says: That would need a forward pass for every weight. One backward pass finds them all.
          - text: The optimiser, which works them out when step() is called.
            id: step-finds-gradients
            did: had step() find the gradients
            says: step() only reads the gradients that backward() has stored.
  - id: large-targets
    level: 2
    text: >-
      A new network with hidden layers trains with MSELoss and plain SGD, at a rate of 0.01, on house
      prices of about 300,000. Within a few steps its loss is too large for the computer to hold.
    parts:
      - name: cure
        prompt: Which change removes the cause of this?
        hint: The gradient of a squared error grows with the error. How far off are the first predictions?
        why: Errors of 300,000 make huge gradients and huge steps. Targets scaled to a size of about 1 keep both modest.
        skill: losses and targets
        options:
          - {text: "Standardise the prices, to a mean of 0 and a spread of 1.", right: true}
          - text: Raise the learning rate, as the outputs have far to go.
            id: rate-raised-to-cure
            did: raised a rate that was already too large
            says: The steps are already too large, and this makes them larger.
          - text: Train for many more epochs, to let the loss settle down.
            id: waiting-out-divergence
            did: expected a diverging loss to settle
            says: Once the numbers have run out of range, no further step brings them back.
          - text: Switch to CrossEntropyLoss, which gives smaller numbers.
            id: class-for-amount
            did: treated an amount as a class
            says: A price is an amount, not a class, so squared error is the right kind of loss.
  - id: scaling-new-data
    level: 3
    text: A model was trained on the scaled targets ({@y} − mean) / spread. It now predicts for the test set.
    parts:
      - name: which
        prompt: Which mean and spread turn its outputs back into real units?
        hint: What did an output of 0 stand for while the model was learning?
        why: The model learnt its outputs on the training set's scale, so only those two numbers undo it.
        skill: losses and targets
        options:
          - {text: "Those of the training set's targets.", right: true}
          - text: Those of the test set's own targets.
            id: scaled-by-test-set
            did: scaled with the test set's own figures
            says: That uses the answers that the model is being tested on, and is not the scale that it learnt.
          - text: Those of the model's outputs on the test set.
            id: scaled-by-outputs
            did: undid the scaling with the outputs' own figures
            says: The outputs are on the small scale, so their mean and spread say nothing of the real units.
  - id: gradients-added-on-purpose
    level: 3
    text: Two batches of the same size go through this code, and the loss is a mean over its batch.
    figures:
      - code: |
          opt.zero_grad()
          for x, y in [first, second]:
              loss = loss_fn(model(x), y) / 2
              loss.backward()
          opt.step()
    parts:
      - name: effect
        prompt: How does this code move the weights?
        hint: What does .grad hold after the second backward()?
        why: backward() adds the two halved gradients, which gives the mean over both batches. This is how a batch too large for memory is split.
        skill: finding bugs in a loop
        options:
          - {text: "One step, as if on one batch twice the size.", right: true}
          - text: One step, on half the second batch's gradient alone.
            id: gradient-replaced
            did: had backward() replace the stored gradient
            says: backward() adds to what each .grad holds, and only zero_grad() clears it.
          - text: Two steps, one for each batch, each of half the size.
            id: backward-moves-weights
            did: had backward() move the weights
            says: The weights move only when step() is called, and it is called once.
  - id: mending-the-shape
    level: 2
    variables: {rows: [16, 32, 64]}
    text: The output has shape ({rows}, 1), a column. The targets have shape ({rows},), a flat list. This line warns, and gives the wrong loss.
    figures:
      - code: loss = nn.MSELoss()(out, y)
    parts:
      - name: cure
        prompt: What should take the place of y?
        hint: The loss needs the targets in the output's shape, with one row for each example.
        why: y.reshape(-1, 1) makes a column, with as many rows as are needed. y.unsqueeze(1) does the same.
        skill: losses and targets
        options:
          - {text: "y.reshape(-1, 1)", right: true}
          - text: y.reshape(1, -1)
            id: targets-as-row
            did: laid a batch of targets out as a row
            says: That is one row, of shape (1, {rows}). Every output is still compared with every target.
          - text: y.squeeze()
            id: squeeze-for-unsqueeze
            did: mixed up squeeze and unsqueeze
            says: squeeze removes dimensions of size 1, and y has none. It needs one added.
  - id: a-million-gradients
    level: 1
    text: A PyTorch model has a million weights. You run one forward pass, and then call loss.backward().
    parts:
      - name: choice
        prompt: What does that call do?
        options:
          - {text: "It uses the chain rule, in one pass back from the loss.", right: true}
          - text: It reruns the model a million times, with one weight nudged.
            id: autograd-as-nudging
            did: took autograd for trial nudges
            says: It nudges nothing. The record of one forward pass is enough for every gradient.
          - text: It only marks the loss, so that step() can find the gradients.
            id: step-finds-gradients
            did: had step() find the gradients
            says: backward() finds the gradients, and step() only uses them.
        hint: How did you find every gradient by hand?
        why: "backward() is backpropagation: one pass back through the record of the forward pass."
        skill: the lines of the loop
  - id: salaries-blow-up
    level: 2
    text: A network predicts salaries of about 50,000, with MSELoss and plain SGD. Its loss grows a thousandfold or more at every step.
    parts:
      - name: choice
        prompt: Which plan is sound?
        options:
          - {text: "Standardise the salaries, and start again.", right: true}
          - text: Use ten times the learning rate, and start again.
            id: rate-raised-to-cure
            did: raised a rate that was already too large
            says: A loss that grows like this means that the steps are already too large.
          - text: Leave it running overnight, until the loss turns round.
            id: waiting-out-divergence
            did: expected a diverging loss to settle
            says: Each overshoot makes the next gradient larger, and the numbers soon run out of range.
          - text: Pass the salaries to CrossEntropyLoss as class numbers.
            id: class-for-amount
            did: treated an amount as a class
            says: A salary is an amount. As classes, 50,000 and 50,001 would be as unlike as any other two.
        hint: What do errors of 50,000 do to the size of a step?
        why: Large targets make large gradients, and so large steps. Standardised targets have a size of about 1.
        skill: losses and targets
  - id: back-to-real-units
    level: 3
    text: A model was trained on standardised targets, whose mean was 50 and spread 10 before scaling. The test targets have mean 60 and spread 20. The model's test outputs have mean 0.5 and spread 2.
    parts:
      - name: choice
        prompt: One output is 1. What does it predict, in real units?
        options:
          - {text: "1 × 10 + 50", right: true}
          - text: 1 × 20 + 60
            id: scaled-by-test-set
            did: scaled with the test set's own figures
            says: The model never saw the test set's mean and spread. It learnt on the training set's scale.
          - text: 1 × 2 + 0.5
            id: scaled-by-outputs
            did: undid the scaling with the outputs' own figures
            says: The outputs' own mean and spread are on the small scale, and hold no real units.
        hint: Which mean and spread were used to scale the targets that it learnt from?
        why: "Undo the scaling that was used in training: multiply by 10, and add 50."
        skill: losses and targets
  - id: three-backward-calls
    level: 3
    text: After opt.zero_grad(), three batches each get a forward pass and a backward(). They give one weight the gradients 1, 2 and 4. Then plain SGD, with lr=0.1, calls step() once.
    parts:
      - name: choice
        prompt: How does that weight move?
        options:
          - {text: "It falls by 0.7, all at step().", right: true}
          - text: It falls by 0.4, all at step().
            id: gradient-replaced
            did: had backward() replace the stored gradient
            says: Each backward() adds to .grad, so the first two gradients are still there.
          - text: It falls by 0.1, 0.2 and 0.4, at each backward().
            id: backward-moves-weights
            did: had backward() move the weights
            says: backward() only stores gradients. The weight stays put until step().
        hint: What does .grad hold when step() is called?
        why: The gradients add up to 7 in .grad, and step() takes off 0.1 × 7.
        skill: finding bugs in a loop
