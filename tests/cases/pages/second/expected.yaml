# Model-written pages, and model-labelled. Each has at most one slip, which later lines carry on.
- file: 01.txt
  style: Ng; dZ[2]/A[1] with 1/m, two examples
  first_wrong_line: 18
  also_lines: []
  kind: rule
  slip: The tanh derivative is taken as 1 - A instead of 1 - A^2.
  right:
  - - -0.2878
    - 0.2853
  - - 0.1347
    - -0.1906
- file: 02.txt
  style: Bishop deltas; Word-pasted Unicode, formulas first
  first_wrong_line: 15
  also_lines: []
  kind: substitution
  slip: z₁ is put in where the formula has z₂.
  right: -0.641
- file: 03.txt
  style: forum post; chatty prose, second forward pass
  first_wrong_line: null
- file: 04.tex
  style: Nielsen matrix form; align with &= continuations
  first_wrong_line: 19
  also_lines:
  - 17
  - 18
  kind: arithmetic
  slip: The second entry of the elementwise product has its sign lost.
  right:
  - - -0.0412
  - - 0.0476
- file: 05.txt
  style: CS231n gates with upstream gradients
  first_wrong_line: 18
  also_lines: []
  kind: rule
  slip: The max gate passes the gradient to the smaller input as well.
  right: 0.0
- file: 06.txt
  style: Mitchell; delta rule, Δw and ←
  first_wrong_line: null
- file: 07.txt
  style: micrograd-like code with .grad and -=
  first_wrong_line: 16
  also_lines: []
  kind: substitution
  slip: The value of x1 is used where the formula has x2.
  right: -1.1688
- file: 08.md
  style: RNN, two steps; Markdown with \( \)
  first_wrong_line: 18
  also_lines: []
  kind: rule
  slip: The gradient of the shared weight u leaves out the first time step.
  right: 0.236
- file: 09.txt
  style: batch norm on three values; staged backward
  first_wrong_line: null
- file: 10.md
  style: softmax regression; Markdown tables
  first_wrong_line: 14
  also_lines: []
  kind: arithmetic
  slip: The sum of the exponentials is 1 too small.
  right: 5.874
- file: 11.txt
  style: ridge on two examples; θ and :=
  first_wrong_line: 13
  also_lines:
  - 14
  - 15
  kind: rule
  slip: The penalty's derivative is taken as λ instead of λθ1.
  right: 2.32
- file: 12.txt
  style: momentum; w(new), (a)(b) products
  first_wrong_line: null
- file: 13.txt
  style: convolution and max pooling; numbered steps
  first_wrong_line: 14
  also_lines: []
  kind: arithmetic
  slip: The product is ten times too small.
  right: 2.208
- file: 14.txt
  style: Goodfellow; ∇ notation with ReLU
  first_wrong_line: null
- file: 15.txt
  style: formulas first and numbers later; logistic unit
  first_wrong_line: 21
  also_lines: []
  kind: rule
  slip: The update of w2 adds the gradient step instead of subtracting it.
  right: -0.07375
- file: 16.tex
  style: skip connection; LaTeX align, continuation lines
  first_wrong_line: 16
  also_lines:
  - 15
  - 17
  kind: substitution
  slip: The value of w_3 is put in where the formula has w_2.
  right: 1.672
- file: 17.txt
  style: phone-typed lower case; 2 decimals, several statements per line
  first_wrong_line: null
- file: 18.txt
  style: chain of two sigmoids; Word-pasted, factors then product
  first_wrong_line: 11
  also_lines:
  - 9
  - 10
  kind: arithmetic
  slip: The three factors are multiplied out wrongly, 0.02 too large in size.
  right: 0.0908
