"""From a bank's parts to a question's."""

import re
from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from string import ascii_uppercase
from typing import Any

from backprop_tutor.banks.problems.graphs import check_names
from backprop_tutor.banks.reading.faults import Place
from backprop_tutor.banks.schema import MistakeSpec, PartSpec
from backprop_tutor.errors import TutorError, Unreadable, suggestion
from backprop_tutor.marking.choices import read_choice, read_lines, read_order
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.reading import (
    Shape,
    describe,
    read_array,
    read_condition,
    read_formula,
    read_name,
    read_typed_formula,
)
from backprop_tutor.questions.parts import (
    ChoicePart,
    FormulaPart,
    Misorder,
    NumberPart,
    Option,
    OrderPart,
    Part,
    Quantity,
    matrix,
    scalar,
    vector,
)
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Slip, Step

_NO_KEY = "If this is a handout, use the set that was exported with its answers"
_NAMES_OTHER_OPTIONS = re.compile(
    r"(?i:\bof the (?:above|below)\b)|^(?i:both |neither |either )?[A-F] (?:and|n?or) [A-F]\.?$"
)
_FIELDS_OF = {
    "number": {"tolerance", "cells", "mistakes"},
    "formula": {"symbols", "where", "mistakes"},
    "choice": {"options"},
    "order": {"lines", "shuffled", "code", "also", "mistakes"},
}
# Sets of the first release said this in words alone.
_UNIT_IS_ON = re.compile(r"Unit ([0-9]+) is on\.$")
_SPECIAL_FIELDS = set().union(*_FIELDS_OF.values())


@dataclass(frozen=True)
class BuiltPart:
    part: Part
    steps: tuple[Step, ...] = ()
    """Made from an answer that is written out, or given more wrong rules."""
    shuffles: bool = False
    stored_key: str | None = None
    """An answer that the working has to agree with."""
    wrong_rules: Mapping[Mistake, Place] = field(default_factory=dict)


def mistake_from(
    spec: MistakeSpec, default_id: str, notation: Notation, default_did: str = ""
) -> Mistake:
    identity = spec.id or default_id
    built_in = mistakes.BY_ID.get(identity)
    is_built_in = built_in and spec.did in ("", built_in.did_in(notation))
    did = built_in.wording if built_in and is_built_in else spec.did or default_did
    return Mistake(identity, did or f"made the slip '{identity}'")


def quantity_from(name: str, cells: list[list[str]]) -> Quantity:
    if len({len(row) for row in cells}) > 1 or not all(cells):
        raise TutorError("every row of cells needs the same count of names")
    if not cells:
        return scalar(name)
    return matrix(name, cells) if len(cells[0]) > 1 else vector(name, [row[0] for row in cells])


def _cell_names(name: str, shape: Shape) -> list[str]:
    """Such as v_2 in a vector, and W_12 in a matrix."""
    gap = "_" if max(shape, default=0) > 9 else ""
    places = product(*(range(1, size + 1) for size in shape))
    return [f"{name}_{gap.join(map(str, place))}" for place in places] if shape else [name]


class PartBuilder:
    def __init__(
        self,
        entry_id: str,
        steps: dict[str, Step],
        givens: Collection[str],
        variables: Collection[str],
        notation: Notation,
    ) -> None:
        """`givens` are the problem's, and `variables` the entry's own."""
        self._entry_id = entry_id
        self._steps = steps
        self._variables = variables
        self._notation = notation
        self._known = ChainMap[str, Any](dict.fromkeys((*givens, *variables)), steps)

    def build(self, spec: PartSpec, place: Place) -> BuiltPart:
        inferred = "choice" if spec.options else "order" if spec.lines else "number"
        kind: str = spec.type or ("formula" if spec.symbols else inferred)
        kind = kind if kind in _FIELDS_OF else "number"
        for name in sorted(spec.model_fields_set & _SPECIAL_FIELDS - _FIELDS_OF[kind]):
            place.at(name).report(f"a {kind} part has no use for this. Remove it")
        builders = {"formula": self._formula, "choice": self._choice, "order": self._order}
        built = builders.get(kind, self._number)(spec, place)
        rules = {mistake: here for mistake, _, _, here in self._wrong_answers(spec, place)}
        return replace(built, wrong_rules=rules) if rules else built

    def _common(self, spec: PartSpec) -> dict[str, Any]:
        texts = {name: getattr(spec, name) for name in ("name", "prompt", "hint", "why", "skill")}
        return texts | ({"marks": spec.marks} if spec.marks else {})

    def _wrong_answers(
        self, spec: PartSpec, place: Place
    ) -> Iterator[tuple[Mistake, str, str, Place]]:
        for index, wrong in enumerate(spec.mistakes):
            default_id = f"{self._entry_id}.{spec.name}.{index + 1}"
            mistake = mistake_from(wrong, default_id, self._notation)
            yield mistake, wrong.answer, wrong.says, place.at("mistakes", index, "answer")

    def _array(self, text: str, place: Place) -> tuple[list[Formula], Shape]:
        try:
            formulas, shape = read_array(text)
        except Unreadable as error:
            raise TutorError(f"'{text[:60]}' cannot be read: {error}") from None
        for formula in formulas:
            check_names(formula, self._known, place)
        return formulas, shape

    def _number(self, spec: PartSpec, place: Place) -> BuiltPart:
        name = spec.name if spec.name in self._steps else read_name(spec.name)
        stored_key = spec.answer
        if spec.cells or name in self._steps:
            quantity = quantity_from(spec.name if spec.cells else name, spec.cells)
            if unknown := [cell for cell in quantity.cells if cell not in self._steps]:
                raise TutorError(f"there is no step '{unknown[0]}'. {_NO_KEY}")
            steps = [self._steps[cell] for cell in quantity.cells]
        elif spec.answer is None:
            cure = suggestion(spec.name, self._steps) or f"Add an 'answer'. {_NO_KEY}"
            raise TutorError(f"'{spec.name}' is not a step, and has no answer. {cure}")
        elif name in self._known:
            raise TutorError(f"'{name}' is a variable. Give the part a name of its own")
        else:
            formulas, shape = self._array(spec.answer, place.at("answer"))
            cells = _cell_names(name, shape)
            if taken := [cell for cell in cells if cell in self._known]:
                raise TutorError(f"'{name}' needs the name '{taken[0]}' for an entry. Rename one")
            quantity, stored_key = Quantity(spec.name, tuple(cells), shape), None
            steps = [Step(cell, formula) for cell, formula in zip(cells, formulas, strict=True)]
        for mistake, answer, says, here in self._wrong_answers(spec, place):
            with here.catching():
                formulas, shape = self._array(answer, here)
                if len(formulas) != len(steps):
                    raise TutorError(f"this should be {describe(quantity.shape)}, like the key")
                slips = (Slip(mistake, formula, says) for formula in formulas)
                steps = [step.with_slips(slip) for step, slip in zip(steps, slips, strict=True)]
        part = NumberPart(
            **self._common(spec),
            quantity=quantity,
            is_count=spec.type == "count",
            tolerance=spec.tolerance,
        )
        changed = tuple(step for step in steps if step is not self._steps.get(step.name))
        return BuiltPart(part, changed, stored_key=stored_key)

    def _formula(self, spec: PartSpec, place: Place) -> BuiltPart:
        if spec.answer is None:
            raise TutorError(f"a formula part needs an 'answer'. {_NO_KEY}")
        symbols = tuple(map(read_name, spec.symbols)) or read_formula(spec.answer).names
        if not spec.symbols and re.search(r"\be ?(\^|\*\*)", spec.answer):
            raise TutorError("for e^x write exp(x). If e is a symbol here, list it in 'symbols'")

        def read(text: str, here: Place, known: Collection[str]) -> Formula:
            with here.catching():
                spelt = read_name(text)
                others = (name for name in known if name in spelt)
                return read_typed_formula(text, dict.fromkeys((*symbols, *others)))
            return read_formula("0")

        # A wrong rule may bring in any of the question's values, but the key has to be typeable.
        slips = tuple(
            Slip(mistake, read(answer, here, self._known), says)
            for mistake, answer, says, here in self._wrong_answers(spec, place)
        )
        key = read(spec.answer, place.at("answer"), self._variables)
        where = spec.where or [
            read_condition(f"z{unit} > 0")
            for unit in _UNIT_IS_ON.findall(spec.prompt)
            if f"z{unit}" in symbols
        ]
        for condition in where:
            check_names(condition, {**self._known, **dict.fromkeys(symbols)}, place.at("where"))
        part = FormulaPart(
            **self._common(spec), key=key, symbols=symbols, slips=slips, where=tuple(where)
        )
        return BuiltPart(part)

    def _choice(self, spec: PartSpec, place: Place) -> BuiltPart:
        texts = [option.text for option in spec.options]
        if len(set(texts)) < max(2, len(texts)):
            raise TutorError("a choice needs two or more 'options', all different")
        options = []
        for index, option in enumerate(spec.options):
            default_id = f"{self._entry_id}.{spec.name}.{index + 1}"
            chose = f"chose “{option.text.rstrip('.')}”"
            mistake = mistake_from(option, default_id, self._notation, chose)
            is_explained = option.says or option.id
            options.append(Option(option.text, mistake if is_explained else None, option.says))
        part = ChoicePart(**self._common(spec), options=tuple(options), right=0)
        right = {index for index, option in enumerate(spec.options) if option.right}
        # As in a student's answer, a letter is a position even where an option is that letter.
        is_letter = spec.answer in list(ascii_uppercase[: len(texts)])
        by_position = is_letter or (spec.answer is not None and spec.answer not in texts)
        if spec.answer is not None:
            with place.at("answer").catching():
                right.add(
                    read_choice(part, spec.answer) if by_position else texts.index(spec.answer)
                )
        if len(right) != 1:
            raise TutorError(f"exactly one option needs 'right: true'. {_NO_KEY}")
        key = right.pop()
        options[key] = Option(texts[key])
        shuffles = not by_position and not any(map(_NAMES_OTHER_OPTIONS.search, texts))
        return BuiltPart(replace(part, options=tuple(options), right=key), shuffles=shuffles)

    def _order(self, spec: PartSpec, place: Place) -> BuiltPart:
        count = len(spec.lines)
        if len(set(spec.lines)) < max(2, count):
            raise TutorError("an order needs two or more 'lines', all different")
        if spec.shuffled and spec.answer is None:
            raise TutorError(f"this has no answer. {_NO_KEY}")
        first = tuple(range(count)) if spec.answer is None else read_order(spec.answer, count)
        orders = (first, *(read_order(order, count) for order in spec.also))
        misorders = []
        for mistake, answer, says, here in self._wrong_answers(spec, place):
            with here.catching():
                misorders.append(Misorder(read_lines(answer, count), mistake, says))
        part = OrderPart(
            **self._common(spec),
            lines=tuple(spec.lines),
            orders=orders,
            misorders=tuple(misorders),
            is_code=spec.code,
        )
        return BuiltPart(part, shuffles=spec.answer is None)
