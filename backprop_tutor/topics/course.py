"""Which topics a student is taught, in what order, and under which conventions."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from random import Random
from typing import Literal

from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.topics.index import TOPICS

SquaredLoss = Literal["squared", "half-squared"]

_HAND_BACKPROP = ("forward", "backprop", "gd-step")
_WEIGHT_OF_HAND_BACKPROP = 4


@dataclass(frozen=True)
class Course:
    name: str
    title: str
    weights: Mapping[str, float]
    """Of each topic, in teaching order."""
    loss: SquaredLoss | None = None
    notation: Notation = USUAL
    exam_date: date | None = None

    @property
    def topics(self) -> list[str]:
        return list(self.weights)

    def needs(self, topic: str) -> list[str]:
        """The prerequisites that the course teaches before it."""
        earlier = self.topics[: self.topics.index(topic)]
        return [needed for needed in TOPICS[topic].needs if needed in earlier]

    def spread(self, size: int, seed: int, examined: Mapping[str, int] | None = None) -> list[str]:
        """A topic for each question of a paper. None comes twice until all have come once.

        A topic whose weight earns a whole question is on every paper. The other places go to those
        that have been `examined` least for their weight, and then by a weighted lot.
        """
        weights, before = self.weights, examined or {}
        random, total = Random(f"{seed}/topics"), sum(weights.values())
        lots = {topic: random.expovariate(weight) for topic, weight in weights.items()}

        def turn(topic: str) -> tuple[bool, float, float]:
            weight = weights[topic]
            return size * weight < total, before.get(topic, 0) / weight, lots[topic]

        places = dict.fromkeys(sorted(weights, key=turn)[:size], 1)
        for _ in range(size - len(places)):
            places[min(places, key=lambda topic: (places[topic] + 0.5) / weights[topic])] += 1
        rounds = range(max(places.values()))
        return [topic for at in rounds for topic in weights if places.get(topic, 0) > at]


EVERY_TOPIC = Course(
    "all",
    "Every topic",
    {topic: _WEIGHT_OF_HAND_BACKPROP if topic in _HAND_BACKPROP else 1 for topic in TOPICS},
)
