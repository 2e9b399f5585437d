"""A small SVG drawing surface. The same picture goes into the PDF, Moodle and Canvas."""

from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from math import atan2, cos, sin
from xml.etree.ElementTree import Element, SubElement, tostring

from backprop_tutor.exports.prose import runs

Point = tuple[float, float]

INK = "#1c1c1c"
GREY = "#666666"
BLUE = "#1f5fa8"
PALE_BLUE = "#e8f0fa"
FONT_SIZE = 14

_FONTS = "'New Computer Modern', 'Latin Modern Roman', 'Times New Roman', serif"
_SHIFTS = {"subscript": 0.25, "superscript": -0.35}


@dataclass(frozen=True)
class Picture:
    svg: str
    width: int
    description: str

    @property
    def file_name(self) -> str:
        return f"{sha256(self.svg.encode()).hexdigest()[:16]}.svg"


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """A generous estimate, since the viewer chooses the font."""
    return sum(len(run) * size * (0.4 if role in _SHIFTS else 0.54) for role, run in runs(text))


class Drawing:
    def __init__(self, width: float, height: float) -> None:
        self._width, height = round(width), round(height)
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg")
        self._root.attrib |= _attributes(
            width=self._width,
            height=height,
            viewBox=f"0 0 {self._width} {height}",
            font_family=_FONTS,
        )
        # Without it, dark ink vanishes on a site with a dark theme.
        self.shape("rect", width=self._width, height=height, fill="white")

    def shape(self, tag: str, **attributes: str | float) -> Element:
        return SubElement(self._root, tag, _attributes(**attributes))

    def line(self, *points: Point, stroke: str = GREY, **attributes: str | float) -> None:
        listed = " ".join(map(_pair, points))
        self.shape("polyline", points=listed, fill="none", stroke=stroke, **attributes)

    def arrow(self, start: Point, end: Point) -> None:
        self.line(start, end)
        self._head(end, atan2(end[1] - start[1], end[0] - start[0]))

    def curved_arrow(self, points: list[Point]) -> None:
        """Left to right, and level as it passes each point."""
        path = f"M{_pair(points[0])}"
        for (x, y), end in pairwise(points):
            middle = (x + end[0]) / 2
            path += f" C{_pair((middle, y))} {_pair((middle, end[1]))} {_pair(end)}"
        self.shape("path", d=path, fill="none", stroke=GREY)
        self._head(points[-1], 0)

    def _head(self, tip: Point, angle: float) -> None:
        corners = [(tip[0] - 7 * cos(angle + a), tip[1] - 7 * sin(angle + a)) for a in (-0.4, 0.4)]
        self.shape("polygon", points=" ".join(map(_pair, [tip, *corners])), fill=GREY)

    def text(
        self,
        at: Point,
        words: str,
        *,
        size: float = FONT_SIZE,
        anchor: str = "middle",
        fill: str = INK,
        angle: float = 0,
    ) -> None:
        """Centred on the point from top to bottom."""
        x, y = at
        text = self.shape("text", x=x, y=y + size * 0.3, font_size=size, text_anchor=anchor)
        text.attrib |= {"fill": fill, "xml:space": "preserve"}
        if angle:
            text.set("transform", f"rotate({angle:.0f} {x:.1f} {y:.1f})")
        shifted = 0.0
        for role, run in runs(words):
            shift = _SHIFTS.get(role, 0) * size
            span = SubElement(text, "tspan", _attributes(dy=shift - shifted))
            span.text, shifted = run, shift
            if role == "variable":
                span.set("font-style", "italic")
            elif shift:
                span.set("font-size", f"{size * 0.72:.1f}")

    def picture(self, description: str) -> Picture:
        return Picture(tostring(self._root, "unicode"), self._width, description)


def _pair(point: Point) -> str:
    return f"{point[0]:.1f},{point[1]:.1f}"


def _attributes(**values: str | float) -> dict[str, str]:
    return {
        name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 1):g}"
        for name, value in values.items()
    }
