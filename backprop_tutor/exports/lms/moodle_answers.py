"""The answers that Moodle is to know, as a gap in a cloze or for a question of their own."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from math import floor
from typing import NamedTuple
from xml.etree.ElementTree import Element

from backprop_tutor.exports.lms.bands import Band, CellKey, decimal_text
from backprop_tutor.exports.lms.guesses import Penalty
from backprop_tutor.exports.lms.tasks import Choice, Letters, Numbers, Task, feedback
from backprop_tutor.exports.lms.xml_tree import element
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.course_notation import Notation

_TOO_FEW_FIGURES = "That is rounded too far. Keep more figures, in every line."
# The emoticon filter is on by default, and would turn the label (h) into a heart.
_STARTS_AN_EMOTICON = re.compile(
    r"\((?=(?i:[hyn ]|heart|grr|martin)\))|:(?=[oO]?[()])"
    r"|-(?<=[:;8BVPXbvpx^|}]-)(?=(?i:[()\[\]/|.DPIXo]))"
)
_IN_A_CLOZE = {
    "numerical": "NUMERICAL",
    "multichoice": "MULTICHOICE_V",
    "shortanswer": "SHORTANSWER",
}
_SETTINGS = {
    "multichoice": {"single": "true", "shuffleanswers": "0", "answernumbering": "none"},
    "shortanswer": {"usecase": "0"},
}


class _Answer(NamedTuple):
    share: float
    text: str
    said: str = ""
    tolerance: str = ""


class ClozeGap(NamedTuple):
    kind: str
    answers: Sequence[_Answer]
    """The first match wins, so the right answers come first."""

    def in_a_cloze(self, weight: int) -> str:
        def written(answer: _Answer) -> str:
            share, text, said, tolerance = answer
            text = _in_a_gap(text) if self.kind == "multichoice" else text
            text = ("=" if share == 1 else f"%{share:.0%}") + text + (tolerance and f":{tolerance}")
            return text + (said and f"#{_in_a_gap(said)}")

        return f"{{{weight}:{_IN_A_CLOZE[self.kind]}:{'~'.join(map(written, self.answers))}}}"

    def elements(self) -> Iterator[Element]:
        yield from (element(tag, value) for tag, value in _SETTINGS.get(self.kind, {}).items())
        is_shown = self.kind == "multichoice"
        for share, text, said, tolerance in self.answers:
            yield element(
                "answer",
                element("text", without_emoticons(text) if is_shown else text),
                element("feedback", element("text", without_emoticons(said)), format="html"),
                *([element("tolerance", tolerance)] if tolerance else []),
                fraction=f"{100 * share:.0f}",
                format="html" if is_shown else "moodle_auto_format",
            )


def gaps(task: Task, penalties: Sequence[Penalty] = ()) -> list[ClozeGap]:
    """Returns a gap for each of the task's answers. Only a cloze can take any `penalties`."""
    match task.answer:
        case Numbers(_, keys, notation):
            return [
                _number(key, [one for one in penalties if one.entry == entry], notation)
                for entry, key in enumerate(keys)
            ]
        case Choice(options):
            return [
                ClozeGap("multichoice", [_Answer(o.is_right, o.text, o.feedback) for o in options])
            ]
    assert isinstance(task.answer, Letters)
    return [_order(task.answer)]


def _order(letters: Letters) -> ClozeGap:
    """Returns a gap that takes the letters in a right order, whatever stands between them."""

    def with_wildcards(lines: Sequence[str]) -> str:
        return f"*{'*'.join(lines)}*"

    # Moodle shows the first as the right answer. "then" may repeat one of the letters.
    spelt = [_Answer(1, gap.join(order)) for gap in (" ", " then ") for order in letters.right]
    # Otherwise ABC ABC ABC would match every order.
    repeats = [_Answer(0, with_wildcards([letter, letter])) for letter in letters.right[0]]
    right = [_Answer(1, with_wildcards(order)) for order in letters.right]
    wrong = [_Answer(0, with_wildcards(lines), said) for lines, said in letters.wrong]
    return ClozeGap("shortanswer", [*spelt, *repeats, *right, *wrong])


def _number(key: CellKey, penalties: Sequence[Penalty], notation: Notation) -> ClozeGap:
    def answer(verdict: Verdict, band: Band, said: str = "") -> _Answer:
        return _Answer(verdict.marks, decimal_text(band.centre), said, decimal_text(band.margin))

    right = [answer(Verdict.CORRECT, band) for band in key.right]
    half = [answer(Verdict.IMPRECISE, Band(number), _TOO_FEW_FIGURES) for number in key.half]
    wrong = [answer(Verdict.WRONG, band, feedback(causes, notation)) for band, causes in key.wrong]
    guessed = []
    for _, number, share in penalties:
        fitting = (causes for band, causes in key.wrong if band.holds(number))
        said = next((feedback(causes, notation) for causes in fitting), "")
        exactly = decimal_text(Band.around(number, Decimal(0)).centre)
        # Older versions of Moodle read only whole percentages.
        guessed.append(_Answer(-floor(100 * share) / 100, exactly, said, "0"))
    return ClozeGap("numerical", [*right, *guessed, *half, *wrong])


def without_emoticons(html: str) -> str:
    return _STARTS_AN_EMOTICON.sub(lambda found: f"&#{ord(found[0])};", html)


def inert(html: str) -> str:
    """Without braces, no text can open or close a gap. A browser shows it just the same."""
    return without_emoticons(html).replace("{", "&#123;").replace("}", "&#125;")


@lru_cache(maxsize=2048)
def _in_a_gap(html: str) -> str:
    """Moodle decodes entities once as it reads a gap, so HTML is escaped a second time.

    Its editor spoils numeric entities there, so they are kept for what has no other escape.
    """
    text = without_emoticons(html).replace("&", "&amp;").replace("}", r"\}")
    text = re.sub("#(?<!&amp;#)", r"\\#", text).replace("~", "&#126;")
    # Either ending would escape the sign that comes next.
    return text + " " * text.endswith(("\\", "&amp;"))
