"""The values that a template's variable is drawn from."""

from collections.abc import Sequence

from backprop_tutor.banks.schema import VariableSpec
from backprop_tutor.errors import TutorError
from backprop_tutor.notation.arithmetic import floor, quotient
from backprop_tutor.notation.numbers import ONE, Value, sign

MOST_VALUES_IN_A_RANGE = 100_000


def pool_of(spec: VariableSpec) -> Sequence[Value]:
    if spec.values and spec.start is None and spec.to is None and spec.step is None:
        return spec.values
    if spec.values or spec.start is None or spec.to is None:
        raise TutorError("give a number, a list such as [1, 2, 3], or {from: 1, to: 5, step: 0.5}")
    step = ONE if spec.step is None else spec.step
    if sign(step) <= 0 or sign(spec.to - spec.start) < 0:
        raise TutorError("this range is empty. Make 'to' at least 'from', and 'step' above 0")
    count = floor(quotient(spec.to - spec.start, step)) + 1
    if count > MOST_VALUES_IN_A_RANGE:
        raise TutorError(
            f"this range has over {MOST_VALUES_IN_A_RANGE:,} values. Use a larger step"
        )
    return _Range(spec.start, step, int(count))


class _Range(Sequence[Value]):
    def __init__(self, start: Value, step: Value, count: int) -> None:
        self._start, self._step, self._indices = start, step, range(count)

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: int | slice) -> Value:
        return self._start + self._step * self._indices[index]
