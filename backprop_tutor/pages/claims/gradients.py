"""A statement that gives a derivative."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.arrays.operations import applied, each, single
from backprop_tutor.notation.formula import NOTHING, number
from backprop_tutor.notation.numbers import sign
from backprop_tutor.pages.claims.meaning import Meaning, held_to
from backprop_tutor.pages.graph.derivatives import Derivative
from backprop_tutor.pages.graph.ledger import PageValue
from backprop_tutor.pages.graph.reader import Reader
from backprop_tutor.pages.graph.scope import key_of_head
from backprop_tutor.pages.text.names import as_shown
from backprop_tutor.pages.text.statements import Statement


class Gradients:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._ledger, self._derivatives = reader, reader.ledger, reader.derivatives
        self._for_one_example: set[PageValue] = set()

    def meaning(self, derivative: Derivative, statement: Statement) -> Meaning:
        derivatives, by = self._derivatives, derivative.by
        tops, key = derivatives.tops(derivative), derivatives.key(derivative)
        if own := derivatives.in_the_question(derivative):
            return Meaning([own])
        if not _adds_to_itself(statement):
            derivatives.stated.pop(key, None)
        if any(map(_adds_to_itself, self._reader.scope.later.get(key_of_head(statement), ()))):
            return Meaning(role="gradient", keep=partial(derivatives.stated.__setitem__, key))
        wholes = {derivatives.of(top, by): top for top in tops}
        is_unsure = not tops or not (derivative.of or derivatives.losses.is_one(tops[0]))
        has_no_loss = is_unsure and not key.top and not derivatives.losses.named()

        def keep(quantity: PageValue) -> None:
            if quantity in wholes:
                derivatives.stated.pop(key, None)
                derivatives.losses.differentiated.update(wholes[quantity].ids)
            else:
                derivatives.stated[key] = quantity
                if has_no_loss:
                    derivatives.losses.arrives(quantity, by)

        if is_unsure:
            noughts = each(lambda _: NOTHING, by.cells)
            shown = as_shown(statement.head.text)
            nought = [] if has_no_loss else [self._ledger.add(shown, noughts, "gradient")]
            is_given = has_no_loss and statement.links[0].is_bare
            doubt = "" if is_given else derivatives.why_not(derivative)
            return Meaning([*wholes, *nought], "gradient", doubt, keep)
        doubt = derivatives.doubt(derivative)
        if not doubt and tops[0].cells.size > 1 and self._is_compact(next(iter(wholes)), statement):
            return Meaning(role="gradient", keep=keep)
        forms = (self._forms(derivative, top, whole, statement) for whole, top in wholes.items())
        return held_to((one for each in forms for one in each), "gradient", doubt, keep)

    def _forms(
        self, derivative: Derivative, top: PageValue, whole: PageValue, statement: Statement
    ) -> Iterator[PageValue]:
        """The whole derivative, and what else people mean by its name."""
        cells, by = whole.cells, derivative.by
        is_square = top.cells.size == 1 and cells.ndim == 2 and cells.shape[0] == cells.shape[1]
        if is_square and self._reader.choices.pick("gradients are transposed", (False, True)):
            yield replace(whole, cells=cells.T)
            return
        scaled = list(self._without_the_mean(whole, top, by)) if derivative.top is None else []
        if not self._for_one_example.isdisjoint(self._derivatives.stated.values()):
            yield from scaled
        self._for_one_example.update(scaled)
        yield self._derivatives.in_short(whole, by)
        yield whole
        yield from scaled
        if cells.ndim == 2 and not is_square:
            yield replace(whole, cells=cells.T)
        if top.cells.size == by.cells.size == 1:
            yield from self._along_one_path(whole, top, by, statement)

    def _without_the_mean(
        self, whole: PageValue, top: PageValue, by: PageValue
    ) -> Iterator[PageValue]:
        """Many courses leave the loss's 1/m out of dZ, and bring it in at the weights."""
        if by.role == "node" and self._ledger.has_operation(top, ("/",)):
            for size in dict.fromkeys(side for side in reversed(by.cells.shape) if side > 1):
                scaled = applied("*", single(number(size)), whole.cells)
                yield self._ledger.add(whole.shown, scaled, "gradient")

    def _along_one_path(
        self, whole: PageValue, top: PageValue, by: PageValue, statement: Statement
    ) -> Iterator[PageValue]:
        """A local slope, or one term of a total that comes later."""
        ledger, output = self._ledger, top.ids[0]
        paths = ledger.paths(output).get(by.ids[0], [])
        for path in paths if len(paths) > 1 else ():
            is_local = path.through == output and output in ledger.fed_forward
            if is_local or self._reader.is_said_again(statement):
                yield ledger.add(whole.shown, single(path.contribution), "gradient")

    def _is_compact(self, jacobian: PageValue, statement: Statement) -> bool:
        """As ∂z/∂W = x is: it has just those of the Jacobian's numbers that are not 0."""
        with suppress(TutorError):
            claim = self._reader.read(statement.links[0].text).readings[0]
            values = (map(self._ledger.value, cells.flat) for cells in (claim, jacobian.cells))
            mine, right = ({*filter(sign, each)} for each in values)
            return claim.size < jacobian.cells.size and mine == right
        return False


def _adds_to_itself(statement: Statement) -> bool:
    """As dx += dq does."""
    return statement.links[0].text.startswith(f"{statement.head.text} +")
