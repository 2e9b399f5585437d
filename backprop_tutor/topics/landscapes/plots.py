"""Plots of loss landscapes, shaped so that each feature shows in nine rows of text."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from backprop_tutor.notation.numbers import Value
from backprop_tutor.questions.figures import Plot, series

Feature = Literal["plateau", "cliff", "kink", "valley"]
Point = tuple[float, float]

_SAMPLES = 48
_SAMPLES_PER_FEATURE = 16

# Each has a width, and a rise from its left end as u goes from 0 to 1. It is marked at u = 0.5.
# The kink is a peak, since the foot of a V would be a local minimum as well.
_STRETCHES: dict[Feature, tuple[float, Callable[[float], float]]] = {
    "plateau": (2.5, lambda u: 0),
    "cliff": (1, lambda u: -2.5 * (1 + math.tanh(12 * (u - 0.5)))),
    "kink": (2.5, lambda u: 4 * (1 - abs(2 * u - 1))),
    "valley": (4, lambda u: -1.5 * (1 - math.cos(2 * math.pi * u))),
}


def marked(points: Sequence[Point], marks: Mapping[str, Point]) -> Plot:
    spots = (series(label, [point], joined=False) for label, point in marks.items())
    return Plot("{@theta}", "loss {@R}", (series("loss {@R}", points), *spots))


def two_valleys(well: int, tilt: int, starts: Mapping[str, Value]) -> Plot:
    """The curve θ⁴ − well·θ² + tilt·θ, as far out as the rims of its valleys and every start."""

    def point(theta: float) -> Point:
        return theta, theta**4 - well * theta**2 + tilt * theta

    reach = max(math.ceil(2 * math.sqrt(well)) / 2, *(abs(float(at)) for at in starts.values()))
    points = [point(reach * (2 * at / _SAMPLES - 1)) for at in range(_SAMPLES + 1)]
    return marked(points, {label: point(float(at)) for label, at in starts.items()})


def rough_ground(features: Sequence[Feature], wanted: Feature, *, mirrored: bool) -> Plot:
    """The features side by side, with an X on the one wanted."""
    points = [(0.0, 0.0)]
    for feature in features:
        (left, base), (width, rise) = points[-1], _STRETCHES[feature]
        shares = (at / _SAMPLES_PER_FEATURE for at in range(1, _SAMPLES_PER_FEATURE + 1))
        points += [(left + u * width, base + rise(u)) for u in shares]
    right, lowest = points[-1][0], min(height for _, height in points)
    points = [(right - at if mirrored else at, height - lowest) for at, height in points]
    middle = features.index(wanted) * _SAMPLES_PER_FEATURE + _SAMPLES_PER_FEATURE // 2
    return marked(sorted(points), {"X": points[middle]})
