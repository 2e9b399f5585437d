"""Questions that test one slip and little else: after a miss, for a habit, or on request."""

import operator
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from math import isclose
from random import Random

from backprop_tutor.banks.builtin.deck import Deck, fingerprint, kinds
from backprop_tutor.banks.builtin.mistake_index import PLAIN_SLIPS, Home, homes_of
from backprop_tutor.marking.fairness import Audit
from backprop_tutor.notation.floats import as_float
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.numbers import MathError, sign
from backprop_tutor.questions.kinds import whole_kind
from backprop_tutor.questions.narrowing import narrowed, route_to
from backprop_tutor.questions.parts import ChoicePart, FormulaPart, OrderPart, Part
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Activation, Graph, Loss, Network
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.topics.course import EVERY_TOPIC, Course
from backprop_tutor.topics.extra_drills import EXTRAS
from backprop_tutor.topics.index import LEVELS
from backprop_tutor.topics.random_draws import Constraints, NoFairDraw, fair_draw

_DRAWS_TO_MATCH_A_MISS = 40
_DRAWS_TO_BETTER_A_MATCH = 6
"""Once one tests the slip in the same form, only its signs can come closer."""
_MOST_STALE_DRAWS = 8
_DRAWS_TO_FIND_A_MISTAKE = 96
_MOST_HOMES_TRIED = 6
_TOO_NEAR = 0.02
_TRAITS_OF_FORM = 4


@dataclass(frozen=True)
class Gap:
    """What went wrong, as far as it is known."""

    mistakes: tuple[str, ...] = ()
    """Each that may have been the cause, the likeliest first."""
    topic: str = ""
    kind: str = ""
    part: str = ""
    suspects: frozenset[str] = frozenset()
    """The steps that the slip may be in. With none, any on the way to the part."""
    missed: Question | None = None
    fitting: tuple[tuple[str, Formula], ...] = ()
    """Each step and wrong formula that gives the answer that was typed."""
    activation: Activation | None = None

    @property
    def rules(self) -> list[str]:
        """A plain slip needs no special numbers to show."""
        return [mistake for mistake in self.mistakes if mistake not in PLAIN_SLIPS]


def mistakes_in(question: Question, part: Part | None = None) -> dict[str, Mistake]:
    """Those that are listed for the question or one part of it, whether or not they would show."""
    found: list[Mistake | None] = []
    for one in [part] if part else question.parts:
        found += [slip.mistake for step in route_to(question, one) for slip in step.slips]
        if isinstance(one, ChoicePart):
            found += [option.mistake for option in one.options]
        elif isinstance(one, OrderPart):
            found += [wrong.mistake for wrong in one.misorders]
        elif isinstance(one, FormulaPart):
            found += [slip.mistake for slip in one.slips]
    return {mistake.id: mistake for mistake in found if mistake}


def drill_in(question: Question, mistake: str) -> Question | None:
    """The first step or part of the question at which the mistake would show."""
    if mistake in question.excused:
        return None
    for part in question.parts:
        if mistake in mistakes_in(question, part):
            route = route_to(question, part)
            steps = [s.name for s in route if any(x.mistake.id == mistake for x in s.slips)]
            for suspects in [[name] for name in steps] or [[]]:
                if Audit(drill := narrowed(question, part, suspects)).would_show(mistake):
                    return drill
    return None


class Drills:
    """It repeats nothing that is in `seen`, and adds to it."""

    def __init__(self, seed: str, course: Course = EVERY_TOPIC, seen: set[int] | None = None):
        self._seed, self._course = seed, course
        self._seen = set() if seen is None else seen
        self._decks: dict[tuple[str, int, Loss | None], Deck] = {}
        self._random = Random(f"{seed}/drills")

    def for_gap(
        self, gap: Gap, topics: Sequence[str], level: int | None = None, *, stepwise: bool = False
    ) -> Question | None:
        """From the same kind of question if it can be, or else from another in these topics."""
        if gap.missed:
            self._seen.add(hash(fingerprint(gap.missed)))
        levels = [level] if level else LEVELS
        own = [Home(gap.topic, at, whole_kind(gap.kind)) for at in levels if gap.topic]
        own = list(filter(_exists, own))
        if own and gap.part and (drill := self._like_the_miss(own[0], gap, stepwise)):
            return drill
        for mistake in gap.rules[:1] if gap.part else gap.mistakes[:1]:
            others = [h for h in homes_of(mistake) if h.topic in topics and h.level in levels]
            missed_at = gap.missed.level if gap.missed else None
            others.sort(key=lambda home: (home.topic != gap.topic, home.level != missed_at))
            return self.testing(mistake, [*own, *others], gap)
        return None

    def testing(
        self, mistake: str, homes: Sequence[Home], gap: Gap | None = None, *, whole: bool = False
    ) -> Question | None:
        tried = list(islice(filter(_exists, dict.fromkeys(homes)), _MOST_HOMES_TRIED))
        for home in tried:
            draws = _DRAWS_TO_FIND_A_MISTAKE // len(tried)
            for question in self._candidates(home, gap or Gap(), draws, is_audited=True):
                if mistake in PLAIN_SLIPS:
                    return self._taken(question, question)
                if whole and Audit(question).would_show(mistake):
                    return self._taken(question, _setting_out_to_test(question, mistake))
                drill = None if whole else drill_in(question, mistake)
                if drill and self._is_new(drill) and _is_fair(drill):
                    return self._taken(question, _setting_out_to_test(drill, mistake))
        return None

    def _like_the_miss(self, home: Home, gap: Gap, stepwise: bool) -> Question | None:
        model = gap.missed and _cut_down(gap.missed, gap)
        best: tuple[tuple[bool, ...], Question, Question] | None = None
        stale, last_draw = 0, _DRAWS_TO_MATCH_A_MISS
        for count, question in enumerate(self._candidates(home, gap, last_draw, is_audited=False)):
            if count > last_draw or stale > _MOST_STALE_DRAWS:
                break
            if gap.rules and not model:
                drill = drill_in(question, gap.rules[0])
            else:
                drill = _cut_down(question, gap, stepwise)
            # A formula or a choice may be the same whatever the numbers.
            stale = stale + 1 if drill and not self._is_new(drill) else 0
            if not drill or stale:
                continue
            try:
                shown = list(map(Audit(drill).would_show, gap.rules))
                same = _likeness(drill, model) if model else ()
            except MathError:
                continue
            if shown and not shown[0]:
                continue
            shown += [_changes_an_answer(drill, *wrong) for wrong in gap.fitting]
            likeness = (*same[:_TRAITS_OF_FORM], *shown, *same[_TRAITS_OF_FORM:])
            # The audit costs the most, so it is kept for a draw that would be the best so far.
            if (best and likeness <= best[0]) or not _is_fair(drill):
                continue
            best = likeness, question, drill
            if all(likeness):
                break
            if all((*same[:_TRAITS_OF_FORM], *shown)):
                last_draw = min(last_draw, count + _DRAWS_TO_BETTER_A_MATCH)
        return self._taken(best[1], best[2]) if best else None

    def _candidates(
        self, home: Home, gap: Gap, most: int, *, is_audited: bool
    ) -> Iterator[Question]:
        """New questions, under the conventions of the one that was missed."""
        problem = gap.missed.problem if gap.missed else None
        loss: Loss | None = self._course.loss
        activation = gap.activation
        if isinstance(problem, Network):
            loss, activation = problem.loss, problem.layers[0].activation
        repeats = 0
        with suppress(NoFairDraw):
            for _ in range(most):
                question = self._drawn(home, loss, activation, is_audited)
                if self._is_new(question):
                    yield question
                elif (repeats := repeats + 1) > most // 2:
                    return

    def _drawn(
        self, home: Home, loss: Loss | None, activation: Activation | None, is_audited: bool
    ) -> Question:
        topic, level, kind = home
        constraints = Constraints(usual_loss=loss, notation=self._course.notation)
        if home in EXTRAS:
            question = fair_draw(EXTRAS[home], self._random, constraints)
            return replace(question, topic=topic, level=level, kind=kind)
        if (topic, level, loss) not in self._decks:
            seed = f"{self._seed}/drills/{loss}"
            self._decks[topic, level, loss] = Deck(topic, level, seed, constraints)
        return self._decks[topic, level, loss].candidate(kind, activation, is_audited=is_audited)

    def _is_new(self, question: Question) -> bool:
        return hash(fingerprint(question)) not in self._seen

    def _taken(self, whole: Question, drill: Question) -> Question:
        self._seen.update(hash(fingerprint(question)) for question in (whole, drill))
        return drill


def _exists(home: Home) -> bool:
    return home in EXTRAS or home.kind in kinds(home.topic, home.level)


def _cut_down(question: Question, gap: Gap, stepwise: bool = False) -> Question | None:
    """To the part of the gap's name, or else to the one that has such a step on its way."""
    named = [part for part in question.parts if part.name == gap.part]
    passing = (p for p in question.parts if any(s.name == gap.part for s in route_to(question, p)))
    part = named[0] if named else next(passing, None)
    return narrowed(question, part, gap.suspects, stepwise=stepwise) if part else None


def _is_fair(drill: Question) -> bool:
    with suppress(MathError):
        return not Audit(drill).coincidence()
    return False


def _changes_an_answer(drill: Question, step: str, formula: Formula) -> bool:
    with suppress(MathError, KeyError):
        values = drill.working.replayed(drill.route, swaps={step: formula})
        pairs = ((as_float(values[cell]), as_float(drill.working[cell])) for cell in drill.asked)
        return not all(isclose(wrong, right, rel_tol=_TOO_NEAR) for wrong, right in pairs)
    return False


def _likeness(drill: Question, model: Question) -> tuple[bool, ...]:
    """What it has in common with what was missed, first in form and then in its numbers."""

    def traits(question: Question) -> tuple[object, ...]:
        signs = [sign(question.working[step.name]) for step in question.route]
        return (
            [step.name for step in question.route],
            [step.formula for step in question.route],
            [part.key for part in question.parts if isinstance(part, FormulaPart)],
            question.problem.nodes if isinstance(question.problem, Graph) else None,
            list(map(bool, signs)),
            signs[-1:],
        )

    return tuple(map(operator.eq, traits(drill), traits(model)))


def _setting_out_to_test(question: Question, mistake: str) -> Question:
    """A rare mistake becomes a usual one, so that it is named readily and exports keep it."""
    slips = ((step, slip) for step in question.route for slip in step.slips)
    rare = {s.name: s.testing(x.mistake) for s, x in slips if x.mistake.id == mistake and x.is_rare}
    if not rare or any(mistake == usual.id for usual in Audit(question).tested()):
        return question
    with suppress(KeyError):  # A rare slip may need a value that this working lacks.
        if _is_fair(
            promoted := replace(question, working=question.working.extended(*rare.values()))
        ):
            return promoted
    return question
