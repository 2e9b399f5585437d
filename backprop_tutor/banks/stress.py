"""Trying a template over many seeds, to find the draws that its author did not foresee."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from backprop_tutor.banks.faults import Place
from backprop_tutor.banks.templates import Template, UnmetCondition
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.fairness import Audit
from backprop_tutor.marking.marks import Verdict
from backprop_tutor.notation.numbers import MathError, in_full
from backprop_tutor.questions.parts import FormulaPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import NoValue, Values
from backprop_tutor.topics.drawing import MOST_TRIES, NoFairDraw, Redraw

_MOST_VALUES_SHOWN = 8


@dataclass
class _Finding:
    place: Place
    what: str
    cure: str
    is_warning: bool
    first: str
    seeds: int = 0


@dataclass
class StressTest:
    """Looks at the first numbers that each seed draws, before any are thrown back as unfair."""

    template: Template
    random: Callable[[int], Random]
    _findings: dict[str, _Finding] = field(default_factory=dict)
    _unseen: dict[Mistake, tuple[Place, str]] = field(default_factory=dict)
    _seen: set[Mistake] = field(default_factory=set)
    _example: str = ""

    def run(self, seeds: Sequence[int]) -> None:
        """Reports to the template's place."""
        seeds = seeds if self.template.varies else seeds[:1]
        for seed in seeds:
            if not self._try_seed(seed):
                break
        for finding in self._findings.values():
            often = f" It happens for {finding.seeds} of {len(seeds)} seeds." * (finding.seeds > 1)
            message = f"{finding.first}{finding.what}.{often} {finding.cure}"
            finding.place.report(message, is_warning=finding.is_warning)
        for rule, (place, example) in self._unseen.items():
            if rule not in self._seen:
                always = ", as for every seed tried" * (len(seeds) > 1)
                what = f"the wrong rule '{rule.id}' gives the right answer, or none{always}"
                place.report(f"{example}{what}. Change the rule or the numbers")

    def _found(self, place: Place, what: str, cure: str, *, is_warning: bool = False) -> None:
        finding = _Finding(place, what, cure, is_warning, self._example)
        self._findings.setdefault(what, finding).seeds += 1

    def _try_seed(self, seed: int) -> bool:
        """Whether it is worth going on to other seeds."""
        template, place = self.template, self.template.place
        try:
            question = self._first_draw(seed)
            if question is None:
                return False
            if self._is_fair(question):
                return not place.faults
        except MathError as error:
            cure = "Rule those numbers out with a condition of its own, first under 'where'"
            if isinstance(error, NoValue):
                self._found(template.place_of_step(error.name), str(error), cure)
            else:
                self._found(place, f"a condition or a 'near' has no value: {error}", cure)
            return True
        except Redraw as reason:
            self._throw_back(str(reason))
        try:
            template.question(self.random(seed))
        except NoFairDraw as error:
            self._found(place, str(error), "Give the variables other values to choose from")
            return False
        return True

    def _first_draw(self, seed: int) -> Question | None:
        random = self.random(seed)
        failures: Counter[int] = Counter()
        for _ in range(MOST_TRIES):
            values = self.template.values(random)
            try:
                return self._question(seed, values, random)
            except UnmetCondition as unmet:
                failures[unmet.index] += 1
        self._example = f"with --seed {seed}, "
        # Conditions are tried in order, so no draw got past the last one that was reached.
        here = self.template.place.at("where", max(failures))
        others = " along with those before it" * (max(failures) > 0)
        what = f"none of {MOST_TRIES:,} draws meets this condition{others}"
        self._found(here, what, "Loosen it, or change the variables")
        return None

    def _question(self, seed: int, values: Values, random: Random) -> Question:
        try:
            question = self.template.with_values(values, random)
        except UnmetCondition:
            raise
        except (MathError, Redraw):
            self._example = self._described(seed, values)
            raise
        self._example = self._described(seed, values)
        return question

    def _described(self, seed: int, values: Values) -> str:
        drawn = [name for name, pool in self.template.pools.items() if len(pool) > 1]
        shown = ", ".join(f"{n} = {in_full(values[n])}" for n in drawn[:_MOST_VALUES_SHOWN])
        return f"with --seed {seed} ({shown}), " if drawn else ""

    def _is_fair(self, question: Question) -> bool:
        if self.template.varies:
            self.template.check_stored_keys(question)
        for part in (part for part in question.parts if isinstance(part, FormulaPart)):
            if Attempt(question).mark(part, question.key(part)).verdict is not Verdict.CORRECT:
                what = f"the key of {part.name} has no value, or cannot be typed in its symbols"
                self._found(self.template.place_of_step(part.name), what, "Change the formula")
        audit = Audit(question)
        coincidence = audit.coincidence() if self.template.varies else None
        if rules := self.template.wrong_rules(question):
            self._seen.update(audit.tested())
        for rule, place in rules.items():
            self._unseen.setdefault(rule, (place, self._example))
        if coincidence:
            self._throw_back(coincidence)
        return not coincidence

    def _throw_back(self, reason: str) -> None:
        cure = "Such numbers are drawn again, so no student meets them"
        self._found(self.template.place, reason, cure, is_warning=True)
