"""Python's dicts, numbers and arrays, as the tree of text that a YAML file gives."""

from collections.abc import Callable, Mapping
from itertools import count
from numbers import Number
from typing import Any, TypeVar

from backprop_tutor.banks.reading.faults import FaultyFile, Fields, Items, Place
from backprop_tutor.banks.reading.fields import MOST_VALUES_IN_AN_ENTRY
from backprop_tutor.banks.reading.yaml_tree import DEEPEST
from backprop_tutor.errors import TutorError

NAME = "<dict>"

Read = TypeVar("Read")


def read_fields(fields: Mapping[str, Any], read: Callable[[Place], Read]) -> Read:
    """Faults are as for a file, but have no line to name."""
    try:
        return read(Place(NAME, _Builder().node(fields, "", 0)))
    except FaultyFile as error:
        raise TutorError("\n".join(fault.message for fault in error.faults)) from None


class _Builder:
    def __init__(self) -> None:
        self._positions = count(1)

    def node(self, value: object, name: str, depth: int) -> object:
        if depth > DEEPEST:
            raise TutorError(f"{name}: this is nested more than {DEEPEST} deep.")
        if value is None:
            return "null"
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, str | Number):
            # The shortest text that gives the number back, so that a float32 of 0.1 is one tenth.
            return str(value)
        if isinstance(value, Mapping):
            fields = Fields()
            fields.lines = {}
            for key, inner in value.items():
                fields.lines[str(key)] = self._position(name)
                fields[str(key)] = self.node(inner, str(key), depth + 1)
            return fields
        if hasattr(value, "__array__"):
            array = _as_numpy(value)
            lone = bool(array) if array.dtype == bool and not array.ndim else array[()]
            return self.node(list(array) if array.ndim else lone, name, depth + (not array.ndim))
        if isinstance(value, list | tuple | range):
            items = Items()
            items.lines = []
            for item in value:
                items.lines.append(self._position(name))
                items.append(self.node(item, name, depth + 1))
            return items
        kind = type(value).__name__
        raise TutorError(f"{name}: a {kind} is not read. Use text, numbers, lists or arrays.")

    def _position(self, name: str) -> int:
        """Stands for a line, so that faults are listed in order."""
        if (position := next(self._positions)) > MOST_VALUES_IN_AN_ENTRY:
            limit = f"{MOST_VALUES_IN_AN_ENTRY:,}"
            raise TutorError(f"{name}: this is over the limit of {limit} values. Use fewer.")
        return position


def _as_numpy(array: Any) -> Any:
    import numpy as np

    if hasattr(array, "detach"):
        array = array.detach().cpu()
        array = array.float() if str(array.dtype) == "torch.bfloat16" else array
    return np.asarray(array)
