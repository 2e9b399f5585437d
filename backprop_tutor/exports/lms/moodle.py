"""Moodle XML. A question is one cloze, with a gap for each number, choice and order.

A cloze is worth the sum of its gaps, which are whole numbers. Any other gap is asked on its own.
"""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import BinaryIO, NamedTuple
from xml.etree.ElementTree import Element
from xml.sax.saxutils import unescape

from backprop_tutor.exports.lms.guesses import paying_guesses, penalties
from backprop_tutor.exports.lms.moodle_answers import gaps, inert, without_emoticons
from backprop_tutor.exports.lms.tasks import (
    DECIMALS,
    GUESS_PAYS,
    Choice,
    Essay,
    Numbers,
    Task,
    asked_again,
    glossary_notes,
    points_text,
    preamble,
    tasks,
)
from backprop_tutor.exports.lms.xml_tree import DECLARATION, element, inside, serialised
from backprop_tutor.exports.notes import Notes
from backprop_tutor.exports.paper import Paper
from backprop_tutor.exports.pictures.svg import Picture
from backprop_tutor.exports.typesetting import Latex
from backprop_tutor.exports.web_markup import maths, paragraph, stem, table
from backprop_tutor.marking.marks import marks_in_words, worth
from backprop_tutor.notation.formula import Name
from backprop_tutor.notation.markup.plain import plain
from backprop_tutor.questions.question import Question

_NOT_CARRIED = "Moodle marks each gap alone, so there are no follow-through marks, and no hints."
_ASKED_ALONE = (
    "an answer worth a fraction of a mark is a question of its own, since a cloze takes only whole "
    "marks. To keep one cloze, give each answer whole marks."
)
_NOT_AT_RANDOM = (
    "it is in pieces, so each version has a category of its own, to add to a quiz whole. To pick a "
    "version at random, give each answer whole marks."
)
_GUESSING_COSTS = "Entering 0 or an unchanged value as a guess can cost marks."
_RANDOM_MARKS = "Moodle gives a random question one mark. Set each to the marks in its category."
_NO_TIME_LIMIT = "The time allowed is stated, but Moodle's time limit is a setting of the quiz."
_TEXT = re.compile(rb"<text>(.*?)</text>", re.DOTALL)


class _Made(NamedTuple):
    name: str
    marks: Fraction
    element: Element


def write(papers: Sequence[Paper], file: BinaryIO) -> list[str]:
    """With several versions, each question has a category for a quiz to pick from at random."""
    notes, first = Notes(), papers[0]
    title = plain(first.title)
    category: tuple[str, ...] = ()

    def add(made: Element, *wanted: str) -> None:
        nonlocal category
        if wanted != category:
            category = wanted
            file.write(_serialised(_category(category)))
        file.write(_serialised(made))

    file.write(DECLARATION)
    with inside(file, "quiz"):
        if words := preamble(first):
            text = _html("questiontext", words)
            add(element("question", _text("name", "Instructions"), text, type="description"), title)
        for versions in zip(*(paper.questions for paper in papers), strict=True):
            for paper, question in zip(papers, versions, strict=True):
                pieces = list(_Writer(question, paper.version, notes).questions())
                if not paper.version:
                    for piece in pieces:
                        add(piece.element, title)
                elif sum(piece.element.get("type") != "essay" for piece in pieces) > 1:
                    # Picked at random, the pieces would come from different versions.
                    notes.add(_NOT_AT_RANDOM, question.id)
                    whole = f"{question.id} ({marks_in_words(worth(question))})"
                    for piece in pieces:
                        add(piece.element, title, f"{whole}, all of version {paper.version}")
                else:
                    for name, marks, made in pieces:
                        add(made, title, f"{name} ({marks_in_words(marks)})")
    general = [_RANDOM_MARKS] * bool(first.version) + [_NO_TIME_LIMIT] * bool(first.time_allowed)
    return [_NOT_CARRIED, *general, *glossary_notes(first), *notes.texts()]


def _serialised(question: Element) -> bytes:
    """Outside CDATA, Moodle's parser drops the spaces between two entities."""

    def as_cdata(text: re.Match[bytes]) -> bytes:
        plain = unescape(text[1].decode()).replace("]]>", "]]]]><![CDATA[>")
        return f"<text><![CDATA[{plain}]]></text>".encode()

    return _TEXT.sub(as_cdata, serialised(question))


def _text(tag: str, text: str, *files: Element, **attributes: str) -> Element:
    return element(tag, element("text", text), *files, **attributes)


def _html(tag: str, html: str) -> Element:
    return _text(tag, without_emoticons(html), format="html")


def _category(names: Sequence[str]) -> Element:
    # A single slash would start a subcategory.
    path = "/".join(name.strip("/ ").replace("/", "//") for name in names)
    return element("question", _text("category", f"$course$/top/{path}"), type="category")


class _Writer:
    """Students see no question's name or tags."""

    def __init__(self, question: Question, version: int, notes: Notes) -> None:
        self._question, self._version, self._notes = question, version, notes
        self._files: dict[str, Element] = {}
        self._stem = self._opening = inert(stem(question, self._attach))

    def _attach(self, picture: Picture) -> str:
        name, content = picture.file_name, b64encode(picture.svg.encode()).decode()
        self._files[name] = element("file", content, name=name, path="/", encoding="base64")
        return f"@@PLUGINFILE@@/{name}"

    def questions(self) -> Iterator[_Made]:
        """A cloze cannot hold an essay, so any part that needs one goes into a later question."""
        name = self._question.id
        every_task = list(tasks(self._question, self._notes, with_slips=True))
        marked = [task for task in every_task if not isinstance(task.answer, Essay)]
        for is_whole, run in groupby(marked, lambda task: task.each.denominator == 1):
            if not is_whole:
                self._notes.add(_ASKED_ALONE, name)
                yield from (made for task in run for made in self._alone(task))
            elif (together := list(run)) == marked:
                yield self._cloze(name, together)
            else:
                yield self._cloze(f"{name} {together[0].label}", together)
        if essays := [task for task in every_task if isinstance(task.answer, Essay)]:
            self._opening = self._stem
            yield self._essay(f"{name} formula" if marked else name, essays)

    def _cloze(self, name: str, asked: Sequence[Task]) -> _Made:
        parts = [task.answer.part for task in asked if isinstance(task.answer, Numbers)]
        # Every array has the warning, or it would tell which of them hold zeros.
        has_an_array = any(part.quantity.shape for part in parts)
        advice = f"{DECIMALS} {_GUESSING_COSTS}" if has_an_array else DECIMALS
        body = paragraph(f"<em>{advice}</em>") if parts else ""
        body += "".join(inert(task.prompt) + self._gaps(task) for task in asked)
        return self._made("cloze", name, body, asked, _points(asked))

    def _gaps(self, task: Task) -> str:
        question, weight = self._question, int(task.each)
        if not isinstance(task.answer, Numbers):
            gap = gaps(task)[0].in_a_cloze(weight)
            return f"<div>{gap}</div>" if isinstance(task.answer, Choice) else paragraph(gap)
        part = task.answer.part
        costs = list(penalties(question, part))
        if not costs and paying_guesses(question, part):
            self._notes.add(GUESS_PAYS, question.id)
        written = [gap.in_a_cloze(weight) for gap in gaps(task, costs)]
        quantity = part.quantity
        name = inert(maths(f"{Latex(question.notation).text(Name(quantity.name))} ="))
        rows = quantity.rows(dict(zip(quantity.cells, written, strict=True)))
        return paragraph(name) + table(rows) if quantity.shape else paragraph(name, *rows[0])

    def _alone(self, task: Task) -> Iterator[_Made]:
        if isinstance(task.answer, Numbers) and paying_guesses(self._question, task.answer.part):
            self._notes.add(GUESS_PAYS, self._question.id)
        for gap, place, points in zip(gaps(task), task.places, task.points, strict=True):
            body = task.prompt + paragraph(
                place and f"<strong>Give {place} here.</strong>",
                f"<em>{DECIMALS}</em>" * isinstance(task.answer, Numbers),
            )
            name = " ".join(filter(None, [self._question.id, task.label, place]))
            yield self._made(gap.kind, name, inert(body), [task], points, *gap.elements())

    def _essay(self, name: str, asked: Sequence[Task]) -> _Made:
        settings = (
            element("responseformat", "plain"),
            element("responsefieldlines", "5"),
            _html("graderinfo", "".join(task.solution for task in asked)),
        )
        body = inert("".join(task.prompt for task in asked))
        return self._made("essay", name, body, asked, _points(asked), *settings)

    def _made(
        self,
        kind: str,
        name: str,
        body: str,
        asked: Sequence[Task],
        marks: Fraction,
        *rest: Element,
    ) -> _Made:
        question = self._question
        working = "".join(paragraph(t.label and f"<b>{t.label}</b>") + t.solution for t in asked)
        tags = filter(None, [question.topic, question.level and f"level {question.level}"])
        made = element(
            "question",
            _text("name", f"{name}, version {self._version}" if self._version else name),
            _text("questiontext", self._opening + body, *self._files.values(), format="html"),
            _html("generalfeedback", working),
            element("defaultgrade", points_text(marks)),
            *rest,
            element("tags", *(_text("tag", str(tag)) for tag in tags)),
            type=kind,
        )
        self._opening = asked_again(self._stem)
        return _Made(name, marks, made)


def _points(asked: Sequence[Task]) -> Fraction:
    return sum((points for task in asked for points in task.points), Fraction())
