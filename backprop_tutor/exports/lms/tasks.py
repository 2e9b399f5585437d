"""A question's parts as the things that Moodle and Canvas can ask. All text here is HTML."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice, product
from random import Random

from backprop_tutor.exports import statement
from backprop_tutor.exports.lms.bands import CellKey, cell_keys
from backprop_tutor.exports.notes import Notes
from backprop_tutor.exports.paper import Paper
from backprop_tutor.exports.typesetting import Latex
from backprop_tutor.exports.web_markup import lines_to_order, maths, paragraph, prose, solution
from backprop_tutor.marking.diagnosis.wording import in_words
from backprop_tutor.marking.equality import agree
from backprop_tutor.marking.marks import (
    Cause,
    Diagnosis,
    Sureness,
    entries_in,
    marks_text,
    rounded_together,
)
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.numbers import show
from backprop_tutor.notation.precision import USUAL_FIGURES
from backprop_tutor.questions.explaining import worked_solution
from backprop_tutor.questions.parts import (
    ChoicePart,
    FormulaPart,
    NumberPart,
    OrderPart,
    Part,
    lettered_lines,
    letters,
)
from backprop_tutor.questions.question import Question

DECIMALS = (
    f"Type numbers as decimals, not fractions. If you round, keep at least {USUAL_FIGURES} "
    "significant figures in every line."
)

GUESS_PAYS = (
    "an array of zeros, or of unchanged values, earns marks for the entries that it gets right. "
    "'mark' gives it none."
)

_FEWEST_WRONG_FORMULAS, _MOST_WRONG_FORMULAS = 2, 5
_PLACES_IN_POINTS = 4


@dataclass(frozen=True)
class Numbers:
    part: NumberPart
    keys: Sequence[CellKey]
    notation: Notation


@dataclass(frozen=True)
class Alternative:
    text: str
    is_right: bool
    feedback: str = ""


@dataclass(frozen=True)
class Choice:
    options: Sequence[Alternative]


@dataclass(frozen=True)
class Letters:
    right: Sequence[Sequence[str]]
    """The letters of each right order."""
    wrong: Sequence[tuple[Sequence[str], str]]
    """Letters in an order that shows a mistake, adjacent or not, and the feedback."""


@dataclass(frozen=True)
class Essay:
    """A formula that the instructor has to mark."""


@dataclass(frozen=True)
class Task:
    label: str
    prompt: str
    answer: Numbers | Choice | Letters | Essay
    solution: str
    each: Fraction
    """The marks for each of its answers: a matrix has several."""
    points: Sequence[Fraction]
    """Those marks as decimals, rounded so that the question keeps its total."""

    @property
    def places(self) -> list[str]:
        """Where each answer stands, if there are several."""
        shape = self.answer.part.quantity.shape if isinstance(self.answer, Numbers) else ()
        wording = ("", "entry {}", "row {}, column {}")[len(shape)]
        return [wording.format(*at) for at in product(*(range(1, size + 1) for size in shape))]


def points_text(points: Fraction) -> str:
    return marks_text(points, _PLACES_IN_POINTS)


def preamble(paper: Paper) -> str:
    """Empty if the paper has nothing to say above its questions."""
    course, instructions = paper.details.course, paper.details.instructions.strip()
    texts = (
        course and f"<strong>{prose(course)}</strong>",
        prose(instructions),
        paper.time_allowed,
    )
    return "".join(map(paragraph, texts))


def asked_again(stem: str) -> str:
    return stem and f"<details><summary>Show the question again</summary>{stem}</details>"


@lru_cache(maxsize=1024)
def feedback(diagnosis: Diagnosis, notation: Notation) -> str:
    """A site sees one answer alone, so it is never sure."""
    return prose(in_words(replace(diagnosis, sureness=Sureness.PROBABLE), "that", notation))


def glossary_notes(paper: Paper) -> list[str]:
    return (
        ["The bank's glossary is left out: a quiz has no place for it."] if paper.glossary else []
    )


def tasks(question: Question, notes: Notes, *, with_slips: bool) -> Iterator[Task]:
    """`with_slips`, a number's key lists the answers that earn less than the whole mark too."""
    keys = cell_keys(question, with_slips=with_slips)
    each = [part.marks / entries_in(part) for part in question.parts]
    shares = (
        one for one, p in zip(each, question.parts, strict=True) for _ in range(entries_in(p))
    )
    points = iter(rounded_together(shares, _PLACES_IN_POINTS))
    for index, worked in enumerate(worked_solution(question)):
        part = worked.part
        answer: Numbers | Choice | Letters | Essay
        if isinstance(part, NumberPart):
            answer = Numbers(part, next(keys), question.notation)
        elif isinstance(part, ChoicePart):
            answer = _pick(part)
        elif isinstance(part, OrderPart):
            answer = _letters(part)
        elif pick := _pick_a_formula(question, part):
            answer = pick
            notes.add(
                "a formula is picked from a list, since a typed one cannot be marked.", question.id
            )
        else:
            answer = Essay()
            note = "a formula is an essay for you to mark. List two mistakes to make it a choice."
            notes.add(note, question.id)
        numbered = statement.part_label(question, index)
        prompt = paragraph(
            numbered and f"<strong>{numbered}</strong>",
            prose(question.prompt(part)),
            prose(_instruction(question, part, answer)),
        )
        prompt += lines_to_order(part) if isinstance(part, OrderPart) else ""
        own = list(islice(points, entries_in(part)))
        yield Task(numbered, prompt, answer, solution(question, worked), each[index], own)


def _instruction(question: Question, part: Part, answer: object) -> str:
    if isinstance(part, OrderPart):
        return "Type all the letters in order, separated by spaces."
    if isinstance(part, FormulaPart):
        if isinstance(answer, Choice):
            return "Pick it from the list."
        symbols = ", ".join(map(question.notation.label, part.symbols))
        return f"You may use {symbols}." if part.symbols else ""
    if isinstance(part, NumberPart) and part.tolerance:
        return f"Give it to within {show(part.tolerance)}."
    return question.figures_note(part)


def _pick(part: ChoicePart) -> Choice:
    """The letters stay, since the solution names the answer by its letter."""
    return Choice(
        [
            Alternative(f"{letter}. {prose(text)}", at == part.right, prose(part.options[at].says))
            for at, (letter, text) in enumerate(lettered_lines(part))
        ]
    )


def _letters(part: OrderPart) -> Letters:
    right = [letters(order).split() for order in part.orders]
    wrong = [(letters(wrong.lines).split(), prose(wrong.says)) for wrong in part.misorders]
    return Letters(right, wrong)


def _pick_a_formula(question: Question, part: FormulaPart) -> Choice | None:
    working, notation = question.working, question.notation
    latex = Latex(notation)
    causes: dict[Formula, list[Cause]] = {part.key: []}
    for slip in part.slips:
        same = next((f for f in causes if agree(working, part, f, slip.formula)), slip.formula)
        cause = Cause(slip.mistake, working.filled(slip.says))
        causes.setdefault(same, []).append(cause)
    wrong = [
        Alternative(maths(latex.text(formula)), False, feedback(Diagnosis.any_of(*found), notation))
        for formula, found in causes.items()
        if formula != part.key
    ]
    if len(wrong) < _FEWEST_WRONG_FORMULAS:
        return None
    random = Random(f"{question.id}/{working.givens}")
    options = random.sample(wrong, min(len(wrong), _MOST_WRONG_FORMULAS))
    options.insert(random.randint(0, len(options)), Alternative(maths(latex.text(part.key)), True))
    return Choice(options)
