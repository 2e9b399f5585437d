"""The functions that a page defines for itself, such as g(z) = z²."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from backprop_tutor.notation.arrays.operations import Array, each, single
from backprop_tutor.notation.arrays.reader import OwnFunction
from backprop_tutor.notation.formula import NOTHING, Name, Op, substitute
from backprop_tutor.pages.graph.ledger import CannotCheck, PageValue
from backprop_tutor.pages.graph.losses import is_named_as_a_loss
from backprop_tutor.pages.graph.scanning import Read
from backprop_tutor.pages.graph.scope import Scope
from backprop_tutor.pages.text.names import CALL, is_built_in, is_symbol, key_of
from backprop_tutor.pages.text.statements import Link, Statement
from backprop_tutor.solver.backward import local_slopes
from backprop_tutor.solver.steps import Step

_ACTIVATIONS = {"sigmoid": "sigmoid", "logistic": "sigmoid", "tanh": "tanh", "relu": "relu"}
_NAMES_FOR_AN_ACTIVATION = ("f", "g", "phi", "act", "activation", "S")
_DEEPEST_CALL = 4


class _Function(NamedTuple):
    parameters: Sequence[str]
    body: Link


class Functions:
    def __init__(
        self, text: str, scope: Scope, read: Callable[[str, Mapping[str, Array]], Read]
    ) -> None:
        self._scope, self._read, self._depth = scope, read, 0
        self._defined: dict[str, _Function] = {}
        self.of_the_question: dict[str, str] = {}
        """The activation that a letter stands for, unless the page says otherwise."""
        self._mentioned = {op for word, op in _ACTIVATIONS.items() if word in text.lower()}

    def expect(self, statement: Statement) -> None:
        head, first = statement.head.text, statement.links[0]
        if (call := CALL.fullmatch(head)) and first.has_names and not is_built_in(call[1]):
            self._defined.setdefault(key_of(call[1]), _Function(_keys(call[2]), first))
        elif is_symbol(head) and is_built_in(first.text):
            body = first._replace(text=f"{first.text}(z)")
            self._defined.setdefault(key_of(head), _Function(["z"], body))

    def names_a_value(self, call: re.Match[str], first: Link) -> bool:
        """As the head of f(x) = wx + b does, and that of g(z1) = 0.84 does not."""
        if defined := self._defined.get(key_of(call[1])):
            return defined.body is first or bool(self.value_called(call[1], call[2]))
        return not self.find(call[1]) and (call[1] == "f" or is_named_as_a_loss(call[1]))

    def value_called(self, spelling: str, arguments: str) -> PageValue | None:
        """f(x) and R(θ) are the values f and R."""
        if defined := self._defined.get(key_of(spelling)):
            return self._scope.find(spelling) if _keys(arguments) == defined.parameters else None
        is_a_call = all(is_symbol(argument.strip()) for argument in arguments.split(","))
        if is_a_call and (spelling == "f" or is_named_as_a_loss(spelling)):
            found = self._scope.find(spelling)
            return found if found and found.role == "node" else None
        return None

    def find(self, spelling: str) -> tuple[OwnFunction, OwnFunction] | None:
        """Its value and its slope. An f that is never defined is the activation in the words."""
        key, scope = key_of(spelling), self._scope
        meant = self.of_the_question.get(key)
        if not meant and key in _NAMES_FOR_AN_ACTIVATION and len(self._mentioned) == 1:
            meant = min(self._mentioned)
        if meant and key not in scope.later and key not in scope.bound:
            self._defined.setdefault(key, _Function(["z"], Link(0, f"{meant}(z)")))
        if key not in self._defined:
            return None

        def value(_: Op, arguments: Sequence[Array]) -> Array:
            return self._called(key, arguments)

        def slope(_: Op, arguments: Sequence[Array]) -> Array:
            body = self._called(key, [single(Name("in"))]).flat[0]
            local = local_slopes(Step("out", body), ["in"]).get("in", NOTHING)
            written_out = substitute(local, {"out": body})
            return each(lambda z: substitute(written_out, {"in": z}), arguments[0])

        return value, slope

    def _called(self, key: str, arguments: Sequence[Array]) -> Array:
        parameters, body = self._defined[key]
        if len(arguments) != len(parameters) or self._depth > _DEEPEST_CALL:
            raise CannotCheck(f"I cannot tell what {key} takes here. Write its formula out")
        self._depth += 1
        try:
            found = self._read(body.text, dict(zip(parameters, arguments, strict=True)))
        finally:
            self._depth -= 1
        if any(one.role == "node" for one in found.uses.values()):
            raise CannotCheck(f"{key} is built from other steps. Work those out again first")
        return found.readings[0]


def _keys(arguments: str) -> list[str]:
    return [key_of(argument) for argument in re.split("[,;]", arguments)]
