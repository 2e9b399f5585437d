"""From a written formula's tree back to readable text, in the writer's own names."""

from collections.abc import Sequence

from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.notation.formula import Formula, Op
from backprop_tutor.notation.markup.plain import small_letters
from backprop_tutor.notation.printing import Binding, Piece, Style
from backprop_tutor.notation.written.tree import LOSS, OPEN, Numeral, Symbol, is_op


def shown(symbol: Symbol) -> str:
    """Returns the name as it was written, or else spelt out from its parts."""
    if symbol.shown:
        return symbol.shown
    below = small_letters("".join(symbol.below), "_") if symbol.below else ""
    above = small_letters(f"({''.join(symbol.above)})", "^") if symbol.above else ""
    return f"{'new ' * symbol.is_new}{symbol.stem}{below}{above}"


class WrittenStyle(Style):
    times_between_names = times_between_numbers = "·"

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        if (top[0], bottom[0]) == ("1", "2"):
            return "½", Binding.ATOM
        text, binding = super().fraction(top, bottom)
        return text.replace(" / ", "/"), binding

    def _piece(self, formula: Formula, times: str, *, follows_sign: bool = False) -> Piece:
        match formula:
            case Symbol():
                return shown(formula), Binding.ATOM
            case Numeral():
                digits = format(formula.written, "f" if formula.written.adjusted() > -9 else "e")
                return self.digits(digits if len(digits) < 30 else str(formula.written))
            case Op("either" | "doubtful" | "()", (first, *_)):
                return self._piece(first, times, follows_sign=follows_sign)
            case Op("beside", factors):
                return self._piece(Op("*", factors), times, follows_sign=follows_sign)
            case Op("call", (Symbol() as name, *arguments)):
                return self._applied(shown(name), arguments)
            case Op("slope", (Op("call", (Symbol() as name, *arguments)),)):
                return self._applied(f"{shown(name)}′", arguments)
            case Op("prime", (inner,)):
                return f"{self._atom(inner)}′", Binding.ATOM
            case Op("entry", (inner, Symbol() as index)):
                return self._atom(inner) + shown(index), Binding.ATOM
            case Op("derivative", (top, by, *own_name)):
                return self._derivative(top, by, own_name)
            case Op("Σ", (index, _, _, skipped, term)):
                letters = [one.below[0] for one in (index, skipped) if isinstance(one, Symbol)]
                below = small_letters("≠".join(letters), "_") if letters else ""
                body = self.within(self._piece(term, times), Binding.QUOTIENT)
                return f"Σ{below} {body}", Binding.PRODUCT
            case Op("cases", args):
                return f"{{{'; '.join(map(self._case, args[::2], args[1::2]))}}}", Binding.ATOM
            case Op("⊗", args):
                return " ⊗ ".join(map(self._atom, args)), Binding.QUOTIENT
            case Op("norm" | "abs" as op, (inner,)):
                bar = "‖" if op == "norm" else "|"
                return f"{bar}{self.text(inner)}{bar}", Binding.ATOM
            case Op("…"):
                return "…", Binding.ATOM
            case Op("list", rows) if len(rows) == 1 and is_op(rows[0], "list"):
                return self._piece(rows[0], times)
        return super()._piece(formula, times, follows_sign=follows_sign)

    def _atom(self, formula: Formula) -> str:
        return self.within(self._piece(formula, self.times_between_names), Binding.ATOM)

    def _applied(self, name: str, arguments: Sequence[Formula]) -> Piece:
        return f"{name}({', '.join(map(self.text, arguments))})", Binding.ATOM

    def _case(self, value: Formula, condition: Formula) -> str:
        when = "otherwise" if condition == OPEN else f"if {self.text(condition)}"
        return f"{self.text(value)} {when}"

    def _derivative(self, top: Formula, by: Formula, own_name: Sequence[Formula]) -> Piece:
        if own_name and self.text(own_name[0]):
            return self.text(own_name[0]), Binding.ATOM
        if by == OPEN:
            return f"∇{self._atom(top)}", Binding.ATOM
        if top == LOSS:
            return f"d{self._atom(by)}", Binding.ATOM
        return f"∂{self._atom(top)}/∂{self._atom(by)}", Binding.PRODUCT


WRITTEN = WrittenStyle(USUAL)
