"""An exam's questions. Those of a long paper are drawn only as they are reached."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from backprop_tutor.banks.bank import bank_of_topics
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.questions.question import Question
from backprop_tutor.topics.course import EVERY_TOPIC, SquaredLoss

_RISING_LEVELS = (2, 3, 3)
# A paper of this length can say what it is worth, with no wait that is felt.
_MOST_DRAWN_AT_ONCE = 20


@dataclass(frozen=True)
class PaperRecipe:
    """All that a paper of built-in questions is drawn from."""

    topics: Sequence[str]
    level: int | None
    size: int
    seed: int
    loss: SquaredLoss | None

    def questions(self, notation: Notation) -> Iterator[Question]:
        course = replace(EVERY_TOPIC, loss=self.loss, notation=notation)
        return bank_of_topics(
            self.topics, self.level, self.size, self.seed, _RISING_LEVELS, course
        ).questions()


class ExamPaper:
    """With a recipe, the questions that are `drawn` already stand in place of its first ones."""

    def __init__(
        self, drawn: Sequence[Question], notation: Notation, recipe: PaperRecipe | None = None
    ) -> None:
        self.drawn, self.notation, self.recipe = list(drawn), notation, recipe
        self._size = recipe.size if recipe else len(drawn)
        self._to_come: Iterator[Question] = iter(())
        if recipe and not self.is_whole:
            self._to_come = recipe.questions(notation)
            deque(islice(self._to_come, len(drawn)), maxlen=0)
        self._draw_up_to(self._size if self._size <= _MOST_DRAWN_AT_ONCE else 1)

    @property
    def is_whole(self) -> bool:
        return len(self.drawn) == self._size

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, at: int) -> Question:
        self._draw_up_to(at + 1)
        return self.drawn[at]

    def __iter__(self) -> Iterator[Question]:
        return map(self.__getitem__, range(self._size))

    def _draw_up_to(self, count: int) -> None:
        self.drawn += islice(self._to_come, max(0, count - len(self.drawn)))
