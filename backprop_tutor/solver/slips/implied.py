"""The slips of a formula that someone wrote out, found from the operations that it has."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from backprop_tutor.notation.formula import (
    UNITY,
    Formula,
    Name,
    Op,
    add,
    call,
    factored,
    operands,
    substitute,
)
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.merging import Clash, has_factors, merged
from backprop_tutor.notation.numbers import sign
from backprop_tutor.notation.operations import OPERATIONS
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import PathLink, chains_of
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.slips.wrong_slopes import wrong_links
from backprop_tutor.solver.slips.wrong_values import value_slips
from backprop_tutor.solver.steps import Slip, Step
from backprop_tutor.solver.working import Plan

_RATES = ("eta", "lr", "alpha", "rate")
_NO_ROLES = Roles({})


def implied_slips(step: Step, plan: Plan) -> Iterator[Slip]:
    """Its operations' wrong values, and the wrong forms of any other step's slope that it has."""
    if any(slip.at for slip in step.slips):
        return
    slips = list(value_slips(step.formula, _NO_ROLES))
    slips += update_slips(step.formula)
    links = (link for name in step.formula.names for link in _links_by_name(plan).get(name, ()))
    for link in dict.fromkeys(links):
        if _has_slope(step.formula, link, symbol(step.name).is_gradient):
            slips += _slope_slips(step, link)
    listed = {step.formula, *(slip.formula for slip in step.slips)}
    yield from (slip.as_rare() for slip in slips if slip.formula not in listed)


@lru_cache(maxsize=16)
def _links_by_name(plan: Plan) -> dict[str, list[PathLink]]:
    """The functions and powers in a plan, under a name that their slopes use."""
    found = defaultdict(list)
    for step in map(_with_sigmoid_named, plan.steps.values()):
        if any(_is_curved(part) for part in step.formula.walk()):
            chains = chains_of(step, step.formula.names).values()
            for link in dict.fromkeys(link for each in chains for chain in each for link in chain):
                if _is_curved(link.applied) and link.slope.names:
                    found[link.slope.names[0]].append(link)
    return found


def _with_sigmoid_named(step: Step) -> Step:
    match step.formula:
        case Op("/", (top, Op("+", (one, Op("exp", (power,)))))) if top == one == UNITY:
            return replace(step, formula=call("sigmoid", -power))
    return step


def update_slips(formula: Formula) -> Iterator[Slip]:
    """For a line such as w − eta·g."""
    start, *moves = operands(formula, "+")
    rates = [name for name in formula.names if symbol(name).stem in _RATES]
    if isinstance(start, Name) and len(moves) == len(rates) == 1 and rates[0] in moves[0].names:
        says = f"Subtract {{{rates[0]}=}} times the gradient."
        if sign(factored(moves[0]).coefficient) < 0:
            yield mistakes.UPHILL.slip(start - moves[0], says)
            yield mistakes.RATE_OMITTED.slip(substitute(formula, {rates[0]: UNITY}), says)


def _is_curved(part: Formula) -> bool:
    return isinstance(part, Op) and (part.op in FUNCTIONS or part.op == "^")


def _has_slope(formula: Formula, link: PathLink, is_gradient: bool) -> bool:
    """A slope such as exp's, which is one name, is only taken for one in a gradient."""
    is_telling = is_gradient or OPERATIONS[link.applied.op].is_activation
    size = factored(link.slope).coefficient
    return any(
        has_factors(term, link.slope)
        and (is_telling or abs(factored(term).coefficient) == size != 1)
        for term in (formula, *operands(formula, "+"))
    )


def _slope_slips(step: Step, link: PathLink) -> Iterator[Slip]:
    terms = [step.formula] if step.formula == link.slope else operands(step.formula, "+")
    for wrong in wrong_links(link, _NO_ROLES):
        slope = wrong.link.passed_back(UNITY)
        # Those that do more to the arriving gradient than multiply it need to know what it is.
        if (
            not wrong.link.ends_the_chain
            and wrong.link.passed_back(link.result) == link.result * slope
        ):
            with suppress(Clash):
                formula = add(
                    *(
                        merged(link.slope, slope, t) if has_factors(t, link.slope) else t
                        for t in terms
                    )
                )
                yield replace(
                    wrong.mistake.slip(formula, wrong.says),
                    at=link.kind,
                    nodes=frozenset([link.node]),
                )
