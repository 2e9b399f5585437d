"""A file's formulas in arrays, which have one reading each, where a page's may have several."""

from collections.abc import Mapping, Sequence
from functools import reduce
from math import prod

import numpy as np

from backprop_tutor.notation.arrays.axes import labelled_like, stands_as_column
from backprop_tutor.notation.arrays.operations import Array, Misshapen, is_vector, size_in_words
from backprop_tutor.notation.arrays.reader import ArrayReader, compares_two, keywords_in
from backprop_tutor.notation.formula import UNITY, Formula, Name, Op, call, operands
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.reading import Shape
from backprop_tutor.notation.symbols import cell_names

_NOT_ARRAYS = ("keyword", "stretch", "open")
_REDUCTIONS = ("sum", "mean", "var", "norm", "max", "min")


class Lowering:
    def __init__(self, shapes: Mapping[str, Shape]) -> None:
        self._arrays: dict[str, Array] = {}
        self._reader = ArrayReader(self._arrays)
        for name, shape in shapes.items():
            self.define(name, shape)

    def define(self, name: str, shape: Shape, cells: Sequence[str] = ()) -> None:
        names = [Name(cell) for cell in cells or cell_names(name, shape)]
        self._arrays[name] = np.array(names, dtype=object).reshape(shape)

    def define_node(self, name: str, formula: Formula) -> None:
        """Defines a name that has the formula's shape, and runs along the same axes."""
        self.define(name, self.shape(formula))
        self._arrays[name] = labelled_like(self._arrays[name], self._array(formula))

    def entries(self, formula: Formula) -> list[Formula]:
        """Row by row. Raises Misshapen."""
        return list(self._array(formula).ravel())

    def shape(self, formula: Formula) -> Shape:
        """An array with one entry is a number."""
        array = self._array(formula)
        return array.shape if array.size > 1 else ()

    def size(self, formula: Formula) -> int:
        return prod(self.shape(formula))

    def _array(self, formula: Formula) -> Array:
        return self._reader.readings(formula)[0]

    def in_one_spelling(self, formula: Formula) -> Formula:
        """With one spelling for each operation. Raises Misshapen if it could mean two things."""
        if not isinstance(formula, Op) or formula.op in _NOT_ARRAYS:
            return formula
        args = tuple(map(self.in_one_spelling, formula.args))
        match Op(formula.op, args):
            case Op("either"):
                raise Misshapen("a/bc could mean a/(b*c) or (a/b)*c; add brackets or a *")
            case Op("slope", (Op(name, (_,) as inner) as applied,)) if name in FUNCTIONS:
                return self.with_entrywise_signs(FUNCTIONS[name].slope(inner, 0, applied))
            case Op("square", (base,)):
                return base**2
            case Op("power", (base, exponent)):
                return self._facing_one_way(Op("^", (base, exponent)))
            case Op("+" | "/" | "^" | "multiply") as joined:
                return self._facing_one_way(joined)
            case Op() as compared if compares_two(compared):
                return self._facing_one_way(compared)
            case Op("*"):
                return reduce(self._starred, args)
            case Op("matmul", (_, _, *_)):
                return reduce(self._matrix_product, args)
            case Op("softmax" | "log_softmax", (array, option)):
                self._refuse_a_softmax_of_single_entries(array, option)
        if len(self.shape(found := Op(formula.op, args))) > 2:
            raise Misshapen("an array has rows and columns at most; this has a third axis")
        return found

    def with_entrywise_signs(self, formula: Formula) -> Formula:
        """With ⊙ for each * that stands between arrays, and the numbers in front."""
        if not isinstance(formula, Op) or formula.op in _NOT_ARRAYS:
            return formula
        args = tuple(map(self.with_entrywise_signs, formula.args))
        if formula.op != "*":
            return Op(formula.op, args)
        arrays = [arg for arg in args if self.shape(arg)]
        numbers = [arg for arg in args if not self.shape(arg)]
        if numbers and arrays:
            arrays[0] = Op("*", (*numbers, arrays[0]))
        return reduce(lambda *pair: Op("multiply", pair), arrays) if arrays else Op("*", args)

    def _facing_one_way(self, formula: Op) -> Formula:
        """Writes out which way each vector stands, so that reordering cannot change it."""
        args = [formula.args[0]]
        for arg in formula.args[1:]:
            so_far = Op(formula.op, tuple(args)) if len(args) > 1 else args[0]
            shape = self.shape(so_far)
            if is_vector(self._array(arg)) and self.size(arg) == prod(shape) in shape:
                args.append(self.shaped(arg, shape))
                continue
            if (turned := self._beside(so_far, arg)) is not so_far:
                args = [turned]
            args.append(self._beside(arg, so_far))
        return Op(formula.op, tuple(args))

    def _beside(self, vector: Formula, matrix: Formula) -> Formula:
        """Returns a vector as the row or column that it is beside a square matrix, if in doubt."""
        size = self.size(vector)
        if self.shape(vector) != (size,) or self.shape(matrix) != (size, size):
            return vector
        array = self._array(vector)
        if not stands_as_column(array, self._array(matrix)):
            unrelated = np.full((size, size), UNITY, dtype=object)
            return self.shaped(vector, (1, size)) if stands_as_column(array, unrelated) else vector
        if isinstance(vector, Op) and vector.op in _REDUCTIONS and len(vector.args) == 2:
            kept = Op(vector.op, (*vector.args, call("keyword", Op("keepdims", ()), 1)))
            if not compares_two(vector) and self.shape(kept) == (size, 1):
                return kept
        return self.shaped(vector, (size, 1))

    def _refuse_a_softmax_of_single_entries(self, array: Formula, option: Formula) -> None:
        """Raises Misshapen where the axis crosses a lone row or column, which would give all 1s."""
        axis = keywords_in([option]).get("axis", option)
        if len(self.shape(array)) == 2 and self.size(call("sum", array, axis)) == self.size(array):
            raise Misshapen(
                f"along that axis, {size_in_words(self._array(array))} has one entry to each "
                "softmax. Use the other axis, or leave it out"
            )

    def shaped(self, array: Formula, shape: Shape) -> Formula:
        """The same entries, row by row."""
        if self.shape(array) == shape:
            return array
        if is_vector(self._array(array)) and isinstance(array, Op) and array.op == "transpose":
            return self.shaped(array.args[0], shape)
        return call("flatten", array) if len(shape) == 1 else call("reshape", array, *shape)

    def _starred(self, left: Formula, right: Formula) -> Formula:
        one, other = self._array(left), self._array(right)
        if 1 in (one.size, other.size):
            return Op("*", (*operands(left, "*"), right))
        are_alike = one.shape == other.shape or one.ndim == other.ndim == 1
        if is_vector(one) and are_alike:
            return self._facing_one_way(Op("multiply", (left, right)))
        raise Misshapen(
            f"* between {size_in_words(one)} and {size_in_words(other)} could mean two things. "
            "Write @ for the matrix product, or ⊙ or multiply(a, b) to go entry by entry"
        )

    def _matrix_product(self, left: Formula, right: Formula) -> Formula:
        one, other = self._array(left), self._array(right)
        if 1 in (one.size, other.size):
            return self._starred(left, right)
        is_column_times_row = one.ndim == 1 and other.shape[0] == 1
        if one.shape[-1] != other.shape[0] and not is_column_times_row:
            sizes = f"{size_in_words(one)} @ {size_in_words(other)}"
            raise Misshapen(
                f"the sizes in {sizes} do not fit. Check the order, and for a transpose"
            )
        match right:
            case Op("transpose", (column,)) if is_column_times_row:
                return Op("outer", (left, column))
        return Op("outer" if is_column_times_row else "matmul", (left, right))


def listed(entries: Sequence[Formula], shape: Shape) -> Formula:
    """An array written out, from its entries row by row."""
    if len(shape) < 2:
        return Op("list", tuple(entries)) if shape else entries[0]
    starts = range(0, len(entries), shape[1])
    return Op("list", tuple(Op("list", tuple(entries[at : at + shape[1]])) for at in starts))
