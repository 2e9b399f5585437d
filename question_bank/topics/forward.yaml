format: 1
title: The forward pass
lesson: |
  A network turns an input x into a prediction f. Ours has two hidden units between them.

  Each unit does two things. First it finds a weighted sum: z₁ = w₁₀ + w₁₁·x, where w₁₁ is its weight and w₁₀ its bias. Then it bends that sum to get its activation A₁. ReLU keeps a positive z and turns anything else into 0. The sigmoid σ squashes z to between 0 and 1.

  The output is one more weighted sum, this time of the activations: f = β₀ + β₁·A₁ + β₂·A₂.

  To score the prediction, take the residual e = y − f, the target minus the prediction. The loss is R = e². Some courses use ½e², so check which one a question asks for.

  The commonest slips are a forgotten bias, and passing on z where A belongs.
