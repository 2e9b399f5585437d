"""An expression graph from left to right, with arrows that go round the nodes in between."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from statistics import fmean

from backprop_tutor.exports.pictures.svg import GREY, PALE_BLUE, Drawing, Picture, Point, text_width
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.printing import Style

Slot = tuple[str, int]
"""A name and a column. An arrow holds a slot in each column that it skips, under its source."""

_MOST_COLUMNS = 10
_MOST_NAMES = 30
_MOST_ROWS = 14
_WIDEST_WITH_FORMULAS = 720
_GAP = 38
_ROW = 42
_HEIGHT = 28
_MARGIN = 4


@lru_cache(maxsize=1024)
def graph_picture(nodes: tuple[tuple[str, Formula], ...], notation: Notation) -> Picture | None:
    formulas = dict(nodes)
    column_of = _columns(formulas)
    if len(column_of) > _MOST_NAMES or max(column_of.values()) >= _MOST_COLUMNS:
        return None
    routes = [
        [*((used, at) for at in range(column_of[used], column_of[name])), (name, column_of[name])]
        for name, formula in nodes
        for used in formula.names
    ]
    columns = _ordered([*column_of.items()], routes)
    if max(map(len, columns)) > _MOST_ROWS:
        return None
    texts = {name: notation.label(name) for name in column_of}
    written = texts | {
        name: f"{texts[name]} = {Style(notation).text(f)}".replace(" · ", "·") for name, f in nodes
    }
    if sum(_widths(written, column_of)) + _GAP * len(columns) <= _WIDEST_WITH_FORMULAS:
        texts = written
    widths = _widths(texts, column_of)
    lefts = list(accumulate((width + _GAP for width in widths), initial=_MARGIN))
    height = _ROW * max(map(len, columns))
    middles = {
        slot: height / 2 + (row - (len(column) - 1) / 2) * _ROW
        for column in columns
        for row, slot in enumerate(column)
    }

    def sides(slot: Slot) -> list[Point]:
        left = lefts[slot[1]]
        return [(left, middles[slot]), (left + widths[slot[1]], middles[slot])]

    drawing = Drawing(lefts[-1] - _GAP + _MARGIN, height)
    for route in routes:
        drawing.curved_arrow([point for slot in route for point in sides(slot)][1:-1])
    for name, at in column_of.items():
        x, y = sides((name, at))[0]
        box = {"x": x, "y": y - _HEIGHT / 2, "width": widths[at], "height": _HEIGHT, "rx": 9}
        drawing.shape("rect", **box, fill=PALE_BLUE if name in formulas else "white", stroke=GREY)
        drawing.text((x + widths[at] / 2, y), texts[name])
    return drawing.picture(f"The graph that leads to {notation.label(nodes[-1][0])}.")


def _columns(formulas: dict[str, Formula]) -> dict[str, int]:
    """A node stands right of all that it uses, and an input just left of its first use."""
    nodes: dict[str, int] = {}
    inputs: dict[str, int] = {}
    for name, formula in formulas.items():
        nodes[name] = 1 + max((nodes.get(used, 0) for used in formula.names), default=-1)
        for used in formula.names:
            if used not in formulas:
                inputs[used] = min(inputs.get(used, nodes[name]), nodes[name] - 1)
    return inputs | nodes


def _widths(texts: dict[str, str], column_of: dict[str, int]) -> list[float]:
    widths = [32.0] * (max(column_of.values()) + 1)
    for name, at in column_of.items():
        widths[at] = max(widths[at], text_width(texts[name]) + 12)
    return widths


def _ordered(slots: Sequence[Slot], routes: Sequence[Sequence[Slot]]) -> list[list[Slot]]:
    """Each slot moves towards its neighbours, in a few sweeps, so that few arrows cross."""
    columns: list[list[Slot]] = [[] for _ in range(1 + max(at for _, at in slots))]
    for slot in dict.fromkeys([*slots, *(slot for route in routes for slot in route)]):
        columns[slot[1]].append(slot)
    neighbours: defaultdict[tuple[Slot, int], set[Slot]] = defaultdict(set)
    for left, right in (pair for route in routes for pair in pairwise(route)):
        neighbours[right, 1].add(left)
        neighbours[left, -1].add(right)

    def height(slot: Slot) -> float:
        return columns[slot[1]].index(slot) - (len(columns[slot[1]]) - 1) / 2

    for way in (1, -1, 1):
        for column in columns[::way]:
            wanted = {slot: fmean(map(height, neighbours[slot, way] or [slot])) for slot in column}
            column.sort(key=wanted.__getitem__)
    return columns
