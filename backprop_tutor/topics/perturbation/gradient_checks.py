"""Checking a gradient by finite differences."""

from dataclasses import replace

from backprop_tutor.notation.formula import Formula, Name, substitute
from backprop_tutor.notation.numbers import exact, show, sign
from backprop_tutor.notation.placeholders import written_early
from backprop_tutor.questions.from_problem import formula_part
from backprop_tutor.questions.parts import Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.perturbation.trial_moves import (
    CHANGE_FLIPPED,
    ESTIMATING,
    NUDGE_OMITTED,
    one_sided,
)
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.curves import polynomial, slope_step, written
from backprop_tutor.topics.shared.small_network import draw_network, on_unit

CHECKING = "checking a gradient"

HALF_THE_GAP = Mistake("half-the-gap", "divided a central difference by one nudge, not two")
CHECK_MISREAD = Mistake("check-misread", "misread what a gradient check shows")
EXACT_FOR_ESTIMATE = Mistake("exact-for-estimate", "gave the exact gradient for the estimate")
ERROR_ORDER = Mistake("error-order", "misjudged how fast an estimate's error shrinks")

_BUGS = {
    None: ("Nothing: the code's gradient is right.", "the two agree"),
    mistakes.LOSS_SIGN: ("It has lost a minus sign.", "the two differ only in sign"),
    mistakes.FACTOR_TWO: ("It is out by a factor of 2.", "one is twice the other"),
    mistakes.INPUT_OMITTED: (
        "It does not multiply by the input {@x}.",
        "the estimate is {@x} times the code's value",
    ),
}

_ONE_SIDED = replace(
    one_sided("estimate", "R_up", "the one-sided estimate of the slope", ESTIMATING),
    near=Name("dR/dw"),
)

_CENTRAL = step(
    "central",
    "(R_up - R_down) / (2 * h)",
    "the central estimate of the slope",
    "The two points are 2{@h} apart, so divide the change in loss between them by 2{@h}.",
    HALF_THE_GAP.slip(
        "(R_up - R_down) / h", "From {@w} − {@h} to {@w} + {@h} is a distance of 2{@h}."
    ),
    CHANGE_FLIPPED.slip(
        "(R_down - R_up) / (2 * h)", "Subtract the loss at {@w} − {@h} from that at {@w} + {@h}."
    ),
    NUDGE_OMITTED.slip("R_up - R_down", "That is the change in loss. Divide it by 2{@h}."),
    skill=ESTIMATING,
)


def _nudged_losses(curve: Formula) -> list[Step]:
    w, h = Name("w"), Name("h")
    # Rounded onto the tangent line, a nudged loss would hide the estimate's error.
    spots = (
        ("R", w, "{@w}", None),
        ("R_up", w + h, "{@w} + {@h}", Name("R") + h * Name("dR/dw")),
        ("R_down", w - h, "{@w} − {@h}", Name("R") - h * Name("dR/dw")),
    )
    return [
        step(
            name,
            substitute(curve, {"w": spot}),
            f"the loss at {words}",
            f"Put {words} into the loss.",
            skill=ESTIMATING,
            near=tangent,
        )
        for name, spot, words, tangent in spots
    ]


def _kept_in_full(loss: Step) -> Step:
    """A central estimate's error comes from a term in h³, which rounding would lose."""
    return replace(loss, near=loss.formula + Name("h") ** 3)


def _true_slope(curve: Formula) -> Step:
    why = "Differentiate each term: multiply by its power, and then lower the power by 1."
    return replace(slope_step(curve, "w", CHECKING), meaning="the exact gradient", why=why)


def check_a_slope(draw: Draw) -> Question:
    curve = polynomial("w", {2: draw.one_of(1, 2, 3), 1: draw.one_of(-3, -2, -1, 1, 2, 3)})
    working = Working.of(
        {"w": draw.number((-3, -2, 2, 3), "weights"), "h": draw.number((0.1, 0.2))},
        *_nudged_losses(curve),
        _ONE_SIDED,
        _CENTRAL,
        _true_slope(curve),
    )
    require(all(sign(working[name]) > 0 for name in ("R", "R_up", "R_down")), "a loss is below 0")
    moral = (
        "The one-sided estimate, {estimate}, is a little off. The central one is exact when the "
        "highest power is {@w}², and on other smooth curves it is usually much the closer."
    )
    text = (
        f"Check the gradient of {written(curve, '{@R} = ')} at `{{w=}}`, with a nudge of `{{h=}}`."
    )
    return question(
        text,
        working,
        ask("R_up", "Find the loss at {@w} + {@h}."),
        ask(
            "estimate", "Estimate the slope from the losses at {@w} and at {@w} + {@h} (one-sided)."
        ),
        ask("R_down", "Find the loss at {@w} − {@h}."),
        ask(
            "central",
            "Estimate the slope from the losses at {@w} − {@h} and at {@w} + {@h} (central).",
        ),
        ask("dR/dw", "Now differentiate, to find the exact gradient {@dR/dw}.", why=moral),
        given=["R"],
    )


def catch_the_bug(draw: Draw) -> Question:
    _, solved = draw_network(draw, draw.activation("relu"))
    require(
        abs(solved["x"]) not in (0, 1, 2, exact(0.5)), "x could pass for a sign or a factor of 2"
    )
    unit = on_unit(draw, solved, "relu")
    name, size = f"w{unit}1", exact(0.1)
    gradient = f"dR/d{name}"
    up, down = (solved.extended(givens={name: solved[name] + way * size}) for way in (1, -1))
    require(all(sign(run[f"z{unit}"]) > 0 for run in (up, down)), "a nudge switches the unit off")
    route = solved.plan.route([gradient])
    swaps = {slip.mistake: {one.name: slip.formula} for one in route for slip in one.usual_slips}
    claims = {bug: solved.replayed(route, swaps=swaps[bug])[gradient] for bug in _BUGS if bug}
    bug = draw.one_for_all_tries(*_BUGS)
    claimed = claims[bug] if bug else solved[gradient]
    working = Working.of({"R_up": up["R"], "R_down": down["R"], "h": size}, _CENTRAL)
    require_friendly(working, "central", figures=4)
    facts = f"The code gives {show(claimed)}, and the losses give {working.show('central')}."
    verdict = draw.choice(
        "bug",
        "Going by this check, what is wrong with the code?",
        _BUGS[bug][0],
        *(
            Option(text, CHECK_MISREAD, f"That would fit only if {sign_of_it}. {facts}")
            for other, (text, sign_of_it) in _BUGS.items()
            if other != bug
        ),
        why=f"{facts} So {_BUGS[bug][1]}.",
        hint="Divide your estimate by the code's value. What does the ratio match?",
        skill=CHECKING,
    )
    text = (
        f"Someone's backprop code gives `{{@{gradient}}} = {show(claimed)}`, for a weight whose "
        f"input is `{{@x}} = {show(solved['x'])}`. To check it, you run the forward pass twice. "
        "With that weight raised by `{h=}` the loss is {R_up}, and with it lowered by {@h} the "
        "loss is {R_down}."
    )
    estimate = ask("central", "Estimate the gradient from these two losses.")
    return question(text, working, estimate, verdict)


def error_of_an_estimate(draw: Draw) -> Question:
    is_central = draw.one_for_all_tries(True, False)
    power = 3 if is_central else 2
    curve = polynomial("w", {power: draw.one_of(1, 2, 3, 4), 1: draw.one_of(-3, -1, 1, 2, 3, 5)})
    estimate = (
        replace(_CENTRAL, name="estimate", near=_ONE_SIDED.near) if is_central else _ONE_SIDED
    )
    slope = _true_slope(curve)
    working = Working.of(
        {"w": draw.number((1, 2, 3), "weights"), "h": draw.number((0.1, 0.2))},
        *map(_kept_in_full, _nudged_losses(curve)),
        estimate,
        slope,
        step(
            "error",
            Name("estimate") - Name(slope.name),
            "the estimate minus the exact gradient",
            "Differentiate to find the exact gradient, and subtract it from the estimate.",
            skill=CHECKING,
        ),
    )
    require(all(sign(working[name]) > 0 for name in ("R", "R_up", "R_down")), "a loss is below 0")
    require_friendly(working, "error", figures=6)
    term = polynomial("h", {power - 1: working["error"] / working["h"] ** (power - 1)})
    formula = formula_part(
        working, "estimate", ["w", "h"], "Write the estimate using {@w} and {@h}."
    )
    says = (
        "The estimate only nears that as {@h} shrinks. Put the nudged values of {@w} into the loss."
    )
    formula = replace(
        formula,
        slips=(*formula.slips, EXACT_FOR_ESTIMATE.slip(slope.formula, says)),
        hint="Put the nudged values of {@w} into the loss. Multiplying out will help later.",
        why=written_early(f"Multiplied out, that is {written(slope.formula + term)}."),
        skill=ESTIMATING,
    )
    left = f"Multiplied out, the estimate is the exact gradient plus {written(term)}."
    shrinks = 10 ** (power - 1)
    trend = draw.choice(
        "trend",
        "With {@h} ten times smaller, and exact arithmetic, what happens to the error?",
        f"It becomes {shrinks} times smaller.",
        *(
            Option(f"It becomes {times} times smaller.", ERROR_ORDER, left)
            for times in (10, 100, 1000)
            if times != shrinks
        ),
        why=written_early(left),
        hint="Multiply out your formula, and see which power of {@h} is left in it.",
        skill=CHECKING,
    )
    rule = (
        "`({@R}({@w} + {@h}) − {@R}({@w} − {@h}))/(2{@h})`"
        if is_central
        else "`({@R}({@w} + {@h}) − {@R}({@w}))/{@h}`"
    )
    text = (
        f"The slope of {written(curve, '{@R}({@w}) = ')} is estimated by the finite difference "
        f"{rule}."
    )
    error = "Find the estimate minus the exact gradient, at {w=} with {h=}."
    return question(text, working, formula, ask("error", error), trend)
