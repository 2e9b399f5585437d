# Model-written pages, and model-labelled. Each has at most one slip, which later lines carry on.
- file: "01.txt"
  style: "Ng, logistic regression, plain text, dz/dw shorthand"
  first_wrong_line: 16
  also_lines: []
  kind: substitution
  slip: "x2 is put in as 2.0 although it is -2.0."
  right: 0.85111
- file: "02.md"
  style: "Mazur, 2-2-2 sigmoid, Markdown bullets, net/out names"
  first_wrong_line: 26
  also_lines: []
  kind: arithmetic
  slip: "The product of the two negative numbers is taken as negative, so it is subtracted instead of added."
  right: 0.09086
- file: "03.tex"
  style: "Bishop, 2-2-1 tanh with linear output, LaTeX align"
  first_wrong_line: null
  also_lines: []
- file: "04.txt"
  style: "Nielsen, 2-2-2 matrices, Unicode, BP1-BP4"
  first_wrong_line: 20
  also_lines: []
  kind: rule
  slip: "The error is sent back through W3 instead of its transpose."
  right: [-0.01758, 0.03892]
- file: "05.txt"
  style: "CS231n, circuit with a branch and a max gate, plain text"
  first_wrong_line: 19
  also_lines: []
  kind: rule
  slip: "x feeds both p and q, but the path through q is left out."
  right: -4
- file: "06.md"
  style: "d2l, ReLU MLP with weight decay, Markdown with display maths and bmatrix"
  first_wrong_line: null
  also_lines: []
- file: "07.txt"
  style: "Mitchell, 2-1-1 sigmoid with momentum, numbered steps, arrows"
  first_wrong_line: 17
  also_lines: []
  kind: substitution
  slip: "The value of w_ca, 0.4, is put in for w_dc, which is 0.8."
  right: 0.02171
- file: "08.txt"
  style: "micrograd, tanh neuron with a skip branch, .grad by hand in comments"
  first_wrong_line: null
  also_lines: []
- file: "09.tex"
  style: "Goodfellow, two-step scalar RNN, LaTeX align with nabla"
  first_wrong_line: 18
  also_lines: [17]
  kind: arithmetic
  slip: "The square is forgotten when working out 1 - 0.7163^2, so 0.2837 is used for 0.4869."
  right: -0.27711
- file: "10.txt"
  style: "NumPy, three-class softmax regression, results in comments"
  first_wrong_line: 16
  also_lines: []
  kind: arithmetic
  slip: "In row 2, column 2, -0.6928 * 2 is worked out as -1.286 instead of -1.386 (a dropped carry)."
  right: [[0.50648, 1.01296], [-0.6928, -1.38561], [0.18632, 0.37265]]
- file: "11.md"
  style: "ISLP, one input and two sigmoid hidden units, Markdown list with inline maths"
  first_wrong_line: 16
  also_lines: []
  kind: substitution
  slip: "The pre-activation z_2 = -1.2 is put in for the activation A_2 = 0.2315."
  right: -0.32293
- file: "12.txt"
  style: "1-D convolution with ReLU, lecture-notes Unicode subscripts"
  first_wrong_line: null
  also_lines: []
- file: "13.md"
  style: "Prince, toy chain with sin and cos, Markdown with Unicode and a table"
  first_wrong_line: 25
  also_lines: []
  kind: rule
  slip: "The derivative of cos is taken as sin instead of -sin."
  right: -2.9115
- file: "14.txt"
  style: "PyTorch, linear regression on two points with SGD momentum, working in comments"
  first_wrong_line: 15
  also_lines: []
  kind: substitution
  slip: "The target y2 = 4.0 is put in for the input x2 = 3.0."
  right: -8
- file: "15.md"
  style: "Ng deep-learning notation, 2-2-1 tanh and sigmoid, Markdown with backticks"
  first_wrong_line: null
  also_lines: []
- file: "16.txt"
  style: "prose, 1-1-1 ReLU network, three figures"
  first_wrong_line: 4
  also_lines: []
  kind: arithmetic
  slip: "Two digits are swapped: 0.7 * 1.8 + 0.3 is 1.56, written as 1.65."
  right: 1.56
- file: "17.txt"
  style: "Grosse-style bar notation, short graph with a branch, terse"
  first_wrong_line: null
  also_lines: []
- file: "18.tex"
  style: "L2-regularised logistic regression, theta notation, LaTeX displays"
  first_wrong_line: 12
  also_lines: []
  kind: rule
  slip: "The penalty's term lambda * theta_2 is left out of the gradient."
  right: -0.93757
