"""Ball-shaped and box-shaped trust regions, and the step that each gives."""

from dataclasses import replace

from backprop_tutor.notation.numbers import ZERO, Value, exact, is_short, show
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.questions.parts import Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.problems import Rule, Update
from backprop_tutor.solver.steps import Mistake, Step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.cells import entries, numbered
from backprop_tutor.topics.shared.excerpts import renamed
from backprop_tutor.topics.shared.vector_updates import (
    STARTS,
    ask_new_theta,
    rules,
    signed,
    vector_givens,
    vector_update,
    whole_length_vector,
)

RATES = (0.1, 0.2, 0.25, 0.5)
RADII = (0.3, 0.5, 0.6, 0.7, 0.9, 1.3, 1.4, 1.5, 2, 2.6)
SIZES = (0.5, 2, 3, 4, 6, 7, 12)
LENGTH = ask("length", "Find the length of the gradient {@g}.")
SURROGATES = "surrogates and trust regions"

REGION_MISREAD = Mistake("region-misread", "matched a step to the wrong trust region")


def draw_ball(draw: Draw, count: int) -> tuple[Update, tuple[Value, ...]]:
    """A radius and a gradient that make a step of short decimals."""
    gradient, length = whole_length_vector(draw, count)
    radii = [radius for radius in RADII if is_short(exact(radius) / length, 1)]
    return Update(draw.number(radii, "rate"), "normalised"), gradient


def box_step(draw: Draw) -> Question:
    update = Update(draw.number(RATES, "rate"), "sign")
    first, second, third = draw.random.sample(SIZES, 3)
    gradient = signed(draw, (first, second, draw.one_of(third, 0)))
    working = vector_update(update, draw.numbers(3, STARTS), gradient)
    text = (
        "The trust region is a box: no entry of {@theta} may move by more than {@eta}.\n"
        f"{rules(update)}"
    )
    return question(text, working, ask_new_theta(3), given=vector_givens(3))


def ball_step(draw: Draw) -> Question:
    update, gradient = draw_ball(draw, 2)
    working = vector_update(update, draw.numbers(2, STARTS), gradient)
    require_friendly(working, "new_theta1", "new_theta2")
    text = (
        "The trust region is a ball: the whole move may be no longer than {@eta}.\n"
        f"{rules(update)}"
    )
    return question(text, working, LENGTH, ask_new_theta(2), given=vector_givens(2))


def ball_and_box(draw: Draw) -> Question:
    ball, gradient = draw_ball(draw, draw.one_of(2, 3))
    box, count = replace(ball, rule="sign"), len(gradient)
    start, moved = draw.numbers(count, STARTS), numbered("new_theta", count)

    def steps(update: Update, name: str) -> list[Step]:
        names = dict(zip(moved, numbered(name, count), strict=True))
        return [renamed(s, names) for s in vector_update(update, start, gradient).steps.values()]

    givens = vector_update(ball, start, gradient).givens
    says = "In a box each entry moves by the whole of {eta=}, whatever the gradient's length."
    in_a_box = [
        each.with_slips(mistakes.BALL_FOR_BOX.slip(f"ball{at + 1}", says))
        for at, each in enumerate(steps(box, "box"))
    ]
    working = Working.of(givens, *steps(ball, "ball"), *in_a_box)
    require_friendly(working, *numbered("ball", count))
    parts = (
        ask(entries("ball", count), "Find {@theta} after the ball step."),
        ask(entries("box", count), "Start again from {@theta}, and find it after the box step."),
    )
    text = f"Try two shapes of trust region from the same start.\n{rules(ball)}\n{rules(box)}"
    return question(text, working, LENGTH, *parts, given=vector_givens(count))


def name_the_region(draw: Draw) -> Question:
    ball, gradient = draw_ball(draw, 2)

    def move(rule: Rule) -> str:
        working = vector_update(replace(ball, rule=rule), (ZERO, ZERO), gradient)
        return PLAIN.array([[show(working[cell]) for cell in numbered("new_theta", 2)]])

    regions: dict[Rule, tuple[str, str]] = {
        "normalised": (
            "A ball: the move's length is at most {@eta}.",
            "A ball gives −{@eta}·{@g}/length",
        ),
        "sign": ("A box: each entry moves by at most {@eta}.", "A box gives −{@eta}·sign({@g})"),
        "gd": ("Neither: it is plain gradient descent.", "Plain descent gives −{@eta}·{@g}"),
    }
    facts = {rule: f"{gives}, which is {move(rule)}." for rule, (_, gives) in regions.items()}
    used = draw.one_of(*regions)
    choice = draw.choice(
        "region",
        "Which trust region of size {@eta} has this as its best move?",
        regions[used][0],
        *(Option(regions[r][0], REGION_MISREAD, facts[r]) for r in regions if r != used),
        why=facts[used],
        hint="Compare the size of each entry of the move with {@eta}, and then the move's length.",
        skill=SURROGATES,
    )
    text = f"With the gradient {{@g}}, one step moved the parameters by `{move(used)}`."
    working = Working.of({"eta": ball.rate, "g1": gradient[0], "g2": gradient[1]})
    return question(text, working, choice, given=["eta", entries("g", 2)])
