"""Flats, cliffs and kinks: how each looks, and what it does to descent."""

from backprop_tutor.notation.formula import Name, call, number
from backprop_tutor.notation.numbers import exact, show
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.questions.parts import Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.landscapes import plots
from backprop_tutor.topics.landscapes.valleys import DESCENDING, RULE, descent_run
from backprop_tutor.topics.random_draws import Draw, require
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.descent import descent_steps

READING = "reading a landscape"

FEATURE_MISREAD = Mistake("feature-misread", "took one kind of ground for another")
STEPS_ASSUMED_EQUAL = Mistake("steps-assumed-equal", "took every step to be as long as the rate")
KINK_SETTLES = Mistake("kink-settles", "expected steps to shrink near a kink")
WRONG_ARM = Mistake("wrong-arm", "took the slope of the kink's other side")
BOUNCE_GROWS = Mistake("bounce-grows", "expected steps to grow on a slope that is fixed")

_FEATURES: dict[plots.Feature, tuple[str, str, str]] = {
    "plateau": ("A plateau", "a long level stretch", "so steps there are tiny"),
    "cliff": ("A cliff", "a nearly upright wall", "so one step there can fly far away"),
    "kink": ("A kink", "a sharp corner", "so the slope jumps there"),
    "valley": ("A local minimum", "the bottom of a dip", "so small steps settle there"),
}


def name_the_spot(draw: Draw) -> Question:
    wanted = draw.one_for_all_tries(*_FEATURES)
    order = draw.random.sample(list(_FEATURES), len(_FEATURES))
    is_floor = wanted == "plateau" and order.index("plateau") > order.index("cliff")
    require(not is_floor, "a plateau below the cliff could pass for a minimum")
    name, looks, effect = _FEATURES[wanted]
    wrong = (
        Option(other, FEATURE_MISREAD, f"{other} is {shape}, and X is not at one.")
        for other, shape, _ in _FEATURES.values()
        if other != name
    )
    part = draw.choice(
        "spot",
        "What is at the point marked X?",
        name,
        *wrong,
        why=f"X is at {looks}, {effect}.",
        hint="Follow the curve into X from the left, and out of it to the right.",
        skill=READING,
    )
    plot = plots.rough_ground(order, wanted, mirrored=draw.one_of(False, True))
    return Question("Here is a loss over one parameter {@theta}.", (part,), figures=(plot,))


def flat_and_cliff(draw: Draw) -> Question:
    start, edge = draw.number((1, 2)), draw.number((4, 5, 6))
    gentle, steep = -draw.number((0.01, 0.02, 0.05)), -draw.number((20, 40, 80))
    working = Working.of(
        {
            "theta1": start,
            "theta2": edge + exact(0.1),
            "g1": gentle,
            "g2": steep,
            "edge": edge,
            "eta": draw.number((0.1, 0.2, 0.5)),
        },
        *descent_steps(["theta1"], DESCENDING, "g1"),
        step(
            "steps",
            "(edge - theta1) / (eta * abs(g1))",
            "the steps needed to reach the edge",
            "Each step covers {@eta} times the size of the slope. Divide the distance by that.",
            STEPS_ASSUMED_EQUAL.slip(
                "(edge - theta1) / eta", "A step is {@eta} times the slope, which is only {g1}."
            ),
            mistakes.RATE_OMITTED.slip(
                "(edge - theta1) / abs(g1)", "A step is the slope's size times {eta=}."
            ),
            skill=READING,
        ),
        *descent_steps(["theta2"], DESCENDING, "g2"),
    )
    top, foot = 2 - 0.2 * float(steep), float(edge) + 0.2
    corners = [(0, top - float(gentle * edge)), (float(edge), top), (foot, 2), (foot + 0.8, 0)]
    spots = {
        "1": (float(start), top - float(gentle * (edge - start))),
        "2": (foot - 0.1, (top + 2) / 2),
    }
    text = (
        "On the plateau the slope is `{g1=}`, and on the cliff it is `{g2=}`. Run 1 starts at "
        f"`{{theta1=}}` and run 2 at `{{theta2=}}`. Use {RULE}, with `{{eta=}}`."
    )
    moral = (
        f"The valley floor is at `{{@theta}} = {show(edge + 1)}`, and this step flies past it. A "
        "smaller {@eta} would tame the cliff, but the plateau would then take even longer."
    )
    prompt = (
        f"How many steps in all does run 1 take to reach the edge, at {{@theta}} = {show(edge)}?"
    )
    return question(
        text,
        working,
        ask("new_theta1", "Where does one step take run 1?"),
        ask("steps", prompt, is_count=True),
        ask("new_theta2", "Where does one step take run 2?", why=unbroken(moral)),
        figures=[plots.marked([*corners, (10, top / 2)], spots)],
    )


def across_a_kink(draw: Draw) -> Question:
    steepness, corner = draw.number((2, 3, 4, 5)), draw.number((2, 3, 4))
    rate = draw.number((0.1, 0.2, 0.3), "rate")
    stride = rate * steepness
    start = corner + draw.one_of(-1, 1) * (stride + draw.number((0.1, 0.2, 0.3, 0.4, 0.5, 0.7)))
    require(abs(start - corner) < 2 * stride, "the second step does not cross the kink")
    curve = number(steepness) * call("abs", Name("theta") - number(corner))
    why = "Both sides are straight: the loss falls up to the kink, and rises after it."
    working = descent_run(curve, start, rate, 3, why)
    says = "As {@theta} grows, the loss falls on the left of the kink, and rises on the right."
    first = working.steps["g1"]
    working = working.extended(first.with_slips(WRONG_ARM.slip(-first.formula, says)))
    fixed = f"The slope's size is {steepness} on both sides, so every step is {show(stride)} long."
    fate = draw.choice(
        "fate",
        "What happens if the steps go on, with the same {@eta}?",
        "{@theta} hops across the kink for ever.",
        Option("{@theta} closes in on the kink and settles.", KINK_SETTLES, fixed),
        Option("{@theta} swings out further and further.", BOUNCE_GROWS, fixed),
        why=(
            f"{fixed} Unlike a smooth valley, a V-shaped one never flattens out. To close in, "
            "lower {@eta}."
        ),
        hint="Compare the lengths of your three steps.",
        skill=READING,
    )
    text = (
        f"The loss `{{@R}} = {steepness}·|{{@theta}} − {corner}|` is V-shaped, with a kink at "
        f"`{{@theta}} = {corner}`. Start at `{{theta0=}}`, and take three steps, using {RULE} with "
        "`{eta=}`."
    )
    ends = [corner + offset for offset in (-3, 0, 3)]
    *points, spot = ((float(at), float(evaluate(curve, {"theta": at}))) for at in (*ends, start))
    return question(
        text,
        working,
        *("g1", "theta1", "theta2", "theta3"),
        fate,
        figures=[plots.marked(points, {"X": spot})],
        excused=[mistakes.STALE_GRADIENT.id],
    )
