# One short, everyday sentence for each term. Other spellings follow after " / ".
format: 1
title: Glossary
glossary:
  neural network / network: A chain of small sums that turns an input into a prediction.
  unit / hidden unit / neuron: A small calculator between a network's input and its output.
  layer / hidden layer: A group of units that all work on the same inputs.
  weight / {@w}: A number that an input is multiplied by.
  bias / intercept: A number that is added on, whatever the input is.
  parameter / {@theta}: Any number that training may change, so a weight or a bias.
  "{@beta}": In the network with two hidden units, the output's bias and weights; in Adam, the share of an average that is kept.
  weighted sum / {@z} / pre-activation: Each input times its weight, plus the bias.
  activation / {@A}: What a unit passes on, after bending its weighted sum.
  activation function / g({@z}): The bend that a unit gives its weighted sum, such as ReLU or the sigmoid; some notes write it g({@z}).
  outgoing weight: The weight that a unit's activation is multiplied by on its way to the next layer.
  "{@x}": The input, a number that the network makes its prediction from.
  ReLU: Keeps a positive number, and turns anything else into 0.
  sigmoid / σ: Squashes any number to between 0 and 1, by σ({@z}) = 1/(1 + exp(−{@z})).
  tanh: Squashes any number to between −1 and 1.
  linear: Made only by multiplying by fixed numbers and adding, with no bend.
  prediction / {@f}: The network's answer for an input.
  target / {@y}: The answer that the network should have given.
  residual / {@e}: The {@e:words}, so how far off the network is.
  loss / {@R} / {@L}: One number for how wrong the network is; smaller is better.
  squared error / MSE / mean squared error / MSELoss: A loss that squares each residual; MSE is the average of those squares.
  RSS / residual sum of squares: The squared residuals of all the examples, added up.
  forward pass: Working from the input through to the prediction and the loss.
  backpropagation / backward pass / backprop / backpropagate: Working back from the loss to find every gradient.
  slope: How fast one number changes when another is nudged.
  derivative / ∂ / partial derivative: A slope, so read {@dR/df} as "how much {@R} rises for each small rise in {@f}".
  "{@g}": In an update rule, the gradient; some notes also write g({@z}) for the activation function.
  gradient vector / ∇ / ∇{@R} / nabla: Every parameter's gradient in one list, written ∇{@R}, which points straight uphill.
  gradient: How fast the loss changes when a number is nudged up, written like {@dR/dw}.
  chain rule: To find the slope across several steps, multiply each step's slope.
  gradient descent / descent: Lowering the loss by small steps against the gradient.
  learning rate / rate / {@eta}: The number that sets how big each training step is.
  overshoot: To step so far that you pass the point you were aiming for.
  significant figures / significant figure: A number's digits, counted from the first that is not 0.
  dead unit / dead: A ReLU unit that is off for every training example, so it gets no gradient.
  saturation / saturated / saturate: When a unit sits on a flat part of its curve, so its slope is tiny.
  vanishing gradient / vanish / vanishing: A gradient that shrinks towards 0 on its way back.
  exploding gradient / explode / exploding: A gradient that grows huge on its way back.
  initialisation / initialization / initialise: Choosing the parameters that training starts from.
  symmetry / symmetric: When units are exact copies, and so all learn the same thing.
  landscape / loss surface: The loss pictured as hills and valleys over the parameters.
  convex: Shaped like one bowl, so that any lowest spot nearby is the lowest of all.
  non-convex: Not shaped like one bowl, so it may have several valleys.
  local minimum / local minima: A spot lower than everything near it, though not always the lowest of all.
  global minimum: The lowest spot of the whole loss.
  saddle point / saddle: A level spot that curves up along one line and down along another.
  plateau: A wide, nearly flat stretch of the loss, where steps are tiny.
  cliff: A very steep stretch of the loss, where one step can fly far away.
  kink: A sharp corner, where the slope jumps.
  closed formula / closed form: A formula that gives the answer at once, with no repeated steps.
  converge / convergence: To settle down at one value as the steps go on.
  diverge / divergence: To run further and further away as the steps go on.
  ridge / {@lambda} / L2: A penalty of {@lambda} times the sum of the squared weights.
  penalty: An extra term in the loss that keeps the weights small.
  weight decay / weight_decay: Pulling every parameter a little towards 0 at each step.
  regularisation / regularization / regulariser / regularizer: Anything done to stop a model from fitting noise.
  implicit regularisation / implicit regularization / implicit regulariser / implicit regularizer: Less overfitting as a side effect of how you train, as from the noise of small batches.
  standardise / standardize / standardised / standardized / standardisation / standardization / standardising / standardizing: To subtract the mean and divide by the standard deviation, which leaves numbers of size about 1.
  overfitting / overfit: Learning the training data's noise, and so doing worse on new data.
  underfitting / underfit: Not yet fitting even the training data well.
  training set / training data: The examples that the network learns from.
  training loss: The loss on the examples that the network learns from.
  validation / validation set: Examples kept out of training, to check the network on new data.
  validation loss: The loss on examples kept out of training, so on new data.
  test set: Examples used only once, at the very end, for an honest score.
  early stopping: Ending training when the validation loss stops improving.
  patience: How many epochs without a new best to allow before stopping.
  dropout: Switching off random units during training, so that none is relied on.
  epoch: One pass through all the training examples.
  minibatch / batch / mini-batch: A small group of examples used for one step.
  SGD / stochastic gradient descent: Gradient descent that uses one random minibatch for each step.
  variance: How widely a number scatters from one try to the next.
  PyTorch: A Python library that builds and trains networks.
  tensor: PyTorch's name for an array of numbers.
  autograd: The part of PyTorch that works out gradients for you.
  optimiser / optimizer: The rule, or the code, that turns gradients into parameter updates.
  broadcasting / broadcast: Stretching arrays of different shapes until they match.
  classification / classifier: Predicting which of several classes an example belongs to.
  regression: Predicting a number.
  logit: A raw score, before a sigmoid or softmax turns it into a probability.
  softmax: Turns a list of scores into probabilities that add up to 1.
  cross-entropy / CrossEntropyLoss: A loss, −ln of the probability that was given to the right answer.
  one-hot: A list with 1 for the right class and 0 for all the others.
  steepest descent: The step that lowers a straight-line stand-in for the loss the most, within a limit.
  Taylor approximation / Taylor / Taylor expansion / Taylor series: A stand-in for a curve near one point; the first-order one is the straight line with the same height and slope there.
  spectral descent / spectral step: Stepping against a matrix's gradient, with all of that gradient's singular values set to 1.
  Muon: An optimiser that takes an approximate spectral step, on a gradient with momentum.
  surrogate: A simple stand-in for the loss that is accurate only nearby.
  trust region: The set of steps small enough for the surrogate to be believed.
  norm: The length of a vector, found by squaring, adding and taking the root.
  normalised / normalise / normalized: Divided by its own length, so that only the direction is left.
  spectral / spectral norm: Measured by the most that a matrix can stretch any vector.
  singular value: How much a matrix stretches along one of its main directions.
  SVD / singular value decomposition: Writing a matrix as {@U}Σ{@V}ᵀ, where {@U} and {@V} only turn or flip, and Σ stretches by the singular values.
  rank / full-rank: How many directions a matrix does not flatten to 0; full rank means all of them.
  momentum / {@alpha}: Carrying a share of the previous update into the next one.
  velocity: The update that momentum remembers from one step to the next.
  Adam: An update rule that divides the average gradient by the gradient's typical size.
  AdamW: Adam that shrinks the weights directly, and not through the gradient.
  running average / moving average: An average that is updated a little with each new value.
  bias correction: Scaling up Adam's early averages, which start at 0 and so are too close to 0.
  sign descent / signSGD / sign gradient descent: Moving every parameter the same distance, against its gradient's sign.
  clipping / clip / clipped: Cutting down a gradient that is too large, before stepping.
  clamp / clamping / clamped: To hold a number between two limits.
  perturbation: A small trial change to the parameters.
  finite difference: A slope estimated from the loss at two nearby points.
  vector: A list of numbers.
  matrix / matrices: A grid of numbers, in rows and columns.
  transpose / transposed: A matrix flipped so that its rows become columns, written {@W}ᵀ.
  outer product: The matrix of every entry of one vector times every entry of another.
  Jacobian: The grid of slopes of every output with respect to every input.
  "{@delta}": The gradient of the loss with respect to a layer's weighted sums.
  computation graph / graph: A calculation drawn as steps, with arrows showing what uses what.
  DAG / directed acyclic graph: A graph whose arrows never lead back to where they began, as in any forward pass.
  node: One step in a computation graph.
  shared weight / weight sharing: One weight that is used in several places.
  convolution: Sliding the same few weights along an input.
  kernel / filter: The few weights that a convolution slides along.
  "{@epsilon}": A tiny number; Adam adds it so as never to divide by 0.
  leaky ReLU: A ReLU that keeps a small share of a negative number, so its slope is never 0.
  local slope: How fast one node changes when just one of its own inputs is nudged.
  branch: A place where one value is used by several later steps.
  diagonal: The entries of a matrix that run from its top left to its bottom right.
  standard deviation: The square root of the variance, so the typical size of the scatter.
  exp: Raises 2.718… to a power, so exp(0) is 1 and exp(2) is about 7.39.
  ln / natural logarithm / logarithm / log: Undoes exp, so ln 1 is 0, and ln of a number between 0 and 1 is negative.
  Σ: Before a formula, add it up over all the items; in an SVD, the matrix of singular values.
  abs: A number's size, without its sign.
  floor: Rounds down to a whole number, so floor(3.8) is 3.
  ceil: Rounds up to a whole number, so ceil(3.2) is 4.
  drop_last: A DataLoader setting that skips the last batch if it is not full.
  DataLoader: The part of PyTorch that hands out the training examples in batches.
  minimum: The lowest point of a loss, or of one of its valleys.
  noise: The random part of some numbers, which follows no pattern.
  test time: When a trained network is used or scored, and is no longer learning.
  central difference / central estimate: A slope estimated from the losses just below and just above a point.
  one-sided: Using the loss at a point and at one nudge from it.
  differentiate: To work out the formula for a slope.
  zero_grad: The PyTorch call that throws away the stored gradients.
  BCEWithLogitsLoss: PyTorch's loss for yes or no, which is a sigmoid followed by cross-entropy.
  reshape: Lays a tensor's numbers out in another shape, so reshape(-1, 1) makes a column.
  squeeze: Removes a dimension of size 1, so squeeze(1) turns a column into a flat list.
  unsqueeze: Adds a dimension of size 1, so unsqueeze(1) turns a flat list into a column.
  deepcopy: Makes a separate copy, which stays as it is when the original changes.
  state_dict: PyTorch's table of a model's current weights, by name.
  ball / ball step: A trust region that limits the length of the whole move.
  box / box step: A trust region that limits each entry of the move on its own.
  sign: Whether a number is plus or minus; sign({@z}) gives 1 or −1, and 0 for 0.
