"""Adam's first two steps, its bias correction, and its likeness to sign descent."""

from backprop_tutor.notation.numbers import ZERO, exact
from backprop_tutor.questions.parts import ChoicePart, Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.problems import Update
from backprop_tutor.solver.updates import SKILLS
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.several_steps import COUNTING_STEPS, run_on_given_gradients
from backprop_tutor.topics.shared.vector_updates import (
    STARTS,
    ask_new_theta,
    rules,
    signed,
    vector_givens,
    vector_update,
)

RATES = (0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 0.9)
GRADIENTS = (-6, -5, -4, -3, -2, 2, 3, 4, 5, 6)
FIRST_DECAYS = ((0.9, 0.999), (0.8, 0.99), (0.8, 0.9), (0.9, 0.95), (0.6, 0.75))
SETTINGS = ("eta", "beta1", "beta2")
NO_EPSILON = "{@epsilon} is tiny, so take `{@epsilon} = 0`."

# β₁, β₂ and two gradients, for which m̂₂ is a short decimal and v̂₂ is a square.
# A first gradient of 1 would be its own square and its own root.
SECOND_STEPS = (
    (0.5, 0.6, 2, -10),
    (0.5, 0.6, 13, 1),
    (0.5, 0.8, 0.5, -4),
    (0.5, 0.8, 11, -7),
    (0.6, 0.75, 2, 5),
    (0.6, 0.75, 2, -5),
    (0.6, 0.75, 6, 1),
)


def _update(draw: Draw, beta1: float, beta2: float) -> Update:
    rate = draw.number(RATES, "rate")
    return Update(rate, "adam", beta1=exact(beta1), beta2=exact(beta2), epsilon=ZERO)


def _first(draw: Draw) -> tuple[Update, Working]:
    update = _update(draw, *draw.one_of(*FIRST_DECAYS))
    return update, run_on_given_gradients(update, draw.number(STARTS), [draw.number(GRADIENTS)])


def _second(draw: Draw) -> tuple[Update, Working]:
    beta1, beta2, *gradients = draw.one_for_all_tries(*SECOND_STEPS)
    update, factor = _update(draw, beta1, beta2), draw.number((-1, 1))
    working = run_on_given_gradients(
        update, draw.number(STARTS), [factor * exact(g) for g in gradients]
    )
    require_friendly(working, "theta2")
    return update, working


def _untested(update: Update) -> list[str]:
    """β₁ = 0.5 keeps the sums easy, at the price that β₁ and 1 − β₁ are the same."""
    return [mistakes.DECAY_SWAPPED.id] if 2 * update.beta1 == 1 else []


def running_averages(draw: Draw) -> Question:
    _, working = _first(draw)
    text = (
        "Adam keeps two running averages: `{@m} ← {@beta1}·{@m} + (1 − {@beta1})·{@g}` and `{@v} ← "
        "{@beta2}·{@v} + (1 − {@beta2})·{@g}²`. Both start at 0. Mix in the first gradient, {@g1}."
    )
    return question(text, working, "m1", "v1", given=["beta1", "beta2", "g1"])


def correcting(draw: Draw) -> Question:
    _, working = _second(draw)
    text = (
        "At step t, Adam's bias correction is `{@mhat} = {@m}/(1 − {@beta1}ᵗ)` and `{@vhat} = "
        "{@v}/(1 − {@beta2}ᵗ)`. Correct the averages of step 2."
    )
    return question(text, working, "mhat2", "vhat2", given=["beta1", "beta2", "m2", "v2"])


def finishing_a_step(draw: Draw) -> Question:
    update, run = _second(draw)
    averages = {"mhat2": draw.number((-3, -2, 2, 3)), "vhat2": draw.number((16, 25, 100))}
    settings = {"eta": update.rate, "epsilon": ZERO, "theta1": draw.number(STARTS)}
    working = Working.of(settings | averages, run.steps["theta2"])
    text = (
        "Adam steps by `new {@theta} = {@theta} − {@eta}·{@mhat}/(√{@vhat} + {@epsilon})`. Step 1 "
        "left {@theta} at {@theta1}, and the corrected averages of step 2 are already found. "
        f"Finish step 2. {NO_EPSILON}"
    )
    return question(text, working, "theta2", given=["eta", "theta1", "mhat2", "vhat2"])


def first_step(draw: Draw) -> Question:
    update, working = _first(draw)
    lesson = (
        "In step 1, {@mhat} is {@g} and √{@vhat} is the size of {@g}, so {@theta} moves by {@eta} "
        "against {@g}'s sign."
    )
    parts = ("m1", "v1", "mhat1", "vhat1", ask("theta1", why=lesson))
    text = (
        f"Take Adam's first step, from {{@theta0}} with the gradient {{@g1}}. {NO_EPSILON}\n"
        f"{rules(update)}"
    )
    return question(text, working, *parts, given=[*SETTINGS, "theta0", "g1"])


def second_step(draw: Draw) -> Question:
    update, working = _second(draw)
    text = (
        f"Step 1 left {{@m1}}, {{@v1}} and {{@theta1}}. Take step 2. {NO_EPSILON}\n{rules(update)}"
    )
    parts = ("m2", "v2", "mhat2", "vhat2", "theta2")
    given = [*SETTINGS, "m1", "v1", "theta1", "g2"]
    return question(text, working, *parts, given=given, excused=_untested(update))


def two_steps(draw: Draw) -> Question:
    update, working = _second(draw)
    working = working.extended(
        *(working.steps[f"{x}2"].testing(mistakes.CORRECTED_CARRIED) for x in "mv")
    )
    text = f"Take two steps on paper. {COUNTING_STEPS} {NO_EPSILON}\n{rules(update)}"
    parts = ("theta1", "mhat2", "vhat2", "theta2")
    given = [*SETTINGS, "theta0", "g1", "g2"]
    return question(text, working, *parts, given=given, excused=_untested(update))


def uneven_gradients(draw: Draw) -> Question:
    update = _update(draw, 0.9, 0.999)
    gradient = signed(draw, (draw.one_of(0.2, 0.3, 0.4, 0.5), draw.one_of(20, 30, 40, 50)))
    working = vector_update(update, draw.numbers(2, STARTS), gradient)
    text = (
        "Two parameters have gradients of very different sizes. Take Adam's first step for each. "
        f"{NO_EPSILON}\n{rules(update)}"
    )
    parts = (ask_new_theta(2), _likeness(draw))
    return question(text, working, *parts, given=["beta1", "beta2", *vector_givens(2)])


def _likeness(draw: Draw) -> ChoicePart:
    fact = "Each entry is divided by its own size, so each parameter moves by exactly {@eta}."
    return draw.choice(
        "likeness",
        "Which simpler rule would have taken the same step?",
        "{@theta} − {@eta}·sign({@g})",
        Option("{@theta} − {@eta}·{@g}", mistakes.NOT_NORMALISED, fact),
        Option("{@theta} − {@eta}·{@g}/(length of {@g})", mistakes.BALL_FOR_BOX, fact),
        Option(
            "{@theta} − {@eta}·(1 − {@beta1})·{@g}",
            mistakes.NO_BIAS_CORRECTION,
            f"{{@mhat}} is {{@g}} itself. {fact}",
        ),
        why=f"{fact} That is sign descent. Later steps mix in older gradients, and can differ.",
        hint="Compare how far the two parameters moved.",
        skill=SKILLS["adam"],
    )


MAKERS = {
    1: (running_averages, correcting, finishing_a_step),
    2: (first_step, second_step),
    3: (two_steps, uneven_gradients),
}
