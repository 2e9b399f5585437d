"""Which kinds of question can test each mistake. Reading it loads no maths."""

import json
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

import question_bank
from backprop_tutor.errors import TutorError

INDEX_FILE = Path(question_bank.__file__).with_name("mistakes.json")

PLAIN_SLIPS = {
    "sign-slip": "Decide each answer's sign first, by counting the minus signs, and then its size.",
    "point-moved": "Estimate each answer's size before you work it out.",
    "digits-swapped": "Read each number back from your paper before you go on.",
    "arithmetic-slip": "Write the line with its numbers in. You may type that sum as your answer.",
    "wrong-number-used": "Write the formula in letters, then look up each letter in turn.",
    "factor-omitted": "Count the factors in the formula, and then in your line.",
    "term-omitted": "Count the terms in the formula, and then in your line.",
    "term-sign": "Put every negative number in brackets before you add up.",
    "added-for-multiplied": "Multiply along a path. Add only where paths or terms meet.",
}
"""They can be made in any line. Each has a habit that guards against it."""

_LONG_SUMS = ("forward/2/whole-pass", "backprop/2/along-the-chain", "gd-step/2/update-everything")
_MOST_SUGGESTED = 4


class Home(NamedTuple):
    topic: str
    level: int
    kind: str


@cache
def _index() -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for home, mistakes in json.loads(INDEX_FILE.read_bytes()).items():
        for mistake in mistakes.split():
            index.setdefault(mistake, []).append(home)
    return index | {slip: list(_LONG_SUMS) for slip in PLAIN_SLIPS}


def indexed_mistakes() -> list[str]:
    return sorted(_index())


def homes_of(mistake: str) -> list[Home]:
    """In teaching order, with drawn questions before written ones."""
    paths = (home.split("/") for home in _index().get(mistake, ()))
    return [Home(topic, int(level), kind) for topic, level, kind in paths]


def unknown_mistake(typed: str, known: list[str], where: str, otherwise: str) -> TutorError:
    typed = typed[:100]
    containing = [name for name in known if typed in name and "." not in name]
    close = get_close_matches(typed, known, _MOST_SUGGESTED, cutoff=0.7)
    near = ", ".join(list(dict.fromkeys([*close[:1], *containing, *close]))[:_MOST_SUGGESTED])
    cure = f"Did you mean {near}?" if near else otherwise
    return TutorError(f"No question {where} tests a mistake '{typed}'. {cure}")
