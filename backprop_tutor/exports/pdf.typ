// The look of a worksheet and of its key. pdf.py appends one call for each question.

#let blue = rgb("#1f5fa8")
#let grey = luma(95)
#let pale = rgb("#f3f6fa")
#let body-width = 210mm - 2 * 20mm
#let body-height = 297mm - 2 * 22mm

#let banner(title, is-key) = block(width: 100%, {
  block(text(18pt, weight: "bold", title))
  if not is-key {
    v(3mm)
    let rule = box(width: 1fr, line(length: 100%, stroke: 0.5pt + grey))
    grid(columns: (2fr, 1fr), gutter: 8mm, [Name #rule], [Date #rule])
    text(grey)[Show your working. If you round, keep at least 3 significant figures.]
  }
})

#let sheet(title, is-key, body) = {
  set document(title: title, date: none)
  set page(
    paper: "a4",
    margin: (x: 20mm, y: 22mm),
    footer: context text(8.5pt, grey, grid(
      columns: (1fr, auto),
      title, counter(page).display("1 / 1", both: true),
    )),
  )
  set text(font: ("New Computer Modern", "New Computer Modern Math"), size: 10.5pt, lang: "en")
  set par(spacing: 1.05em)
  set sub(typographic: false, size: 0.7em, baseline: 0.2em)
  set super(typographic: false, size: 0.7em)
  set math.mat(delim: "[", align: right, column-gap: 0.9em)
  show raw: set text(size: 9pt)
  show heading: set text(12pt, blue)
  banner(title, is-key)
  body
}

// Shrinks what would run off the page.
#let fitted(body) = layout(room => {
  let size = measure(body)
  let share = calc.min(room.width / size.width, 0.9 * body-height / size.height)
  if share >= 1 { body } else {
    scale(share * 100%, reflow: true, box(width: size.width, body))
  }
})

// Inline, so that a long line wraps, but with fractions at full size.
#let maths(body) = {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  math.equation(math.display(body))
}

#let words(body) = {
  show "√": set text(font: "Libertinus Serif")
  // An italic letter leans into its exponent.
  show super: raised => sym.wj + h(0.08em) + sym.wj + raised
  body
}

#let picture(svg, width, description) = image(
  bytes(svg),
  format: "svg",
  width: calc.min(width * 0.7pt, body-width),
  alt: description,
)

#let facts(..groups) = block(width: 100%, fill: pale, inset: 3mm, radius: 1.5mm, {
  set par(leading: 0.8em, spacing: 1.1em)
  for group in groups.pos().filter(group => group != ()) {
    par(group.map(box).join(h(1.25em, weak: true) + sym.zws))
  }
})

#let beside(left, right) = grid(columns: (1fr, auto), gutter: 6mm, align: horizon, left, right)

#let data-table(heading, ..rows) = table(
  columns: heading.len(),
  align: center,
  stroke: 0.4pt + luma(190),
  inset: (x: 2mm, y: 1.7mm),
  fill: (_, row) => if row == 0 { pale },
  table.header(..heading),
  ..rows.pos().flatten(),
)

#let python(source) = raw(source, lang: "python")

#let listing(source) = block(width: 100%, fill: luma(247), inset: 3mm, radius: 1.5mm, {
  show raw.line: line => box(grid(
    columns: (7mm, 1fr),
    text(grey, str(line.number)), line.body,
  ))
  raw(source, lang: "python", block: true)
})

#let lettered(..lines) = grid(
  columns: (7mm, 1fr),
  row-gutter: 0.75em,
  ..lines.pos().map(((letter, line)) => (strong(letter), line)).flatten(),
)

#let blanks(rows, columns, width) = grid(
  columns: (calc.min(width, 120mm / columns),) * columns,
  rows: (8mm,) * rows,
  stroke: 0.6pt + grey,
  ..([],) * (rows * columns),
)

#let labelled(label, body) = if label == "" { block(width: 100%, body) } else {
  grid(columns: (calc.max(8mm, label.len() * 2mm), 1fr), align: top, label, body)
}

#let asked(label, prompt, lines, name, blank, is-wide) = {
  let asking = labelled(label, prompt + lines)
  let row(..cells) = grid(columns: (1fr, auto, auto), column-gutter: (5mm, 2mm), ..cells)
  block(spacing: if lines == none { 2.4mm } else { 4.5mm }, if is-wide {
    block(sticky: true, below: 2.4mm, asking)
    row(align: horizon, none, name, blank)
  } else {
    row(align: if lines == none { horizon } else { bottom }, asking, name, blank)
  })
}

#let worked(why, line) = block(breakable: true, above: 0.8em, {
  if why != none { block(sticky: true, below: 0.6em, text(9pt, grey, why)) }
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

#let question-heading(name, about) = block(sticky: true, above: 7mm, below: 3mm, width: 100%, {
  grid(
    columns: (1fr, auto),
    align: bottom,
    inset: (bottom: 1.5mm),
    stroke: (bottom: 0.5pt + blue),
    heading(name), text(9pt, grey, about),
  )
})

// A question stays on one page with its room to write, unless it is longer than a page.
#let question(is-first, room, body) = context {
  let height(content) = measure(content, width: body-width).height
  let spare = body-height - height(body) - 6mm
  if is-first { spare -= height(banner(document.title, false)) + 7mm }
  block(above: 7mm, width: 100%, breakable: spare < 0mm, {
    body
    block(spacing: 0mm, height: if spare < 0mm { room } else { calc.min(room, spare) })
  })
}
