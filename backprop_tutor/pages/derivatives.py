"""The many ways to write a derivative, and the values that they stand for."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from backprop_tutor.notation.array_operations import Array, applied, reduced
from backprop_tutor.notation.formula import Op
from backprop_tutor.pages.ledger import CannotCheck, Quantity
from backprop_tutor.pages.names import as_shown, ends_of_symbols, key_of
from backprop_tutor.pages.scanning import Unknown, closing, end_of_term
from backprop_tutor.pages.scope import Scope

_LOSS = re.compile(
    r"(?:[LJECR]|l(?![a-z])|(?i:loss|cost|err|mse|sse|bce|nll|obj|total))(?i:tot\w*|oss|or|ective|[nip]|[0-9]*)(?:\([0-9]+\)|\+)?"
)
_MARK = r"(?:∂|del(?!ta)|[dδ]) ?"
_FRACTION = re.compile(
    rf"{_MARK}(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|(?:new )?(?:[^\s/+*·=∂-]){{0,60}}) ?/ ?{_MARK}"
)
_IN_CODE = (
    re.compile(r"d_?(?P<top>.+?)_?(?:by_|wrt_)?d_?(?P<bottom>.+)"),
    re.compile(r"(?:grad(?:ient)?_?|d_?|nabla_|g_|∂|∇_?)(?P<bottom>.+)"),
    re.compile(r"(?P<bottom>.+?)(?:[._]grad|_?bar|_\{bar\})(?P<rest>[_^].+|[0-9]+|)"),
)
_LARGEST_JACOBIAN = 1_000


class Derivative(NamedTuple):
    top: str | None
    """As it is spelt. None stands for the loss."""
    of: Quantity | None
    by: Quantity


class Derivatives:
    def __init__(self, scope: Scope, worked_out: Callable[[str], Quantity]) -> None:
        self._scope, self._ledger, self._worked_out = scope, scope.ledger, worked_out
        self.stated: dict[tuple[tuple[str, ...], ...], Quantity] = {}
        """Those that the page means in a way of its own, or that cannot be worked out."""
        self.outputs: list[str] = []
        """What the page has differentiated so far."""
        self._arriving: list[tuple[Quantity, Quantity]] = []
        self._unseen_loss: Quantity | None = None

    def at(self, text: str, at: int) -> tuple[Derivative, int] | None:
        """One that is written with a slash or a ∇, and where it ends."""
        if text[at] == "∇":
            return self._nabla(text, at + 1)
        if not (found := _FRACTION.match(text, at)):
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
        if of or is_certain or _LOSS.fullmatch(key_of(top)):
            return Derivative(top, of, by), end
        return None

    def _top(self, spelling: str) -> Quantity | None:
        try:
            return self._scope.find(spelling) or self._worked_out(spelling)
        except Unknown:
            return None

    def _name_at(self, text: str, at: int) -> tuple[Quantity, int] | None:
        if text[at : at + 1] in ("(", "{"):
            end = closing(text, at)
            found = self._top(text[at + 1 : end - 1].strip())
            return (found, end) if found else None
        names = ((self._scope.find(text[at:end]), end) for end in ends_of_symbols(text, at))
        return next(((found, end) for found, end in names if found), None)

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
            if top and (_LOSS.fullmatch(key_of(top[1])) or top[1] == "f"):
                return Derivative(top[1], self._top(top[1]), named), top.end()
            return Derivative(None, None, named), end
        if text.startswith("(", end) and (argument := self._name_at(text, end)):
            return Derivative(named.shown, named, argument[0]), argument[1]
        paths = self._ledger.paths(named.ids[0])
        givens = (one for one in self._scope.bound.values() if one.role == "given")
        cells = [cell for one in givens for cell in one.cells.flat if cell.name in paths]
        if text.startswith("(", end):
            end = closing(text, end)
        return Derivative(named.shown, named, Quantity("", np.array(cells), "given")), end

    def in_code(self, spelling: str) -> Derivative | None:
        """Such as dloss_dw, dw, grad_w or w̄."""
        for form in _IN_CODE:
            if found := form.fullmatch(spelling):
                parts = found.groupdict()
                bottom = re.sub(r"^\{(.*)\}$", r"\1", parts["bottom"]) + parts.get("rest", "")
                if not (by := self._scope.find(bottom)):
                    continue
                top = parts.get("top")
                of = self._scope.find(top) if top else None
                if of or not top or _LOSS.fullmatch(key_of(top)):
                    return Derivative(top, of, by)
        return None

    def tops(self, derivative: Derivative) -> list[Quantity]:
        """What it may be the derivative of, the likeliest first. Each depends on what moves."""
        top, of, by = derivative
        if of and of.role != "given":
            # After an update, ∂L/∂w(1) is short for ∂L(1)/∂w(1).
            is_later = by.ids[0] not in self._ledger.working.givens and self.is_a_loss(of)
            found = (
                [of, *filter(self.is_a_loss, self.losses())]
                if is_later and not self._ledger.reaches(of, by)
                else [of]
            )
        elif top is None or _LOSS.fullmatch(key_of(top)):
            found = [*filter(None, [self._unseen_loss]), *self.losses()]
            found = [one for one in found if top is None or self.is_a_loss(one)]
        else:
            found = [*filter(None, [of])]
        return [one for one in found if self._ledger.reaches(one, by)][:2]

    def losses(self) -> list[Quantity]:
        ledger, bound = self._ledger, self._scope.bound

        def rank(key: str) -> tuple[bool, bool]:
            return not self.is_a_loss(bound[key]), bound[key].ids[0] in ledger.fed_forward

        keys = [
            k for k, one in reversed(bound.items()) if one.role == "node" and one.cells.size == 1
        ]
        return [bound[key] for key in sorted(keys, key=rank) if not all(rank(key))]

    def is_a_loss(self, output: Quantity) -> bool:
        """An error that is only a difference is a residual."""
        step = self._ledger.steps.get(output.ids[0])
        parts = step.formula.walk() if step else ()
        is_curved = any(isinstance(p, Op) and p.op not in ("+", "neg") for p in parts)
        is_named = _LOSS.fullmatch(key_of(output.shown)) and (
            is_curved or output.shown.lower()[0] != "e"
        )
        is_output = output.ids[0] in self.outputs and output.ids[0] not in self._ledger.fed_forward
        return bool(is_named) or is_output or output is self._unseen_loss

    def of(self, top: Quantity, by: Quantity) -> Quantity:
        """It has the shape of what moves, after that of the top."""
        if top.cells.size > 1 and top.cells.size * by.cells.size > _LARGEST_JACOBIAN:
            raise CannotCheck(
                f"It has over {_LARGEST_JACOBIAN:,} entries. Give the loss's gradient"
            )
        rows = [self._ledger.gradients(output, by.cells) for output in top.ids]
        cells = np.stack([row.squeeze() for row in rows]) if top.cells.size > 1 else rows[0]
        return Quantity(f"∂{top.shown}/∂{by.shown}", cells, "gradient")

    def value(self, derivative: Derivative) -> Quantity:
        tops = self.tops(derivative)
        if stated := self.stated.get(self.key(derivative)):
            return stated
        if not tops:
            raise CannotCheck(self.why_not(derivative))
        found = self.of(tops[0], derivative.by)
        diagonal = next(self.short_forms(found.cells, derivative.by), None)
        return found if diagonal is None else Quantity(found.shown, diagonal, "gradient")

    def key(self, derivative: Derivative) -> tuple[tuple[str, ...], ...]:
        of = derivative.of
        is_loss = not of or of.role == "given" or self.is_a_loss(of)
        return () if is_loss or not of else tuple(of.ids), tuple(derivative.by.ids)

    def short_forms(self, jacobian: Array, by: Quantity) -> Iterator[Array]:
        """An activation's slopes are written as a vector, and not as a diagonal matrix."""
        size = by.cells.size
        if jacobian.size == size**2 > 1:
            square = jacobian.reshape(size, size)
            beside = (cell for cell in square[~np.eye(size, dtype=bool)])
            if not any(self._ledger.steps[cell.name].formula.names for cell in beside):
                if not any(map(self._ledger.value, square[~np.eye(size, dtype=bool)])):
                    yield np.diagonal(square).reshape(by.cells.shape)

    def arrives(self, gradient: Quantity, at: Quantity) -> bool:
        """Where the page has no loss, it is taken to be whatever has this gradient."""
        ledger = self._ledger
        beneath = ledger.beneath(at.ids)
        if gradient.cells.size != at.cells.size or any(
            o.ids[0] in beneath for _, o in self._arriving
        ):
            return False
        self._arriving.append((gradient, at))
        terms = [applied("*", g.cells.ravel(), one.cells.ravel()) for g, one in self._arriving]
        ledger.starts.update(gradient.ids)
        ledger.backward.difference_update(gradient.ids)
        self._unseen_loss = ledger.add("L", reduced("+", np.concatenate(terms)), "note")
        return True

    def why_not(self, derivative: Derivative) -> str:
        top, of, by = derivative
        of = of or next((one for one in self.losses() if self.is_a_loss(one)), None)
        if not of and not top:
            return "This page has no formula for the loss. Add one, such as L = ½(a − y)²"
        if not of or of.role == "given":
            return lacks_a_formula(as_shown(top or ""))
        return self.doubt(of, by, is_cut_off=True) or (
            f"{of.shown} does not depend on {by.shown} by any formula on this page. "
            "Write each step of the forward pass in symbols"
        )

    def doubt(self, top: Quantity, by: Quantity, *, is_cut_off: bool = False) -> str:
        """Why the derivative may not be what the page's formulas make it."""
        ledger = self._ledger
        earlier = ledger.beneath(by.ids)
        for name in (name for name in ledger.beneath(top.ids) if name not in earlier):
            if name in ledger.unexplained:
                return lacks_a_formula(ledger.unexplained[name])
        later = (
            q for q in reversed(self._scope.bound.values()) if q.role == "given" and q is not by
        )
        beneath = ledger.beneath(top.ids)
        guess = next((q for q in later if q.ids[0] in beneath and q.shown[0] not in "xyt"), None)
        return lacks_a_formula(guess.shown) if is_cut_off and guess and _is_after(guess, by) else ""


def lacks_a_formula(shown: str) -> str:
    return f"{shown} has no formula on this page. Write it in symbols before you put in its numbers"


def _is_after(one: Quantity, other: Quantity) -> bool:
    first, second = (re.sub(r"\D", "", q.ids[0]).zfill(9) for q in (one, other))
    return first > second


def _unwrapped(text: str) -> str:
    return text[1:-1].strip() if text.startswith("(") and closing(text, 0) == len(text) else text
