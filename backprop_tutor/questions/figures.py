"""What a question shows besides its text. Each screen and export draws these its own way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Series:
    label: str
    points: tuple[tuple[float, float], ...]
    joined: bool = True
    """If not, each point is marked with the label's first character."""


@dataclass(frozen=True)
class Plot:
    x_label: str
    y_label: str
    series: tuple[Series, ...]


@dataclass(frozen=True)
class Table:
    rows: tuple[tuple[str, ...], ...]
    """The first is the heading."""


@dataclass(frozen=True)
class Code:
    """Python, shown with line numbers."""

    source: str


Figure = Plot | Table | Code


def series(label: str, points: Iterable[tuple[float, float]], *, joined: bool = True) -> Series:
    short = tuple((float(f"{float(x):.5g}"), float(f"{float(y):.5g}")) for x, y in points)
    return Series(label, short, joined)


def table(*rows: Sequence[str]) -> Table:
    return Table(tuple(tuple(row) for row in rows))
