"""One student's marked paper, as a page that needs no script, font or network."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from operator import attrgetter

from backprop_tutor.classroom.comments import comment
from backprop_tutor.classroom.practice_advice import practice_command
from backprop_tutor.classroom.results import Marked, StudentResult
from backprop_tutor.exports import statement
from backprop_tutor.exports.marks.plain_working import plain_working
from backprop_tutor.exports.pictures.svg import Picture
from backprop_tutor.exports.web_markup import escaped, figure_html, paragraph, readable
from backprop_tutor.marking.marks import marks_text
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.markup.plain import plain
from backprop_tutor.questions.parts import OrderPart, Part, lettered_lines
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.graph import whole_nodes
from backprop_tutor.solver.problems import Graph

_LONGEST_ANSWER = 1_000
_SET_ASIDE = "Your file answers another paper, so it has not been marked. Ask your instructor."
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_VERDICTS = {
    Verdict.CORRECT: ("right", "✓ Correct"),
    Verdict.FOLLOW_THROUGH: ("right", "✓ Right method"),
    Verdict.IMPRECISE: ("notice", "≈ Rounded too far"),
    Verdict.ROUNDED_AWAY: ("notice", "≈ Rounded too far"),
    Verdict.UNREADABLE: ("notice", "? Not marked"),
    Verdict.WRONG: ("wrong", "✗ Wrong"),
    Verdict.BLANK: ("notice", "Blank"),
}


def feedback_page(result: StudentResult, title: str, notation: Notation) -> str:
    title, student = escaped(plain(title)), escaped(result.submission.student.in_full)
    questions = {
        number: counted
        for number, (_, marks) in enumerate(groupby(result.marks, attrgetter("question")), 1)
        if (counted := [m for m in marks if m.heading in result.submission.answers])
    }
    body = [
        f"<h1>{title}</h1><p>Feedback for <bdi>{student}</bdi></p>",
        f'<p class="score">{marks_text(result.score)} out of {marks_text(result.out_of)}</p>',
        _where_marks_were_lost(questions),
        *_what_to_practise(result, notation),
        *(piece for number, marks in questions.items() for piece in _question(number, marks)),
    ]
    if result.submission.is_set_aside:
        body[1:] = [paragraph(_SET_ASIDE)]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}: {student}</title>\n<style>\n{_style()}</style></head><body>\n"
        + "\n".join(body)
        + "\n</body></html>\n"
    )


@cache
def _style() -> str:
    return files(__package__).joinpath("feedback.css").read_text("utf-8")


def _where_marks_were_lost(questions: Mapping[int, Sequence[Marked]]) -> str:
    lost = [n for n, marks in questions.items() if any(m.earned < m.worth for m in marks)]
    links = ", ".join(f'<a href="#question-{number}">{number}</a>' for number in lost)
    words = f"Marks were lost in question{'s' * (len(lost) > 1)} {links}."
    return paragraph(words) if lost and len(questions) > 1 else ""


def _what_to_practise(result: StudentResult, notation: Notation) -> Iterator[str]:
    if result.is_blank:
        yield paragraph("No answers were received from you. The working is below.")
    named = {
        command: " and ".join(cause.mistake.did_in(notation) for cause in marked.diagnosis.named)
        for marked in result.counted
        if "--mistake" in (command := practice_command(marked))
    }
    if named:
        yield '<p class="aside">Your answers suggest these slips, which you can practise:</p>'
        items = (f"<li>You {readable(did)}.<br>{_code(run)}</li>" for run, did in named.items())
        yield f"<ul>{''.join(items)}</ul>"


def _question(number: int, marks: Sequence[Marked]) -> Iterator[str]:
    question = marks[0].question
    yield f'<h2 id="question-{number}">Question {number}'
    yield f'<span class="marks">{_tally(*marks)}</span></h2>'
    yield _statement(question)
    yield from map(_part, marks)
    commands = dict.fromkeys(filter(None, map(practice_command, marks)))
    if commands:
        yield paragraph("To practise:", "<br>".join(map(_code, commands)))


def _tally(*marks: Marked) -> str:
    earned, worth = sum(m.earned for m in marks), sum(m.worth for m in marks)
    return f"{marks_text(earned)} / {marks_text(worth)}"


@lru_cache(maxsize=256)
def _statement(question: Question) -> str:
    nodes = whole_nodes(question.problem) if isinstance(question.problem, Graph) else ()
    label, style = question.notation.label, question.style
    groups = (
        [f"{label(name)} = {style.text(formula)}" for name, formula in nodes],
        [" ".join(question.equation(quantity)) for quantity in question.given],
        question.lookup_texts(),
    )
    diagram = statement.diagram(question)
    pieces = [paragraph(readable(text)) for text in (question.text, statement.rules(question))]
    if diagram:
        size = f'width="{diagram.width}" style="max-width: 100%"'
        pieces.append(f'<p><img src="{_inlined(diagram)}" alt="The diagram" {size}></p>')
    for group in filter(None, groups):
        spans = " ".join(f"<span>{escaped(fact)}</span>" for fact in group)
        pieces.append(f'<p class="given">{spans}</p>')
    pieces += (figure_html(figure, _inlined, readable) for figure in question.figures)
    return "".join(pieces)


def _part(marked: Marked) -> str:
    question, part = marked.question, marked.part
    tone, verdict = _VERDICTS[marked.verdict]
    letter = statement.part_label(question, question.parts.index(part))
    is_correct = marked.verdict is Verdict.CORRECT
    says = comment(marked)
    pieces = [
        f'<p class="asked"><span><b>{letter}</b> {readable(question.prompt(part))}</span>',
        f'<span class="marks">{verdict} · {_tally(marked)}</span></p>',
        _options(part),
        marked.typed and paragraph("Your answer:", _code(marked.typed[:_LONGEST_ANSWER])),
        says and f'<p class="comment">{escaped(says)}</p>',
        _working(question, part, is_open=not is_correct),
    ]
    return f'<div class="part {tone}">{"".join(pieces)}</div>'


def _options(part: Part) -> str:
    shown = _code if isinstance(part, OrderPart) and part.is_code else readable
    return paragraph("<br>".join(f"{at}. {shown(line)}" for at, line in lettered_lines(part)))


def _working(question: Question, part: Part, *, is_open: bool) -> str:
    answer, lines = plain_working(question)[part.name]
    steps = "".join(
        (why and f'<p class="aside">{readable(why)}</p>')
        + (line and f'<p class="line">{escaped(line)}</p>')
        for why, line in lines
    )
    return (
        f"<details{' open' * is_open}><summary>The working</summary>"
        f"{steps}<p><b>{readable(answer)}</b></p></details>"
    )


def _code(text: str) -> str:
    return f'<code dir="ltr">{escaped(text)}</code>'


def _inlined(picture: Picture) -> str:
    return f"data:image/svg+xml;base64,{b64encode(picture.svg.encode()).decode()}"
