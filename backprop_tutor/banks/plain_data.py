"""Numbers and fields as they are written to a file."""

from typing import Any

from backprop_tutor.notation.numbers import Value, in_full

Data = dict[str, Any]


class Unquoted(str):
    """A number's text, to be written without quotes."""


def numeral(value: Value) -> Unquoted:
    return Unquoted(in_full(value))


def numerals(values: Any) -> Any:
    return [numerals(item) for item in values] if isinstance(values, tuple) else numeral(values)


def kept(**data: Any) -> Data:
    return {key: value for key, value in data.items() if value}
