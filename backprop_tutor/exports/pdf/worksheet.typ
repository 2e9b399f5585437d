// The look of a worksheet and of its key. pdf.py puts `details` before this, and calls after it.

#let blue = rgb("#1f4e8c")
#let grey = luma(90)
#let faint = luma(195)
#let pale = rgb("#f3f6fa")
#let by-layout(roomy, compact) = if details.compact { compact } else { roomy }
#let (page-width, page-height) = if details.size == "letter" { (8.5in, 11in) } else { (210mm, 297mm) }
#let margin = by-layout((x: 19mm, top: 17mm, bottom: 21mm), (x: 15mm, top: 13mm, bottom: 17mm))
#let body-width = page-width - 2 * margin.x
#let body-height = page-height - margin.top - margin.bottom
#let box-height = by-layout(8mm, 6.5mm)
#let gap = by-layout(2.4mm, 1.5mm)

#let sheet(title, footer, body) = {
  set document(title: title, date: none)
  set page(
    width: page-width,
    height: page-height,
    margin: margin,
    footer: context text(8.5pt, grey, grid(
      columns: (1fr, auto),
      column-gutter: 8mm,
      footer, [Page #counter(page).display("1 of 1", both: true)],
    )),
  )
  set text(font: ("New Computer Modern", "New Computer Modern Math"), lang: "en")
  set text(size: by-layout(10.5pt, 9.5pt))
  set par(spacing: by-layout(1.05em, 0.85em), leading: by-layout(0.65em, 0.55em))
  set sub(typographic: false, size: 0.7em, baseline: 0.2em)
  set super(typographic: false, size: 0.7em)
  set math.mat(delim: "[", align: right, column-gap: 0.9em)
  show raw: set text(size: by-layout(9pt, 8pt))
  show heading: set text(by-layout(12pt, 11pt), blue)
  body
}

#let banner(course, title, facts) = block(width: 100%, below: 3.5mm, {
  let names = {
    if course != none { block(below: 2.8mm, text(1.1em, blue, weight: "bold", course)) }
    block(text(by-layout(17pt, 15pt), weight: "bold", title))
  }
  grid(
    columns: (1fr, auto),
    column-gutter: 8mm,
    align: (left + bottom, right + bottom),
    names, text(grey, facts.join(linebreak())),
  )
  block(above: 3mm, line(length: 100%, stroke: 1.2pt + blue))
})

// Each field has its label, its share of the width, and what is printed on its line.
#let particulars(..fields) = block(above: 0mm, below: 3.5mm, grid(
  columns: fields.pos().map(field => (auto, field.at(1))).flatten(),
  column-gutter: (2mm, 6mm) * fields.pos().len(),
  align: bottom,
  ..fields.pos().map(((label, _, value)) => (
    pad(top: by-layout(5mm, 3.5mm), bottom: 1mm, label),
    block(width: 100%, stroke: (bottom: 0.5pt + grey), inset: (bottom: 1mm), strong(value)),
  )).flatten(),
))

// Shrinks what would run off the page.
#let fitted(body) = layout(room => {
  let size = measure(body)
  let share = calc.min(room.width / calc.max(size.width, 1pt), 0.9 * body-height / calc.max(size.height, 1pt))
  if share >= 1 { body } else {
    scale(share * 100%, reflow: true, box(width: size.width, body))
  }
})

// Inline, so that a long line wraps, but with fractions at full size.
#let maths(body) = {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  math.equation(math.display(body))
}

#let displayed(body) = block(width: 100%, align(center, fitted(box(body))))

#let tinted(colour, body) = text(body, fill: (
  red: red, blue: blue, green: green, orange: orange, purple: purple, teal: teal, olive: olive,
  maroon: maroon, gray: gray, black: black,
).at(colour))

#let framed(body) = box(stroke: 0.5pt, inset: (x: 0.3em), outset: (y: 0.4em), body)

#let words(body) = {
  show "√": set text(font: "Libertinus Serif")
  // An italic letter leans into its exponent.
  show super: raised => sym.wj + h(0.08em) + sym.wj + raised
  body
}

#let picture(svg, width, description) = image(
  bytes(svg),
  format: "svg",
  width: calc.min(width * by-layout(0.66pt, 0.54pt), body-width),
  alt: description,
)

#let facts(..groups) = block(width: 100%, fill: pale, inset: by-layout(3mm, 2mm), radius: 1mm, {
  set par(leading: 0.8em, spacing: 1.1em)
  for group in groups.pos().filter(group => group != ()) {
    par(group.map(box).join(h(1.25em, weak: true) + sym.zws))
  }
})

#let beside(left, right) = grid(columns: (1fr, auto), gutter: 6mm, align: top, left, right)

#let data-table(heading, ..rows) = table(
  columns: heading.len(),
  align: center,
  stroke: 0.4pt + faint,
  inset: (x: 2mm, y: by-layout(1.7mm, 1.3mm)),
  fill: (_, row) => if row == 0 { pale },
  table.header(..heading),
  ..rows.pos().flatten(),
)

#let python(source) = raw(source, lang: "python")

#let listing(source) = block(width: 100%, fill: luma(247), inset: by-layout(3mm, 2mm), radius: 1mm, {
  show raw.line: line => box(grid(
    columns: (7mm, 1fr),
    text(grey, str(line.number)), line.body,
  ))
  raw(source, lang: "python", block: true)
})

// Side by side, if they are short enough to share one line.
#let lettered(..lines) = layout(room => {
  let lines = lines.pos()
  let row = lines.map(((letter, line)) => box[#strong(letter)#h(2.5mm)#line]).join(h(8mm))
  if measure(row).width <= room.width and measure(row).height < 6mm { row } else {
    grid(
      columns: (7mm, 1fr),
      row-gutter: by-layout(0.75em, 0.6em),
      ..lines.map(((letter, line)) => (strong(letter), line)).flatten(),
    )
  }
})

#let blanks(rows, columns, width) = grid(
  columns: (calc.min(width * by-layout(1, 0.8), 120mm / columns),) * columns,
  rows: (box-height,) * rows,
  stroke: 0.6pt + grey,
  ..([],) * (rows * columns),
)

#let labelled(label, body) = if label == "" { block(width: 100%, body) } else {
  grid(columns: (calc.max(8mm, label.len() * 2mm), 1fr), align: top, label, body)
}

#let asked(label, prompt, lines, name, blank, marks, is-wide) = {
  let asking = labelled(label, prompt + lines)
  let marks = box(width: 10mm, align(right, if marks != "" { text(0.9em, grey)[\[#marks\]] }))
  let row(..cells) = grid(columns: (1fr, auto, auto, auto), column-gutter: (5mm, 2mm, 0mm), ..cells)
  pad(top: if lines == none { gap } else { 1.6 * gap }, bottom: if lines == none { 0mm } else { gap }, if is-wide {
    block(sticky: true, below: gap, asking)
    row(align: horizon, none, name, blank, marks)
  } else {
    row(align: horizon, asking, name, blank, marks)
  })
}

#let question-heading(name, about) = block(sticky: true, below: by-layout(3mm, 2.2mm), width: 100%, {
  grid(
    columns: (1fr, auto),
    align: bottom,
    inset: (top: by-layout(6mm, 4mm), bottom: 1.5mm),
    stroke: (bottom: 0.5pt + blue),
    heading(name), text(0.95em, grey, about),
  )
})

#let ruled(height) = block(spacing: 0mm, width: 100%, height: height, {
  let stroke = (paint: faint, thickness: 0.5pt, dash: "dotted")
  for at in range(calc.floor((height + 3mm) / 8mm)) {
    place(dx: 8mm, dy: 5mm + at * 8mm, line(length: 100% - 18mm, stroke: stroke))
  }
})

// A question is a list of pieces, each with the room for working that it wants below it.
// Pages are filled with the least of that room, and what is left of each is then shared out.
#let worksheet(..questions) = context {
  let (least, most, full-enough) = (0.5, 1.8, 0.55)
  let limit = body-height - 1mm
  let (pages, used) = (((),), 0mm)
  for question in questions.pos() {
    let pieces = question.map(((body, room)) => (
      body: body,
      room: by-layout(room, 0mm),
      height: measure(block(width: body-width, body)).height,
    ))
    let need(piece) = piece.height + least * piece.room
    let whole = pieces.map(need).sum()
    let starts-a-page = used + whole > limit and whole <= limit and used > full-enough * limit
    for piece in pieces {
      if used > 0mm and (starts-a-page or used + need(piece) > limit) and piece.height <= limit {
        pages.push(())
        (used, starts-a-page) = (0mm, false)
      }
      pages.last().push(piece)
      used += need(piece)
    }
  }
  for pieces in pages {
    let wanted = pieces.map(piece => piece.room).sum()
    let spare = limit - pieces.map(piece => piece.height).sum()
    let share = if spare < 0mm or wanted == 0mm { least } else { calc.min(most, spare / wanted) }
    pagebreak(weak: true)
    for piece in pieces {
      block(spacing: 0mm, width: 100%, piece.body)
      ruled(share * piece.room)
    }
  }
}

#let worked(why, line) = block(breakable: true, above: 0.8em, {
  if why != none { block(sticky: true, below: 0.6em, text(0.86em, grey, why)) }
  line
})

#let boxed(body) = block(stroke: 0.7pt + blue, inset: 2mm, radius: 1mm, body)

// The answer stands beside the prompt, where a marker can run an eye down the page.
#let solved(label, prompt, answer, is-wide, body) = {
  block(sticky: true, above: 1.3em, below: 0.5em, if is-wide {
    labelled(label, prompt + boxed(answer))
  } else {
    beside(labelled(label, prompt), boxed(answer))
  })
  pad(left: if label == "" { 0mm } else { 8mm }, body)
}

// Each question is a list of rows: a label, marks, the answer, and the likely wrong ones.
#let answer-table(questions, size, most-wrong) = {
  set text(size)
  set par(leading: 0.5em)
  let tall(body) = text(top-edge: "bounds", bottom-edge: "bounds", body)
  let cells((label, marks, answer, wrong)) = (
    strong(label),
    text(grey, marks),
    tall(answer),
    wrong.slice(0, calc.min(most-wrong, wrong.len())).map(((answer, did)) => {
      block(spacing: 0.5em, tall[#answer#h(0.7em)#text(grey, did)])
    }).join(),
  )
  table(
    columns: (auto, auto, 2fr, 5fr),
    align: (left + horizon, center + horizon, left + horizon, left + horizon),
    stroke: (_, row) => if row > 0 { (bottom: 0.25pt + faint) },
    inset: (x: 1.6mm, y: 0.42em),
    fill: (_, row) => if row == 0 { pale },
    table.header(..([Part], [Marks], [Answer], [Likely wrong answers, where the student …]).map(strong)),
    ..questions.map(rows => (..rows.map(cells), table.hline(stroke: 0.6pt + blue))).flatten(),
  )
}

// As large and as full as one page allows. A set too long for that takes the pages that it needs.
#let answers(opening, ..questions) = context {
  let version((size, most-wrong)) = opening + answer-table(questions.pos(), size, most-wrong)
  let fits(choice) = measure(block(width: body-width, version(choice))).height < body-height
  let choices = ((10pt, 2), (9pt, 2), (8pt, 2), (9pt, 1), (8pt, 1), (7pt, 1))
  let may-fit = questions.pos().map(array.len).sum() < 80
  let choice = if may-fit { choices.find(fits) }
  version(if choice == none { (8pt, 1) } else { choice })
}
