"""The rules that keep a share of the previous update."""

from collections.abc import Iterator

from backprop_tutor.solver import mistakes
from backprop_tutor.solver.optimisers.move import UPHILL, Move, Optimiser
from backprop_tutor.solver.steps import Step, step


def _velocity(move: Move, meaning: str) -> Step:
    g, alpha, rate = move.g, move.own("alpha"), move.rate
    old, new = move.memory("v")
    kept = f"Add {{@alpha}} times the previous update: here {{{alpha.name}}} times {{{old.name}}}."
    return step(
        new.name,
        alpha * old - rate * g,
        f"{meaning} {{@{move.name}}}",
        "Keep a share {@alpha} of the previous update, and add a plain step against the gradient.",
        mistakes.MOMENTUM_SUBTRACTED.slip(-alpha * old - rate * g, kept),
        mistakes.MOMENTUM_OMITTED.slip(-rate * g, kept),
        mistakes.MOMENTUM_TIMES_RATE.slip(rate * alpha * old - rate * g, kept),
        mistakes.MOMENTUM_AVERAGED.slip(
            alpha * old - rate * (1 - alpha) * g, "In this rule the gradient counts in full."
        ),
        mistakes.UPHILL.slip(alpha * old + rate * g, UPHILL),
        mistakes.RATE_OMITTED.slip(alpha * old - g, f"The gradient is scaled by {{{rate.name}=}}."),
        skill=move.skill,
    )


def _momentum(move: Move) -> Iterator[Step]:
    w, (old, new) = move.w, move.memory("v")
    yield _velocity(move, "the update to")
    yield move.new_value(
        w + new,
        "Add this step's update.",
        mistakes.OLD_VELOCITY.slip(w + old, f"Move by the update just found, {{{new.name}}}."),
        mistakes.UPHILL.slip(w - new, "{@v} already has its minus sign, so it is added.").as_rare(),
        mistakes.LOOK_AHEAD.slip(
            w + move.own("alpha") * new - move.rate * move.g,
            "That is Nesterov's step. This rule adds {@v} as it is.",
        ),
    )


MOMENTUM = Optimiser(
    _momentum,
    "momentum",
    "Momentum, with {@v} starting at 0: `new {@v} = {@alpha}·{@v} − {@eta}·{@g}`, then `new "
    "{@theta} = {@theta} + new {@v}`",
    {"momentum": "alpha"},
    memory=("v",),
)


def _nesterov(move: Move) -> Iterator[Step]:
    _, new = move.memory("v")
    ahead = move.w + move.own("alpha") * new
    says = f"Nesterov's step adds {{@alpha}} times {{{new.name}=}}, and then a plain step as well."
    yield _velocity(move, "the velocity of")
    yield move.against(
        move.g,
        "Look ahead by {@alpha} times the new velocity, and take a plain step from there.",
        mistakes.LOOK_AHEAD_OMITTED.slip(move.w + new, says),
        mistakes.TERM_OMITTED.slip(ahead, says),
        start=ahead,
    )


NESTEROV = Optimiser(
    _nesterov,
    MOMENTUM.skill,
    "Nesterov momentum in PyTorch's form, with {@v} starting at 0: `new {@v} = {@alpha}·{@v} − "
    "{@eta}·{@g}`, then `new {@theta} = {@theta} + {@alpha}·new {@v} − {@eta}·{@g}`",
    MOMENTUM.settings,
    MOMENTUM.memory,
)
