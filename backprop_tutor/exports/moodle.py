"""Moodle XML. A question is one cloze, with a gap for each number, choice and order."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import BinaryIO
from xml.etree.ElementTree import Element
from xml.sax.saxutils import unescape

from backprop_tutor.exports.bands import Band, CellKey, decimal_text
from backprop_tutor.exports.notes import Notes
from backprop_tutor.exports.paper import Paper
from backprop_tutor.exports.svg import Picture
from backprop_tutor.exports.tasks import (
    DECIMALS,
    Essay,
    Letters,
    Numbers,
    Pick,
    Task,
    feedback,
    glossary_notes,
    tasks,
)
from backprop_tutor.exports.typesetting import LATEX
from backprop_tutor.exports.web_markup import maths, paragraph, stem, table
from backprop_tutor.exports.xml_tree import DECLARATION, element, inside, serialised
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.formula import Name
from backprop_tutor.notation.in_force import in_its_notation
from backprop_tutor.questions.question import Question

_NOT_CARRIED = "Moodle marks each gap alone, so there are no follow-through marks, and no hints."
_TOO_FEW_FIGURES = "That is rounded too far. Keep more figures, in every line."
_TEXT = re.compile(rb"<text>(.*?)</text>", re.DOTALL)
# The emoticon filter is on by default, and would turn the label (h) into a heart.
_STARTS_AN_EMOTICON = re.compile(
    r"(?i)\((?=(?:[hyn ]|heart|grr|martin)\))|:(?=o?[()])|(?<=[:;8BVPx^|}])-(?=[()\[\]/|.DPIXo])"
)


def write(papers: Sequence[Paper], file: BinaryIO) -> list[str]:
    """With several versions, each question has a category for a quiz to pick from at random."""
    notes = Notes()
    title = papers[0].title
    category: tuple[str, ...] = ()
    file.write(DECLARATION)
    with inside(file, "quiz"):
        for versions in zip(*(paper.questions for paper in papers), strict=True):
            for paper, question in zip(papers, versions, strict=True):
                for name, made in _questions(question, paper.version, notes):
                    wanted = (title, name) if paper.version else (title,)
                    if wanted != category:
                        category = wanted
                        file.write(_serialised(_category(category)))
                    file.write(_serialised(made))
    return [_NOT_CARRIED, *glossary_notes(papers[0]), *notes.texts()]


def _serialised(question: Element) -> bytes:
    """Outside CDATA, Moodle's parser drops the spaces between two entities."""

    def as_cdata(text: re.Match[bytes]) -> bytes:
        plain = unescape(text[1].decode()).replace("]]>", "]]]]><![CDATA[>")
        return f"<text><![CDATA[{plain}]]></text>".encode()

    return _TEXT.sub(as_cdata, serialised(question))


def _text(tag: str, text: str, *files: Element, **attributes: str) -> Element:
    return element(tag, element("text", text), *files, **attributes)


def _category(names: Sequence[str]) -> Element:
    # A single slash would start a subcategory.
    path = "/".join(name.strip("/ ").replace("/", "//") for name in names)
    return element("question", _text("category", f"$course$/top/{path}"), type="category")


@in_its_notation
def _questions(question: Question, version: int, notes: Notes) -> Iterator[tuple[str, Element]]:
    """A cloze cannot hold an essay, so any part that needs one goes into a second question."""
    files: dict[str, Element] = {}

    def attach(picture: Picture) -> str:
        name, content = picture.file_name, b64encode(picture.svg.encode()).decode()
        files[name] = element("file", content, name=name, path="/", encoding="base64")
        return f"@@PLUGINFILE@@/{name}"

    def made(kind: str, name: str, body: str, asked: list[Task], *rest: Element) -> Element:
        working = "".join(paragraph(t.label and f"<b>{t.label}</b>") + t.solution for t in asked)
        tags = filter(None, [question.topic, question.level and f"level {question.level}"])
        return element(
            "question",
            _text("name", f"{name}, version {version}" if version else name),
            _text("questiontext", opening + body, *files.values(), format="html"),
            _text("generalfeedback", _without_emoticons(working), format="html"),
            *rest,
            element("tags", *(_text("tag", str(tag)) for tag in tags)),
            type=kind,
        )

    opening = _inert(stem(question, attach))
    every_task = list(tasks(question, notes, with_slips=True))
    if marked := [task for task in every_task if not isinstance(task.answer, Essay)]:
        has_numbers = any(isinstance(task.answer, Numbers) for task in marked)
        body = paragraph(f"<em>{DECIMALS}</em>") if has_numbers else ""
        body += "".join(_inert(task.prompt) + _gaps(task) for task in marked)
        yield question.id, made("cloze", question.id, body, marked)
    if essays := [task for task in every_task if isinstance(task.answer, Essay)]:
        name = f"{question.id} formula" if marked else question.id
        settings = (
            element("defaultgrade", str(len(essays))),
            element("responseformat", "plain"),
            element("responsefieldlines", "5"),
            _text(
                "graderinfo", _without_emoticons("".join(t.solution for t in essays)), format="html"
            ),
        )
        yield (
            name,
            made("essay", name, _inert("".join(t.prompt for t in essays)), essays, *settings),
        )


def _without_emoticons(html: str) -> str:
    return _STARTS_AN_EMOTICON.sub(lambda found: f"&#{ord(found[0])};", html)


def _inert(html: str) -> str:
    """Without braces, no text can open or close a gap. A browser shows it just the same."""
    return _without_emoticons(html).replace("{", "&#123;").replace("}", "&#125;")


def _in_a_gap(html: str) -> str:
    """Moodle decodes entities once as it reads a gap, so HTML is escaped a second time.

    Its editor spoils numeric entities there, so they are kept for what has no other escape.
    """
    text = _without_emoticons(html).replace("&", "&amp;").replace("}", r"\}")
    text = re.sub("(?<!&amp;)#", r"\\#", text).replace("~", "&#126;")
    # Either ending would escape the sign that comes next.
    return text + " " * text.endswith(("\\", "&amp;"))


def _gap(kind: str, answers: Sequence[tuple[float, str, str]]) -> str:
    """Each answer has its share of the mark, and its feedback."""
    alternatives = (
        ("=" if share == 1 else f"%{share:.0%}") + answer + (said and f"#{_in_a_gap(said)}")
        for share, answer, said in answers
    )
    return f"{{1:{kind}:{'~'.join(alternatives)}}}"


def _number_gap(key: CellKey) -> str:
    """The first match wins, so the right answers come first."""

    def written(band: Band) -> str:
        return f"{decimal_text(band.centre)}:{decimal_text(band.margin)}"

    right = [(Verdict.CORRECT.marks, written(band), "") for band in key.right]
    half = [(Verdict.IMPRECISE.marks, written(Band(n)), _TOO_FEW_FIGURES) for n in key.half]
    wrong = [(Verdict.WRONG.marks, written(band), feedback(causes)) for band, causes in key.wrong]
    return _gap("NUMERICAL", [*right, *half, *wrong])


def _gaps(task: Task) -> str:
    match task.answer:
        case Numbers(part, keys):
            name = _inert(maths(f"{LATEX.text(Name(part.quantity.name))} ="))
            gaps = dict(zip(part.quantity.cells, map(_number_gap, keys), strict=True))
            rows = part.quantity.rows(gaps)
            return (
                paragraph(name) + table(rows) if part.quantity.shape else paragraph(name, *rows[0])
            )
        case Pick(options):
            listed = [
                (option.is_right, _in_a_gap(option.text), option.feedback) for option in options
            ]
            return f"<div>{_gap('MULTICHOICE_V', listed)}</div>"
    assert isinstance(task.answer, Letters)
    right = [(True, spelling, "") for spelling in task.answer.right]
    wrong = [(False, f"*{'*'.join(lines)}*", said) for lines, said in task.answer.wrong]
    return paragraph(_gap("SHORTANSWER", [*right, *wrong]))
