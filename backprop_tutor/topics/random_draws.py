"""What a generator is given, and how a fair question is drawn from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Literal, TypeVar

from backprop_tutor.errors import TutorError
from backprop_tutor.marking.fairness import Audit
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.numbers import MathError, Value, exact, is_short
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.questions.drafts import written_out
from backprop_tutor.questions.parts import ChoicePart, Option, OrderPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Activation, Loss
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.course import Course

MOST_TRIES = 1500
FRIENDLY_FIGURES = 5
_TRIES_PER_SETTLED_CHOICE = 60

Pool = Literal["weights", "biases", "x", "y", "rate"]
Item = TypeVar("Item")


class Redraw(Exception):
    """These numbers make a poor question."""


class NoFairDraw(TutorError):
    """No numbers were found that make a fair question."""


def require(condition: object, reason: str = "the numbers do not suit the question") -> None:
    if not condition:
        raise Redraw(reason)


def require_friendly(working: Working, *names: str, figures: int = FRIENDLY_FIGURES) -> None:
    """Every exact value on the way to the names is a short decimal."""
    for step in working.plan.route(names):
        value = working[step.name]
        require(not value.is_Rational or is_short(value, figures), "the answers are not short")


@dataclass(frozen=True)
class Constraints:
    """What an instructor has fixed for a generator."""

    activation: Activation | None = None
    loss: Loss | None = None
    pools: Mapping[Pool, Sequence[Value]] = field(default_factory=dict)
    usual_loss: Loss | None = None
    """Kept to wherever a generator has that choice. Unlike the others, it rules none out."""
    notation: Notation = USUAL
    is_audited: bool = True
    """If not, the caller cuts the question down, and audits what is left of it."""

    @classmethod
    def of(cls, course: Course) -> "Constraints":
        return cls(usual_loss=course.loss, notation=course.notation)

    @property
    def names(self) -> set[str]:
        fixed = {"activation": self.activation, "loss": self.loss}
        return {name for name, value in fixed.items() if value} | set(self.pools)


class Draw:
    """Seeded choices that honour an instructor's constraints."""

    def __init__(self, random: Random, constraints: Constraints) -> None:
        self.random = random
        self._constraints = constraints
        self.consulted: set[str] = set()
        self.preferred: Sequence[str] = ()
        """An activation and a loss to take, wherever there is the choice."""
        self._kept: dict[tuple[object, ...], int] = {}

    @property
    def turns_residual(self) -> bool:
        """Returns whether e is f − y. It is the only part of a notation that changes a working."""
        return self._constraints.notation.turns_residual

    def one_of(self, *items: Item) -> Item:
        return self.random.choice(items)

    def one_for_all_tries(self, *items: Item) -> Item:
        """Like one_of, but kept through redraws, so that a rarely fair case still comes up."""
        if items not in self._kept:
            self._kept[items] = self.random.randrange(len(items))
        return items[self._kept[items]]

    def number(self, options: Sequence[float], pool: Pool | None = None) -> Value:
        """One of the options, or of the instructor's numbers if the pool named has any."""
        if pool and pool in self._constraints.pools:
            self.consulted.add(pool)
            return self.random.choice(self._constraints.pools[pool])
        return exact(self.random.choice(options))

    def numbers(
        self, count: int, options: Sequence[float], pool: Pool | None = None
    ) -> tuple[Value, ...]:
        return tuple(self.number(options, pool) for _ in range(count))

    def activation(self, *allowed: Activation) -> Activation:
        return self._constrained("activation", self._constraints.activation, allowed)

    def relu_unless_told(self) -> Activation:
        """The sigmoid's values are long, so it takes a constraint to get it."""
        return self.activation("relu", "sigmoid") if self._constraints.activation else "relu"

    @property
    def is_given_numbers(self) -> bool:
        return bool(self._constraints.pools)

    def loss(self, *allowed: Loss) -> Loss:
        if (usual := self._constraints.usual_loss) and usual in allowed:
            allowed = allowed if self._constraints.loss else (usual,)
        return self._constrained("loss", self._constraints.loss, allowed)

    def _constrained(self, name: str, fixed: Item | None, allowed: Sequence[Item]) -> Item:
        if fixed is None:
            return self.one_for_all_tries(
                *([one for one in allowed if one in self.preferred] or allowed)
            )
        if fixed not in allowed:
            raise NoFairDraw(f"its {name} is never {fixed}")
        self.consulted.add(name)
        return fixed

    def choice(
        self, name: str, prompt: str, right: str, *wrong: Option, why: str, hint: str, skill: str
    ) -> ChoicePart:
        options = (Option(right), *wrong)
        part = ChoicePart(
            name=name, prompt=prompt, options=options, right=0, why=why, hint=hint, skill=skill
        )
        return part.shuffled(self.random)

    def shuffled(self, part: OrderPart) -> OrderPart:
        return part.shuffled(self.random)


Maker = Callable[[Draw], Question]
"""Drafts one kind of question. A topic's module lists its own by level, in MAKERS."""


def fair_draw(
    maker: Maker, random: Random, constraints: Constraints, tries: int = MOST_TRIES
) -> Question:
    """Returns a generator's question, with each `formula in backticks` kept on one line."""
    question = written_out(fair_draft(maker, random, constraints, tries), constraints.notation)
    return replace(question, text=unbroken(question.text))


def fair_draft(maker: Maker, random: Random, constraints: Constraints, tries: int) -> Question:
    """Returns the first draft that is fair. Its text still has placeholders."""
    reason = ""
    for attempt in range(tries):
        if attempt % _TRIES_PER_SETTLED_CHOICE == 0:
            draw = Draw(random, constraints)
        try:
            draft = maker(draw)
            if ignored := constraints.names - draw.consulted:
                raise NoFairDraw(f"it has no use for '{min(ignored)}'")
            if constraints.is_audited and (coincidence := Audit(draft).coincidence()):
                raise Redraw(coincidence)
        except (Redraw, MathError) as rejection:
            reason = str(rejection)
        else:
            return draft
    raise NoFairDraw(f"none of {tries} draws was fair; in the last, {reason}")
