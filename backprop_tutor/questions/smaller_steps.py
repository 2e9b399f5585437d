"""One step of a working as several smaller ones, down to the nudge that a slope stands for."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import isclose

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.formula import Formula, Name, Op, add, multiply, operands
from backprop_tutor.notation.numbers import MathError, Value, exact, show, sign
from backprop_tutor.notation.operations import OPERATIONS, READ_OFF, evaluate
from backprop_tutor.notation.printing import Style
from backprop_tutor.notation.symbols import gradient_sides
from backprop_tutor.questions.explaining import listed
from backprop_tutor.solver.backward import Path, backward_pass
from backprop_tutor.solver.graph import gradient_step
from backprop_tutor.solver.lines import line_of, written_out
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.steps import Slip, Step
from backprop_tutor.solver.working import Working, varied

_LONGEST_WALK = 10
_MOST_PATHS = 4
_NUDGES = (exact("0.01"), exact("0.001"))
_EASY = (5, 2, 3, 4)
_NEAR_ENOUGH = 0.05


@dataclass(frozen=True)
class Split:
    working: Working
    """With any steps that had to be added."""
    pieces: tuple[str, ...]
    together: Formula
    """The step, from its pieces."""
    words: str


def split(working: Working, name: str, known: Collection[str]) -> Split | None:
    """None if it is as small as it gets."""
    step = working.steps[name]
    return (
        _earlier_steps(working, step, known)
        or _by_the_chain_rule(working, step, known)
        or _by_its_operands(working, step, known)
    )


def _earlier_steps(working: Working, step: Step, known: Collection[str]) -> Split | None:
    earlier = [one.name for one in working.plan.route([step.name], known)][:-1]
    if len(earlier) > _LONGEST_WALK:
        earlier = [name for name in earlier if name in step.formula.names]
    needed = "some other values" if earlier[1:] else "another value"
    words = f"{working.notation.label(step.name)} needs {needed} first."
    return Split(working, tuple(earlier), step.formula, words) if earlier else None


def _forward_between(working: Working, top: str, by: str) -> Sequence[Step]:
    route = working.plan.route([top], [by]) if top in working.steps and by in working else ()
    return route if any(by in step.formula.names for step in route) else ()


def _by_the_chain_rule(working: Working, step: Step, known: Collection[str]) -> Split | None:
    """∂R/∂z is ∂R/∂A times ∂A/∂z, added over each A that z goes into."""
    sides = gradient_sides(step.name)
    if not sides or not (forward := _forward_between(working, *sides)):
        return None
    top, by = sides
    paths, roles = backward_pass(forward, [by]), Roles({one.name: one.formula for one in forward})
    users = [path.through for path in paths[by]]
    if top in users or len(users) > _MOST_PATHS:
        return None
    arriving = [gradient_step(top, user, paths[user], roles) for user in users]
    slopes = [_local_slope(working.steps[user], by, roles, working.style) for user in users]
    new = [one for one in (*arriving, *slopes) if one.name not in working]
    if not all(name in working for one in new for name in one.formula.names):
        return None
    pairs = [(Name(a.name), Name(s.name)) for a, s in zip(arriving, slopes, strict=True)]
    together, larger = add(*(Op("*", pair) for pair in pairs)), working.extended(*new)
    pieces = tuple(n for n in together.names if n in larger.steps and n not in known)
    if not pieces or not _comes_to(larger, together, step.name):
        return None
    label, style = working.notation.label, working.style
    through = " and ".join(map(label, users))
    rule = "multiply along each way, and add" if users[1:] else "multiply the two slopes"
    words = f"{label(by)} moves {label(top)} through {through}. The chain rule says to {rule}:"
    return Split(larger, pieces, together, f"{words} {label(step.name)} = {style.text(together)}.")


def _local_slope(user: Step, by: str, roles: Roles, style: Style) -> Step:
    label = style.notation.label
    paths = backward_pass([user], [by])[by]
    formula = f"{label(user.name)} = {style.text(user.formula)}"
    why = f"Take the slope of {formula} as {label(by)} moves. {_slope_rules(paths)}"
    meaning = f"the slope of {label(user.name)} as {label(by)} moves"
    return replace(gradient_step(user.name, by, paths, roles), meaning=meaning, why=why.strip())


def _slope_rules(paths: Sequence[Path]) -> str:
    links = (link for path in paths for link in path.links())
    rules = (OPERATIONS[link.applied.op].slope_in_words(link.index) for link in links)
    return " ".join(dict.fromkeys(filter(None, rules)))


def _comes_to(working: Working, formula: Formula, name: str) -> bool:
    """A question may have a convention of its own, as at a kink."""
    with suppress(MathError):
        return isclose(evaluate(formula, working.values), working[name], rel_tol=1e-12)
    return False


def _by_its_operands(working: Working, step: Step, known: Collection[str]) -> Split | None:
    formula, minus = _without_minus(step.formula)
    if not isinstance(formula, Op) or formula.op in READ_OFF or formula.op == "zero_at":
        return None
    new: dict[str, Step] = {}

    def named(at: int, arg: Formula) -> Formula:
        inner, is_negative = _without_minus(arg)
        if not isinstance(inner, Op) or not inner.names:
            return arg
        name = working.style.text(inner)
        slips = () if is_negative or minus else tuple(_slips_in(step, at))
        new[name] = Step(name, inner, why="Put the numbers in.").with_slips(*slips)
        return Op("neg", (Name(name),)) if is_negative else Name(name)

    together: Formula = Op(formula.op, tuple(named(*pair) for pair in enumerate(formula.args)))
    pieces = tuple(name for name in new if name not in known)
    larger = working.extended(*(one for one in new.values() if one.name not in working))
    together = Op("neg", (together,)) if minus else together
    if not pieces or not _comes_to(larger, together, step.name):
        return None
    whole = working.style.text(step.formula)
    whole = whole if whole == step.name else f"{working.notation.label(step.name)} = {whole}"
    return Split(larger, pieces, together, f"Take {whole} a piece at a time.")


def _without_minus(formula: Formula) -> tuple[Formula, bool]:
    is_negative = isinstance(formula, Op) and formula.op == "neg"
    return (operands(formula, "neg")[0] if is_negative else formula), is_negative


def _slips_in(step: Step, at: int) -> Iterator[Slip]:
    """Those of the step that change only this factor or term."""
    formula = step.formula
    if isinstance(formula, Op) and formula.op in "*+":
        others = [arg for index, arg in enumerate(formula.args) if index != at]
        for slip in step.slips:
            args = operands(slip.formula, formula.op)
            rest = [arg for arg in args if arg not in others]
            if rest and len(args) - len(rest) == len(others):
                yield slip.with_formula(multiply(*rest) if formula.op == "*" else add(*rest))


def with_easy_numbers(working: Working, name: str, formula: Formula) -> str:
    """The same line, worked out for other numbers of the same signs. Empty if it would not help."""
    formula = written_out(working, formula)
    if not isinstance(formula, Op) or not 0 < len(formula.names) <= len(_EASY):
        return ""
    easy = {
        used: exact(size) * (sign(working[used]) or 1) / (10 if abs(working[used]) < 1 else 1)
        for used, size in zip(formula.names, _EASY, strict=False)
    }
    other = Working.of(easy, Step(name, formula)).in_notation(working.notation)
    with suppress(TutorError):
        if other.show(name) != working.show(name):
            supposed = listed([other.equation(used) for used in easy])
            return f"Suppose that {supposed}. Then {line_of(other, name).text()}"
    return ""


@dataclass(frozen=True)
class Nudge:
    words: str
    estimate: Value


def nudge(working: Working, name: str) -> Nudge | None:
    """A slope as a small move that is really made. None if that would mislead, as at a kink."""
    sides = gradient_sides(name)
    if not sides or not (forward := _forward_between(working, *sides)):
        return None
    top, by = sides
    label = working.notation.label
    for size in _NUDGES:
        with suppress(MathError):
            raised = working[by] + size
            move = varied(working.values, forward, {by: raised}, {})[top] - working[top]
            if isclose(move / size, working[name], rel_tol=_NEAR_ENOUGH):
                return Nudge(_in_words(label(top), label(by), size, move), move / size)
    return None


def _in_words(top: str, by: str, size: Value, move: Value) -> str:
    way = ("does not move", "goes up by {}", "goes down by {}")[sign(move)]
    moves = way.format(show(abs(move), 3))
    return (
        f"A slope says what a small nudge does. Raise {by} by {show(size)}, and {top} {moves}. "
        f"So the slope is about {show(move, 3)} / {show(size)} = {show(move / size, 3)}."
    )
