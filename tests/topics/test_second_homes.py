"""A fixed question is asked once in a sitting, so following up its mistakes takes another."""

import pytest

from backprop_tutor.banks.builtin.deck import Deck
from backprop_tutor.banks.builtin.drills import Drills, Gap, mistakes_in
from backprop_tutor.banks.builtin.files import written_entries
from backprop_tutor.topics.index import LEVELS, TOPICS


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("topic", TOPICS)
def test_every_mistake_of_a_fixed_question_has_another_home_in_its_topic_and_level(topic, level):
    deck, entries = Deck(topic, level, "homes"), written_entries(topic, level)
    fixed = [deck.candidate(kind) for kind in entries if "variables" not in entries[kind].node]
    alone = []
    for missed in fixed:
        for mistake in mistakes_in(missed):
            gap = Gap((mistake,), topic, missed.kind, missed=missed)
            other = Drills("homes").for_gap(gap, [topic], level)
            if not other or other.kind == missed.kind or mistake not in mistakes_in(other):
                alone.append((missed.kind, mistake))
    assert alone == []
