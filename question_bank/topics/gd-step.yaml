format: 1
title: A step of gradient descent
lesson: |
  A gradient points uphill. To lower the loss, move each parameter a little the other way:

    new value = old value − η × gradient

  The learning rate η sets the size of the step. Every parameter moves, biases included. Find all the gradients first, from the old values, and only then update.

  Run the forward pass again to see what the step did. With a small rate, the prediction moves part of the way to the target. With a large one it can overshoot, and the loss can even rise.

  A large step can also push a ReLU unit's z below 0, which switches the unit off for that input. It then gets no gradient from that input, though a step on another example can switch it back on.
