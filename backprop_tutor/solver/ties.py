"""Ties in a max or min, where the gradient is not unique.

A working shares the gradient equally among the tied inputs. Giving it all to one is as valid.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from backprop_tutor.notation.formula import UNITY, Formula, Op, call
from backprop_tutor.notation.operations import OPERATIONS, evaluate
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Plan, Working

TIE_RULE = "Inputs that tie in a max or min share its gradient equally."


def has_a_tie(working: Working, steps: Iterable[Step]) -> bool:
    """Says whether any of the steps passes a gradient back through a tie."""
    shares = _shares_by_step(working.plan)
    used = (share for step in steps for share in shares.get(step.name, ())) if shares else ()
    return any(not evaluate(share, working.values).is_Integer for share in used)


def with_ties_broken(working: Working, *, first_wins: bool) -> Working:
    """Returns the working in which the first of the tied inputs, or the last, takes it all."""
    unshared: dict[Formula, Formula] = {}
    for step in working.steps.values():
        for extreme in _calls(step.formula, "max", "min"):
            for index in range(len(extreme.args)):
                share = OPERATIONS[extreme.op].slope(extreme.args, index, extreme)
                assert isinstance(share, Op)
                own, *others = share.args
                # In max(x, x) the two halves go to one value, so they already add up to the whole.
                if own not in others:
                    winners = others[:index] if first_wins else others[index:]
                    unshared[share] = _whole_or_nothing(share, winners)

    def rewritten(formula: Formula) -> Formula:
        if not isinstance(formula, Op):
            return formula
        return unshared.get(formula) or Op(formula.op, tuple(map(rewritten, formula.args)))

    steps = (replace(step, formula=rewritten(step.formula)) for step in working.steps.values())
    return Working(Plan(steps), working.givens, working.notation)


def _whole_or_nothing(share: Op, winners: list[Formula]) -> Formula:
    """Returns a formula that is 1 if the input has a share and ties with no winner, or else 0."""
    result: Formula = UNITY
    for margin in (share, *(share.args[0] - winner for winner in winners)):
        result *= call("relu_slope", margin)
    return result


@lru_cache(maxsize=256)
def _shares_by_step(plan: Plan) -> dict[str, list[Op]]:
    found = {name: _calls(step.formula, "is_largest") for name, step in plan.steps.items()}
    return {name: shares for name, shares in found.items() if shares}


def _calls(formula: Formula, *functions: str) -> list[Op]:
    return [part for part in formula.walk() if isinstance(part, Op) and part.op in functions]
