"""Plots, tables and code."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import ceil, floor

from rich.style import Style
from rich.text import Text

from backprop_tutor.notation.markup.plain import plain
from backprop_tutor.questions.figures import Code, Figure, Plot, Series, Table
from backprop_tutor.terminal.console import THEME, safe, text
from backprop_tutor.terminal.layout import Lines, columns, fits, flow, folded, width

PLOT_HEIGHT = 9

_PLOT_WIDTH = 60
_CURVE_STYLES = ("value", "notice", "gradient", "right")
_EMPTY_CELL = "\N{BRAILLE PATTERN BLANK}"

Span = tuple[float, float]


def figure_lines(figure: Figure, plot_height: int = PLOT_HEIGHT) -> Lines:
    if isinstance(figure, Plot):
        return _plot(figure, plot_height)
    return _table(figure) if isinstance(figure, Table) else _code(figure)


def _table(table: Table) -> Lines:
    rows = [[text(" ".join(plain(cell).split())) for cell in row] for row in table.rows]
    for cell in rows[0]:
        cell.stylize("bold")
    upright = columns([[Text(), *row] for row in rows], to_right=True)
    sideways = columns([[Text(), *column] for column in zip(*rows, strict=True)], to_right=True)
    return sideways if not fits(upright) and fits(sideways) else folded(upright)


def highlighted(source: str) -> Lines:
    from pygments.lexers.python import PythonLexer
    from pygments.token import Comment, Keyword, Number, String

    styles = {Keyword: "gradient", Number: "value", String: "notice", Comment: "aside"}
    code = Text()
    for token, piece in PythonLexer(stripnl=False, ensurenl=False).get_tokens(source.expandtabs(4)):
        name = next((name for kind, name in styles.items() if token in kind), "")
        code.append(safe(piece), THEME.styles.get(name, Style.null()))
    return list(code.split("\n", allow_blank=True))


def _code(code: Code) -> Lines:
    numbered = enumerate(highlighted(code.source), 1)
    return folded([Text.assemble(text(f"{at:>2} │ ", "aside"), line) for at, line in numbered])


def _span(numbers: Sequence[float]) -> Span:
    low, high = min(numbers), max(numbers)
    margin = 0 if high - low > 1e-12 * abs(high) else abs(high) / 10 or 1
    return low - margin, high + margin


def _tick(number: float) -> str:
    return f"{float(f'{number:.3g}') + 0:g}".replace("-", "−")


def _plot(plot: Plot, height: int) -> Lines:
    points = [point for series in plot.series for point in series.points]
    xs, ys = _span([x for x, _ in points]), _span([y for _, y in points])
    ticks = {0: _tick(ys[1]), height - 1: _tick(ys[0])}
    margin = max(map(len, ticks.values()))
    size = max(4, min(_PLOT_WIDTH, width() - margin - 2))
    curves = [series for series in plot.series if series.joined]
    styles = {series: _CURVE_STYLES[at % len(_CURVE_STYLES)] for at, series in enumerate(curves)}
    letters = _letters(curves)
    grid = [[(" ", "")] * size for _ in range(height)]
    for series in curves:
        _overlay(grid, _dots(series, xs, ys, size, height), styles[series])
    for series in plot.series:
        marked = _to_letter(series, curves.index(series)) if series in letters else ()
        for point in marked if series.joined else series.points:
            x, y = _dot(point, xs, ys, size, height)
            mark = letters.get(series, series.label[:1] or "*")
            grid[height - 1 - y // 4][x // 2] = (mark, f"bold {styles.get(series, '')}".strip())
    lines = []
    for at, row in enumerate(grid):
        axis = f"{ticks.get(at, ''):>{margin}} {'┤' if at in ticks else '│'}"
        lines.append(Text.assemble(text(axis, "aside"), *(_cell(*cell) for cell in row)))
        lines[-1].rstrip()
    return [*_key(plot, letters, styles), *lines, *folded([_x_axis(xs, margin, size)])]


def _overlay(grid: list[list[tuple[str, str]]], dots: Sequence[str], style: str) -> None:
    """Each dot of a braille cell is one bit of its code."""
    for row, cells in zip(grid, dots, strict=True):
        for at, cell in enumerate(cells):
            if cell != _EMPTY_CELL:
                both = ord(cell) | (ord(row[at][0]) if row[at][0] != " " else 0)
                row[at] = (chr(both), style)


def _key(plot: Plot, letters: Mapping[Series, str], styles: Mapping[Series, str]) -> Lines:
    key = [text(f"↑ {plot.y_label}", "aside")] if plot.y_label else []
    key += [text(f"→ {plot.x_label}", "aside")] if plot.x_label else []
    key += [text(f"{letter}: {series.label}", styles[series]) for series, letter in letters.items()]
    marked = (series for series in plot.series if not series.joined and len(series.label) > 1)
    return flow([*key, *(text(f"{series.label[0]}: {series.label}") for series in marked)], "   ")


def _cell(mark: str, style: str) -> Text:
    cell = text(mark, style.removeprefix("bold").strip())
    cell.truncate(1, pad=True)
    cell.stylize("bold" if style.startswith("bold") else "")
    return cell


def _letters(curves: Sequence[Series]) -> dict[Series, str]:
    """Several curves are told apart by letters on them, as colour may be off."""
    initials = [series.label[:1] for series in curves]
    if len(set(initials) - {""}) < len(curves):
        initials = [chr(ord("a") + at) for at in range(len(curves))]
    return dict(zip(curves, initials, strict=True)) if len(curves) > 1 else {}


def _to_letter(curve: Series, index: int) -> list[tuple[float, float]]:
    last = len(curve.points) - 1
    return [curve.points[last], curve.points[last * (4 + index % 4) // 10]]


def _dot(point: tuple[float, float], xs: Span, ys: Span, size: int, height: int) -> tuple[int, int]:
    """A braille cell is two dots wide and four tall."""
    across, up = (point[0] - xs[0]) / (xs[1] - xs[0]), (point[1] - ys[0]) / (ys[1] - ys[0])
    return round(across * (2 * size - 1)), round(up * (4 * height - 1))


def _dots(curve: Series, xs: Span, ys: Span, size: int, height: int) -> list[str]:
    from plotille import Canvas

    canvas = Canvas(size, height, xmax=2 * size, ymax=4 * height)
    dots = list(dict.fromkeys(_dot(point, xs, ys, size, height) for point in curve.points))
    canvas.point(*dots[0])
    for start, end in pairwise(dots):
        canvas.line(*start, *end)
    return str(canvas.plot()).split("\n")


def _round_numbers(span: Span, most: int) -> list[float]:
    rough = (span[1] - span[0]) / most
    power = 10 ** int(f"{rough:e}".partition("e")[2])
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first, last = ceil(span[0] / step), floor(span[1] / step + 1e-9)
    return [at * step for at in range(first, last + 1)]


def _x_axis(xs: Span, margin: int, size: int) -> Text:
    """The numbers stand in the axis, each centred on its place, which saves a line."""
    axis = " " * (margin + 1) + "└" + "─" * size
    free_from = 0
    for number in _round_numbers(xs, max(2, size // 6)):
        tick = f"{number:.6g}".replace("-", "−")
        at = margin + 2 + _dot((number, 0), xs, (0, 1), size, 1)[0] // 2 - (len(tick) - 1) // 2
        at = max(at, margin + 2)
        if at >= free_from:
            axis = axis[:at] + tick + axis[at + len(tick) :]
            free_from = at + len(tick) + 1
    return text(axis, "aside")
