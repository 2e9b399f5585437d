"""Descent that carries a share of each update into the next."""

from dataclasses import replace

from backprop_tutor.notation.formula import Formula, Name, number
from backprop_tutor.notation.numbers import ZERO, exact, show, sign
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
from backprop_tutor.topics.drawing import Draw, question, require, require_friendly
from backprop_tutor.topics.shared.bare_updates import STARTS, rules
from backprop_tutor.topics.shared.curves import written
from backprop_tutor.topics.shared.runs import COUNTING_STEPS, handed_run, run_down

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
    "0": "With α = 0 this is plain descent, which at this rate creeps in from one side.",
    "0.8": "With α = 0.8, θ swings past the minimum, and each swing is smaller than the last.",
    "1.1": "With α = 1.1, old updates grow, so each swing is larger than the last.",
}


def _update(draw: Draw) -> Update:
    return Update(draw.number(RATES, "rate"), "momentum", draw.number(SHARES))


def _handed(draw: Draw, rounds: int) -> tuple[Update, Working]:
    update = _update(draw)
    gradients = [exact(g) for g in draw.random.sample(GRADIENTS, rounds)]
    return update, handed_run(update, draw.number(STARTS), gradients)


def _parabola(size: float) -> Formula:
    return number(size) * Name("theta") ** 2


def _in_words(size: float) -> str:
    return f"the loss {written(_parabola(size), 'L = ')}"


def next_update(draw: Draw) -> Question:
    update, working = _handed(draw, 2)
    text = f"Step 1 made the update v₁, and left θ at θ₁. Take step 2.\n{rules(update)}"
    given = ["eta", "alpha", "theta1", "v1", "g2"]
    return question(text, working, "v2", "theta2", given=given)


def from_rest(draw: Draw) -> Question:
    update, working = _handed(draw, 2)
    text = f"Find the first two updates: v₁ from g₁, and then v₂ from g₂.\n{rules(update)}"
    return question(text, working, "v1", "v2", given=["eta", "alpha", "g1", "g2"])


def two_steps(draw: Draw) -> Question:
    size, rate = draw.one_of((1, 0.1), (1, 0.2), (2, 0.05), (2, 0.1), (3, 0.05), (3, 0.1))
    update = Update(draw.number([rate], "rate"), "momentum", draw.number(SHARES))
    working = run_down(_parabola(size), update, draw.number((*STARTS, 10)), 2)
    require_friendly(working, "theta2", figures=4)
    slope = unbroken(f"`g = {2 * size}θ`")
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
    path = series("θ", enumerate(values["theta"] for values in visits(run)))
    choice = draw.choice(
        "alpha",
        "Which α made this run?",
        f"α = {share}",
        *(Option(f"α = {a}", SWINGS_MISREAD, says) for a, says in _SHAPES.items() if a != share),
        why=_SHAPES[share],
        hint="Does θ swing to and fro? If it does, do the swings shrink or grow?",
        skill=JUDGING,
    )
    text = (
        f"The plot follows θ down {_in_words(size)}, whose minimum is at {unbroken('`θ = 0`')}. "
        f"Each update is α times the previous one, minus {show(rate)} times the gradient."
    )
    return question(text, Working.of({}), choice, figures=[Plot("step", "θ", (path,))])


def overshoot(draw: Draw) -> Question:
    outcome = draw.settled("short", "momentum", "momentum", "rate")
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
    path = working.filled("θ went {theta0}, {theta1}, {theta2}, {theta3}, and the minimum is at 0.")
    kept = 1 - 2 * exact(size) * update.rate
    plain = f"With α = 0, each step would multiply θ by {show(kept)}, which " + (
        "flips its sign." if outcome == "rate" else "never changes its sign."
    )
    texts = {
        "short": "No: it stayed on the side of the minimum where it began.",
        "momentum": "Yes, and with α = 0 it would never have gone past.",
        "rate": "Yes, but with α = 0 it would have gone past as well.",
    }
    verdict = draw.choice(
        "overshoot",
        "Did θ go past the minimum at any of these steps?",
        texts[outcome],
        *(
            Option(text, PASSING_MISREAD, path)
            if "short" in (key, outcome)
            else Option(text, OVERSHOOT_MISBLAMED, plain)
            for key, text in texts.items()
            if key != outcome
        ),
        why=f"{path} {plain}",
        hint="Watch the sign of θ. Then try a step of plain descent at the same rate.",
        skill=JUDGING,
    )
    text = f"Take three steps down {_in_words(size)}. {COUNTING_STEPS}\n{rules(update)}"
    parts = ("theta1", "theta2", "theta3", verdict)
    return question(text, working, *parts, given=["eta", "alpha", "theta0"])


def against_pytorch(draw: Draw) -> Question:
    update, working = _handed(draw, 2)
    later_rate = update.rate * draw.number((0.1, 0.2, 0.5))
    rates = {1: Name("eta1"), 2: Name("eta2")}
    ours = [
        working.steps[f"{n}{t}"].renamed({"eta": rates[t]}) for t in rates for n in ("v", "theta")
    ]
    buffer = step(
        "b2",
        "alpha*g1 + g2",
        "PyTorch's b after step 2",
        "After step 1, b is g₁. Keep a share α of that, and add the new gradient.",
        mistakes.MOMENTUM_OMITTED.slip("g2", "b keeps {alpha=} times its old value, {g1}."),
        mistakes.MOMENTUM_AVERAGED.slip("alpha*g1 + (1 - alpha)*g2", "g₂ counts in full."),
        skill="momentum in PyTorch",
    )
    descent = handed_run(Update(later_rate), ZERO, [ZERO]).steps["theta1"]
    names = {"theta0": "theta1", "theta1": "p2", "g1": "b2", "eta": "eta2"}
    theirs = replace(
        descent.renamed({old: Name(new) for old, new in names.items()}),
        meaning="where PyTorch puts θ after step 2",
        why="Both rules reach θ₁. PyTorch then multiplies the whole of b by the current rate.",
        skill=buffer.skill,
    ).with_slips(
        BUFFER_HOLDS_RATE.slip("theta2", "b holds no rate, so {eta2=} scales the old gradient too.")
    )
    givens = {name: value for name, value in working.givens.items() if name != "eta"}
    both = Working.of(givens | {"eta1": update.rate, "eta2": later_rate}, *ours, buffer, theirs)
    require_friendly(both, "theta2", "p2", figures=4)
    text = unbroken(
        f"The learning rate is cut from η₁ in step 1 to η₂ in step 2.\n{rules(update)}\n"
        "PyTorch's SGD, with b starting at 0: `new b = α·b + g`, then `new θ = θ − η·new b`."
    )
    lesson = "v remembers the rate of each old step, and b does not. At one fixed rate they agree."
    parts = (
        ask("theta2", "Find θ₂, the value of θ after two steps by the first rule."),
        ask("p2", "Find p₂, the value of θ after two steps in PyTorch.", why=lesson),
    )
    return question(text, both, *parts, given=["eta1", "eta2", "alpha", "theta0", "g1", "g2"])


def unrolled(draw: Draw) -> Question:
    update, working = _handed(draw, 3)
    require_friendly(working, "v3", figures=4)
    prompt = "Write v₃ in terms of v₁ and the later gradients, without v₂."
    formula = formula_part(working, "v3", ["alpha", "eta", "v1", "g2", "g3"], prompt)
    why = unbroken("That is `α²·v₁ − η·α·g₂ − η·g₃`: each step back counts α times as much.")
    formula = replace(formula, why=why, skill=working.steps["v3"].skill)
    text = f"Step 1 made the update v₁. Steps 2 and 3 use g₂ and g₃.\n{rules(update)}"
    return question(text, working, formula, "v3", given=["eta", "alpha", "v1", "g2", "g3"])


MAKERS = {
    1: (next_update, from_rest),
    2: (two_steps, three_steps, reading_a_run),
    3: (overshoot, against_pytorch, unrolled),
}
