format: 1
title: Why weights start small and random
lesson: |
  Training has to start somewhere, and the obvious starts go wrong.

  Start every parameter at 0, with ReLU. Both activations are 0, so {@beta1} and {@beta2} get no gradient. And since {@beta1} and {@beta2} are 0, nothing gets back to the hidden layer. The output's bias {@beta0} does move, but nothing else ever does, so the network can learn only a constant.

  Start every parameter at 0, with the sigmoid. Now both activations are σ(0) = 0.5, so {@beta0}, {@beta1} and {@beta2} all move at step 1. The hidden layer can move from step 2, once {@beta1} and {@beta2} are no longer 0. But the two units get the same gradients every time, and stay copies of each other.

  Units stay copies from any start at which they have equal weights in, equal biases and equal weights out. This is called symmetry. However many copies there are, they do the work of one unit. Random weights break the tie; the biases may then all start at 0.

  Why small? Large weights make large weighted sums, far out where a sigmoid is flat. Such sums saturate sigmoids, so that their gradients vanish. And where nothing saturates, as with ReLU, large weights multiply the gradient layer after layer, and can make it explode. But weights that are too small let the gradient vanish. With {@n} inputs of size about 1, and random weights of typical size {@s}:

    typical size of {@z} = {@s} × √{@n}

  So a usual choice is {@s} near 1/√{@n}, which keeps {@z} at a size of about 1.
questions:
  - id: why-random
    level: 1
    text: The weights of a network are usually started at small random numbers.
    parts:
      - name: reason
        prompt: Why random, and not all at 0.1?
        options:
          - {text: "So that units can learn different things.", right: true}
          - text: "Because equal weights have no gradient."
            id: twins-stuck
            did: took identical units to be unable to move
            says: Equal weights do get gradients. The trouble is that copies get the same ones.
          - text: "Because it is sure to give a lower first loss."
            id: random-start-fits
            did: expected a random start to fit the data
            says: Random weights know nothing of the data, so the first loss may be higher or lower.
        hint: Think of two units that start as exact copies. What gradients do they get?
        why: Copies get equal gradients and stay copies. Random weights break that symmetry.
        skill: equal starts

  - id: why-small
    level: 1
    text: >-
      A sigmoid network has inputs of size about 1. Its weights are started at random numbers
      between −50 and 50.
    parts:
      - name: trouble
        prompt: What is the trouble with this start?
        options:
          - {text: "Most units saturate, and learn very slowly.", right: true}
          - text: "The units are copies, and all learn alike."
            id: random-taken-for-twins
            did: took randomly started units for copies
            says: The weights are random, so the units differ. It is their size that hurts.
          - text: "The activations grow far too large to use."
            id: sigmoid-above-one
            did: let a sigmoid go above 1
            says: A sigmoid's output stays between 0 and 1. It is {@z} that grows large.
        hint: How large is a typical weighted sum, and how steep is the sigmoid there?
        why: Most weighted sums land far from 0, where the sigmoid's slope is almost 0.
        skill: the size of a start

  - id: size-of-the-sum
    level: 2
    variables: {n: [16, 25, 100, 400, 900], s: [0.1, 0.2, 0.5, 2]}
    text: >-
      A unit has {n=} inputs of size 1, and a bias of 0. Its weights are drawn at random around 0,
      with typical size {s=}. Random terms partly cancel: a sum of {@n} of them is typically √{@n}
      times the size of one.
    parts:
      - {name: size, prompt: "What is the typical size of the weighted sum {@z}?"}
      - {name: new_s, prompt: "Which weight size {@s} would give {@z} a typical size of 1?"}
    steps:
      - name: size
        formula: s*sqrt(n)
        meaning: the typical size of the weighted sum {@z}
        why: Each term has size {@s} × 1, and the sum is √{@n} times that.
        skill: the size of a start
        mistakes:
          - formula: s*n
            id: random-terms-add-up
            did: added up random terms as if none cancelled
            says: The terms have mixed signs and partly cancel, so use √{@n} and not {@n}.
          - formula: s
            id: input-count-ignored
            did: ignored how many inputs a unit has
            says: That is one term. The sum of {n} of them is larger.
      - name: new_s
        formula: 1/sqrt(n)
        meaning: the weight size that would give {@z} a typical size of 1
        why: Solve {@s} × √{@n} = 1. The more inputs a unit has, the smaller its weights should start.
        skill: the size of a start
        mistakes:
          - formula: 1/n
            id: random-terms-add-up
            did: added up random terms as if none cancelled
            says: The sum grows as √{@n}, so divide by √{@n} and not by {@n}.

  - id: zero-biases
    level: 3
    text: You are choosing a start for a network with one hidden layer of ten sigmoid units.
    parts:
      - name: start
        prompt: Which start lets the ten units learn different things?
        options:
          - {text: "Small random weights, and every bias at 0.", right: true}
          - text: "Every weight and every bias at exactly 0.01."
            id: twins-part
            did: expected identical units to drift apart
            says: Small is not enough. The units start as copies, so they stay copies.
          - text: "All at 0, with the examples in random order."
            id: shuffling-breaks-symmetry
            did: expected random examples to separate identical units
            says: Whichever example comes, all ten units see it, and get the same gradients.
          - text: "One random number, used for every parameter."
            id: one-random-number
            did: gave every weight the same random number
            says: The units are still copies. Each weight needs a random number of its own.
        hint: Under which start do the units differ from one another?
        why: Different weights are enough to break the symmetry, so the biases can all be 0.
        skill: equal starts

  - id: two-starts-compared
    level: 1
    text: Two copies of a sigmoid network are about to be trained. One has every parameter at 0.2. The other has small random parameters, all different.
    parts:
      - name: choice
        prompt: What does the random start have in its favour?
        options:
          - {text: "Its hidden units do not begin as copies.", right: true}
          - text: Its first predictions are sure to be closer.
            id: random-start-fits
            did: expected a random start to fit the data
            says: The random numbers were drawn without looking at the data, so they may predict better or worse.
          - text: It is the only one whose weights can move.
            id: twins-stuck
            did: took identical units to be unable to move
            says: The equal weights move too, but the hidden units all move alike.
        hint: Compare two hidden units within each network.
        why: Units that start as copies stay copies. Random weights let them learn different things.
        skill: equal starts

  - id: scaled-up-start
    level: 1
    text: A sigmoid network starts well from small random weights, all different. Someone multiplies each of those starting weights by 1000.
    parts:
      - name: choice
        prompt: What happens to the hidden units?
        options:
          - {text: "Most outputs sit very near 0 or 1.", right: true}
          - text: They all end up with the same weights.
            id: random-taken-for-twins
            did: took randomly started units for copies
            says: Different numbers times 1000 are still different numbers.
          - text: Their outputs grow 1000 times as large.
            id: sigmoid-above-one
            did: let a sigmoid go above 1
            says: The weighted sums grow, but a sigmoid's output stays between 0 and 1.
        hint: What does a sigmoid do with a weighted sum that is far from 0?
        why: The weighted sums land on the flat parts of the sigmoid. The units saturate, and learn very slowly.
        skill: the size of a start

  - id: parting-two-copies
    level: 3
    text: Two hidden sigmoid units have equal weights in, equal biases and equal weights out. You want them to learn different things.
    parts:
      - name: choice
        prompt: Which change can do that?
        options:
          - {text: "Add its own random number to each weight.", right: true}
          - text: Draw one random number, and add it to every weight.
            id: one-random-number
            did: gave every weight the same random number
            says: Equal weights plus the same number are still equal.
          - text: Put the examples in a new random order on each pass.
            id: shuffling-breaks-symmetry
            did: expected random examples to separate identical units
            says: Both units see the same example at each step, so they get the same gradients.
          - text: Keep on training until the two of them drift apart.
            id: twins-part
            did: expected identical units to drift apart
            says: Copies get equal gradients at every step, so they stay copies.
        hint: After which change do the two units have different weights?
        why: Only a change that treats the two units differently can break the symmetry.
        skill: equal starts
