"""Descent that carries a share of each update into the next."""

from dataclasses import replace

from backprop_tutor.notation.formula import Formula, Name, number
from backprop_tutor.notation.numbers import ZERO, exact, show, sign
from backprop_tutor.notation.placeholders import written_early
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.questions.figures import Plot, series
from backprop_tutor.questions.from_problem import formula_part
from backprop_tutor.questions.parts import Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.problems import Graph, Update
from backprop_tutor.solver.steps import Mistake, step
from backprop_tutor.solver.training import visits
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.curves import written
from backprop_tutor.topics.shared.excerpts import renamed
from backprop_tutor.topics.shared.several_steps import (
    COUNTING_STEPS,
    run_down,
    run_on_given_gradients,
)
from backprop_tutor.topics.shared.vector_updates import STARTS, rules

RATES = (0.1, 0.2, 0.5)
SHARES = (0.4, 0.5, 0.6, 0.8, 0.9)
GRADIENTS = (-8, -6, -5, -4, -3, -2, 2, 3, 4, 5, 6, 8)
JUDGING = "judging momentum"

PASSING_MISREAD = Mistake("passing-misread", "misjudged whether a run passed the minimum")
OVERSHOOT_MISBLAMED = Mistake("overshoot-misblamed", "blamed an overshoot on the wrong setting")
SWINGS_MISREAD = Mistake("swings-misread", "misjudged how momentum shapes a run")
BUFFER_HOLDS_RATE = Mistake("buffer-holds-rate", "kept the old rate in PyTorch's memory")

_PLOTTED_STEPS = 30
_SHAPES = {
    "0": "With {@alpha} = 0 this is plain descent, which at this rate creeps in from one side.",
    "0.8": (
        "With {@alpha} = 0.8, {@theta} swings past the minimum, and each swing is smaller than the "
        "last."
    ),
    "1.1": "With {@alpha} = 1.1, old updates grow, so each swing is larger than the last.",
}


def _update(draw: Draw) -> Update:
    return Update(draw.number(RATES, "rate"), "momentum", draw.number(SHARES))


def _handed(draw: Draw, rounds: int) -> tuple[Update, Working]:
    update = _update(draw)
    gradients = [exact(g) for g in draw.random.sample(GRADIENTS, rounds)]
    return update, run_on_given_gradients(update, draw.number(STARTS), gradients)


def _parabola(size: float) -> Formula:
    return number(size) * Name("theta") ** 2


def _in_words(size: float) -> str:
    return f"the loss {written(_parabola(size), '{@L} = ')}"


def next_update(draw: Draw) -> Question:
    update, working = _handed(draw, 2)
    text = (
        "Step 1 made the update {@v1}, and left {@theta} at {@theta1}. Take step 2.\n"
        f"{rules(update)}"
    )
    given = ["eta", "alpha", "theta1", "v1", "g2"]
    return question(text, working, "v2", "theta2", given=given)


def from_rest(draw: Draw) -> Question:
    update, working = _handed(draw, 2)
    text = (
        "Find the first two updates: {@v1} from {@g1}, and then {@v2} from {@g2}.\n"
        f"{rules(update)}"
    )
    return question(text, working, "v1", "v2", given=["eta", "alpha", "g1", "g2"])


def two_steps(draw: Draw) -> Question:
    size, rate = draw.one_of((1, 0.1), (1, 0.2), (2, 0.05), (2, 0.1), (3, 0.05), (3, 0.1))
    update = Update(draw.number([rate], "rate"), "momentum", draw.number(SHARES))
    working = run_down(_parabola(size), update, draw.number((*STARTS, 10)), 2)
    require_friendly(working, "theta2", figures=4)
    slope = f"`{{@g}} = {2 * size}{{@theta}}`"
    text = f"Take two steps down {_in_words(size)}, whose gradient is {slope}."
    parts = ("g1", "v1", "theta1", "g2", "v2", "theta2")
    given = ["eta", "alpha", "theta0"]
    return question(f"{text} {COUNTING_STEPS}\n{rules(update)}", working, *parts, given=given)


def three_steps(draw: Draw) -> Question:
    update, working = _handed(draw, 3)
    require_friendly(working, "theta3", figures=4)
    text = f"Take three steps with these gradients. {COUNTING_STEPS}\n{rules(update)}"
    parts = ("v1", "theta1", "v2", "theta2", "v3", "theta3")
    return question(text, working, *parts, given=["eta", "alpha", "theta0", "g1", "g2", "g3"])


def reading_a_run(draw: Draw) -> Question:
    size, rate = draw.one_of((1, 0.05), (1, 0.1), (2, 0.05), (0.5, 0.1), (0.5, 0.2))
    share, start = draw.one_of(*_SHAPES), draw.number(STARTS)
    update = Update(exact(rate), "momentum", exact(share))
    run = Graph((("theta", start),), (("L", _parabola(size)),), (), update, _PLOTTED_STEPS)
    path = series("{@theta}", enumerate(values["theta"] for values in visits(run)))
    choice = draw.choice(
        "alpha",
        "Which {@alpha} made this run?",
        f"{{@alpha}} = {share}",
        *(
            Option(f"{{@alpha}} = {a}", SWINGS_MISREAD, says)
            for a, says in _SHAPES.items()
            if a != share
        ),
        why=_SHAPES[share],
        hint="Does {@theta} swing to and fro? If it does, do the swings shrink or grow?",
        skill=JUDGING,
    )
    text = (
        f"The plot follows {{@theta}} down {_in_words(size)}, whose minimum is at "
        f"`{{@theta}} = 0`. Each update is {{@alpha}} times the previous one, minus "
        f"{show(rate)} times the gradient."
    )
    return question(text, Working.of({}), choice, figures=[Plot("step", "{@theta}", (path,))])


def overshoot(draw: Draw) -> Question:
    outcome = draw.one_for_all_tries("short", "momentum", "momentum", "rate")
    size, rate = draw.one_of(
        *{
            "short": ((1, 0.1), (2, 0.05)),
            "momentum": ((1, 0.2), (2, 0.1), (3, 0.1), (2.5, 0.1)),
            "rate": ((3, 0.2), (3, 0.25), (4, 0.2)),
        }[outcome]
    )
    update = Update(exact(rate), "momentum", draw.number((0.2, *SHARES)))
    working = run_down(_parabola(size), update, draw.number((*STARTS, 10, -10)), 3)
    require_friendly(working, "theta3", figures=4)
    sides = {sign(working[f"theta{time}"]) for time in range(4)}
    require(0 not in sides and (len(sides) == 1) == (outcome == "short"))
    path = written_early(
        "{@theta} went {theta0}, {theta1}, {theta2}, {theta3}, and the minimum is at 0."
    )
    kept = 1 - 2 * exact(size) * update.rate
    plain = f"With {{@alpha}} = 0, each step would multiply {{@theta}} by {show(kept)}, which " + (
        "flips its sign." if outcome == "rate" else "never changes its sign."
    )
    texts = {
        "short": "No: it stayed on the side of the minimum where it began.",
        "momentum": "Yes, and with {@alpha} = 0 it would never have gone past.",
        "rate": "Yes, but with {@alpha} = 0 it would have gone past as well.",
    }
    verdict = draw.choice(
        "overshoot",
        "Did {@theta} go past the minimum at any of these steps?",
        texts[outcome],
        *(
            Option(text, PASSING_MISREAD, path)
            if "short" in (key, outcome)
            else Option(text, OVERSHOOT_MISBLAMED, plain)
            for key, text in texts.items()
            if key != outcome
        ),
        why=f"{path} {plain}",
        hint="Watch the sign of {@theta}. Then try a step of plain descent at the same rate.",
        skill=JUDGING,
    )
    text = f"Take three steps down {_in_words(size)}. {COUNTING_STEPS}\n{rules(update)}"
    parts = ("theta1", "theta2", "theta3", verdict)
    return question(text, working, *parts, given=["eta", "alpha", "theta0"])


def against_pytorch(draw: Draw) -> Question:
    update, working = _handed(draw, 2)
    later_rate = update.rate * draw.number((0.1, 0.2, 0.5))
    ours = [
        renamed(working.steps[f"{stem}{time}"], {"eta": f"eta{time}"})
        for time in (1, 2)
        for stem in ("v", "theta")
    ]
    buffer = step(
        "b2",
        "alpha*g1 + g2",
        "PyTorch's {@b} after step 2",
        "After step 1, {@b} is {@g1}. Keep a share {@alpha} of that, and add the new gradient.",
        mistakes.MOMENTUM_OMITTED.slip("g2", "{@b} keeps {alpha=} times its old value, {g1}."),
        mistakes.MOMENTUM_AVERAGED.slip("alpha*g1 + (1 - alpha)*g2", "{@g2} counts in full."),
        skill="momentum in PyTorch",
    )
    descent = run_on_given_gradients(Update(later_rate), ZERO, [ZERO]).steps["theta1"]
    names = {"theta0": "theta1", "theta1": "p2", "g1": "b2", "eta": "eta2"}
    theirs = replace(
        renamed(descent, names),
        meaning="where PyTorch puts {@theta} after step 2",
        why=(
            "Both rules reach {@theta1}. PyTorch then multiplies the whole of {@b} by the current "
            "rate."
        ),
        skill=buffer.skill,
    ).with_slips(
        BUFFER_HOLDS_RATE.slip(
            "theta2", "{@b} holds no rate, so {eta2=} scales the old gradient too."
        )
    )
    givens = {name: value for name, value in working.givens.items() if name != "eta"}
    both = Working.of(givens | {"eta1": update.rate, "eta2": later_rate}, *ours, buffer, theirs)
    require_friendly(both, "theta2", "p2", figures=4)
    text = (
        "The learning rate is cut from {@eta1} in step 1 to {@eta2} in step 2.\n"
        f"{rules(update)}\n"
        "PyTorch's SGD, with {@b} starting at 0: `new {@b} = {@alpha}·{@b} + {@g}`, then `new "
        "{@theta} = {@theta} − {@eta}·new {@b}`."
    )
    lesson = (
        "{@v} remembers the rate of each old step, and {@b} does not. At one fixed rate they agree."
    )
    parts = (
        ask("theta2", "Find {@theta2}, the value of {@theta} after two steps by the first rule."),
        ask("p2", "Find {@p2}, the value of {@theta} after two steps in PyTorch.", why=lesson),
    )
    return question(text, both, *parts, given=["eta1", "eta2", "alpha", "theta0", "g1", "g2"])


def unrolled(draw: Draw) -> Question:
    update, working = _handed(draw, 3)
    require_friendly(working, "v3", figures=4)
    prompt = "Write {@v3} in terms of {@v1} and the later gradients, without {@v2}."
    formula = formula_part(working, "v3", ["alpha", "eta", "v1", "g2", "g3"], prompt)
    why = unbroken(
        "That is `{@alpha}²·{@v1} − {@eta}·{@alpha}·{@g2} − {@eta}·{@g3}`: each step back counts "
        "{@alpha} times as much."
    )
    formula = replace(formula, why=why, skill=working.steps["v3"].skill)
    text = (
        f"Step 1 made the update {{@v1}}. Steps 2 and 3 use {{@g2}} and {{@g3}}.\n{rules(update)}"
    )
    return question(text, working, formula, "v3", given=["eta", "alpha", "v1", "g2", "g3"])


MAKERS = {
    1: (next_update, from_rest),
    2: (two_steps, three_steps, reading_a_run),
    3: (overshoot, against_pytorch, unrolled),
}
