"""The spectral step on a full-rank 2×2 gradient, with UVᵀ found in ways that suit paper."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from backprop_tutor.notation.formula import Formula, Name, add, call
from backprop_tutor.notation.numbers import ZERO, Value, exact
from backprop_tutor.questions.parts import Quantity, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.model import Block
from backprop_tutor.solver.problems import Update
from backprop_tutor.solver.steps import Mistake, Slip, Step, step
from backprop_tutor.solver.updates import SKILLS, Recipe, Updater
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.cells import grid, named
from backprop_tutor.topics.shared.excerpts import renamed
from backprop_tutor.topics.shared.vector_updates import signed

RATES = (0.1, 0.2, 0.5)
WEIGHTS = (-3, -2, -1, 1, 2, 3)
CELLS = ((1, 1), (1, 2), (2, 1), (2, 2))
RULE = (
    "Spectral step: write the gradient as `{@G} = {@U}Σ{@V}ᵀ`, with its singular values in Σ. "
    "Setting them to 1 leaves `{@Q} = {@U}{@V}ᵀ`, and `new {@W} = {@W} − {@eta}·{@Q}`. Matrices "
    "are written row by row."
)

SIGN_FOR_SPECTRAL = Mistake("sign-for-spectral", "took each entry's sign for the spectral step")
ROWS_FOR_COLUMNS = Mistake("rows-for-columns", "scaled the rows in place of the columns")
BALL_FOR_SPECTRAL = Mistake("ball-for-spectral", "divided the whole matrix by one length")
SIGNS_LOST = Mistake("spectral-signs-lost", "dropped the gradient's signs from the spectral step")

_UPDATE = Update(ZERO, "spectral")


def _square(name: str) -> Quantity:
    return grid(name, 2, 2)


def _filled(name: str, values: Sequence[Value]) -> dict[str, Value]:
    return named(_square(name).cells, values)


def _stepping(
    draw: Draw, givens: dict[str, Value], by_hand: Callable[[Step, int, int], Step], *earlier: Step
) -> Working:
    """The solver's step. `by_hand` rewrites each entry of UVᵀ, which the solver reads off."""
    block = Block((("W11", "W12"), ("W21", "W22")))
    updater = Updater(Recipe.of(_UPDATE), [block], lambda name: name.replace("W", "G"))
    names = {f"O_W{i}{j}": f"Q{i}{j}" for i, j in CELLS}
    steps = {each.name: each for each in (renamed(s, names) for s in updater.steps)}
    steps |= {f"Q{i}{j}": by_hand(steps[f"Q{i}{j}"], i, j) for i, j in CELLS}
    start = {"eta": draw.number(RATES, "rate")} | _filled("W", draw.numbers(4, WEIGHTS))
    return Working.of(start | givens, *earlier, *steps.values())


def _other_scalings(i: int, j: int) -> list[Slip]:
    entry = f"G{i}{j}"
    cure = "Divide each column by its own length."
    return [
        SIGN_FOR_SPECTRAL.slip(f"sign({entry})", f"That is the box step. {cure}"),
        BALL_FOR_SPECTRAL.slip(f"{entry}/sqrt(s1^2 + s2^2)", f"That is the ball step. {cure}"),
        ROWS_FOR_COLUMNS.slip(
            f"{entry}/sqrt(G{i}1^2 + G{i}2^2)", f"The rows are not at right angles. {cure}"
        ),
    ]


def _turn(draw: Draw, across: float, up: float) -> list[Value]:
    """A 2×2 matrix, row by row, whose columns have length 1 and are at right angles."""
    (a, b), flip = signed(draw, (across, up)), draw.one_of(-1, 1)
    return [a, -flip * b, b, flip * a]


def _asked(text: str, working: Working, given: list[str | Quantity], why: str = "") -> Question:
    parts = (
        ask(_square("Q"), "Find {@Q}, the matrix {@U}{@V}ᵀ.", why=why),
        ask(_square("new_W"), "Find new {@W}, the weights after the step."),
    )
    given = ["eta", _square("W"), *given]
    return question(f"{text}\n{RULE}", working, *parts, given=given)


def spectral_from_factors(draw: Draw) -> Question:
    def product(i: int, j: int, middle: Callable[[int], Formula | int] = lambda k: 1) -> Formula:
        return add(*(Name(f"U{i}{k}") * middle(k) * Name(f"V{j}{k}") for k in (1, 2)))

    def by_hand(entry: Step, i: int, j: int) -> Step:
        why = "Leave Σ out. Each entry of {@U}{@V}ᵀ is a row of {@U} times a row of {@V}, added up."
        says = "{@V}ᵀ has {@V}'s rows as its columns, so a row of {@U} meets a row of {@V}."
        kept = [replace(s, formula=product(i, j, lambda k: Name(f"s{k}"))) for s in entry.slips]
        return replace(entry, formula=product(i, j), why=why, slips=()).with_slips(
            *kept, mistakes.TRANSPOSE_MISSED.slip(f"U{i}1*V1{j} + U{i}2*V2{j}", says)
        )

    quarter = draw.number((-1, 1))
    factors = _filled("U", _turn(draw, 0.6, 0.8)) | _filled("V", [ZERO, -quarter, quarter, ZERO])
    sizes = {"s1": draw.number((10, 15, 20)), "s2": draw.number((2.5, 5))}
    working = _stepping(draw, factors | sizes, by_hand)
    text = "A gradient has these factors {@U} and {@V}. Σ holds its singular values, {s1} and {s2}."
    return _asked(text, working, [_square("U"), _square("V")])


def _by_columns(
    draw: Draw,
    directions: Sequence[Value],
    sizes: Sequence[Value],
    slips: Callable[[int, int], list[Slip]],
) -> Working:
    """G is a turn times a diagonal matrix, so UVᵀ is that turn."""

    def by_hand(entry: Step, i: int, j: int) -> Step:
        why = "The columns of {@G} are at right angles, so divide each by its own length."
        return replace(entry, formula=Name(f"G{i}{j}") / Name(f"s{j}"), why=why).with_slips(
            *slips(i, j)
        )

    lengths = [
        step(
            f"s{j}",
            call("sqrt", Name(f"G1{j}") ** 2 + Name(f"G2{j}") ** 2),
            f"the singular value that goes with column {j}",
            "When the columns are at right angles, their lengths are the singular values.",
            skill=SKILLS["spectral"],
        )
        for j in (1, 2)
    ]
    gradient = [entry * sizes[j - 1] for entry, (_, j) in zip(directions, CELLS, strict=True)]
    return _stepping(draw, _filled("G", gradient), by_hand, *lengths)


def spectral_of_a_diagonal(draw: Draw) -> Question:
    def slips(i: int, j: int) -> list[Slip]:
        says = "A singular value is never negative, so a minus sign stays behind in {@U}{@V}ᵀ."
        return [SIGNS_LOST.slip(f"abs(G{i}{j})/s{j}", says)]

    first, second = map(exact, draw.one_of((-1, 1), (1, -1), (-1, -1)))
    directions = draw.one_of([first, ZERO, ZERO, second], [ZERO, first, second, ZERO])
    sizes = [exact(size) for size in draw.random.sample((0.5, 2, 3, 4, 6, 8), 2)]
    text = "This gradient's singular values are the sizes of its two non-zero entries."
    why = (
        "Here {@Q} is just the signs of {@G}, because of where its zeros lie. In general it is not."
    )
    return _asked(text, _by_columns(draw, directions, sizes, slips), [_square("G")], why)


def spectral_from_columns(draw: Draw) -> Question:
    sizes = [exact(size) for size in draw.random.sample((2.5, 5, 10, 15, 20), 2)]
    working = _by_columns(draw, _turn(draw, 0.6, 0.8), sizes, _other_scalings)
    text = "The columns of {@G} are at right angles, so their lengths are its singular values."
    return _asked(text, working, [_square("G")])
