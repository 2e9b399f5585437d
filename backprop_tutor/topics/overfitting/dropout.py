"""Scaling for dropout, under PyTorch's convention and under the original one."""

from backprop_tutor.notation.formula import Name, add
from backprop_tutor.notation.numbers import Value
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.cells import entries

SKILL = "scaling for dropout"

UNSCALED = Mistake("dropout-unscaled", "left out dropout's scaling")
CHANCE_SWAPPED = Mistake("dropout-chance-swapped", "mixed up the chances of dropping and keeping")
WRONG_WAY = Mistake("dropout-wrong-way", "scaled the wrong way for dropout")
SCALED_AT_TEST = Mistake("dropout-scaled-at-test", "scaled at test time as well as in training")
DROPPED_UNIT_KEPT = Mistake("dropped-unit-kept", "counted a unit that was dropped")
DROPPED_AT_TEST = Mistake("dropped-at-test", "dropped units at test time")

# A chance of 0.5 would hide a mix-up of p and 1 − p. Each activation divides by every 1 − p.
CHANCES = (0.2, 0.25, 0.4, 0.6, 0.75, 0.8)
ACTIVATIONS = (1.5, 3, 6, 9, 12)
UNITS = (1, 2, 3)

_PYTORCH = (
    "Dropout sets each unit to 0 with chance `{p=}`. As in PyTorch, the units that are kept are "
    "scaled in training, so that a unit's average is unchanged. That average counts a "
    "dropped unit as 0."
)


def _scaled(name: str, value: str, meaning: str) -> Step:
    kept = "A unit is kept with chance 1 − {@p}, and {p=} is the chance that it is dropped."
    return step(
        name,
        f"{value} / (1 - p)",
        meaning,
        "A unit is kept only a share 1 − {@p} of the time, so dividing by 1 − {@p} restores its "
        "average.",
        UNSCALED.slip(value, "Kept units grow, to make up for the times that they are dropped."),
        CHANCE_SWAPPED.slip(f"{value} / p", kept),
        WRONG_WAY.slip(f"{value} * (1 - p)", "Kept units have to grow, so divide by 1 − {@p}."),
        skill=SKILL,
    )


def _layer(draw: Draw) -> tuple[dict[str, Value], int]:
    """Three activations with their outgoing weights, and the unit that is dropped."""
    givens = {"p": draw.number(CHANCES)}
    givens |= {f"A{unit}": draw.number(ACTIVATIONS) for unit in UNITS}
    givens |= {f"w{unit}": draw.number((-2, -1, 0.5, 2, 3), "weights") for unit in UNITS}
    return givens, draw.one_of(*UNITS)


def _weighted(dropped: int | None = None) -> str:
    return " + ".join(f"w{unit} * A{unit}" for unit in UNITS if unit != dropped)


def _test_output(dropped: int) -> Step:
    all_on = "At test time no unit is dropped, and none is scaled."
    return step(
        "test_output",
        _weighted(),
        "the output at test time",
        "At test time PyTorch's dropout does nothing: every unit is used as it is.",
        SCALED_AT_TEST.slip(
            f"({_weighted()}) * (1 - p)", "Training did the scaling, so none is needed now."
        ),
        SCALED_AT_TEST.slip(f"({_weighted()}) / (1 - p)", "Only training divides by 1 − {@p}."),
        DROPPED_AT_TEST.slip(_weighted(dropped), all_on),
        DROPPED_AT_TEST.slip(f"({_weighted(dropped)}) / (1 - p)", all_on),
        skill=SKILL,
    )


_LAYER = [entries(letter, len(UNITS)) for letter in "Aw"]
_OUTPUT = (
    "Three units with activations {@A} feed the output `{@w1}·{@A1} + {@w2}·{@A2} + {@w3}·{@A3}`."
)


def scale_a_unit(draw: Draw) -> Question:
    working = Working.of(
        {"p": draw.number(CHANCES), "A": draw.number(ACTIVATIONS)},
        _scaled("new_A", "A", "what the unit passes on"),
    )
    text = f"{_PYTORCH} In one training step, a unit with activation `{{A=}}` is kept."
    part = ask("new_A", "What does that unit pass on?")
    return question(text, working, part)


def train_then_test(draw: Draw) -> Question:
    givens, dropped = _layer(draw)
    says = f"Unit {dropped} was dropped, so it passes on nothing."
    passed = [
        _scaled(f"new_A{unit}", f"A{unit}", f"what unit {unit} passes on")
        for unit in UNITS
        if unit != dropped
    ]
    kept = add(*(Name(f"w{one.name[-1]}") * Name(one.name) for one in passed))
    output = step(
        "training_output",
        kept,
        "the output in this training step",
        "Add up weight times scaled activation, over the units that are kept.",
        DROPPED_UNIT_KEPT.slip(kept + Name(f"w{dropped}") * Name(f"A{dropped}"), says),
        DROPPED_UNIT_KEPT.slip(f"({_weighted()}) / (1 - p)", says),
        skill=SKILL,
    )
    working = Working.of(givens, *passed, output, _test_output(dropped))
    require(working["training_output"] != working["test_output"])
    text = f"{_OUTPUT} {_PYTORCH} In this training step, only unit {dropped} is dropped."
    return question(
        text,
        working,
        *(one.name for one in passed),
        ask("training_output", "What is the output in this training step?"),
        ask("test_output", "What is the output at test time, after model.eval()?"),
        given=_LAYER,
    )


def two_conventions(draw: Draw) -> Question:
    givens, dropped = _layer(draw)
    working = Working.of(
        givens,
        step(
            "kept_sum",
            _weighted(dropped),
            "the weighted sum of the kept units",
            "Add up weight times activation, over the units that are kept.",
            DROPPED_UNIT_KEPT.slip(_weighted(), f"Unit {dropped} was dropped, so it adds nothing."),
            skill=SKILL,
        ),
        _scaled("training_output", "kept_sum", "PyTorch's output in training"),
        _test_output(dropped),
        step(
            "original_output",
            "(1 - p) * test_output",
            "the original method's output at test time",
            "In training each unit was there only a share 1 − {@p} of the time, so shrink to "
            "match.",
            UNSCALED.slip("test_output", "Training counted each unit only 1 − {@p} of the time."),
            CHANCE_SWAPPED.slip(
                "p * test_output", "A unit was kept with chance 1 − {@p}, not {p=}."
            ),
            WRONG_WAY.slip("test_output / (1 - p)", "The sum has to shrink: multiply by 1 − {@p}."),
            skill=SKILL,
        ),
    )
    text = (
        f"{_OUTPUT} Dropout sets each unit to 0 with chance `{{p=}}`. To make the test output "
        "equal the average output in training, PyTorch scales during training only. The original "
        f"method scales at test time only. In one training step, only unit {dropped} is dropped."
    )
    return question(
        text,
        working,
        ask("training_output", "Find the output in that training step in PyTorch."),
        ask("test_output", "Find the output at test time in PyTorch."),
        ask("original_output", "Find the output at test time under the original method."),
        given=_LAYER,
    )
