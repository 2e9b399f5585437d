"""Trying a template over many seeds, to find the draws that its author did not foresee."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import NamedTuple

from backprop_tutor.banks.entries.templates import UNTYPEABLE_CURE, Template, UnmetCondition
from backprop_tutor.banks.reading.faults import Place
from backprop_tutor.marking.fairness import Audit
from backprop_tutor.notation.numbers import MathError, in_full
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import NoValue, Values
from backprop_tutor.topics.random_draws import MOST_TRIES, NoFairDraw, Redraw

_MOST_VALUES_SHOWN = 8


class _Finding(NamedTuple):
    place: Place
    what: str
    cure: str
    is_warning: bool = False
    is_final: bool = False
    """Whether more seeds would only take long to find the same."""


class StressTest:
    """Looks at the first numbers that each seed draws, before any are thrown back as unfair."""

    def __init__(self, template: Template, random: Callable[[int], Random]) -> None:
        self._template = template
        self._place = template.place
        self._random = random
        self._values: Values = {}

    def run(self, seeds: Sequence[int]) -> None:
        """Reports to the template's place."""
        first: dict[tuple[int, str], tuple[_Finding, str]] = {}
        counts: Counter[tuple[int, str]] = Counter()
        tried = 0
        for seed in seeds if self._template.varies else seeds[:1]:
            tried += 1
            findings = list(self._findings(seed))
            for finding in findings:
                first.setdefault(
                    key := (finding.place.line, finding.what), (finding, self._at(seed))
                )
                counts[key] += 1
            if self._place.faults or any(finding.is_final for finding in findings):
                break
        for key, (finding, example) in first.items():
            often = f" It happens for {counts[key]} of {tried} seeds." * (counts[key] > 1)
            message = f"{example}{finding.what}.{often} {finding.cure}"
            finding.place.report(message, is_warning=finding.is_warning)

    def _at(self, seed: int) -> str:
        if not self._template.varies:
            return ""
        drawn = [name for name in self._values if len(self._template.pools[name]) > 1]
        shown = ", ".join(f"{n} = {in_full(self._values[n])}" for n in drawn[:_MOST_VALUES_SHOWN])
        return f"with --seed {seed} ({shown}), " if shown else f"with --seed {seed}, "

    def _findings(self, seed: int) -> Iterator[_Finding]:
        try:
            yield from self._examined(self._first_draw(self._random(seed)))
        except UnmetCondition as unmet:
            others = " along with those before it" * (unmet.index > 0)
            what = f"none of {MOST_TRIES:,} draws meets this condition{others}"
            here = self._place.at("where", unmet.index)
            yield _Finding(here, what, "Loosen it, or change the variables", is_final=True)
        except MathError as error:
            cure = "Rule those numbers out with a condition of its own, first under 'where'"
            if isinstance(error, NoValue):
                yield _Finding(self._template.place_of_step(error.name), str(error), cure)
            else:
                yield _Finding(self._place, f"a condition or a 'near' has no value: {error}", cure)
        except Redraw as reason:
            yield self._thrown_back(str(reason), seed)

    def _first_draw(self, random: Random) -> Question:
        furthest = 0
        for _ in range(MOST_TRIES):
            self._values = self._template.values(random)
            try:
                return self._template.with_values(self._values, random)
            except UnmetCondition as unmet:
                furthest = max(furthest, unmet.index)
        self._values = {}
        raise UnmetCondition(furthest)

    def _examined(self, question: Question) -> Iterator[_Finding]:
        template, audit = self._template, Audit(question)
        coincidence = None
        if template.varies:
            for place, what in template.untypeable_keys(question):
                yield _Finding(place, what, UNTYPEABLE_CURE)
            template.check_stored_keys(question)
            coincidence = audit.coincidence()
        for rule, place in template.wrong_rules(question).items():
            if rule in audit.tested():
                continue
            what = f"the wrong rule '{rule.id}' gives the right answer, or none"
            if not template.varies or rule not in self._rules_that_can_show:
                always = ", as for every draw tried" * template.varies
                yield _Finding(
                    place, what + always, "Change the rule or the numbers", is_final=True
                )
                return
            if not coincidence:
                cure = "Unless that is meant, rule those numbers out under 'where'"
                yield _Finding(place, what, cure, is_warning=True)
        if coincidence:
            raise Redraw(coincidence)

    @cached_property
    def _rules_that_can_show(self) -> set[Mistake]:
        template, random = self._template, Random(0)
        shown: set[Mistake] = set()
        for _ in range(MOST_TRIES):
            with suppress(Redraw, MathError):
                question = template.with_values(template.values(random), random)
                shown.update(Audit(question).tested())
                if shown.issuperset(template.wrong_rules(question)):
                    break
        return shown

    def _thrown_back(self, reason: str, seed: int) -> _Finding:
        try:
            self._template.question(self._random(seed))
        except NoFairDraw as error:
            cure = "Give the variables other values to choose from"
            return _Finding(self._place, str(error), cure, is_final=True)
        cure = "Such numbers are drawn again, so no student meets them"
        return _Finding(self._place, reason, cure, is_warning=True)
