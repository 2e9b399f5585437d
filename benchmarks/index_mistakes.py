"""Rewrites question_bank/mistakes.json, by drawing from every kind of question."""

import json
from random import Random

from backprop_tutor.banks.builtin.deck import Deck, generators, kinds
from backprop_tutor.banks.builtin.drills import drill_in, mistakes_in
from backprop_tutor.banks.builtin.mistake_index import INDEX_FILE, PLAIN_SLIPS
from backprop_tutor.questions.question import Question
from backprop_tutor.topics.extra_drills import EXTRAS
from backprop_tutor.topics.index import LEVELS, TOPICS
from backprop_tutor.topics.random_draws import Constraints, fair_draw

DRAWS = 24


def shown_in(questions: list[Question]) -> str:
    shown: set[str] = set()
    for question in questions:
        untried = mistakes_in(question).keys() - shown - PLAIN_SLIPS.keys()
        shown |= {mistake for mistake in untried if drill_in(question, mistake)}
    return " ".join(sorted(shown))


def main() -> None:
    index: dict[str, str] = {}
    written: dict[str, str] = {}
    for topic in TOPICS:
        for level in LEVELS:
            deck = Deck(topic, level, "index")
            for kind in kinds(topic, level):
                drawn = [deck.candidate(kind) for _ in range(DRAWS)]
                listing = index if kind in generators(topic, level) else written
                listing[f"{topic}/{level}/{kind}"] = shown_in(drawn)
    for (topic, level, kind), maker in EXTRAS.items():
        drawn = [fair_draw(maker, Random(seed), Constraints()) for seed in range(DRAWS)]
        index[f"{topic}/{level}/{kind}"] = shown_in(drawn)
    INDEX_FILE.write_text(json.dumps(index | written, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
