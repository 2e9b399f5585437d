"""A plot with a grid to read values from. Lines differ in dash too, for black and white print."""

from collections.abc import Sequence
from itertools import cycle
from math import ceil, floor, log10

from backprop_tutor.exports.pictures.svg import BLUE, GREY, INK, Drawing, Picture, Point, text_width
from backprop_tutor.questions.figures import Plot, Series

_WIDTH = 480
_TOP, _RIGHT, _BOTTOM = 16, _WIDTH - 18, 206
_LEGEND_ROW = 18
_MOST_POINTS_LETTERED = 12
_COLOURS = (BLUE, "#c2500a", "#2b7a3d", "#8a3d9c", INK)
_DASHES = ("none", "7 4", "2 3", "9 3 2 3")


class _Axis:
    def __init__(self, values: Sequence[float], most_steps: int) -> None:
        low, high = min(values), max(values)
        if high - low <= max(abs(high) * 1e-9, 1e-200):
            low, high = low - max(abs(low) / 10, 1), high + max(abs(high) / 10, 1)
        unit = 10.0 ** floor(log10((high - low) / most_steps))
        step = next(unit * k for k in (1, 2, 5, 10, 20) if (high - low) / (unit * k) <= most_steps)
        if all(value == round(value) for value in values):
            step = max(step, 1)
        first, last = floor(low / step + 1e-9), ceil(high / step - 1e-9)
        self.ticks = {
            at * step: f"{at * step:.8g}".replace("-", "−") for at in range(first, last + 1)
        }
        # A little slack keeps a flat stretch of curve off the axis.
        slack = (last - first) * step * 0.03
        self._low, self._span = first * step - slack, (last - first) * step + 2 * slack

    def share(self, value: float) -> float:
        return (value - self._low) / self._span


def plot_picture(plot: Plot) -> Picture:
    points = [point for series in plot.series for point in series.points]
    across, up = _Axis([x for x, _ in points], 10), _Axis([y for _, y in points], 7)
    left = 32 + max(text_width(tick, 12) for tick in up.ticks.values())

    def placed(x: float, y: float) -> Point:
        return left + across.share(x) * (_RIGHT - left), _BOTTOM - up.share(y) * (_BOTTOM - _TOP)

    legend = _legend_places(plot, left)
    drawing = Drawing(_WIDTH, max((y + 12 for _, y in legend.values()), default=_BOTTOM + 42))
    for value, tick in across.ticks.items():
        x, _ = placed(value, 0)
        drawing.line((x, _TOP), (x, _BOTTOM), stroke="#dddddd" if value else GREY)
        drawing.text((x, _BOTTOM + 12), tick, size=12 if len(tick) < 7 else 8)
    for value, tick in up.ticks.items():
        _, y = placed(0, value)
        drawing.line((left, y), (_RIGHT, y), stroke="#dddddd" if value else GREY)
        drawing.text((left - 6, y), tick, size=12, anchor="end")
    drawing.text(((left + _RIGHT) / 2, _BOTTOM + 30), plot.x_label)
    drawing.text((11, (_TOP + _BOTTOM) / 2), plot.y_label, angle=-90)
    lines_first = sorted(plot.series, key=lambda series: not series.joined)
    for series, colour, dash in zip(lines_first, cycle(_COLOURS), cycle(_DASHES), strict=False):
        colour = colour if series.joined or series in legend else INK
        _draw(drawing, series, [placed(*point) for point in series.points], colour, dash)
        if series in legend:
            x, y = legend[series]
            sample = [(x, y), (x + 24, y)] if series.joined else [(x + 18, y)]
            _draw(drawing, Series("", (), series.joined), sample, colour, dash)
            drawing.text((x + 29, y), series.label, size=13, anchor="start")
    names = ", ".join(series.label for series in plot.series)
    return drawing.picture(
        f"A plot of {plot.y_label or 'y'} against {plot.x_label or 'x'}: {names}."
    )


def _legend_places(plot: Plot, left: float) -> dict[Series, Point]:
    places: dict[Series, Point] = {}
    x, y = left, _BOTTOM + 50
    for series in plot.series:
        if _is_lettered(series):
            explains_itself = len(series.label) == 1
        else:
            explains_itself = series.label in ("", plot.y_label)
        if not explains_itself:
            width = 42 + text_width(series.label, 13)
            if x > left and x + width > _WIDTH:
                x, y = left, y + _LEGEND_ROW
            places[series] = (x, y)
            x += width
    return places


def _is_lettered(series: Series) -> bool:
    return not series.joined and len(series.points) <= _MOST_POINTS_LETTERED


def _draw(drawing: Drawing, series: Series, points: list[Point], colour: str, dash: str) -> None:
    if series.joined and len(points) > 1:
        style = {"stroke_dasharray": dash, "stroke_linejoin": "round"}
        drawing.line(*points, stroke=colour, stroke_width=1.8, **style)
        return
    for x, y in points:
        drawing.shape("circle", cx=x, cy=y, r=3.2, fill=colour)
        if series.label and _is_lettered(series):
            drawing.text((x + 6, y - 10), series.label[0], fill=colour)
