"""The rules that divide each parameter's step by its gradient's typical size."""

from collections.abc import Iterator
from dataclasses import replace

from backprop_tutor.notation.formula import Formula, Name, call
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.optimisers.move import Move, Optimiser
from backprop_tutor.solver.steps import Slip, Step, step

_AVERAGED = {"m": (1, "gradient"), "v": (2, "squared gradient")}


def _average(move: Move, letter: str, decay: Name, skill: str) -> Step:
    (old, new), (power, what) = move.memory(letter), _AVERAGED[letter]
    term = move.g**power
    return step(
        new.name,
        decay * old + (1 - decay) * term,
        f"the running average of the {what}",
        f"Keep a share of the old average, and make up the rest from the new {what}.",
        mistakes.DECAY_SWAPPED.slip(
            (1 - decay) * old + decay * term,
            f"{{{decay.name}=}} multiplies the old average, and the rest the new value.",
        ),
        mistakes.GRADIENT_NOT_SQUARED.slip(
            decay * old + (1 - decay) * move.g, "{@v} averages the gradient's square."
        ),
        skill=skill,
    )


def _scaled(move: Move, top: Formula, v: Name, why: str, start: Formula | None = None) -> Step:
    epsilon, start = move.own("epsilon"), start or move.w

    def divided_by(size: Formula) -> Formula:
        return start - move.rate * (top / size)

    return move.against(
        _way(move, top, v),
        why,
        mistakes.ROOT_DROPPED.slip(
            divided_by(v + epsilon), f"Divide by the square root of {{{v.name}=}}."
        ),
        mistakes.EPSILON_UNDER_ROOT.slip(
            divided_by(call("sqrt", v + epsilon)), "Take the root first, and then add {@epsilon}."
        ),
        start=start,
    )


def _way(move: Move, top: Formula, v: Formula) -> Formula:
    return top / (call("sqrt", v) + move.own("epsilon"))


def _rmsprop(move: Move) -> Iterator[Step]:
    _, v = move.memory("v")
    yield _average(move, "v", move.own("beta"), move.skill)
    why = "Step against the gradient, divided by the gradient's typical size."
    yield _scaled(move, move.g, v, why).with_slips(
        mistakes.NOT_NORMALISED.slip(
            move.plain(move.g), f"The gradient is divided by the square root of {{{v.name}=}}."
        )
    )


RMSPROP = Optimiser(
    _rmsprop,
    "RMSProp's step",
    "RMSProp: `{@v} ← {@beta}·{@v} + (1 − {@beta})·{@g}²`, from 0, then `new {@theta} = {@theta} "
    "− {@eta}·{@g}/(√{@v} + {@epsilon})`",
    {"decay": "beta", "epsilon": "epsilon"},
    memory=("v",),
)


def _corrected(move: Move, letter: str) -> Name:
    return move.memory(f"{letter}hat")[1]


def _corrected_averages(move: Move) -> Iterator[Step]:
    t = move.own("t")
    for letter, (power, what) in _AVERAGED.items():
        decay, (old, new) = move.own(f"beta{power}"), move.memory(letter)
        yield _average(move, letter, decay, "Adam's averages").with_slips(
            mistakes.CORRECTED_CARRIED.slip(
                decay * old / (1 - decay ** call("max", t - 1, 1)) + (1 - decay) * move.g**power,
                f"The corrected value is only for the move, so go on from {{{old.name}=}}.",
            )
        )
        says = f"Raise {{{decay.name}=}} to the step number, take that from 1, and divide by it."
        yield step(
            _corrected(move, letter).name,
            new / (1 - decay**t),
            f"the corrected average of the {what}",
            "The average started at 0, so it is too close to 0. Divide it by 1 − {@beta}ᵗ.",
            mistakes.NO_BIAS_CORRECTION.slip(new, says),
            mistakes.CORRECTION_WITHOUT_POWER.slip(new / (1 - decay), says),
            mistakes.POWER_OF_DIFFERENCE.slip(new / (1 - decay) ** t, says),
            mistakes.CORRECTION_MULTIPLIED.slip(new * (1 - decay**t), says),
            mistakes.STEP_MISCOUNTED.slip(new / (1 - decay ** (t + 1)), says),
            mistakes.STEP_MISCOUNTED.slip(new / (1 - decay ** (t - 1)), says),
            skill="bias correction",
        )


def _adam(move: Move) -> Iterator[Step]:
    yield from _corrected_averages(move)
    why = "Step against the average gradient, divided by the gradient's typical size."
    yield _scaled(move, _corrected(move, "m"), _corrected(move, "v"), why)


_ADAMS_AVERAGES = (
    "`{@m} ← {@beta1}·{@m} + (1 − {@beta1})·{@g}` and `{@v} ← {@beta2}·{@v} + (1 − "
    "{@beta2})·{@g}²`, from 0. At step t, `{@mhat} = {@m}/(1 − {@beta1}ᵗ)`, `{@vhat} = {@v}/(1 − "
    "{@beta2}ᵗ)`"
)
ADAM = Optimiser(
    _adam,
    "Adam's step",
    f"Adam: {_ADAMS_AVERAGES} and `new {{@theta}} = {{@theta}} − {{@eta}}·{{@mhat}}/(√{{@vhat}} + "
    "{@epsilon})`",
    {name: name for name in ("beta1", "beta2", "epsilon")},
    memory=("m", "v"),
    clocks=("t",),
)


def _adamw(move: Move) -> Iterator[Step]:
    w, rate, decay = move.w, move.rate, move.own("lambda")
    m, v = _corrected(move, "m"), _corrected(move, "v")

    def slips() -> Iterator[Slip]:
        adams = rate * _way(move, m, v)
        says = (
            f"{{{w.name}=}} first shrinks by a share of itself: {{@eta}} times {{{decay.name}=}}."
        )
        yield mistakes.DECAY_OMITTED.slip(w - adams, says)
        yield mistakes.DECAY_WITHOUT_RATE.slip((1 - decay) * w - adams, says)
        yield mistakes.TERM_SIGN.slip((1 + rate * decay) * w - adams, says)

    yield from _corrected_averages(move)
    why = "Shrink the parameter towards 0, and then take Adam's step."
    yield _scaled(move, m, v, why, start=(1 - rate * decay) * w).with_slips_from(slips)


ADAMW = replace(
    ADAM,
    steps=_adamw,
    in_words=(
        f"AdamW: {_ADAMS_AVERAGES} and `new {{@theta}} = (1 − {{@eta}}·{{@lambda}})·{{@theta}} − "
        "{@eta}·{@mhat}/(√{@vhat} + {@epsilon})`"
    ),
    settings={**ADAM.settings, "weight_decay": "lambda"},
)
