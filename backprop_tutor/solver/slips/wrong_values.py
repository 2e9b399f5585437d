"""A formula's slips: the wrong values of its operations, and those that its roles allow."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from backprop_tutor.notation.formula import NOTHING, Formula, Op, add, call, operands
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.operation import WrongValue
from backprop_tutor.notation.operations import OPERATIONS
from backprop_tutor.notation.printing import IN_PROSE
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.roles import HALF, Roles
from backprop_tutor.solver.steps import MOST_NESTED, Mistake, Slip, here

_Rewrite = Callable[[Op], Formula | None]
_ACTIVATIONS = ("relu", "sigmoid", "tanh")
_RULES = {
    mistakes.BRACKET_MISPLACED: "Work out everything inside the brackets first.",
    mistakes.SLOPE_FOR_VALUE: "This line is a value, and is not differentiated.",
    mistakes.FUNCTION_SKIPPED: "Check that every function and power in the line is applied.",
}


def value_slips(formula: Formula, roles: Roles) -> Iterator[Slip]:
    """Each mistake is made at all the operations of its kind."""
    parts = [part for part in formula.walk() if isinstance(part, Op)]
    for slip in _by_role(formula, parts, roles):
        yield replace(slip, at="role")
    for op in dict.fromkeys(part.op for part in parts):
        if _nesting(formula, op) > MOST_NESTED:
            continue
        first, *others = dict.fromkeys(part for part in parts if part.op == op)
        values = "" if others else here(first.args[0])
        for at, (mistake, wrong) in enumerate(_wrong_values(op)):
            rule = _RULES.get(mistake, OPERATIONS[op].in_words)
            says = f"{mistakes.FIRST_WORDS.get(mistake.id, '')} {rule}{values}"
            rewritten = _rewritten(formula, partial(_applied, op, wrong))
            yield replace(mistake.slip(rewritten, says.strip()), at=f"{op} {at}")


def _nesting(formula: Formula, op: str) -> int:
    if not isinstance(formula, Op):
        return 0
    return (formula.op == op) + max(_nesting(arg, op) for arg in formula.args)


def _applied(op: str, wrong: WrongValue, part: Op) -> Formula | None:
    return wrong(*part.args) if part.op == op else None


def _wrong_values(op: str) -> Iterator[tuple[Mistake, WrongValue]]:
    operation = OPERATIONS[op]
    if operation.is_activation:
        yield mistakes.ACTIVATION_SKIPPED, lambda z, *_: z
    yield from ((mistakes.BY_ID[name], wrong) for name, wrong in operation.wrong_values.items())
    if operation.is_activation:
        yield mistakes.ACTIVATION_TWICE, lambda z, *rest: call(op, call(op, z, *rest), *rest)
        others = (other for other in _ACTIVATIONS if other != op)
        yield from ((mistakes.OTHER_ACTIVATION, partial(_of_the_first, f)) for f in others)
    if op == "^" or (op in FUNCTIONS and operation.slope_rules and operation.arity == 1):
        if not operation.is_activation:
            yield mistakes.FUNCTION_SKIPPED, lambda first, *_: first
        yield mistakes.SLOPE_FOR_VALUE, lambda *args: operation.slope(args, 0, Op(op, args))
        for inside in (slice(None), slice(1), slice(-1, None)):
            yield mistakes.BRACKET_MISPLACED, partial(_term_by_term, op, inside)


def _of_the_first(op: str, first: Formula, *_: Formula) -> Formula:
    return call(op, first)


def _term_by_term(op: str, inside: slice, first: Formula, *rest: Formula) -> Formula | None:
    """ln(1 − f) as ln 1 − ln f, or with only some of the terms `inside`, as 1 − ln f."""

    def alone(term: Formula) -> Formula:
        is_negative = isinstance(term, Op) and term.op == "neg"
        return -call(op, -term, *rest) if is_negative else call(op, term, *rest)

    terms = list(operands(first, "+"))
    is_telling = len(terms) > 1 and any(term.names for term in terms[inside])
    terms[inside] = map(alone, terms[inside])
    return add(*terms) if is_telling else None


def _by_role(formula: Formula, parts: list[Op], roles: Roles) -> Iterator[Slip]:
    sums = (part for part in parts if part.op == "+")
    if biases := [term for part in sums for term in part.args if roles.is_bias(term)]:
        says = f"The bias {{{biases[0].names[0]}=}} is added too."

        def with_bias(times: int) -> Formula:
            def rewrite(part: Op) -> Formula | None:
                terms = (times * term if roles.is_bias(term) else term for term in part.args)
                return add(*terms) if part.op == "+" else None

            return _rewritten(formula, rewrite)

        yield mistakes.FORWARD_BIAS_DROPPED.slip(with_bias(0), says)
        yield mistakes.BIAS_SUBTRACTED.slip(with_bias(-1), says)
    if formula in roles.residuals:
        flipped = add(*(-term for term in reversed(operands(formula, "+"))))
        says = f"Keep to the order {IN_PROSE.text(formula)}.{here(formula)}"
        yield mistakes.RESIDUAL_FLIPPED.slip(flipped, says)
    if squares := [part for part in parts if part in roles.squares]:
        yield from _of_squared_error(formula, squares, roles)


def _of_squared_error(loss: Formula, squares: list[Op], roles: Roles) -> Iterator[Slip]:
    says = (
        "The loss here is ½{@e}², with the half." if roles.is_halved else "The loss here has no ½."
    )
    other = 2 * loss if roles.is_halved else HALF * loss
    yield mistakes.LOSS_CONVENTION.slip(other, says)
    says = f"The loss uses the residual times itself.{here(squares[0].args[0])}"

    def unsquared(wrong: Callable[[Formula], Formula]) -> Formula:
        return _rewritten(loss, lambda part: wrong(part.args[0]) if part in roles.squares else None)

    yield mistakes.SQUARE_OMITTED.slip(unsquared(lambda e: e), says)
    scales = (1, 2) if roles.is_halved else (1,)
    for scale in scales:
        size = scale * unsquared(lambda e: call("abs", e))
        yield mistakes.SQUARE_OMITTED.slip(size, says).as_rare()
    if len(squares) > 1:
        total = add(*(square.args[0] for square in squares))
        wrong = _rewritten(loss, (dict.fromkeys(squares, NOTHING) | {squares[0]: total**2}).get)
        yield mistakes.SUM_SQUARED.slip(wrong, "Square each residual first, and then add up.")


def _rewritten(formula: Formula, rewrite: _Rewrite) -> Formula:
    """From the inside out, at each operation for which `rewrite` gives something."""
    if not isinstance(formula, Op):
        return formula
    part = Op(formula.op, tuple(_rewritten(arg, rewrite) for arg in formula.args))
    return rewrite(part) or part
