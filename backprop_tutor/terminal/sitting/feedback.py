"""What the tutor says about an answer, and the working that it shows."""

import re
from collections.abc import Sequence

from rich.text import Text

from backprop_tutor.marking.diagnosis.wording import did, in_words
from backprop_tutor.marking.marks import earned
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.markup.plain import plain
from backprop_tutor.questions.explaining import answer_in_words, own_line, worked_solution
from backprop_tutor.questions.parts import FormulaPart, NumberPart, Part, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.session.result import Result
from backprop_tutor.solver.lines import Line
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, fits, flow, paragraph, width

_INDENT = "  "
_PLAIN_DECIMAL = re.compile(r"[-−+]?[0-9]*\.?[0-9]*")
_ROW = re.compile(r"\[[^\[\]]*, [^\[\]]*\]")
_WORD_OR_ROW = re.compile(rf"(?:{_ROW.pattern}|\S)+")
_LONGEST_ECHO = 60


def line_lines(line: Line, lead: Text | str = _INDENT) -> Lines:
    """A line of working. If it is long, it breaks before an equals sign, and between rows."""
    *stages, (sign, value) = line.stages()
    name = text(line.label)
    pieces = [text(f"{sign} {stage}") for sign, stage in stages]
    pieces.append(Text.assemble(text(f"{sign} "), text(value, "bold")))
    lead = Text.assemble(lead, name, " ")
    has_rows = any(_ROW.search(piece.plain) for piece in pieces)
    if not has_rows or fits([lead + Text(" ").join(pieces)]):
        return flow(pieces, lead=lead)
    hang = " " * min(lead.cell_len, width() // 3)
    leads = [lead, *[Text(hang)] * len(stages)]
    return [
        line
        for piece, start in zip(pieces, leads, strict=True)
        for line in flow(_between_rows(piece), lead=start, hang=hang + _INDENT)
    ]


def _between_rows(stage: Text) -> list[Text]:
    """Its words, with each row of an array as one."""
    return [stage[word.start() : word.end()] for word in _WORD_OR_ROW.finditer(stage.plain)]


def _own_line(question: Question, part: Part, lead: Text | str = _INDENT) -> Lines:
    if line := own_line(question, part):
        return line_lines(line, lead)
    return paragraph(answer_in_words(question, part), lead=lead)


def _shortened(words: str) -> str:
    return words if len(words) <= _LONGEST_ECHO else words[: _LONGEST_ECHO - 1] + "…"


def _as_read(result: Result) -> str:
    return _shortened(result.mark.read_as or result.typed) if result.mark else ""


def _reading(result: Result) -> Lines:
    def bare(words: str) -> str:
        return words.replace("−", "-").replace(" ", "").upper()

    if _PLAIN_DECIMAL.fullmatch(result.typed):
        return []
    if not result.mark or bare(result.mark.read_as) in ("", bare(result.typed)):
        return []
    return paragraph(f"Read as {result.mark.read_as[:200]}", "aside", _INDENT)


def asked_again(result: Result) -> Lines:
    mark = result.mark
    assert mark
    if mark.verdict.is_too_rounded:
        words = f"{_as_read(result)} looks rounded too far. {mark.note}"
    else:
        words = f"I could not read '{_shortened(result.typed)}': {mark.note}"
    return paragraph(
        f"{words} Try again; nothing is lost.", lead=text("? ", "notice"), as_typed=True
    )


def probing(question: Question, result: Result, *, is_first: bool) -> Lines:
    """While a slip is being looked for, no value that was missed is given away."""
    name = question.notation.label(result.part.name)
    if result.is_right:
        lead = text("✓ Correct. ", "right")
        return _own_line(question, result.part, lead) + paragraph(
            "So the slip is elsewhere.", lead=_INDENT
        )
    words = f"{name} is not {_as_read(result)}"
    words += (
        ". Let's look for the slip in an earlier step (or type show)."
        if is_first
        else " either. Let's go back a little further."
    )
    return paragraph(words, lead=text("✗ Not quite. ", "wrong"), hang=_INDENT)


def verdict_lines(question: Question, result: Result) -> Lines:
    remark = result.mark and result.mark.remark
    return _verdict(question, result) + (paragraph(remark, "notice", _INDENT) if remark else [])


def _verdict(question: Question, result: Result) -> Lines:
    part, verdict = result.part, result.verdict
    if verdict is Verdict.CORRECT:
        return _own_line(question, part, text("✓ Correct. ", "right")) + _reading(result)
    if verdict is Verdict.FOLLOW_THROUGH:
        words = f"{_as_read(result)} follows through from your earlier answer. With right values:"
        lead = text("✓ Right method. ", "right")
        return paragraph(words, lead=lead, hang=_INDENT) + _own_line(question, part)
    if result.mark and result.mark.verdict.is_too_rounded:
        words = f"{_as_read(result)} looks rounded too far. {result.mark.note}"
        some = "~ Half a mark. " if earned(part, result.mark) == 0.5 else "~ Part marks. "
        lead = text(some if result.mark.share else "~ No mark. ", "notice")
        return paragraph(words, lead=lead, hang=_INDENT) + _own_line(question, part)
    if verdict is not Verdict.WRONG:
        return _own_line(question, part, text("Left blank. " if verdict else "Shown. ", "notice"))
    lines, opening = [], "✗ Not quite. "
    if result.last_check and result.last_check.is_right:
        lines = _own_line(question, result.last_check.part, text("✓ Correct. ", "right"))
        opening = "✗ " if result.slip else f"✗ Back to {question.notation.label(part.name)}: "
    words = explanation(result, question.notation)
    lines += paragraph(words, lead=text(opening, "wrong"), hang=_INDENT)
    wrong = result.slip or result
    shown = [*_lines_at_fault(wrong), *([wrong.part] if result.slip else []), part]
    return lines + [line for one in shown for line in _own_line(question, one)]


def _lines_at_fault(result: Result) -> list[Part]:
    """The earlier lines that a named mistake makes wrong, though they were not asked."""
    cells = result.part.quantity.cells if isinstance(result.part, NumberPart) else ()
    is_settled = len(result.diagnosis.explanations) == 1
    steps = (cause.step for cause in result.diagnosis.named if is_settled and cause.step)
    return [ask(step) for step in dict.fromkeys(steps) if step not in cells]


def explanation(result: Result, notation: Notation) -> str:
    if not result.slip:
        return _of_one_answer(result, result, notation)
    before = _may_be_earlier(result.slip, result)
    article = "The" if result.slip_explains_it else "One"
    where = f"{article} slip is in {notation.label(result.slip.part.name)}{before}. "
    if _lines_at_fault(result.slip):
        where = ""
    words = where + _of_one_answer(result.slip, result, notation)
    if result.diagnosis.explanations:
        words += f" There is another slip after it. {_of_one_answer(result, result, notation)}"
    return words


def _may_be_earlier(wrong: Result, search: Result) -> str:
    return ", or before it" if search.unchecked and not wrong.diagnosis.named else ""


def _of_one_answer(result: Result, search: Result, notation: Notation) -> str:
    typed, diagnosis = _as_read(result), result.diagnosis
    if not isinstance(result.part, NumberPart | FormulaPart):
        return " ".join(
            [f"You gave {typed}.", *(w for c in diagnosis.named for w in c.says.split())]
        )
    if search.rounded and not diagnosis.explanations:
        names = " and ".join(map(notation.label, search.rounded))
        return f"{typed} may come from rounding {names} too far. Keep more figures."
    words = in_words(diagnosis, typed, notation) or (result.mark.note if result.mark else "")
    if earlier := [notation.label(part.name) for part in _lines_at_fault(result)]:
        return f"{words} It starts at {' and '.join(earlier)}."
    return words if diagnosis.explanations else f"You gave {typed}. {words}".strip()


def working_lines(question: Question, results: Sequence[Result] = ()) -> Lines:
    """Every step with its reason. What the student missed is noted where it belongs."""
    missed = {r.part.name: r for r in results if r.verdict is Verdict.WRONG}
    just_said = answer_in_words(question, results[-1].part) if results else ""
    lines = []
    for worked in worked_solution(question):
        for line in worked.lines:
            lines += paragraph(line.why, "aside", _INDENT) if line.why else []
            lines += line_lines(line, _INDENT * 2)
        is_written = any(line.step.name == worked.part.name for line in worked.lines)
        said = (just_said, answer_in_words(question, worked.part) if is_written else "")
        lines += [
            line for n in worked.notes if n not in said for line in paragraph(n, lead=_INDENT)
        ]
        if miss := missed.get(worked.part.name):
            lines += _miss_note(miss, question.notation)
    return [text("Working", "heading"), *lines] if lines else []


def _as_if(miss: Result, notation: Notation) -> str:
    is_worked = isinstance(miss.part, NumberPart | FormulaPart)
    offered = miss.diagnosis.explanations
    return f", as if you {did(offered[0], notation)}" if is_worked and len(offered) == 1 else ""


def _miss_note(miss: Result, notation: Notation) -> Lines:
    words = f"You gave {_as_read(miss)}{_as_if(miss, notation)}"
    if slip := miss.slip:
        name = notation.label(slip.part.name)
        words += f". For {name} you gave {_as_read(slip)}{_as_if(slip, notation)}"
    note = [text(f"{_INDENT * 2}✗ {plain(words)}.", "wrong")]
    return (
        note if fits(note) else paragraph(f"{words}.", "wrong", text(f"{_INDENT * 2}✗ ", "wrong"))
    )
