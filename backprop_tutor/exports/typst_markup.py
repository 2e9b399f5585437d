"""A question as calls to the functions in pdf.typ. All text travels in string literals."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from backprop_tutor.exports import statement
from backprop_tutor.exports.plot_picture import plot_picture
from backprop_tutor.exports.prose import printable, runs
from backprop_tutor.exports.svg import Picture
from backprop_tutor.exports.typesetting import TYPST, typst_string
from backprop_tutor.notation.formula import Name
from backprop_tutor.notation.in_force import in_its_notation
from backprop_tutor.notation.labels import label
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
_ROOM_PER_STEP_MM = 7
_LEAST_ROOM_MM, _MOST_ROOM_MM = 14, 130
_GREEK_AS_IN_FORMULAS = {ord("α") + at: ord("𝛼") + at for at in range(25)}
_SET_AS = {"text": "", "variable": "emph", "subscript": "sub", "superscript": "super"}


def call(function: str, *args: str) -> str:
    return f"{function}({', '.join(args)})"


def _array(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def _flag(value: bool) -> str:
    return str(value).lower()


def _joined(items: Iterable[str]) -> str:
    return "{" + "\n".join(items) + "}"


def literal(text: str) -> str:
    return typst_string(printable(text))


@lru_cache(maxsize=1024)
def prose(text: str) -> str:
    pieces = []
    for role, run in runs(text.expandtabs(4)):
        shown = run.translate(_GREEK_AS_IN_FORMULAS) if role == "variable" else run
        pieces.append(f"#{_SET_AS[role]}({typst_string(shown)});")
    return f"words[{''.join(pieces)}]"


def _paragraphs(text: str) -> list[str]:
    return [call("par", prose(paragraph)) for paragraph in text.split("\n\n") if paragraph.strip()]


def _maths(source: str, *, may_overflow: bool = False) -> str:
    typeset = f"maths(${source}$)"
    return call("fitted", typeset) if may_overflow else typeset


def _picture(picture: Picture) -> str:
    return call("picture", literal(picture.svg), str(picture.width), literal(picture.description))


def _figure(figure: Figure) -> str:
    if isinstance(figure, Code):
        return call("listing", literal(figure.source))
    if isinstance(figure, Table):
        table = call("data-table", *(_array(map(prose, row)) for row in figure.rows))
        is_wide = len(figure.rows[0]) > _MOST_COLUMNS_UNFITTED
        return call("align", "center", call("fitted", table) if is_wide else table)
    return call("align", "center", _picture(plot_picture(figure)))


def _facts(question: Question) -> list[str]:
    givens: list[str] = []
    supplied: list[str] = []
    for quantity in question.given:
        source = statement.equation(question, quantity, TYPST)
        group = supplied if question.supplied.issuperset(quantity.cells) else givens
        group.append(_maths(source, may_overflow=len(quantity.cells) > _MOST_CELLS_UNFITTED))
    definitions = [_maths(source) for source in statement.definitions(question, TYPST)]
    lookups = [_maths(source) for source in statement.lookups(question, TYPST)]
    groups = (definitions, givens, supplied, lookups)
    return [call("facts", *map(_array, groups))] if any(groups) else []


def _statement(question: Question, diagram: Picture | None) -> Iterator[str]:
    about = f"{question.topic}, level {question.level}" if question.level else question.topic
    yield call("question-heading", literal(question.id), literal(about.strip(", ")))
    text, rules = _paragraphs(question.text), _paragraphs(statement.rules(question))
    if diagram and diagram.width <= _WIDEST_BESIDE_TEXT:
        yield call("beside", _joined([*text, *rules]), _picture(diagram))
    else:
        yield from (*text, *rules)
        if diagram:
            yield call("align", "center", _picture(diagram))
    yield from _facts(question)
    yield from map(_figure, question.figures)


def _lines(part: Part) -> str:
    is_code = isinstance(part, OrderPart) and part.is_code
    rows = [
        _array([literal(letter), call("python", literal(line)) if is_code else prose(line)])
        for letter, line in lettered_lines(part)
    ]
    return call("lettered", *rows) if rows else "none"


def _asked(question: Question, index: int, part: Part) -> str:
    name, note = "none", question.figures_note(part)
    rows, columns, width = 1, 1, _BOX_MM["choice"]
    if isinstance(part, NumberPart):
        rows, columns = (1, 1, *part.quantity.shape)[-2:]
        name = _maths(f"{TYPST.text(Name(part.quantity.name))} =")
        width = _BOX_MM["cell" if part.quantity.shape else "number"]
    elif isinstance(part, FormulaPart):
        note = f"You may use {', '.join(map(label, part.symbols))}." if part.symbols else ""
        width = _BOX_MM["formula"]
    elif isinstance(part, OrderPart):
        note = "Write the letters in order."
        columns, width = len(part.lines), _BOX_MM["letter"]
    blank = call("blanks", str(rows), str(columns), f"{width}mm")
    is_wide = columns * width > _WIDEST_BOX_BESIDE_TEXT_MM
    prompt = prose(f"{question.prompt(part)} {note}".strip())
    numbered = literal(statement.part_label(question, index))
    return call("asked", numbered, prompt, _lines(part), name, blank, _flag(is_wide))


@in_its_notation
def on_worksheet(question: Question, *, is_first: bool) -> str:
    steps = len(question.route) + 3 * sum(isinstance(p, FormulaPart) for p in question.parts)
    room = steps and min(_LEAST_ROOM_MM + _ROOM_PER_STEP_MM * steps, _MOST_ROOM_MM)
    parts = (_asked(question, index, part) for index, part in enumerate(question.parts))
    body = _joined([*_statement(question, statement.diagram(question)), "v(1.5mm)", *parts])
    return call("question", _flag(is_first), f"{room}mm", body)


def _solved(question: Question, index: int, worked: Worked) -> str:
    part = worked.part
    body = [_lines(part)]
    for line in worked.lines:
        why = prose(line.why) if line.why else "none"
        body.append(call("worked", why, _maths(statement.worked_line(line, TYPST))))
    body += [call("par", prose(remark)) for remark in statement.remarks(worked)]
    answer = statement.typeset_answer(question, part, TYPST)
    key = question.key(part)
    is_wide = len(key) > _LONGEST_KEY_BESIDE_TEXT
    shown = _maths(answer, may_overflow=is_wide) if answer else literal(key)
    numbered = literal(statement.part_label(question, index))
    prompt = prose(question.prompt(part))
    return call("solved", numbered, prompt, shown, _flag(is_wide), _joined(body))


@in_its_notation
def in_key(question: Question) -> str:
    parts = (_solved(question, at, worked) for at, worked in enumerate(worked_solution(question)))
    return _joined([*_statement(question, None), *parts])
