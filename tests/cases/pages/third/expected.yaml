# Model-written pages, and model-labelled. Each has at most one slip, which later lines carry on.
- file: 01.txt
  style: Ng logistic regression; vectorised with 1/m and :=
  first_wrong_line: 14
  also_lines: []
  kind: rule
  slip: The factor 1/m is left out of db.
  right: -0.1748
- file: 02.md
  style: Ng scalar layers; Markdown \[ \] with ^{[l]}
  first_wrong_line: null
- file: 03.tex
  style: Bishop deltas, two outputs; LaTeX align
  first_wrong_line: 14
  also_lines: []
  kind: rule
  slip: The hidden delta sums over only the first output.
  right: 0.061
- file: 04.txt
  style: CS231n sigmoid circuit; upstream and local on each line
  first_wrong_line: 14
  also_lines: []
  kind: arithmetic
  slip: The product of two negatives is given a minus sign.
  right: 0.214
- file: 05.txt
  style: forum post; prose with a leaky ReLU
  first_wrong_line: 12
  also_lines: []
  kind: substitution
  slip: The value of w is put in where the formula has v.
  right: -1.95
- file: 06.txt
  style: Nielsen matrix form; plain text, cross-entropy cost
  first_wrong_line: null
- file: 07.txt
  style: Mitchell; numbered units, ASCII deltas
  first_wrong_line: 13
  also_lines: []
  kind: substitution
  slip: The value of w53 is put in where the formula has w54.
  right: -0.0405
- file: 08.md
  style: micrograd-like fenced code; += accumulation
  first_wrong_line: null
- file: 09.txt
  style: linear RNN, three steps; Unicode, continuation lines
  first_wrong_line: 18
  also_lines:
  - 16
  - 17
  kind: arithmetic
  slip: The three terms are added up 0.1 too high.
  right: -1.091
- file: 10.md
  style: batch norm of two values; Markdown $…$
  first_wrong_line: 17
  also_lines: []
  kind: rule
  slip: The gamma gradient uses the raw inputs instead of the normalised ones.
  right: 1.3271
- file: 11.txt
  style: CS231n softmax with weight decay; vectors
  first_wrong_line: null
- file: 12.txt
  style: 2x2 max pooling; plain sentences
  first_wrong_line: 11
  also_lines: []
  kind: substitution
  slip: The input b is put in for the pooled value m.
  right: -3.948
- file: 13.txt
  style: two iterations with momentum; second forward pass
  first_wrong_line: 15
  also_lines: []
  kind: arithmetic
  slip: The subtraction in the second forward pass's error is 0.2 off.
  right: -0.9
- file: 14.tex
  style: Goodfellow; weight decay, softplus, formulas then numbers
  first_wrong_line: null
- file: 15.md
  style: Markdown table of steps; tanh hidden, sigmoid output
  first_wrong_line: 16
  also_lines: []
  kind: rule
  slip: The sigmoid derivative is built from the pre-activation, u(1 - u), instead of the output.
  right: -0.102
- file: 16.txt
  style: two examples, per-example gradients averaged; 5 decimals
  first_wrong_line: null
- file: 17.txt
  style: ridge in matrix form; Unicode, 2 decimals
  first_wrong_line: 14
  also_lines:
  - 12
  - 13
  kind: arithmetic
  slip: The second entry of the vector sum is 1 too high.
  right:
  - 1.8
  - 0.0
- file: 18.txt
  style: email-like write-up; local derivatives then chain rule, loss rechecked
  first_wrong_line: 21
  also_lines: []
  kind: substitution
  slip: The gradient of W1 is put into the update of W2.
  right: 1.2707
