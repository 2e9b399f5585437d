"""A question as calls to the functions in worksheet.typ."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from backprop_tutor.exports import statement
from backprop_tutor.exports.pdf.likely_wrong import likely_wrong
from backprop_tutor.exports.pdf.typst_text import array, call, flag, joined, literal, maths, prose
from backprop_tutor.exports.pictures.plot_picture import plot_picture
from backprop_tutor.exports.pictures.svg import Picture
from backprop_tutor.exports.typesetting import Typst
from backprop_tutor.marking.marks import marks_in_words, marks_text, worth
from backprop_tutor.notation.formula import Name, Op
from backprop_tutor.questions.explaining import Worked, worked_solution
from backprop_tutor.questions.figures import Code, Figure, Table
from backprop_tutor.questions.parts import (
    FormulaPart,
    NumberPart,
    OrderPart,
    Part,
    lettered_lines,
)
from backprop_tutor.questions.question import Question

_WIDEST_BESIDE_TEXT = 300
_MOST_CELLS_UNFITTED = 6
_MOST_COLUMNS_UNFITTED = 8
_BOX_MM = {"number": 32, "cell": 20, "formula": 100, "choice": 12, "letter": 8}
_WIDEST_BOX_BESIDE_TEXT_MM = 60
_LONGEST_KEY_BESIDE_TEXT = 40
_ROOM_PER_STEP_MM, _ROOM_PER_OPERATION_MM = 4, 1.5
_ROOM_FOR_A_FORMULA_MM, _MOST_ROOM_MM = 18, 64
_MOST_LIKELY_WRONG = 2


def _picture(picture: Picture) -> str:
    return call("picture", literal(picture.svg), str(picture.width), literal(picture.description))


def _figure(figure: Figure) -> str:
    if isinstance(figure, Code):
        return call("listing", literal(figure.source))
    if isinstance(figure, Table):
        table = call("data-table", *(array(map(prose, row)) for row in figure.rows))
        is_wide = len(figure.rows[0]) > _MOST_COLUMNS_UNFITTED
        return call("align", "center", call("fitted", table) if is_wide else table)
    return call("align", "center", _picture(plot_picture(figure)))


def _facts(question: Question) -> list[str]:
    style = Typst(question.notation)
    givens: list[str] = []
    supplied: list[str] = []
    for quantity in question.given:
        source = statement.equation(question, quantity, style)
        group = supplied if question.supplied.issuperset(quantity.cells) else givens
        group.append(maths(source, may_overflow=len(quantity.cells) > _MOST_CELLS_UNFITTED))
    definitions = [maths(source) for source in statement.definitions(question, style)]
    lookups = [maths(source) for source in statement.lookups(question, style)]
    groups = (definitions, givens, supplied, lookups)
    return [call("facts", *map(array, groups))] if any(groups) else []


def _heading(question: Question, number: int, *about: str) -> str:
    marks = marks_in_words(worth(question))
    if len({part.marks for part in question.parts}) == 1 and not _has_round_marks(question):
        marks += ", shared equally" * (len(question.parts) > 1)
    aside = " · ".join(filter(None, [*about, marks]))
    return call("question-heading", literal(f"Question {number}"), literal(aside))


def _has_round_marks(question: Question) -> bool:
    return all(part.marks == round(part.marks, 2) for part in question.parts)


def _marks_of(question: Question, part: Part) -> str:
    """Empty where the heading says it all."""
    are_equal = all(other.marks == part.marks for other in question.parts)
    is_said = len(question.parts) == 1 or (are_equal and not _has_round_marks(question))
    return "" if is_said else _exactly(part.marks)


def _exactly(marks: Fraction) -> str:
    return marks_text(marks) if marks == round(marks, 2) else str(marks)


def _statement(question: Question, diagram: Picture | None) -> Iterator[str]:
    text = [
        call("block", prose(t.strip())) for t in (question.text, statement.rules(question)) if t
    ]
    if diagram and diagram.width <= _WIDEST_BESIDE_TEXT:
        yield call("beside", joined(text), _picture(diagram))
    else:
        yield from text
        if diagram:
            yield call("align", "center", _picture(diagram))
    yield from _facts(question)
    yield from map(_figure, question.figures)


def _lines(part: Part) -> str:
    is_code = isinstance(part, OrderPart) and part.is_code
    rows = [
        array([literal(letter), call("python", literal(line)) if is_code else prose(line)])
        for letter, line in lettered_lines(part)
    ]
    return call("lettered", *rows) if rows else "none"


def _asked(question: Question, index: int, part: Part) -> str:
    name, note = "none", question.figures_note(part)
    rows, columns, width = 1, 1, _BOX_MM["choice"]
    if isinstance(part, NumberPart):
        rows, columns = (1, 1, *part.quantity.shape)[-2:]
        name = maths(f"{Typst(question.notation).text(Name(part.quantity.name))} =")
        width = _BOX_MM["cell" if part.quantity.shape else "number"]
    elif isinstance(part, FormulaPart):
        symbols = ", ".join(map(question.notation.label, part.symbols))
        note = f"You may use {symbols}." if part.symbols else ""
        width = _BOX_MM["formula"]
    elif isinstance(part, OrderPart):
        note = "Write the letters in order."
        columns, width = len(part.lines), _BOX_MM["letter"]
    blank = call("blanks", str(rows), str(columns), f"{width}mm")
    is_wide = columns * width > _WIDEST_BOX_BESIDE_TEXT_MM
    prompt = prose(f"{question.prompt(part)} {note}".strip())
    numbered = literal(statement.part_label(question, index))
    marks = literal(_marks_of(question, part))
    return call("asked", numbered, prompt, _lines(part), name, blank, marks, flag(is_wide))


def _room(worked: Worked) -> float:
    """In millimetres, for the lines that lead to this part's answer."""
    if isinstance(worked.part, FormulaPart):
        return _ROOM_FOR_A_FORMULA_MM
    formulas = [line.step.formula for line in worked.lines]
    operations = sum(isinstance(piece, Op) for formula in formulas for piece in formula.walk())
    # An answer that is written out says nothing of the work that it takes.
    steps = sum(1 if formula.names else 3 for formula in formulas)
    return min(_ROOM_PER_STEP_MM * steps + _ROOM_PER_OPERATION_MM * operations, _MOST_ROOM_MM)


def on_worksheet(question: Question, number: int) -> str:
    """Its pieces, between which a page may end, each with the room that it wants below it."""
    pieces = [_asked(question, index, part) for index, part in enumerate(question.parts)]
    opening = [_heading(question, number), *_statement(question, statement.diagram(question))]
    pieces[0] = joined([*opening, "v(0mm, weak: true)", pieces[0]])
    rooms = (f"{_room(worked)}mm" for worked in worked_solution(question))
    return array(map(array, zip(pieces, rooms, strict=True)))


def answer_rows(question: Question, number: int) -> str:
    rows, style = [], Typst(question.notation)
    for index, part in enumerate(question.parts):
        answer = statement.typeset_answer(question, part, style)
        wrong = (
            array([f"${one.answer}$" if one.is_maths else literal(one.answer), prose(one.did)])
            for one in islice(likely_wrong(question, index, style), _MOST_LIKELY_WRONG)
        )
        row = (
            literal(f"{number}{statement.part_label(question, index)}"),
            literal(_exactly(part.marks)),
            call("fitted", f"${answer}$") if answer else literal(_right_letters(question, part)),
            array(wrong),
        )
        rows.append(array(row))
    return array(rows)


def _right_letters(question: Question, part: Part) -> str:
    others = len(part.orders) - 1 if isinstance(part, OrderPart) else 0
    return question.key(part) + f", or {others} more in the working" * bool(others)


def _solved(question: Question, index: int, worked: Worked) -> str:
    part, style = worked.part, Typst(question.notation)
    body = [_lines(part)]
    for line in worked.lines:
        why = prose(line.why) if line.why else "none"
        body.append(call("worked", why, maths(statement.worked_line(line, style))))
    body += [call("block", prose(remark)) for remark in statement.remarks(worked)]
    answer = statement.typeset_answer(question, part, style)
    key = question.key(part)
    is_wide = len(key) > _LONGEST_KEY_BESIDE_TEXT
    shown = maths(answer, may_overflow=is_wide) if answer else literal(key)
    numbered = literal(statement.part_label(question, index))
    prompt = prose(question.prompt(part))
    return call("solved", numbered, prompt, shown, flag(is_wide), joined(body))


def in_key(question: Question, number: int) -> str:
    parts = (_solved(question, at, worked) for at, worked in enumerate(worked_solution(question)))
    about = f"{question.topic}, level {question.level}" if question.level else question.topic
    heading = _heading(question, number, question.id, about.strip(", "))
    return joined([heading, *_statement(question, None), *parts])
