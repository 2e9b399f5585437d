"""The rules that remember nothing: steepest descent, under four measures of a step's size."""

from collections.abc import Iterator

from backprop_tutor.notation.formula import Name, Op, add, call
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.optimisers.move import Move, Optimiser
from backprop_tutor.solver.steps import Slip, Step, step


def _descent(move: Move) -> Iterator[Step]:
    yield move.against(
        move.g,
        "Move against the gradient: subtract the learning rate times the gradient.",
        mistakes.CLIP_IGNORED.slip(
            move.plain(move.unclipped), "The step uses the gradient after clipping."
        ),
    )


DESCENT = Optimiser(
    _descent, "updates", "Gradient descent: `new {@theta} = {@theta} − {@eta}·{@g}`"
)


def _normalised(move: Move) -> Iterator[Step]:
    g, length = move.g, move.own("length")
    says = f"The ball step divides every entry by the gradient's {{{length.name}=}}."

    def rare() -> Iterator[Slip]:
        own_layer = [w for b in move.blocks if b.layer == move.block.layer for w in b.flat]
        way = g / call("sqrt", add(*(move.gradients[w] ** 2 for w in own_layer)))
        yield mistakes.NORM_PER_LAYER.rarely.slip(move.plain(way), says)

    yield move.against(
        call("direction", g, length),
        "Keep the gradient's direction but not its length, so the whole step has length {@eta}.",
        mistakes.NOT_NORMALISED.slip(move.plain(g), says),
        mistakes.SIGN_FOR_BALL.slip(move.plain(call("sign", g)), says),
    ).with_slips_from(rare)


BALL = Optimiser(
    _normalised,
    "ball and box steps",
    "Ball step: `new {@theta} = {@theta} − {@eta}·{@g}/length`, where length is that of the whole "
    "gradient",
)


def _sign(move: Move) -> Iterator[Step]:
    g = move.g
    yield move.against(
        call("sign", g),
        "Move by exactly {@eta} against the gradient's sign; sign(0) is 0.",
        mistakes.NOT_NORMALISED.slip(
            move.plain(g), "The box step uses only the gradient's sign: 1, 0 or −1."
        ),
        mistakes.SIGN_OF_ZERO.slip(
            move.plain(call("sign", 2 * call("sign", g) + 1)),
            "sign(0) is 0, so a parameter whose gradient is 0 stays where it is.",
        ),
    )


BOX = Optimiser(
    _sign, BALL.skill, "Box step: `new {@theta} = {@theta} − {@eta}·sign({@g})`, with `sign(0) = 0`"
)


def _spectral(move: Move) -> Iterator[Step]:
    block = move.block
    rows = (Op("list", tuple(move.gradients[w] for w in row)) for row in block.names)
    row, column = divmod(block.flat.index(move.name), len(block.names[0]))
    yield step(
        f"O_{move.name}",
        call("orthogonal", Op("list", tuple(rows)), row + 1, column + 1),
        f"the entry of {{@U}}{{@V}}ᵀ for {{@{move.name}}}",
        "Write the gradient matrix as {@U}Σ{@V}ᵀ, and drop the singular values Σ.",
        mistakes.SINGULAR_VALUES_KEPT.slip(
            move.g, "{@U}Σ{@V}ᵀ is the gradient itself. The step uses {@U}{@V}ᵀ, without Σ."
        ),
        skill=move.skill,
    )
    yield move.against(Name(f"O_{move.name}"), "Subtract {@eta} times {@U}{@V}ᵀ.")


SPECTRAL = Optimiser(
    _spectral,
    "the spectral step",
    "Spectral step, one matrix at a time (biases count as a column, and a singular value of 0 "
    "gives no move): `new {@theta} = {@theta} − {@eta}·{@U}{@V}ᵀ`, where `{@g} = {@U}Σ{@V}ᵀ`",
)
