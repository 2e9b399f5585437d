format: 1
title: Backprop in matrix form
lesson: |
  A whole layer is one line of matrix arithmetic. With {@x} and {@z} as columns, and a row of {@W} for each unit:

    {@z} = {@W}·{@x} + {@b},  then  {@A} = ReLU({@z})

  Going back, the gradient arrives at {@A}. The Jacobian {@dA/dz} holds the slope of every {@A} with respect to every {@z}. Each {@A} depends only on its own {@z}, so it is 0 off the diagonal, and its diagonal is 1 where {@z} is above 0 and otherwise 0. Multiplying by it just sets the gradient to 0 at the units that were off. Call the result {@delta} = {@dR/dz}.

  Then three rules finish the layer:

    {@dR/db} = {@delta}
    {@dR/dW} = {@delta}{@x}ᵀ   each entry is its row's {@delta} times its column's {@x}
    {@dR/dx} = {@W}ᵀ{@delta}   each entry is a column of {@W} times {@delta}, added up

  The ᵀ is the transpose, which turns rows into columns. These are the rules that you know for one weight, written for all the weights at once. {@dR/dx} is what arrives at the layer before, and the same steps start again.

  Shapes are a good check: here every gradient is shaped like the thing that it belongs to. With 3 inputs and 2 units, {@W} and {@dR/dW} are 2×3, {@delta} has 2 entries and {@dR/dx} has 3. A square {@W} hides a missed transpose, so take most care there. Some courses write gradients as rows instead, which gives the transpose of each one above.

  If the loss is a sum over a batch, add up each example's {@delta}{@x}ᵀ.
questions:
  - id: which-product
    level: 1
    text: A layer with {n} inputs and {m} units finds {@z} = {@W}·{@x} + {@b}, where {@x} and {@z} are columns. {@delta} is the column {@dR/dz}.
    variables: {n: [3, 5, 7], m: [2, 4, 6]}
    parts:
      - name: product
        prompt: Which of these is {@dR/dW}, laid out like {@W}?
        hint: "{@W} is {m}×{n}. Work out the shape of each product."
        why: A column of {m} times a row of {n} is {m}×{n}, like {@W}. Each entry is a unit's {@delta} times an input.
        skill: shapes
        options:
          - {text: "{@delta}{@x}ᵀ", right: true}
          - {text: "{@x}{@delta}ᵀ", id: transpose-missed, says: "That is {n}×{m}, and {@W} is {m}×{n}."}
          - text: "{@W}ᵀ{@delta}"
            id: input-gradient-for-weight
            did: mixed up the gradients for the inputs and for the weights
            says: That is {@dR/dx}, a column of {n}.
          - text: "{@delta}ᵀ{@x}"
            id: inner-for-outer
            did: took a row times a column for the outer product
            says: A row of {m} cannot multiply a column of {n}. With equal sizes it would give just one number.
  - id: whole-jacobian
    level: 2
    text: A layer ends with {@A} = ReLU({@z}), entry by entry, and {@z} = [{z1}, {z2}].
    variables: {z1: [-4, -3, -2, 2, 3, 4], z2: [-5, -2, 2, 5]}
    where: max(z1, z2) > 0
    steps:
      - name: J11
        formula: relu_slope(z1)
        why: On the diagonal is ReLU's slope, which is 1 if {@z} is above 0 and otherwise 0.
        skill: ReLU's Jacobian
        mistakes:
          - {id: slope-is-activation, formula: relu(z1), says: "The Jacobian holds slopes, 1 or 0, and not the activations."}
      - {name: J12, formula: "0", why: "No {@A} depends on another unit's {@z}, so off the diagonal is 0."}
      - {name: J21, formula: "0", why: "No {@A} depends on another unit's {@z}, so off the diagonal is 0."}
      - name: J22
        formula: relu_slope(z2)
        why: On the diagonal is ReLU's slope, which is 1 if {@z} is above 0 and otherwise 0.
        skill: ReLU's Jacobian
        mistakes:
          - {id: slope-is-activation, formula: relu(z2), says: "The Jacobian holds slopes, 1 or 0, and not the activations."}
    parts:
      - name: J
        prompt: Write out the Jacobian {@J} = {@dA/dz}, with a row for each {@A} and a column for each {@z}.
        cells: [[J11, J12], [J21, J22]]
  - id: off-unit-row
    level: 2
    text: A layer finds {@z} = {@W}·{@x} + {@b}, then {@A} = ReLU({@z}). For one example, {@z2} is negative. {@dR/dW} is laid out like {@W}.
    parts:
      - name: zeros
        prompt: Which part of {@dR/dW} is sure to be 0 for this example?
        hint: "{@dR/dW} = {@delta}{@x}ᵀ. Which entry of {@delta} is 0?"
        why: "{@delta2} is 0, and row 2 of {@delta}{@x}ᵀ is {@delta2} times each input. Those are the weights into unit 2."
        skill: a layer's weight gradients
        options:
          - {text: "All of row 2.", right: true}
          - {text: "All of column 2.", id: transpose-missed, says: "Column 2 belongs to input 2. A unit has a row."}
          - text: Only entry [2,2].
            id: diagonal-weight-gradient
            did: took the weights' gradient to be diagonal
            says: It is ReLU's Jacobian that is diagonal. {@delta2} multiplies every input.
          - {text: "None of it.", id: slope-omitted, says: "An off unit has slope 0, so {@delta2} is 0."}
  - id: backward-order
    level: 3
    text: >-
      A network finds {@z1} = {@W1}·{@x}, then {@A1} = ReLU({@z1}), then {@f} = {@W2}·{@A1}. Its loss is {@R} = ½·Σ({@e:terms})², and the
      forward pass is done.
    parts:
      - name: order
        prompt: Put these lines in an order that gives one right step of gradient descent.
        hint: Each line needs what an earlier one found, and every gradient uses the old weights.
        why: The gradient goes back a layer at a time, and {@W2} may change only after it has been used to go back.
        skill: going back through a matrix
        lines:
          - "{@delta2} = {@f} − {@y}"
          - "{@dR/dA1} = {@W2}ᵀ{@delta2}"
          - "{@delta1} = {@dR/dA1}, set to 0 where {@z1} is not above 0"
          - "{@W1} ← {@W1} − {@eta}·{@delta1}{@x}ᵀ  and  {@W2} ← {@W2} − {@eta}·{@delta2}{@A1}ᵀ"
        mistakes:
          - {answer: D B, id: updated-weight-used, says: "Going back uses the old {@W2}, so the update has to wait."}
          - answer: C B
            id: used-before-made
            did: used a value before the line that makes it
            says: "{@delta1} is made from {@dR/dA1}."
          - answer: B A
            id: used-before-made
            did: used a value before the line that makes it
            says: The backward pass starts at the loss, with {@delta2}.
          - answer: D C
            id: used-before-made
            did: used a value before the line that makes it
            says: "{@W1}'s update needs {@delta1}."
  - id: one-unit-on
    level: 2
    text: A layer finds {@z} = {@W}·{@x} + {@b}. For one example, {@x} is the column [2, 5], and {@delta} = {@dR/dz} is the column [3, 0].
    parts:
      - name: choice
        prompt: What is {@dR/dW}, laid out like {@W} and written row by row?
        options:
          - {text: "[[6, 15], [0, 0]]", right: true}
          - text: "[[6, 0], [0, 0]]"
            id: diagonal-weight-gradient
            did: took the weights' gradient to be diagonal
            says: "{@delta1} multiplies every input, so row 1 has 3 × 5 in it too."
          - text: "[[6, 0], [15, 0]]"
            id: transpose-missed
            says: Each unit has a row, and each input has a column.
        hint: Each entry is its row's {@delta} times its column's {@x}.
        why: Row 1 is 3 times each input, and row 2 is 0 times each input.
        skill: a layer's weight gradients
  - id: between-two-layers
    level: 3
    text: A network finds {@z1} = {@W1}·{@x}, then {@A1} = ReLU({@z1}), then {@f} = {@W2}·{@A1}. Going back, you have found only {@delta2} = {@dR/df}.
    parts:
      - name: choice
        prompt: Which of these is a right next move?
        options:
          - {text: "Find {@dR/dA1} from {@W2} as it is now.", right: true}
          - text: Update {@W2}, and find {@dR/dA1} from the new one.
            id: updated-weight-used
            says: Going back uses the {@W2} of the forward pass, so the update has to wait.
          - text: Find {@dR/dW1} = {@delta1}{@x}ᵀ, and {@delta1} after that.
            id: used-before-made
            did: used a value before the line that makes it
            says: That product needs {@delta1}, which has not been found yet.
        hint: Which move needs only what you have, with the weights unchanged?
        why: "{@dR/dA1} = {@W2}ᵀ{@delta2} comes next. It gives {@delta1}, and that gives {@dR/dW1}."
        skill: going back through a matrix
