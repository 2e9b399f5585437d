"""Where a mistake may be made, and how likely each of those is before any answer is seen."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from backprop_tutor.marking.diagnosis import priors
from backprop_tutor.notation.merging import Clash, merged
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.solver.mistakes import BY_ID, INNER_SLOPE_OMITTED
from backprop_tutor.solver.steps import Slip, Step

_EVERYWHERE = "everywhere"
_MOST_PLACES_TRIED_ALONE = 9
_ANY_OPERATION = "any"


class Habit(NamedTuple):
    """One form of a mistake, made in all the steps of one place. It is the same for every part."""

    mistake: str
    form: object
    scope: str = _EVERYWHERE
    place: object = None


Habits = tuple[Habit, ...]


def pair_of(one: Habit, other: Habit) -> Habits:
    return (one, other) if one.mistake < other.mistake else (other, one)


class Occurrence(NamedTuple):
    """A habit along one route."""

    slips: dict[str, Slip]
    prior: float
    is_usual: bool


def habits(
    route: Sequence[tuple[Step, Iterable[Slip]]], *, is_generated: bool
) -> dict[Habit, Occurrence]:
    """Returns every habit that the slips along a route could come from, the likeliest first."""
    found: defaultdict[Habit, dict[str, Slip]] = defaultdict(dict)
    for step, slips in route:
        for habit, slip in _habits_at(step, list(slips)):
            found[habit].setdefault(step.name, slip)
    steps, places = {step.name: step for step, _ in route}, Counter(habit[:3] for habit in found)
    timed = {symbol(name).timeless for name in steps if (symbol(name).by or symbol(name)).time}
    made = {}
    for habit, by_step in found.items():
        prior = max(_prior(slip, steps[name], is_generated) for name, slip in by_step.items())
        is_usual = prior == priors.USUAL_HABIT
        count = places[habit[:3]]
        if habit.scope == "step" and habit.place == route[-1][0].name:
            made[habit] = Occurrence(by_step, prior * priors.SHARE_OF_THE_LAST_LINE, is_usual)
        elif count <= _MOST_PLACES_TRIED_ALONE:
            made[habit] = Occurrence(
                by_step, prior * priors.SHARE_BY_SCOPE[habit.scope] / count, is_usual
            )
            # Nobody has a rare habit in just one round of an update.
            if (
                habit.scope == "step"
                and not is_usual
                and symbol(str(habit.place)).timeless in timed
            ):
                del made[habit]
    return dict(sorted(made.items(), key=lambda pair: -pair[1].prior))


def _prior(slip: Slip, step: Step, is_generated: bool) -> float:
    if _is_usual(slip, step, is_generated):
        return priors.USUAL_HABIT
    is_own = _is_in_an_own_graph(slip, step, is_generated)
    return priors.RARE_HABIT_IN_AN_OWN_GRAPH if is_own else priors.RARE_HABIT


def _is_usual(slip: Slip, step: Step, is_generated: bool) -> bool:
    if slip.is_rare and _is_in_an_own_graph(slip, step, is_generated):
        mistake = BY_ID.get(slip.mistake.id, slip.mistake)
        return not mistake.is_rare or mistake == INNER_SLOPE_OMITTED
    return not slip.is_rare


def _is_in_an_own_graph(slip: Slip, step: Step, is_generated: bool) -> bool:
    return bool(slip.nodes) and step.layer is None and not is_generated


def _habits_at(step: Step, slips: list[Slip]) -> Iterator[tuple[Habit, Slip]]:
    places: dict[str, object] = {_EVERYWHERE: None, "layer": step.layer, "skill": step.skill}
    places |= {
        "unit": (step.layer, step.unit) if step.unit is not None else symbol(step.name).timeless,
        "step": step.name,
    }
    forms: Counter[object] = Counter()
    whole: defaultdict[str, list[Slip]] = defaultdict(list)
    for slip in slips:
        mistake, kind = slip.mistake.id, slip.at or slip.is_rare
        forms[mistake, kind] += 1
        form = kind, forms[mistake, kind]
        if slip.at and len(slip.nodes) == 1:
            yield Habit(mistake, kind, "node", slip.nodes), slip
        if slip.nodes and slip.at and form[1] > 1:
            yield Habit(mistake, form, "step", step.name), slip
            continue
        yield from ((Habit(mistake, form, *place), slip) for place in places.items())
        if form[1] == 1 and slip.at != "node":
            whole[mistake].append(slip)
    for mistake, of_each_kind in whole.items():
        yield Habit(mistake, _ANY_OPERATION), _all_at_once(step, of_each_kind)


def _all_at_once(step: Step, slips: list[Slip]) -> Slip:
    """Whoever leaves out the sigmoid's slope may leave out tanh's too."""
    first, *others = [slip for slip in slips if not slip.is_rare] or slips
    for other in others:
        with suppress(Clash):
            first = first.with_formula(merged(step.formula, first.formula, other.formula))
    return first
