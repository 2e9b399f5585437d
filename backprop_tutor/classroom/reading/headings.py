"""The headings of an answer sheet, and finding them among a file's own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import ascii_lowercase
from unicodedata import category, normalize

from backprop_tutor.questions.parts import Part
from backprop_tutor.questions.question import Question

STUDENT = "student"

# Between two digits it counts, or q1-1 would be q11.
_SPACING = re.compile(r"(?<![0-9])[\s_-]|[\s_-](?![0-9])")
_LONGEST_HEADING = 300
_MOST_WORDS_IN_A_NAME = 4


def heading(question: Question, part: Part) -> str:
    return f"{question.id}.{part.name}"


def folded(text: str) -> str:
    """The same whatever the letter case and spacing."""
    visible = "".join(char for char in normalize("NFKC", text) if category(char) != "Cf")
    return _SPACING.sub("", visible.casefold().strip(" '*:#"))


class PartHeadings:
    """A part is headed QUESTION.PART, or as the paper prints it: 2(b), Q2b or lecture (b)."""

    def __init__(self, papers: Iterable[Sequence[Question]]) -> None:
        self._spelt: defaultdict[str, set[str]] = defaultdict(set)
        self._printed: defaultdict[str, set[str]] = defaultdict(set)
        places = {
            (number, question.id, at, part.name, len(question.parts) == 1): heading(question, part)
            for paper in papers
            for number, question in enumerate(paper, 1)
            for at, part in enumerate(question.parts)
        }
        self.names = dict.fromkeys(places.values())
        is_one_question = all(number == 1 for number, *_ in places)
        for place, name in places.items():
            self._spelt[folded(name)].add(name)
            for printed in _as_printed(*place, is_one_question):
                self._printed[folded(printed)].add(name)

    def columns(self, cells: Mapping[int, str]) -> dict[str, list[int]]:
        """A form's words after a heading, as in 'q1.z1 (a number)', are passed over where the
        part has no column with its heading alone."""
        alone, with_words = (defaultdict[str, list[int]](list) for _ in range(2))
        for column, cell in cells.items():
            words = cell[:_LONGEST_HEADING].split()
            for count in range(min(len(words), _MOST_WORDS_IN_A_NAME), 0, -1):
                if meant := self._meant(" ".join(words[:count])):
                    if len(meant) == 1:
                        (alone if count == len(words) else with_words)[min(meant)].append(column)
                    break
        return {name: columns[:1] for name, columns in with_words.items()} | alone

    def _meant(self, text: str) -> set[str] | None:
        """Case matters only between parts such as s and S."""
        if text in self.names:
            return {text}
        plain = folded(text)
        return self._spelt.get(plain) or self._printed.get(plain.rstrip(".,"))


def _as_printed(
    number: int, id: str, at: int, name: str, is_lone: bool, is_one_question: bool
) -> Iterator[str]:
    numbered = [f"{word}{number}" for word in ("", "q", "q.", "question")]
    labels = [f"({at + 1})"]
    for letter in ascii_lowercase[at : at + 1]:
        labels += [f"({letter})", f"{letter})", f"part {letter}", f"part ({letter})"]
        yield from (f"{start}{letter}" for start in (*numbered, f"{number}.", f"{id} "))
    for start in (id, *numbered, *[""] * is_one_question):
        yield from (f"{start}{gap}{label}" for label in labels for gap in ("", ".", ",", ":"))
        if is_lone and start:
            yield start
    yield from (f"{id}{gap}{name}" for gap in (" ", ":"))
