"""The many ways to write a derivative, and the values that they stand for."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from backprop_tutor.notation.formula import NOTHING
from backprop_tutor.pages.graph.ledger import CannotCheck, PageValue
from backprop_tutor.pages.graph.losses import Losses, is_named_as_a_loss
from backprop_tutor.pages.graph.scanning import Unknown, closing, end_of_term
from backprop_tutor.pages.graph.scope import Scope
from backprop_tutor.pages.text.names import as_shown, ends_of_symbols, key_of

_MARK = r"(?:∂|del(?!ta)|[dδ]) ?"
_BRACKETED = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_FRACTION = re.compile(rf"{_MARK}({_BRACKETED}|(?:new )?[^\s/+*·=∂-]{{0,60}}) ?/ ?{_MARK}")
_IN_CODE = (
    re.compile(r"d_?(?P<top>.+?)_?(?:by_|wrt_)?d_?(?P<bottom>.+)"),
    re.compile(r"(?:grad(?:ient)?_?|d_?|nabla_|g_|∂|∇_?)(?P<bottom>.+)"),
    re.compile(r"(?P<bottom>.+?)(?:[._]grad|_?bar|_\{bar\})(?P<rest>[_^].+|[0-9]+|)"),
)
_LARGEST_JACOBIAN = 1_000


class Derivative(NamedTuple):
    top: str | None
    """As it is spelt. None stands for the loss."""
    of: PageValue | None
    by: PageValue


class Key(NamedTuple):
    top: tuple[str, ...]
    """Empty for the loss."""
    by: tuple[str, ...]


class Derivatives:
    def __init__(self, scope: Scope, worked_out: Callable[[str], PageValue]) -> None:
        self._scope, self._ledger, self._worked_out = scope, scope.ledger, worked_out
        self.losses = Losses(scope)
        self.stated: dict[Key, PageValue] = {}
        """Those that the page means in a way of its own, or that cannot be worked out."""
        self.of_the_question: dict[tuple[str, ...], dict[str, PageValue]] = {}
        """By what moves, and then by the key of the top."""
        self.without_values: dict[str, PageValue] = {}

    def at(self, text: str, at: int) -> tuple[Derivative, int] | None:
        """One that is written with a slash or a ∇, and where it ends."""
        if text[at] == "∇":
            return self._nabla(text, at + 1)
        if text[at] not in "∂dδ" or not (found := _FRACTION.match(text, at)):
            return None
        top, is_certain = _unwrapped(found[1]), text[at] == "∂"
        if not (bottom := self._name_at(text, found.end())):
            if is_certain:
                raise Unknown(_unwrapped(re.split(r"[\s·*]", text[found.end() :])[0]))
            return None
        by, end = bottom
        if not top:
            top, end = text[end : end_of_term(text, end)], end_of_term(text, end)
        of = self._top(top)
        if of or is_certain or is_named_as_a_loss(top):
            return Derivative(top, of, by), end
        return None

    def _top(self, spelling: str) -> PageValue | None:
        try:
            return self._scope.find(spelling) or self._worked_out(spelling)
        except Unknown:
            return None

    def _name_at(self, text: str, at: int) -> tuple[PageValue, int] | None:
        if text[at : at + 1] in ("(", "{"):
            end = closing(text, at)
            found = self._top(text[at + 1 : end - 1].strip())
            return (found, end) if found else None
        names = ((self._moving(text[at:end]), end) for end in ends_of_symbols(text, at))
        return next(((found, end) for found, end in names if found), None)

    def _moving(self, spelling: str) -> PageValue | None:
        return self._scope.find(spelling) or self.without_values.get(key_of(spelling))

    def _nabla(self, text: str, at: int) -> tuple[Derivative, int] | None:
        """∇_W C, ∇W, ∇C(W), or ∇C for all that C depends on."""
        is_lowered = text.startswith("_", at)
        start = at + is_lowered + text.startswith(" ", at)
        if not (first := self._name_at(text, start)):
            return None
        named, end = first
        if not is_lowered and (named.role != "node" or named.ids[0] in self._ledger.fed_forward):
            return Derivative(None, None, named), end
        if is_lowered:
            top = re.compile(r" ?([A-Za-z]+(?:_\{\w+\})?)(?:\([^()]*\))?").match(text, end)
            if top and (is_named_as_a_loss(top[1]) or top[1] == "f"):
                return Derivative(top[1], self._top(top[1]), named), top.end()
            return Derivative(None, None, named), end
        if text.startswith("(", end) and (argument := self._name_at(text, end)):
            return Derivative(named.shown, named, argument[0]), argument[1]
        paths = self._ledger.paths(named.ids[0])
        givens = (one for one in self._scope.bound.values() if one.role == "given")
        cells = [cell for one in givens for cell in one.cells.flat if cell.name in paths]
        if text.startswith("(", end):
            end = closing(text, end)
        return Derivative(named.shown, named, PageValue("", np.array(cells), "given")), end

    def in_code(self, spelling: str) -> Derivative | None:
        """Such as dloss_dw, dw, grad_w or w̄."""
        for form in _IN_CODE:
            if found := form.fullmatch(spelling):
                parts = found.groupdict()
                bottom = re.sub(r"^\{(.*)\}$", r"\1", parts["bottom"]) + parts.get("rest", "")
                if not (by := self._moving(bottom)):
                    continue
                top = parts.get("top")
                of = self._scope.find(top) if top else None
                if of or not top or is_named_as_a_loss(top):
                    return Derivative(top, of, by)
        return None

    def tops(self, derivative: Derivative) -> list[PageValue]:
        """What it may be the derivative of, the likeliest first. Each depends on what moves."""
        top, of, by = derivative
        if of and self._ledger.reaches(of, by):
            return [of]
        # After an update, ∂L/∂w(1) is short for ∂L(1)/∂w(1).
        is_after = of and of.role != "given" and by.ids[0] not in self._ledger.working.givens
        means_the_loss = top is None or (
            is_named_as_a_loss(top) and (is_after or not _is_worked(of))
        )
        losses = self.losses.possible() if means_the_loss else []
        losses = [loss for loss in losses if top is None or self.losses.is_one(loss)]
        return list(islice((loss for loss in losses if self._ledger.reaches(loss, by)), 2))

    def of(self, top: PageValue, by: PageValue) -> PageValue:
        """It has the shape of what moves, after that of the top."""
        if top.cells.size > 1 and top.cells.size * by.cells.size > _LARGEST_JACOBIAN:
            raise CannotCheck(
                f"It has over {_LARGEST_JACOBIAN:,} entries. Give the loss's gradient"
            )
        rows = [self._ledger.gradients(output, by.cells) for output in top.ids]
        cells = np.stack([row.squeeze() for row in rows]) if top.cells.size > 1 else rows[0]
        return PageValue(f"∂{top.shown}/∂{by.shown}", cells, "gradient")

    def in_the_question(self, derivative: Derivative) -> PageValue | None:
        """A question may have gradients whose forward pass it does not have."""
        found = self.of_the_question.get(tuple(derivative.by.ids), {})
        top = key_of(derivative.top or "L")
        losses = [one for key, one in found.items() if is_named_as_a_loss(key)]
        return found.get(top) or (
            losses[0] if len(losses) == 1 and is_named_as_a_loss(top) else None
        )

    def value(self, derivative: Derivative) -> PageValue:
        if own := self.in_the_question(derivative):
            return own
        tops = self.tops(derivative)
        if stated := self.stated.get(self.key(derivative)):
            return stated
        if not tops:
            raise CannotCheck(self.why_not(derivative))
        return self.in_short(self.of(tops[0], derivative.by), derivative.by)

    def key(self, derivative: Derivative) -> Key:
        of = derivative.of
        is_another = of and _is_worked(of) and not self.losses.is_one(of)
        return Key(tuple(of.ids) if of and is_another else (), tuple(derivative.by.ids))

    def in_short(self, jacobian: PageValue, by: PageValue) -> PageValue:
        """An activation's slopes are written as a vector, and not as a diagonal matrix."""
        size = by.cells.size
        if size > 1 and jacobian.cells.size == size**2:
            square = jacobian.cells.reshape(size, size)
            beside = square[~np.eye(size, dtype=bool)]
            if all(self._ledger.steps[cell.name].formula == NOTHING for cell in beside):
                return replace(jacobian, cells=np.diagonal(square).reshape(by.cells.shape))
        return jacobian

    def why_not(self, derivative: Derivative) -> str:
        top, of, by = derivative
        of = of or next(iter(self.losses.named()), None)
        if not of and not top:
            return "This page has no formula for the loss. Add one, such as L = ½(a − y)²"
        if not of or not _is_worked(of):
            return lacks_a_formula(as_shown(top or ""))
        if culprit := self._unexplained(of, by) or self._late_given(of, by):
            return lacks_a_formula(culprit)
        cure = "Write each step of the forward pass in symbols"
        return f"{of.shown} does not depend on {by.shown} by any formula on this page. {cure}"

    def doubt(self, derivative: Derivative) -> str:
        """Why it may not be what the page's formulas make it."""
        tops, by, losses = self.tops(derivative), derivative.by, self.losses
        if not tops or not (derivative.of or losses.is_one(tops[0])):
            return self.why_not(derivative)
        if sum(losses.is_one(top) and losses.is_final(top) for top in tops) > 1:
            return f"I cannot tell which loss is meant. Write ∂{tops[0].shown}/∂{by.shown}"
        if culprit := self._unexplained(tops[0], by):
            return lacks_a_formula(culprit)
        if tops[0].ids[0] not in self._ledger.fixed and self._ledger.has_a_kink(tops[0], by):
            return "It goes through a kink, such as ReLU's at 0, where courses differ on the slope"
        return ""

    def _unexplained(self, top: PageValue, by: PageValue) -> str:
        ledger = self._ledger
        if not ledger.unexplained:
            return ""
        earlier = ledger.beneath(by.ids)
        between = (name for name in ledger.beneath(top.ids) if name not in earlier)
        return next(filter(None, map(ledger.unexplained.get, between)), "")

    def _late_given(self, top: PageValue, by: PageValue) -> str:
        """The last number that the top starts from, if that came after what moves."""
        givens, beneath = self._scope.having_role("given"), self._ledger.beneath(top.ids)
        later = takewhile(lambda one: one is not by, reversed(givens.values()))
        return next((q.shown for q in later if q.ids[0] in beneath and q.shown[0] not in "xyt"), "")


def _is_worked(quantity: PageValue | None) -> bool:
    return quantity is not None and quantity.role != "given"


def lacks_a_formula(shown: str) -> str:
    return f"{shown} has no formula on this page. Write it in symbols before you put in its numbers"


def _unwrapped(text: str) -> str:
    return text[1:-1].strip() if text.startswith("(") and closing(text, 0) == len(text) else text
