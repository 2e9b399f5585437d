"""Renders every topic with every letter renamed, and finds the old letters that are left.

Run as a program, it prints them. It needs a process of its own, because plans are cached.
"""

import ast
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

import backprop_tutor
from backprop_tutor.banks.builtin import FOLDER, lesson
from backprop_tutor.banks.deck import generators
from backprop_tutor.banks.glossary import Glossary
from backprop_tutor.notation import labels, placeholders
from backprop_tutor.notation.symbols import GREEK
from backprop_tutor.questions.explaining import hints, worked_solution
from backprop_tutor.questions.figures import Code, Plot, Table
from backprop_tutor.topics.index import LEVELS, TOPICS
from tests.support import of_every_kind, questions_from

DRAWS_OF_EACH_KIND = 8
_SHORTEST_WITH_A_LETTER, _SHORTEST_WITHOUT = 12, 40

# Their sentences are not the topics' to mend.
OTHER_PACKAGES = ("notation", "solver", "questions")

_LETTER = re.compile(r"[αβδεηθλ]|(?<![A-Za-z'._])(?:[A-Za-z]|UV)(?![A-Za-z_]|\.[a-z]|-[a-z0-9])")
_NOT_A_SYMBOL = re.compile(
    r"""\ba(?=\s+(?!and\b|alone\b|is\b|raises\b|either\b)[\w(½∇\[])  # the article
    | (?:^|(?<=[.?!:]\s)|(?<=\s\s))A(?=\s+(?!is\b)\w)
    | \b[tX]\b  # the count of steps, and a spot on a plot
    | \bg(?=\(\w\))  # a function
    | \bl2\b  # a penalty's name
    | \b(?:R\ up|R\ down|(?:scaled|final|gradient\ for)\ [a-z])\b  # ids that are shown as words
    | (?:answer\ is|order\ is|right:|is\ not|starts\ with)(?:;?\ [A-G]\b)+  # options
    """,
    re.VERBOSE | re.MULTILINE,
)


def in_bold(letter):
    """Another character altogether, and still easy to read in a failure."""
    name = unicodedata.name(GREEK.get(letter, letter))
    return unicodedata.lookup(re.sub(r"\w+ (\w+) LETTER", r"MATHEMATICAL BOLD \1", name))


def everything_shown(question):
    """All but the code, and the problem's rules, which are not a topic's words."""
    working = question.working
    yield question.text
    for figure in question.figures:
        if isinstance(figure, Plot):
            yield from (figure.x_label, figure.y_label, *(line.label for line in figure.series))
        elif isinstance(figure, Table):
            yield from (cell for row in figure.rows for cell in row)
    slips = [slip for step in question.route for slip in step.slips]
    yield from (placeholders.with_symbols(step.meaning) for step in question.route)
    for worked in worked_solution(question):
        part = worked.part
        yield from (question.prompt(part), question.skill(part), *worked.notes)
        yield from hints(question, part, question.supplied)
        yield from (text for line in worked.lines for text in (line.why, line.text()))
        yield from () if getattr(part, "is_code", True) else part.lines
        yield from (option.text for option in getattr(part, "options", ()))
        for wrong in (*getattr(part, "options", ()), *getattr(part, "misorders", ())):
            yield from (wrong.says, wrong.mistake.did) if wrong.mistake else ()
        slips += getattr(part, "slips", ())
    for slip in slips:
        yield from (working.filled(slip.says), slip.mistake.did)


def _code_in(question):
    listings = [figure.source for figure in question.figures if isinstance(figure, Code)]
    lines = (part.lines for part in question.parts if getattr(part, "is_code", False))
    return " ".join([*listings, *(line for some in lines for line in some)])


def _wording(node):
    """A string's own words, between the holes that are filled in later."""
    pieces = node.values if isinstance(node, ast.JoinedStr) else [node]
    text = "".join(piece.value if isinstance(piece, ast.Constant) else "{}" for piece in pieces)
    return re.split(r"\{[^ ]*\}", text.replace("`", ""))


def _sentences_of_other_packages():
    root = Path(backprop_tutor.__file__).parent
    files = (file for package in OTHER_PACKAGES for file in (root / package).glob("*.py"))
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8"))))
    strings = (
        _wording(node)
        for node in nodes
        if isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), str)
    )
    sentences = {
        ".{0,20}?".join(map(re.escape, words))
        for words in strings
        if len("".join(words))
        > (_SHORTEST_WITH_A_LETTER if _LETTER.search("…".join(words)) else _SHORTEST_WITHOUT)
    }
    return re.compile("|".join(sorted(sentences, key=lambda text: (-len(text), text))))


def old_letters(text, code=""):
    """Prose may call a variable in a listing by its name there."""
    in_code = "|".join(set(re.findall(r"\b[a-z]\b", code))) or "$^"
    text = re.sub(rf"(?<![A-Za-z])(?:{in_code})(?![A-Za-z₀-₉])", "", _NOT_A_SYMBOL.sub("", text))
    return _LETTER.findall(text) + re.findall(r"\{@.*?\}", text)


def _texts():
    glossary = Glossary()
    for spelling in glossary.spellings:
        yield "glossary", spelling, ""
        yield "glossary", glossary.look_up(spelling).meaning, ""
    for question in questions_from((FOLDER / "starter.yaml").read_text("utf-8")):
        yield from (("starter", text, "") for text in everything_shown(question))
    for topic in TOPICS:
        yield topic, lesson(topic), "x y" if topic == "pytorch-loop" else ""
        for level in LEVELS:
            for question in of_every_kind(topic, level, DRAWS_OF_EACH_KIND):
                for text in everything_shown(question):
                    yield f"{topic} {question.kind}", text, _code_in(question)


def leftovers():
    for topic in TOPICS:
        generators(topic, 1)  # Whatever a module writes as it is imported keeps its old names.
    labels.ON_SCREEN = replace(labels.ON_SCREEN, letter=in_bold, hat=lambda m: in_bold(m) + "^")
    labels.label.cache_clear()
    others = _sentences_of_other_packages()
    found = {}
    for place, shown, code in dict.fromkeys(_texts()):
        for line in shown.replace("\N{NO-BREAK SPACE}", " ").splitlines():
            if old_letters(line, code) and (letters := old_letters(others.sub("…", line), code)):
                found.setdefault(re.sub("[−0-9.₀-₉]+", "", line), f"{place}: {letters} in {line}")
    return list(found.values())


if __name__ == "__main__":
    print(*leftovers(), sep="\n", end="")
