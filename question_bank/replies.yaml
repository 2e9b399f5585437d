# What a teaching assistant would say to things that students often type. Each key is a regular
# expression, searched for in the student's words in lower case. The first that is found is used.
replies:
  'calculator': Use one freely. Or type the sum itself, such as 2*(3 - 0.5), and I will work it out.
  'how (many|much) (more|longer|left)|when (does|will) (this|it) (end|stop)|how long':
    The count before the prompt is for the parts of this question. Practice goes on until you type
    quit, and your answers are saved as you go.
  'how (do|can) i (get out|leave|quit|stop|exit)': Type quit. Your answers are saved as you go.
  '·|×|\b(dot|cross)\b(?! product)': Both · and × mean times. You can type * for either.
  '≈|(wavy|squiggly|curly|wiggly) equal':
    ≈ means "is about". The number after it has been rounded, and three figures are enough for me.
  'ᵀ|\^t\b|\b(little|small|raised) t\b|^what( is)? t$':
    A raised T means transposed. The matrix is turned, so that its rows become its columns.
  '⁽|brackets? (up top|above|at the top|on top)':
    A raised number in brackets is not a power. It says which example the value belongs to.
  'apostrophe|\bprime\b|′|[a-z]''\(':
    A ′ after a function's name means its slope. For its rule, ask what the slope of relu or sigmoid is.
  'as a calculation|\bpowers?\b|^what \^$':
    You may type a sum without working it out. Write * for times and ^ for a power, as in 8*2^4.
  '\b(decimals?|decimal places|sig(nificant)? fig\w*|how (precise|accurate))\b':
    Keep three significant figures in every line, as in 0.0784 or 12.3, unless the prompt asks for more.
  'minus .* or .* minus|which way (a?round)|other way (a?round)':
    Courses differ on the order, so each question states its own. Type hint to see the formula.
  '\bmax\b': max gives the largest of the numbers in its brackets.
  '\.grad\b': In PyTorch, .grad is where backward() leaves a parameter's gradient.
  '\bcriterion\b': In PyTorch code, criterion is the usual name for the loss function.
  '\bopt\b': In PyTorch code, opt is short for the optimiser, which updates the parameters.
  'circle with a (line|bar)|\b[o0] with a (line|bar)':
    If you mean θ, that is the Greek letter theta. It stands for a parameter, such as a weight.
  '(little|small|tiny) (numbers?|digits?|[0-9]+)\b|subscript|\bindex\b|indices':
    A small number below a letter is part of its name, and is not multiplied. One above it is a
    power, so ² means "times itself". Type what and the whole name to hear which one it is.
  'arrows?\b|diagram|picture|[►◄]':
    In the diagram, values flow along ► from the input to the loss, and gradients come back along ◄.
    A ? marks what is being asked.
  '\b(b|beta)[ -]?(looking|like)|(weird|funny|fancy|strange) b\b':
    If you mean β, that is the Greek letter beta. Type what and its whole name to hear more.
  '\bo (with (a|the) tail|thing|look|shape)|(weird|funny|fancy|strange) o\b':
    σ is the Greek letter sigma. It stands for the sigmoid, which squashes a number to between 0 and 1.
  '(weird|funny|fancy|strange|long) n\b|\bn (with (a|the) (tail|long)|thing|look|shape)|^what( is|.?s)? n$':
    If you mean η, that is the Greek letter eta. It is the learning rate, which sets the size of a step.
  '(curly|weird|funny|fancy|strange|backwards) (d|6)s?\b':
    ∂ marks a slope. It asks how fast the top value rises when the bottom one is nudged up.
  '\b2\.71|euler':
    Inside exp(…), and in a power such as e^(−z), it is 2.718. Where a question gives e a formula of
    its own, it is only a name.
  '\bhalf\b|½':
    Some courses put ½ in front of a squared loss. The slope of a square has a 2 in it, and the ½
    cancels that 2. The question says which loss it uses.
  '\btable\b':
    Work out the number that goes into the function first. Then find the entry that has that number
    in its brackets. The other entries are not needed.
  'semi-?colon|^what( is)? ;$': In a matrix, commas go between the numbers of a row, and ; starts the next row.
  'rows? (or|and|by) (\w+ )?columns?|columns? (or|and) (\w+ )?rows?|way .*rows':
    Rows come first, so a 3×2 matrix has three rows with two numbers in each.
  '\bnudge': To nudge a number is to raise it by a very little, such as 0.01, and see what else moves.
  '^what.*(\b(does|do|is|and|means?|what) .?(on|off).?( mean)?$)|^what.?s? (on|off)( mean)?$':
    A ReLU unit is on when its weighted sum is above 0, and off otherwise. An off unit passes on 0.
  '(minus|negative) (a |times (a )?)?(minus|negative)|(double|two) (minus|negative)':
    Taking away a negative number is adding, so 1 − (−2) = 3. And a negative times a negative is
    positive, so −1 × (−2) = 2.
  'calculus|bad at math':
    You need very little calculus here. A slope only says how much one number moves when you nudge
    another. Type why, and I will take it in small steps.
  '\beas(y|ier) (one|question)|too hard':
    Type why, and I will ask this one in small steps. Or type show to see a step done, or skip to
    move on. After a few misses, the questions get easier.
  '\b(ugh+|argh+|hate|stupid|dumb|boring|tired|fried|annoying|sucks?|useless|hopeless|hurts)\b':
    This is hard at first, and slips cost nothing here. Type why for a smaller step, show to see this
    one done, or quit for a rest.
  'you (just )?(said|told)|that.?s what i (said|typed|put)|i was right':
    Type working to see the lines so far. If your last answer was a typo, undo takes it back.
