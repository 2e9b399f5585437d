"""Descent on a curve with two valleys, where the start decides the end."""

from dataclasses import replace

from backprop_tutor.notation.formula import Formula, Name, number, substitute
from backprop_tutor.notation.numbers import Value, exact, show, sign
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.placeholders import written_early
from backprop_tutor.questions.parts import FormulaPart, Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Update
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.landscapes import plots
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.cells import named
from backprop_tutor.topics.shared.curves import polynomial, slope_step, written
from backprop_tutor.topics.shared.descent import descent_steps
from backprop_tutor.topics.shared.several_steps import run_down

DESCENDING = "descending a curve"
VALLEYS = "local minima"

LINEAR_TERM_LOST = Mistake("linear-term-lost", "took a straight-line term's slope to be 0")
PLACE_FOR_HEIGHT = Mistake("place-for-height", "gave the parameter in place of the loss there")
VALLEY_MISJUDGED = Mistake("valley-misjudged", "misjudged which valley a start leads to")
DEEPEST_ASSUMED = Mistake("deepest-assumed", "expected descent to find the deepest valley")
HILLTOP_FOR_VALLEY = Mistake("hilltop-for-valley", "took a hilltop for the bottom of a valley")

RULE = "`new {@theta} = {@theta} − {@eta}·slope`"
_AT_THIS_THETA = "Put the current value of {@theta} into the formula for the slope."


# The slope is 0 at each of these, which add up so that the loss has whole coefficients.
_LEVEL_SPOTS = ((-1, 0, 2), (-2, 0, 3), (-3, 1, 2), (-4, 1, 3), (-1, 1, 2), (-1, 0, 3), (-2, 1, 3))


def _two_valleys(name: str, well: int, tilt: int) -> Formula:
    return polynomial(name, {4: 1, 2: -well, 1: tilt})


def _slope(name: str, well: int, tilt: int) -> Step:
    slope = slope_step(_two_valleys(name, well, tilt), name, DESCENDING)
    untilted = slope_step(_two_valleys(name, well, 0), name, DESCENDING)
    says = f"The last term of the loss is a straight line, whose slope is {show(exact(tilt))}."
    slope = replace(slope, meaning=written_early(f"the slope at {{@{name}}}"), why=_AT_THIS_THETA)
    return slope.with_slips(LINEAR_TERM_LOST.slip(untilted.formula, says))


def _draw_valleys(draw: Draw) -> tuple[int, int, list[Value]]:
    """The curve's two numbers, and sizes of θ that lie clear of its hilltop and valley floors."""
    well = draw.one_of(6, 8, 9)
    sizes = (1, 2) if well < 8 else (1, 3)
    return well, draw.one_of(-3, -2, 2, 3), [exact(size) for size in sizes]


def _side(theta: Value | int) -> str:
    return "left-hand" if theta < 0 else "right-hand"


def descent_run(curve: Formula, start: Value, rate: Value, steps: int, why: str) -> Working:
    """From theta0, with the slopes g1, g2, … each found as `why` says."""
    working = run_down(curve, Update(rate), start, steps)
    slopes = (
        replace(working.steps[f"g{at}"], meaning=f"the slope for step {at}", why=why)
        for at in range(1, steps + 1)
    )
    steps_of_run = working.extended(*slopes).steps.values()
    return working.extended(*(replace(one, skill=DESCENDING) for one in steps_of_run))


def one_step_down(draw: Draw) -> Question:
    well, tilt, sizes = _draw_valleys(draw)
    start = draw.one_of(-1, 1) * draw.one_of(*sizes)
    working = Working.of(
        {"theta": start, "eta": draw.number((0.01, 0.02))},
        _slope("theta", well, tilt),
        *descent_steps(["theta"], DESCENDING),
    )
    side, other = _side(start), _side(-start)
    is_deepest = sign(start) != sign(exact(tilt))
    crossing = f"The hill is between X and the {other} valley, and small steps never climb."
    ending = draw.choice(
        "ending",
        "Where do many more small steps take {@theta}?",
        f"To the bottom of the {side} valley",
        Option(
            f"To the bottom of the {other} valley",
            VALLEY_MISJUDGED if is_deepest else DEEPEST_ASSUMED,
            crossing,
        ),
        Option(
            "To the level spot between the valleys",
            HILLTOP_FOR_VALLEY,
            "The slope is 0 there too, but it is a hilltop, and descent moves away from it.",
        ),
        why=f"Descent runs downhill from X, into the {side} valley, whether or not it is deepest.",
        hint="Picture water poured onto the curve at X.",
        skill=VALLEYS,
    )
    return question(
        f"Descent starts at X, where the slope is {{@dR/dtheta}}. Use {RULE}.",
        working,
        "new_theta",
        ending,
        given=["theta", "dR/dtheta", "eta"],
        figures=[plots.two_valleys(well, tilt, {"X": start})],
    )


def two_starts(draw: Draw) -> Question:
    well, tilt, sizes = _draw_valleys(draw)
    side = draw.one_of(-1, 1)
    if draw.one_of(True, True, False):
        starts = [side * draw.one_of(*sizes), -side * draw.one_of(*sizes)]
    else:
        starts = [side * size for size in draw.random.sample(sizes, 2)]
    names = ("theta1", "theta2")
    working = Working.of(
        {**named(names, starts), "eta": draw.number((0.01, 0.02))},
        *(_slope(name, well, tilt) for name in names),
        *descent_steps(names, DESCENDING),
    )
    outcomes = {
        (True, False): "Run 1 only",
        (False, True): "Run 2 only",
        (True, True): "Both runs",
        (False, False): "Neither run",
    }
    reached = tuple(_side(start) == _side(-tilt) for start in starts)
    rule = f"The {_side(-tilt)} valley is the deeper, and small steps never climb the hill."
    wrong = [
        Option(text, DEEPEST_ASSUMED if all(key) else VALLEY_MISJUDGED, rule)
        for key, text in outcomes.items()
        if key != reached
    ]
    deepest = draw.choice(
        "deepest",
        "After many small steps, which runs end at the global minimum?",
        outcomes[reached[0], reached[1]],
        # A fourth option would leave no room for the plot at its full height.
        *draw.random.sample(wrong, 2),
        why=(
            f"{rule} So run 1 ends in the {_side(starts[0])} valley, and run 2 in the "
            f"{_side(starts[1])} one. The start decides."
        ),
        hint="Find the deeper valley, then see which side of the hill each run starts on.",
        skill=VALLEYS,
    )
    curve, slope = _two_valleys("theta", well, tilt), _slope("theta", well, tilt).formula
    text = (
        f"The loss {written(curve, '{@R} = ')} has the slope {written(slope)}. Run 1 starts at "
        f"`{{theta1=}}` and run 2 at `{{theta2=}}`. Use {RULE}, with `{{eta=}}`."
    )
    return question(
        text,
        working,
        *(part for name in names for part in (f"dR/d{name}", f"new_{name}")),
        deepest,
        figures=[plots.two_valleys(well, tilt, dict(zip("12", starts, strict=True)))],
    )


def two_steps(draw: Draw) -> Question:
    well, tilt = draw.one_of(2, 3, 4, 5, 6), draw.one_of(-3, -2, -1, 1, 2, 3)
    curve, derivative = _two_valleys("theta", well, tilt), _slope("theta", well, tilt)
    start = draw.number((-2, -1.5, -1, 1, 1.5, 2))
    slope = evaluate(derivative.formula, {"theta": start})
    halves = [rate for rate in (0.05, 0.1, 0.2, 0.25) if 2 * exact(rate) * slope in range(-6, 7)]
    require(halves and sign(slope), "the first step does not end on a friendly number")
    working = descent_run(curve, start, draw.number(halves, "rate"), 2, _AT_THIS_THETA)
    require(sign(working["g2"]) and abs(working["theta2"]) < 3)
    require_friendly(working, "theta2")
    formula = FormulaPart(
        name="formula",
        prompt="Write the slope {@dR/dtheta} as a formula in {@theta}.",
        key=derivative.formula,
        symbols=("theta",),
        slips=tuple(derivative.usual_slips),
        hint="Take each term in turn. The slope of 5{@theta}³, say, is 3 × 5{@theta}².",
        why="In each term, multiply by the power, and then lower the power by 1.",
        skill=DESCENDING,
    )
    text = (
        f"The loss {written(curve, '{@R} = ')} is non-convex. Take two steps of descent from "
        f"`{{theta0=}}`, using {RULE} with `{{eta=}}`."
    )
    return question(text, working, formula, "theta1", "theta2")


def trapped(draw: Draw) -> Question:
    flip = draw.one_of(-1, 1)
    p, q, r = sorted(flip * spot for spot in draw.one_of(*_LEVEL_SPOTS))
    size = 3 if (p + q + r) % 3 else 1
    # The integral of 4·size·(θ − p)(θ − q)(θ − r).
    factors = (
        -4 * size * (p + q + r) // 3,
        2 * size * (p * q + q * r + r * p),
        -4 * size * p * q * r,
    )
    curve = polynomial("theta", dict(zip((4, 3, 2, 1), (size, *factors), strict=True)))
    # The valley further from the hilltop is the deeper.
    deep, shallow = (p, r) if q - p > r - q else (r, p)
    end, other = draw.one_for_all_tries((shallow, deep), (shallow, deep), (deep, shallow))
    start = end + draw.number((-1.5, -0.75, -0.5, 0.5, 0.75, 1.5))
    require(sign(start - q) == sign(exact(end - q)), "the start is across the hill")
    across = f"The hilltop at {{@theta}} = {show(q)} is in the way, and small steps never climb."

    def loss_at(name: str, spot: str, why: str) -> Step:
        height = substitute(curve, {"theta": Name(spot)})
        return step(name, height, written_early(f"the loss at {{@{spot}}}"), why, skill=VALLEYS)

    trapped_here = DEEPEST_ASSUMED.slip("R", "The other valley's floor is lower still.")

    working = Working.of(
        {"a": p, "b": r},
        step(
            "theta",
            number(end),
            "where the run settles",
            "The curve rises at both far ends, so the middle level spot is a hilltop and the "
            "outer two are valleys. Small steps stay on their own side of the hilltop.",
            (DEEPEST_ASSUMED if other == deep else VALLEY_MISJUDGED).slip(number(other), across),
            HILLTOP_FOR_VALLEY.slip(
                number(q), "That is a hilltop, and descent moves away from it."
            ),
            skill=VALLEYS,
        ),
        loss_at("R", "theta", "Put that {@theta} into the loss.").with_slips(
            PLACE_FOR_HEIGHT.slip("theta", "Put {theta=} into the formula for {@R}.")
        ),
        loss_at("left_floor", "a", "The left-hand valley's floor is the loss at {a=}."),
        loss_at("right_floor", "b", "The right-hand valley's floor is the loss at {b=}."),
        step(
            "lowest",
            "min(left_floor, right_floor)",
            "the loss at the global minimum",
            "The global minimum is the lower of the two valley floors, at {a=} and {b=}.",
            *([trapped_here] if end == shallow else []),
            skill=VALLEYS,
        ),
    )
    text = (
        f"The loss {written(curve, '{@R} = ')} has slope 0 at just three spots: `{{@theta}} = "
        f"{show(p)}`, `{{@theta}} = {show(q)}` and `{{@theta}} = {show(r)}`. Descent starts at "
        f"`{{@theta}} = {show(start)}`, and takes very many tiny steps."
    )
    return question(
        text,
        working,
        ask("theta", "At which {@theta} does it settle?"),
        ask("R", "What is the loss {@R} there?"),
        ask("lowest", "What is the lowest loss anywhere on the curve?"),
    )
