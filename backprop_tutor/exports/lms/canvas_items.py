"""A question as Canvas's QTI items: one for each number, choice, order and formula."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from xml.etree.ElementTree import Element

from backprop_tutor.errors import TutorError
from backprop_tutor.exports.lms.bands import Band, CellKey, decimal_text
from backprop_tutor.exports.lms.guesses import paying_guesses
from backprop_tutor.exports.lms.tasks import (
    DECIMALS,
    GUESS_PAYS,
    Choice,
    Letters,
    Numbers,
    Task,
    asked_again,
    points_text,
    tasks,
)
from backprop_tutor.exports.lms.xml_tree import element
from backprop_tutor.exports.notes import Notes
from backprop_tutor.exports.web_markup import Attach, maths, paragraph, stem
from backprop_tutor.notation.numbers import to_figures
from backprop_tutor.questions.question import Question

_RESPONSE = "response1"
_WORKING = "general_fb"
_SEPARATORS = (
    " ",
    "",
    "  ",
    ",",
    ", ",
    "; ",
    "-",
    " - ",
    "->",
    " -> ",
    "→",
    " → ",
    " > ",
    " then ",
)
"""Canvas has no wildcards, so each way to type an order is listed."""
_DECIMAL_PLACES = 4
_LONGEST_TEXT = 16_000
"""Its limit is 16,384, once it has rewritten the addresses of pictures."""


@dataclass(frozen=True)
class _Response:
    kind: str
    entry: Element
    right: Sequence[Sequence[Element]] = ()
    """The tests of each condition that earns the mark."""
    instruction: str = ""
    feedback: Mapping[str, str] = field(default_factory=dict)
    """For each option that has any."""


def text_item(text: str) -> Element:
    presentation = element("presentation", _html(f"<div>{text}</div>"))
    return element(
        "item", _about("text_only_question", Fraction()), presentation, title="Instructions"
    )


def items(question: Question, number: int, attach: Attach, notes: Notes) -> Iterator[Element]:
    """Each carries the whole question, so that it can be answered on a page of its own."""
    opening = stem(question, attach)
    again = asked_again(opening)
    for task in tasks(question, notes, with_slips=False):
        if isinstance(task.answer, Numbers) and any(map(_scale, task.answer.keys)):
            note = "a small number is asked scaled up, since Canvas keeps four decimal places."
            notes.add(note, question.id)
        if isinstance(task.answer, Numbers) and paying_guesses(question, task.answer.part):
            notes.add(GUESS_PAYS, question.id)
        for response, place, points in zip(_responses(task), task.places, task.points, strict=True):
            title = " ".join(filter(None, [f"Question {number}", task.label, place]))
            text = opening + task.prompt + response.instruction
            if len(text) > _LONGEST_TEXT:
                raise TutorError(
                    f"Question {question.id} comes to {len(text):,} characters of HTML, and Canvas "
                    f"drops a text of over {_LONGEST_TEXT:,}. Shorten its text, table or code."
                )
            yield _item(title, text, response, task.solution, points)
            opening = again


def _responses(task: Task) -> Iterator[_Response]:
    match task.answer:
        case Numbers(_, keys):
            yield from map(_number, keys, task.places)
        case Choice(options):
            named = {str(at): option for at, option in enumerate(options, 1)}
            labels = (element("response_label", _html(o.text), ident=n) for n, o in named.items())
            choices = element("render_choice", *labels)
            yield _Response(
                "multiple_choice_question",
                element("response_lid", choices, ident=_RESPONSE, rcardinality="Single"),
                [[_test("varequal", name)] for name, option in named.items() if option.is_right],
                feedback={name: o.feedback for name, o in named.items() if o.feedback},
            )
        case Letters(orders):
            joined = [separator.join(order) for order in orders for separator in _SEPARATORS]
            spellings = [text + ending for text in joined for ending in ("", ".")]
            tests = [_test("varequal", spelling) for spelling in spellings]
            yield _Response("short_answer_question", _typed(), [tests])
        case _:
            yield _Response("essay_question", _typed())


def _scale(key: CellKey) -> int:
    """The power of ten, in threes, that brings all that matters within Canvas's decimals."""
    band = key.right[0]
    places = [band.margin.adjusted()] if band.margin else []
    if band.centre:
        places.append(int(to_figures(band.centre, key.figures).normalize().as_tuple().exponent))
    short_by = max(0, -_DECIMAL_PLACES - min(places, default=0))
    return -(-short_by // 3) * 3


def _number(key: CellKey, place: str) -> _Response:
    power = _scale(key)
    factor = maths(f"10^{{{power}}}")
    instruction = paragraph(
        place and f"<strong>Give {place} here.</strong>",
        f"<strong>Multiply it by {factor}, and type the result.</strong>" if power else "",
        f"<em>{DECIMALS}</em>",
    )
    # Canvas takes every numeric condition as fully right, so no mistake's value is listed.
    right = [[_within(band.scaled(power))] for band in key.right]
    return _Response("numerical_question", _typed(fibtype="Decimal"), right, instruction)


def _within(band: Band) -> Element:
    low, centre, high = map(decimal_text, (band.low, band.centre, band.high))
    bounds = element("and", _test("vargte", low), _test("varlte", high))
    return element("or", _test("varequal", centre), bounds)


def _test(comparison: str, value: str) -> Element:
    return element(comparison, value, respident=_RESPONSE)


def _typed(**attributes: str) -> Element:
    box = element("render_fib", element("response_label", ident="answer1"), **attributes)
    return element("response_str", box, ident=_RESPONSE, rcardinality="Single")


def _html(text: str) -> Element:
    return element("material", element("mattext", text, texttype="text/html"))


def _condition(tests: Sequence[Element], effect: Element, *, goes_on: bool) -> Element:
    carries_on = {"continue": "Yes" if goes_on else "No"}
    return element("respcondition", element("conditionvar", *tests), effect, **carries_on)


def metadata(**values: str) -> Element:
    fields = (
        element("qtimetadatafield", element("fieldlabel", name), element("fieldentry", value))
        for name, value in values.items()
    )
    return element("qtimetadata", *fields)


def _about(kind: str, points: Fraction) -> Element:
    return element(
        "itemmetadata", metadata(question_type=kind, points_possible=points_text(points))
    )


def _item(title: str, text: str, response: _Response, working: str, points: Fraction) -> Element:
    said = [(_WORKING, element("other"), working)]
    said += [(f"{n}_fb", _test("varequal", n), words) for n, words in response.feedback.items()]
    showing = (
        _condition(
            [test],
            element("displayfeedback", feedbacktype="Response", linkrefid=name),
            goes_on=True,
        )
        for name, test, _ in said
    )
    full_marks = element("setvar", "100", action="Set", varname="SCORE")
    scoring = (_condition(tests, full_marks, goes_on=False) for tests in response.right)
    score = element("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    return element(
        "item",
        _about(response.kind, points),
        element("presentation", _html(f"<div>{text}</div>"), response.entry),
        element("resprocessing", element("outcomes", score), *showing, *scoring),
        *(element("itemfeedback", element("flow_mat", _html(w)), ident=n) for n, _, w in said),
        title=title,
    )
