"""Finding a slip that the answer alone does not show, by asking earlier steps."""

from contextlib import suppress

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.marks import Cause, Mark
from backprop_tutor.marking.numbers import causes_of
from backprop_tutor.marking.outcomes import Outcomes
from backprop_tutor.marking.precision import typed_number
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.numbers import MathError
from backprop_tutor.questions.parts import NumberPart, ask

MOST_PROBES = 6


class SlipSearch:
    """Starts from a wrong answer. Ask each `probe` and `tell` the mark, until there is none."""

    def __init__(self, attempt: Attempt, part: NumberPart, mark: Mark) -> None:
        self._attempt = attempt
        self._probes_left = MOST_PROBES
        self._first = part, mark
        self.part, self.mark = part, mark
        """The earliest step known to be wrong."""

    @property
    def causes(self) -> list[Cause]:
        """The mistakes that still fit."""
        return causes_of(self._attempt.fitting(self.part, self.mark))

    @property
    def unchecked(self) -> list[str]:
        """The earlier steps that the slip could still be in."""
        cells = self.part.quantity.cells
        route = self._attempt.question.working.plan.route(cells, self._attempt.known)
        return [step.name for step in route if step.name not in cells]

    def probe(self) -> NumberPart | None:
        unchecked = self.unchecked
        if not unchecked or not self._probes_left or len(self.causes) == 1:
            return None
        if fitting := self._attempt.fitting(self.part, self.mark):
            for name in unchecked:
                if len({typed_number(outcome.values[name]) for outcome in fitting}) > 1:
                    return ask(name)
            return None
        return ask(self._halfway(unchecked))

    def _halfway(self, unchecked: list[str]) -> str:
        """The step whose answer, right or wrong, rules out the most."""
        if len(unchecked) > 200:
            return unchecked[len(unchecked) // 2]
        plan, known = self._attempt.question.working.plan, self._attempt.known
        half = (len(unchecked) + 1) / 2
        return min(reversed(unchecked), key=lambda name: abs(len(plan.route([name], known)) - half))

    def explains_the_first_answer(self) -> bool:
        """Whether the right method leads there from the earliest wrong step."""
        part, mark = self._first
        known = self._attempt.question.supplied.union(self.mark.values)
        outcomes = Outcomes(self._attempt.question, part, known)
        with suppress(MathError):
            typed = list(map(typed_number, mark.values.values()))
            return outcomes.method({}, self.mark.values).accepts(typed)
        return False

    def tell(self, probe: NumberPart, mark: Mark) -> None:
        self._probes_left -= 1
        if mark.verdict is Verdict.WRONG:
            self.part, self.mark = probe, mark
