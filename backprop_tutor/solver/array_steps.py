"""The vectors and matrices of a graph, each a group of its scalar cells."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ArrayValue:
    name: str
    cells: tuple[str, ...]
    """Row by row."""
    shape: tuple[int, ...]
