format: 1
title: Steepest descent
lesson: |
  Near the current parameters, the loss {@L} is close to a straight-line stand-in called the surrogate. For the gradient {@g} and a move {@d}, it predicts

    {@L} + {@g1}·{@d1} + {@g2}·{@d2} + …

  This is the first-order Taylor approximation. A straight line falls for ever, so we allow only moves small enough to believe it. They make up the trust region, whose size is {@eta} (some notes call it lambda). Steepest descent takes the move in that region that makes the surrogate lowest. The region's shape decides the rule.

  A ball limits the move's length. The best move has the direction of gradient descent, but its length is always {@eta}:

    {@d} = −{@eta}·{@g}/(length of {@g})

  A box limits each entry on its own, so each goes all the way to the edge. sign(0) is 0, so an entry with no gradient stays still. This is sign descent:

    {@d} = −{@eta}·sign({@g})

  For a weight matrix, we can limit the spectral norm: the most that the move can stretch any vector. Write the gradient as {@G} = {@U}Σ{@V}ᵀ, where {@U} and {@V} only turn or reflect, and Σ holds the singular values, which stretch. The best move sets them all to 1. This is spectral descent:

    {@d} = −{@eta}·{@U}{@V}ᵀ

  If {@G}'s columns are at right angles and none is all zeros, {@U}{@V}ᵀ is {@G} with each column divided by its length. If a singular value is 0, {@G} is not full rank, and several moves tie for best.

  Both underlie optimisers in common use. Adam is sign descent with running averages added. Muon takes an approximate spectral step, on a gradient with momentum.
questions:
  - id: two-ingredients
    level: 1
    text: "The loss is now {@L}, and its gradient {@g} is not 0. Steepest descent picks the move {@d} that makes {@L} + {@g1}·{@d1} + {@g2}·{@d2} lowest, among the moves whose length is at most {@eta}."
    parts:
      - name: surrogate
        prompt: Which piece is the surrogate?
        skill: surrogates and trust regions
        hint: A surrogate is a stand-in for something that is harder to work with.
        why: The straight-line formula stands in for the true loss, and is accurate only for small moves.
        options:
          - {text: "The formula {@L} + {@g1}·{@d1} + {@g2}·{@d2}", right: true}
          - text: The moves of length at most {@eta}
            id: surrogate-region-swapped
            did: mixed up the surrogate and the trust region
            says: Those moves are the trust region. The surrogate is what is made lowest within it.
          - text: The true loss after the move {@d}
            id: surrogate-as-loss
            did: took the surrogate for the true loss
            says: The true loss is what the surrogate stands in for.
      - name: region
        prompt: With no trust region, which move would make that formula lowest?
        skill: surrogates and trust regions
        hint: How low can a sloping straight line go?
        why: A sloping line falls for ever, though the true loss soon bends away from it. That is why the move is kept within a trust region.
        options:
          - {text: "None: a longer move downhill always looks better.", right: true}
          - text: The move to the lowest point of the true loss.
            id: surrogate-as-loss
            did: took the surrogate for the true loss
            says: The formula holds only the loss and the gradient here. It cannot see where the true loss turns upwards.
          - text: The move {@d} = −{@g}, straight against the gradient.
            id: gradient-as-best-move
            did: took the gradient's length for the best distance to move
            says: The move −2·{@g} lowers the formula twice as much, and so on without end.

  - id: ball-against-plain
    level: 2
    text: The ball step is −{@eta}·{@g}/(length of {@g}), and plain gradient descent's is −{@eta}·{@g}. Here the gradient's length is 20.
    parts:
      - name: compared
        prompt: How does the ball step compare with the plain one?
        skill: ball and box steps
        hint: Dividing a vector by a positive number changes only one thing about it.
        why: A ball gives the direction of gradient descent but not its length. The ball step has length {@eta}, and the plain one 20·{@eta}.
        options:
          - {text: "Same direction, and 20 times shorter.", right: true}
          - text: Same direction, and the same length.
            id: not-normalised
            says: The ball step has length {@eta} whatever the gradient is. The plain step has length 20·{@eta} here.
          - text: Same direction, and 400 times shorter.
            id: squared-norm
            says: It is divided by the length, 20, and not by the length's square.
          - text: Another direction, with equal moves in all entries.
            id: sign-for-ball
            says: That is the box step. The ball step divides every entry by the same number.

  - id: best-fall-in-a-box
    level: 2
    text: "The gradient is {@g} = [{g1}, {g2}]. A move {@d} changes the surrogate by {@g1}·{@d1} + {@g2}·{@d2}. No entry of {@d} may be larger in size than {eta=}."
    variables:
      g1: [-7, -5, -3, 3, 5, 7]
      g2: [-8, -4, -2]
      eta: [0.1, 0.2, 0.5]
    steps:
      - name: fall
        formula: eta*(abs(g1) + abs(g2))
        meaning: the most that the surrogate can fall
        why: Each entry moves by {@eta} against its gradient's sign, and so lowers the surrogate by {@eta} times that gradient's size.
        skill: surrogates and trust regions
        mistakes:
          - {id: ball-for-box, formula: eta*sqrt(g1^2 + g2^2), says: "That is the best in a ball. A box lets both entries move by the whole of {eta}."}
          - {id: not-normalised, formula: eta*(g1^2 + g2^2), says: "That uses the move −{@eta}·{@g}, which does not fit in the box."}
          - {id: rate-omitted, formula: abs(g1) + abs(g2), says: "Each entry moves by {eta=}, not by 1."}
    parts:
      - {name: fall, prompt: "By how much can the surrogate fall, at most? Give a positive number."}

  - id: not-full-rank
    level: 3
    text: "A weight matrix has the gradient {@G} = [[3, 0], [0, 0]], so one singular value is 0. A move is a matrix {@D}. It may have a spectral norm of at most 1, and changes the surrogate by 3·{@D11}."
    parts:
      - name: best
        prompt: Compare the moves [[−1, 0], [0, 0]] and [[−1, 0], [0, −1]]. Which is a best move?
        skill: the spectral step
        hint: The spectral norm of such a matrix is the largest size on its diagonal. Find each move's norm, and its change.
        why: Both have spectral norm 1, and both change the surrogate by −3, the most possible. When {@G} is not full rank, the spectral step is not unique.
        options:
          - {text: "Both: they are allowed, and they tie.", right: true}
          - text: "Only the first: the second is too large."
            id: spectral-norm-as-length
            did: measured a matrix by all its entries, not its largest stretch
            says: The spectral norm is the largest stretch, which is 1 for both.
          - text: "Only the second: it gains more."
            id: gain-without-gradient
            did: expected a gain where the gradient is 0
            says: "{@G22} is 0, so {@D22} makes no difference to the surrogate."
          - text: "Neither: the best is [[−3, 0], [0, 0]]."
            id: singular-values-kept
            says: That move has spectral norm 3, so it is outside the trust region.

  - id: stretch-of-the-step
    level: 3
    text: "A gradient {@G} = {@U}Σ{@V}ᵀ has the singular values {s1} and {s2}. The spectral step is −{@eta}·{@U}{@V}ᵀ, with {eta=}."
    variables:
      s1: [8, 12, 20]
      s2: [0.5, 2, 3]
      eta: [0.1, 0.2, 0.05]
    steps:
      - name: smaller
        formula: eta
        meaning: the smaller singular value of the step
        why: "{@U}{@V}ᵀ only turns or reflects, so both of its singular values are 1. The weak direction moves as far as the strong one."
        skill: the spectral step
        mistakes:
          - {id: singular-values-kept, formula: eta*s2, says: "That is the plain step −{@eta}·{@G}. The spectral step leaves Σ out."}
          - {id: rate-omitted, formula: "1", says: "{@U}{@V}ᵀ has singular values of 1, and the step is {eta=} times as large."}
          - id: spectral-rescaled
            did: divided the gradient by its largest singular value
            formula: eta*s2/s1
            says: Every singular value is set to 1, and not only the largest.
    parts:
      - {name: smaller, prompt: "What is the smaller singular value of the step?"}
  - id: inside-real-optimisers
    level: 2
    text: On its first step, the optimiser Adam moves each parameter by almost exactly {@eta}, against the sign of its gradient. A gradient of 0.01 moves it as far as one of 100.
    parts:
      - name: kin
        prompt: Which kind of steepest descent is that?
        skill: surrogates and trust regions
        hint: Is the limit on each entry of the move, or on the move as a whole?
        why: Adam is built on sign descent. In the same way, the optimiser Muon is built on spectral descent.
        options:
          - {text: "Sign descent, whose trust region is a box.", right: true}
          - text: The ball step, which limits the move's length.
            id: ball-for-box
            says: In a ball, an entry with a larger gradient moves further.
          - text: Spectral descent, which limits a matrix's stretch.
            id: region-misread
            did: matched a step to the wrong trust region
            says: That makes the singular values of the move equal, and not its entries.

  - id: one-parameter-surrogate
    level: 1
    text: With one parameter, the loss is 5 and its gradient is 2. Steepest descent makes 5 + 2·{@d} lowest, among the moves {@d} from −3 to 3.
    parts:
      - name: choice
        prompt: Which statement is right?
        options:
          - {text: "It picks {@d} = −3, at the edge of the trust region.", right: true}
          - text: It picks {@d} = −2, as that is minus the gradient.
            id: gradient-as-best-move
            did: took the gradient's length for the best distance to move
            says: The surrogate is 1 at −2, and lower still at −3.
          - text: The range from −3 to 3 is called the surrogate.
            id: surrogate-region-swapped
            did: mixed up the surrogate and the trust region
            says: That range is the trust region. The surrogate is 5 + 2·{@d}.
          - text: The true loss after the move is sure to be 5 + 2·{@d}.
            id: surrogate-as-loss
            did: took the surrogate for the true loss
            says: That is only the surrogate's prediction. The true loss can bend away from it.
        hint: Which piece stands in for the loss, and where in the range is it lowest?
        why: The surrogate 5 + 2·{@d} is a sloping line, so it is lowest at an edge of the trust region.
        skill: surrogates and trust regions

  - id: a-free-entry
    level: 3
    text: A weight matrix has the gradient {@G} = [[0, 0], [0, 5]]. The move [[0, 0], [0, −2]] has spectral norm 2, and changes the surrogate by −10. You alter the move to [[−2, 0], [0, −2]].
    parts:
      - name: choice
        prompt: What are its spectral norm and the surrogate's change now?
        options:
          - {text: "2 and −10", right: true}
          - text: √8 and −10
            id: spectral-norm-as-length
            did: measured a matrix by all its entries, not its largest stretch
            says: √8 is the length of all the entries together. The move stretches every vector by just 2.
          - text: 2 and −20
            id: gain-without-gradient
            did: expected a gain where the gradient is 0
            says: The new entry meets a gradient of 0, so it adds nothing to the change.
        hint: The spectral norm of such a matrix is the largest size on its diagonal. Which gradient meets the new entry?
        why: The largest stretch is still 2, and the change is 0 × (−2) + 5 × (−2). The two moves tie.
        skill: the spectral step
