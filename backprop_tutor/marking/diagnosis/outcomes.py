"""Where a part's route leads: by the right method, with a habit, or with two."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache
from math import isfinite

from backprop_tutor.marking.diagnosis.routes import Route, Slips, key_of
from backprop_tutor.marking.lines import Lines
from backprop_tutor.marking.marks import Cause
from backprop_tutor.marking.precision import Method
from backprop_tutor.notation.compiling import compiled, quietly
from backprop_tutor.notation.floats import as_float as estimate
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.intervals import Interval
from backprop_tutor.notation.merging import Clash
from backprop_tutor.notation.numbers import MathError, Value, is_short
from backprop_tutor.notation.precision import USUAL_FIGURES
from backprop_tutor.questions.explaining import listed
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Slip, Step
from backprop_tutor.solver.working import Values, varied

_MOST_LINES_COMPARED = 8
_NOISE = 1e-11
_NEAR_MISS = 0.25


class Outcome:
    """One way through, with the slips of none, one or two habits.

    Its `numbers` are estimates. It is worked out exactly only if they come close to an answer.
    """

    def __init__(self, start: "Outcomes", made: Sequence[Slips], numbers: Sequence[float]) -> None:
        self._start, self._made, self.numbers = start, made, numbers

    def differs(self, other: "Outcome", share: float = _NOISE) -> bool:
        pairs = zip(self.numbers, other.numbers, strict=True)
        return any(abs(mine - theirs) > share * abs(theirs) for mine, theirs in pairs)

    def is_near(self, typed: Sequence[Decimal]) -> bool:
        pairs = zip(self.numbers, map(float, typed), strict=True)
        return all(abs(number - mine) <= _NEAR_MISS * abs(mine) for mine, number in pairs)

    @cached_property
    def is_astray(self) -> bool:
        return self.differs(self._start.right)

    @property
    def slips(self) -> list[Slip]:
        return [slip for slips in self._made for slip in slips.values()]

    @cached_property
    def swaps(self) -> dict[str, Formula]:
        return {name: slip.formula for name, slip in self._start.together(self._made).items()}

    @cached_property
    def values(self) -> Values:
        return self._start.worked(self.swaps)

    @cached_property
    def method(self) -> Method:
        return self._start.method(self.values, self.swaps)

    def changed_lines(self) -> dict[str, float]:
        return self._start.changed_lines(self._made)

    def causes(self, cell: str | None = None) -> tuple[Cause, ...]:
        """Each explained with the numbers of its first line that matters, to one cell or to all."""
        return tuple(self._cause(at, cell) for at in range(len(self._made)))

    def _cause(self, at: int, cell: str | None) -> Cause:
        start, slips = self._start, self._made[at]
        changed = [name for name in self.changed_lines() if name in slips]
        places = [start.cells.index(cell)] if cell else range(len(start.cells))

        def matters(name: str) -> bool:
            rest = {other: slip for other, slip in slips.items() if other != name}
            other = start.of(*self._made[:at], rest, *self._made[at + 1 :])
            return not other or any(other.numbers[c] != self.numbers[c] for c in places)

        telling = [*filter(matters, changed[:_MOST_LINES_COMPARED])] if changed[1:] else []
        step, *others = telling or (changed or [*slips])[:1]
        says = start.working.filled(slips[step].says, start.pinned)
        if others and len(places) == 1 and len(changed) <= _MOST_LINES_COMPARED:
            labels = list(map(start.working.notation.label, others))
            says += f" The same slip is in {listed(labels)}."
        return Cause(slips[step].mistake, says, step)


class Outcomes:
    """For one part, from the steps that are known, with the student's own for those `pinned`.

    Raises MathError if those values lead nowhere.
    """

    def __init__(self, question: Question, part: NumberPart, route: Route, pinned: Values) -> None:
        self.working, self.part, self.route, self.pinned = question.working, part, route, pinned
        self.cells = part.quantity.cells
        self._steps = [step for step in route.steps if step.name not in pinned]
        self._values = varied(self.working.values, self._steps, pinned, {})
        self.right = Outcome(self, (), [estimate(self._values[cell]) for cell in self.cells])
        self._found: dict[object, Outcome | None] = {(): self.right}

    def method(
        self, values: Values, swaps: Mapping[str, Formula], accepted: Values | None = None
    ) -> Method:
        """The student may use the values `accepted` too, and may have kept more of those pinned."""
        rounded = {n: v for n, v in self.pinned.items() if not is_short(v, USUAL_FIGURES - 1)}
        own = {name: Interval.of(value) for name, value in {**(accepted or {}), **rounded}.items()}
        return Method(self.part, Lines(self.working, self._steps, values, own, swaps))

    def of(self, *made: Slips) -> Outcome | None:
        """None if the habits lead to no value, or cannot both be made."""
        made = tuple(slips for slips in made if slips)
        if (key := tuple(map(key_of, made))) not in self._found:
            self._found[key] = self.tried(*made)
        return self._found[key]

    def tried(self, *made: Slips) -> Outcome | None:
        """Like `of`, for one of thousands that are not worth keeping."""
        with suppress(Clash):
            values = self._estimated(self.together(made))
            numbers = [float(values[cell]) for cell in self.cells]
            return Outcome(self, made, numbers) if all(map(isfinite, numbers)) else None
        return None

    def together(self, made: Sequence[Slips]) -> Slips:
        if len(made) < 2:
            return made[0] if made else {}
        one, other = made
        both = {
            name: self.route.both(name, one[name], other[name])
            for name in one.keys() & other.keys()
        }
        return {**one, **other, **both}

    def _estimated(self, slips: Slips) -> Mapping[str, float]:
        values, changed = self._estimates.copy(), set[str]()
        with quietly():
            for step in self._steps_of_slips:
                if step.name in slips or not changed.isdisjoint(step.formula.names):
                    values[step.name] = float(compiled(slips.get(step.name, step).formula)(values))
                    changed.add(step.name)
        return values

    def changed_lines(self, made: Sequence[Slips]) -> dict[str, float]:
        """In order, with their estimates."""
        values, right = self._estimated(self.together(made)), self._estimates
        names = (step.name for step in self._steps_of_slips)
        return {n: values[n] for n in names if abs(values[n] - right[n]) > _NOISE * abs(right[n])}

    @cached_property
    def _estimates(self) -> "_Estimates":
        return _Estimates(self._before_slips)

    def worked(self, swaps: Mapping[str, Formula]) -> Values:
        """The right values, if only an estimate of the wrong ones exists."""
        with suppress(MathError):
            if swaps:
                return varied(self._before_slips, self._steps_of_slips, {}, swaps)
        return self._values

    @cached_property
    def _steps_of_slips(self) -> list[Step]:
        return [step for step in self.route.steps_of_slips if step.name not in self.pinned]

    @cached_property
    def _before_slips(self) -> Values:
        return varied(self.working.values, self._steps_of_slips, self.pinned, {})

    @cached_property
    def by_usual_mistake(self) -> dict[Outcome, float]:
        """With their chances, the likeliest first, leaving out those that make no difference."""
        found: dict[Outcome, float] = {}
        for made in self.route.usual_habits.values():
            if (outcome := self.of(made.slips)) and outcome.is_astray:
                found.setdefault(outcome, made.chance)
        return found


class _Estimates(dict[str, float]):
    """Made as they are needed, since a slip may use any value."""

    def __init__(self, values: Values, original: "_Estimates | None" = None) -> None:
        super().__init__(original or {})
        self._values, self._original = values, self if original is None else original

    def __missing__(self, name: str) -> float:
        self._original[name] = found = estimate(self._values[name])
        return found

    def copy(self) -> "_Estimates":
        return _Estimates(self._values, self)


@lru_cache(maxsize=128)
def outcomes_of(
    question: Question, part: NumberPart, route: Route, pins: tuple[tuple[str, Value], ...]
) -> Outcomes | None:
    """Shared by all who come to a part with the same values."""
    with suppress(MathError):
        return Outcomes(question, part, route, dict(pins))
    return None
