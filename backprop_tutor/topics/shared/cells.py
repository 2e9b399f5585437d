"""Numbered names, such as x1 and W21, and the vectors and matrices that they make."""

from collections.abc import Iterable, Sequence

from backprop_tutor.notation.numbers import Value
from backprop_tutor.questions.parts import Quantity, matrix, vector


def numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}{index}" for index in range(1, count + 1)]


def entries(stem: str, count: int) -> Quantity:
    return vector(stem, numbered(stem, count))


def grid(stem: str, rows: int, columns: int) -> Quantity:
    return matrix(stem, [numbered(row, columns) for row in numbered(stem, rows)])


def named(names: Iterable[str], values: Sequence[Value | float]) -> dict[str, Value | float]:
    return dict(zip(names, values, strict=True))
