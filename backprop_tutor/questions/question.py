"""A question: a working, some text, and the parts that are asked."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.formula import Formula, Name, Num, Op, substitute
from backprop_tutor.notation.markup.spans import spans
from backprop_tutor.notation.numbers import (
    Value,
    as_decimal,
    in_full,
    is_short,
    tidy,
)
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.placeholders import with_symbols
from backprop_tutor.notation.precision import USUAL_FIGURES
from backprop_tutor.notation.printing import PLAIN, SOURCE, Style
from backprop_tutor.notation.reading import describe
from backprop_tutor.notation.reals import DIGITS
from backprop_tutor.questions.conventions import conventions, unbroken
from backprop_tutor.questions.figures import Figure
from backprop_tutor.questions.parts import (
    ChoicePart,
    FormulaPart,
    NumberPart,
    OrderPart,
    Part,
    Quantity,
    letters,
    scalar,
)
from backprop_tutor.solver.problems import Problem
from backprop_tutor.solver.rounding import TABULATED, RoundedWork, figures_to_keep, whole_question
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.ties import TIE_RULE, has_a_tie
from backprop_tutor.solver.working import Working

_LONGEST_TABLE = 9


@dataclass(frozen=True, eq=False)
class Question:
    text: str
    parts: tuple[Part, ...]
    working: Working = field(default_factory=lambda: Working.of({}))
    given: tuple[Quantity, ...] = ()
    """Listed with the text: givens, and steps that are supplied ready worked."""
    figures: tuple[Figure, ...] = ()
    problem: Problem | None = None
    """If set, the working starts from this problem's, and it is drawn and its rules stated."""
    excused: frozenset[str] = frozenset()
    """Mistakes that this question does not set out to test, so they may reach the right answer."""
    has_calculator: bool = False
    """If so, no table of σ and the like is shown."""
    id: str = ""
    topic: str = ""
    level: int = 0
    kind: str = ""

    @property
    def notation(self) -> Notation:
        """Returns the notation of its text, and so of all that is shown with it."""
        return self.working.notation

    @property
    def style(self) -> Style:
        return self.working.style

    @cached_property
    def supplied(self) -> frozenset[str]:
        cells = (cell for quantity in self.given for cell in quantity.cells)
        return frozenset(cell for cell in cells if cell in self.working.steps)

    @cached_property
    def asked(self) -> tuple[str, ...]:
        parts = (part for part in self.parts if isinstance(part, NumberPart))
        return tuple(cell for part in parts for cell in part.quantity.cells)

    @cached_property
    def route(self) -> tuple[Step, ...]:
        """Every step that the student has to take."""
        return self.working.plan.route(self.asked, self.supplied)

    @cached_property
    def rules(self) -> str:
        """The problem's conventions, as far as the parts need them."""
        return unbroken(with_symbols(self.unwritten_rules(self.notation), self.notation))

    def unwritten_rules(self, notation: Notation) -> str:
        """Returns the rules that the notation needs stated, with placeholders for the symbols."""
        if self.problem is None:
            return ""
        # A formula or a choice has no route, and may turn on any step.
        has_route = all(isinstance(part, NumberPart) for part in self.parts)
        names = {step.name for step in self.route} if has_route else self.working.steps
        rules = conventions(self.problem, names, notation)
        return f"{rules} {TIE_RULE}".strip() if has_a_tie(self.working, self.route) else rules

    @cached_property
    def lookups(self) -> tuple[tuple[Formula, Value], ...]:
        """The values of σ and the like that the route needs, among others that it does not."""
        needed: dict[tuple[str, Value], int] = {}
        for step in () if self.has_calculator else self.route:
            for part in step.formula.walk():
                if isinstance(part, Op) and part.op in TABULATED and part.names:
                    at = evaluate(part.args[0], self.working.values)
                    if is_short(at, USUAL_FIGURES):
                        name = step.name if part is step.formula else ""
                        needed[part.op, at] = self._shown_figures(name)
        # With only the values needed, the table would give away the weighted sums.
        for (function, at), figures in list(needed.items()):
            if function in ("sigmoid", "tanh"):
                needed.setdefault((function, -at), figures)
        entries = []
        for function, at in sorted(needed, key=lambda key: (key[0], float(key[1]))):
            formula = Op(function, (Num(at),))
            if not (value := evaluate(formula, {})).is_Rational:
                entries.append((formula, tidy(value, needed[function, at])))
        return tuple(entries) if len(entries) <= _LONGEST_TABLE else ()

    def lookup_texts(self) -> list[str]:
        text = self.style.text
        return [f"{text(call)} ≈ {text(Num(value))}" for call, value in self.lookups]

    def prompt(self, part: Part) -> str:
        if part.prompt:
            return part.prompt
        name = self.notation.label(part.name)
        if not isinstance(part, NumberPart):
            return f"Give {name}."
        quantity = part.quantity
        meaning = "" if quantity.shape else self.working.steps[quantity.cells[0]].meaning
        written = with_symbols(meaning, self.notation)
        if [span.kind for span in spans(meaning)] == ["maths"]:
            return f"Find {written}."
        return f"Find {name}, {written}." if meaning else f"Find {name}."

    def instruction(self, part: Part) -> str:
        """How to write the answer, where that is not obvious."""
        if isinstance(part, ChoicePart):
            return "Type its letter."
        if isinstance(part, OrderPart):
            return "Type all the letters, in order."
        if isinstance(part, FormulaPart):
            return (
                f"Type a formula. You may use {', '.join(map(self.notation.typed, part.symbols))}."
            )
        notes = []
        if shape := part.quantity.shape:
            listed = "[1, 2]" if shape == (2,) else "[1, 2, 3]"
            example = "[1, 2; 3, 4]" if len(shape) == 2 else listed
            notes.append(f"Type {describe(shape)}, in the style {example}.")
        return " ".join([*notes, self.figures_note(part)]).strip()

    def figures_note(self, part: Part) -> str:
        if isinstance(part, NumberPart) and part.tolerance:
            return f"Give it to within {in_full(part.tolerance)}."
        if (
            not isinstance(part, NumberPart)
            or (figures := self.figures_needed(part)) == USUAL_FIGURES
        ):
            return ""
        is_for_the_answer = figures in map(self.working.figures, part.quantity.cells)
        is_for_every_line = self.line_figures(part) > USUAL_FIGURES or not is_for_the_answer
        where = " in every line" if is_for_every_line else ""
        return f"Keep at least {figures} significant figures{where}."

    def figures_needed(self, part: NumberPart) -> int:
        """By the answer, or by a line on the way to it that no other part asks for."""
        cells = part.quantity.cells
        route = self.working.plan.route(cells, self._supplied_or_asked)
        used = (name for step in route for name in step.formula.names if name in self.supplied)
        lines = (*(step.name for step in route), *used) if not part.is_count else ()
        return max(self.line_figures(part), *map(self.working.figures, (*cells, *lines)))

    def line_figures(self, part: NumberPart) -> int:
        """Returns the fewest figures that keep the answer near its key, if every line has them."""
        if part.is_count or part.tolerance is not None:
            return USUAL_FIGURES
        return figures_to_keep(self.working, self.asked, self.supplied, part.quantity.cells)

    def rounded_work(self, part: NumberPart) -> RoundedWork:
        """Returns where each way of rounding leads, from the start of the question."""
        return whole_question(self.working, self.asked, self.supplied, self.line_figures(part))

    def _shown_figures(self, name: str) -> int:
        """Returns the figures of a value that the student works from: one more than they keep."""
        parts = (part for part in self.parts if isinstance(part, NumberPart))
        return max([self.working.figures(name), *map(self.line_figures, parts)]) + 1

    @cached_property
    def _supplied_or_asked(self) -> frozenset[str]:
        return self.supplied.union(self.asked)

    def skill(self, part: Part) -> str:
        if isinstance(part, NumberPart) and not part.skill:
            return self.working.steps[part.quantity.cells[0]].skill
        return part.skill

    def key(self, part: Part, extra_figures: int = 0) -> str:
        """The right answer as a student could type it."""
        if isinstance(part, ChoicePart):
            return letters([part.right])
        if isinstance(part, OrderPart):
            return letters(part.orders[0])
        if isinstance(part, FormulaPart):
            names = {name: Name(self.notation.typed(name)) for name in part.key.names}
            return SOURCE.text(substitute(part.key, names))
        return self.value_text(part.quantity, SOURCE, extra_figures)

    def cell_key(self, cell: str, extra_figures: int = 0) -> str:
        return in_full(self._printed(cell, extra_figures))

    def value_text(self, quantity: Quantity, style: Style = PLAIN, extra_figures: int = 0) -> str:
        texts = {
            cell: style.text(Num(self._printed(cell, extra_figures))) for cell in quantity.cells
        }
        return style.array(quantity.rows(texts)) if quantity.shape else texts[quantity.cells[0]]

    def equation(self, quantity: Quantity, style: Style | None = None) -> tuple[str, str, str]:
        """Its name, = or ≈, and its value."""
        style = style or self.style
        is_exact = all(self._printed(cell) is self.working[cell] for cell in quantity.cells)
        name = style.text(Name(quantity.name))
        return name, "=" if is_exact else "≈", self.value_text(quantity, style)

    def _printed(self, cell: str, extra_figures: int = 0) -> Value:
        value = self.working[cell]
        if cell in self.working.givens and value.is_Rational:
            return value
        is_worked_from = cell in self.supplied and not is_short(value)
        shown = self._shown_figures(cell) if is_worked_from else self.working.shown_figures(cell)
        figures = shown + extra_figures
        if tolerance := self._tolerances.get(cell):
            places = as_decimal(value).adjusted() - as_decimal(tolerance).adjusted()
            figures = max(figures, min(places + 2, DIGITS))
        return tidy(value, figures)

    @cached_property
    def _tolerances(self) -> dict[str, Value | None]:
        parts = (part for part in self.parts if isinstance(part, NumberPart))
        return {cell: part.tolerance for part in parts for cell in part.quantity.cells}


def quantities(items: Iterable[str | Quantity]) -> tuple[Quantity, ...]:
    return tuple(scalar(item) if isinstance(item, str) else item for item in items)
