"""A network as circles and arrows. It shows names alone, so it gives no answer away."""

from functools import lru_cache
from math import atan2, degrees, hypot

from backprop_tutor.exports.pictures.svg import BLUE, GREY, PALE_BLUE, Drawing, Picture, Point
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.solver.networks.layout import Layout

_MOST_LAYERS = 8
_MOST_UNITS = 6
_MOST_UNITS_WITH_NAMED_WEIGHTS = 3
_RADIUS = 21
_MARGIN = 26


def _activation(name: str) -> str:
    return name.replace("relu", "ReLU").replace("-", " ")


def network_in_words(layout: Layout) -> str:
    activations = ", then ".join(map(_activation, layout.activations))
    if layout.last and len(set(layout.activations)) == 1:
        activations = f"{_activation(layout.activations[0])} in every layer"
    return f"A {'–'.join(map(str, layout.sizes))} network: {activations}."


@lru_cache(maxsize=1024)
def network_picture(layout: Layout, notation: Notation) -> Picture | None:
    if len(layout.activations) > _MOST_LAYERS:
        return None
    return _Network(layout, notation).picture()


class _Network:
    def __init__(self, layout: Layout, notation: Notation) -> None:
        self._layout, self._label = layout, notation.label
        self._names_weights = layout.is_islp and layout.sizes[1] <= _MOST_UNITS_WITH_NAMED_WEIGHTS
        self._across = 112 if self._names_weights else 104
        self._down = 70 if self._names_weights else 50
        rows = min(max(layout.sizes), _MOST_UNITS)
        top = 28 if layout.is_islp else 22
        self._middle = top + _RADIUS + (rows - 1) * self._down / 2
        self._foot = 2 * self._middle - top + (34 if self._names_weights and rows > 1 else 13)
        width = 2 * _MARGIN + self._across * len(layout.activations)
        self._drawing = Drawing(width, self._foot + 10)

    def picture(self) -> Picture:
        for layer in range(self._layout.last + 1):
            self._weights(layer)
        for layer in range(-1, self._layout.last + 1):
            self._units(layer)
        return self._drawing.picture(network_in_words(self._layout))

    def _x(self, layer: int) -> float:
        return _MARGIN + (layer + 1) * self._across

    def _places(self, layer: int) -> dict[int, Point]:
        """A long layer shows its first few units and its last, with a gap between."""
        size = self._layout.sizes[layer + 1]
        rows = min(size, _MOST_UNITS)
        units = {row: row for row in range(rows - 2 if size > rows else rows)} | {
            size - 1: rows - 1
        }
        return {
            unit: (self._x(layer), self._middle + (row - (rows - 1) / 2) * self._down)
            for unit, row in units.items()
        }

    def _weights(self, layer: int) -> None:
        layout = self._layout
        for unit, end in self._places(layer).items():
            for source, start in self._places(layer - 1).items():
                name = layout.weight(layer, unit, source) if self._names_weights else ""
                self._edge(start, end, name)
        if not layout.is_islp:
            letters = "Wb" if layout.has_biases[layer] else "W"
            names = ", ".join(self._label(f"{letter}{layer + 1}") for letter in letters)
            self._drawing.text((self._x(layer) - self._across / 2, 11), names, fill=BLUE)

    def _edge(self, start: Point, end: Point, name: str) -> None:
        dx, dy = end[0] - start[0], end[1] - start[1]
        x, y = dx / hypot(dx, dy), dy / hypot(dx, dy)
        ends = [
            (start[0] + _RADIUS * x, start[1] + _RADIUS * y),
            (end[0] - _RADIUS * x, end[1] - _RADIUS * y),
        ]
        if not name:
            self._drawing.line(*ends, stroke_width=0.8)
            return
        self._drawing.arrow(*ends)
        outwards = 11 if start[1] + end[1] > 2 * self._middle + 1 else -12
        at = (start[0] + dx / 2 - outwards * y, start[1] + dy / 2 + outwards * x)
        self._drawing.text(at, self._label(name), fill=BLUE, angle=degrees(atan2(dy, dx)))

    def _units(self, layer: int) -> None:
        layout, drawing = self._layout, self._drawing
        places = self._places(layer)
        for unit, (x, y) in places.items():
            fill = "white" if layer < 0 else PALE_BLUE
            drawing.shape("circle", cx=x, cy=y, r=_RADIUS, fill=fill, stroke=GREY)
            name = self._label(symbol(layout.activation(layer, unit, 0)).base)
            drawing.text((x, y), name, size=12 if len(name) > 3 else 15)
            if self._names_weights and layer >= 0 and layout.has_biases[layer]:
                bias = f"+ {self._label(layout.bias(layer, unit))}"
                outwards = _RADIUS + 10 if y > self._middle else -_RADIUS - 12
                drawing.text((x, y + outwards), bias, fill=BLUE)
        if len(places) < layout.sizes[layer + 1]:
            x, y = places[max(places)]
            for shift in (-7, 0, 7):
                drawing.shape("circle", cx=x, cy=y - self._down + shift, r=1.4, fill=GREY)
        caption = "input" if layer < 0 else _activation(layout.activations[layer])
        drawing.text((self._x(layer), self._foot), caption, size=12, fill=GREY)
