"""Values as JSON numbers."""

import math

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.numbers import Value, as_decimal


def json_number(value: Value) -> float | int:
    number = float(as_decimal(value))
    if math.isinf(number):
        raise TutorError("A value is too large for a JSON number. Leave out --json to see it.")
    return int(number) if value.is_Integer and abs(number) < 2**53 else number
