"""What is needed to answer a question, in forms from the roomiest to the tightest."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rich.text import Text

from backprop_tutor.notation.formula import Op
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.questions.explaining import own_line
from backprop_tutor.questions.parts import NumberPart, OrderPart, Part, Quantity, lettered_lines
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Graph, Network
from backprop_tutor.solver.rounding import TABULATED
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.diagrams import Diagram, Revealed, graph_diagram, network_diagram
from backprop_tutor.terminal.figures import PLOT_HEIGHT, figure_lines, highlighted
from backprop_tutor.terminal.layout import (
    Lines,
    columns,
    fits,
    flow,
    folded,
    heading,
    paragraph,
    spaced,
)

_MOST_FOUND_LISTED = 16
_SMALL_PLOT_HEIGHT = 6


@dataclass(frozen=True)
class Board:
    question: Question
    known: Collection[str]
    part: Part | None = None
    own: Mapping[str, str] = field(default_factory=dict)
    """In an exam, what the student typed for each earlier part."""
    is_solved: bool = False
    """If so, a working follows, and nothing needs listing to help towards it."""

    @property
    def _asked(self) -> Sequence[str]:
        return self.part.quantity.cells if isinstance(self.part, NumberPart) else ()

    def roomy(self) -> Lines:
        return next(self.forms())

    def forms(self) -> Iterator[Lines]:
        full = self._diagram(with_gradients=self._has_gradients)
        blocks = [self._words(), full.lines + self._figures(PLOT_HEIGHT), self._numbers(full)]
        yield spaced(*blocks)
        yield [line for block in blocks for line in block]
        is_network = isinstance(self.question.problem, Network)
        figures = self._figures(_SMALL_PLOT_HEIGHT)
        forward = self._diagram(with_gradients=False) if is_network else full
        yield blocks[0] + forward.lines + figures + self._numbers(forward)
        least = Diagram() if is_network and self._rules_name_activations else forward
        yield blocks[0] + least.lines + figures + self._numbers(least)
        if isinstance(self.part, NumberPart) and is_network:
            yield blocks[0] + least.lines + figures + self._numbers(least, only_needed=True)

    @property
    def _rules_name_activations(self) -> bool:
        return self.question.notation.label("A1") in self.question.rules

    @property
    def _has_gradients(self) -> bool:
        """A way back with nothing on it yet would only be clutter."""
        is_on_route = any(symbol(step.name).is_gradient for step in self.question.route)
        return is_on_route and any(symbol(name).is_gradient for name in (*self.known, *self._asked))

    def _words(self) -> Lines:
        question = self.question
        lines = paragraph(question.text) if question.text else []
        return lines + (paragraph(question.rules) if question.rules else [])

    def _diagram(self, *, with_gradients: bool) -> Diagram:
        problem = self.question.problem
        revealed = Revealed(self.question.working, self.known, self._asked)
        if isinstance(problem, Network):
            return network_diagram(problem, revealed, with_gradients=with_gradients)
        if isinstance(problem, Graph):
            return graph_diagram(problem, revealed, with_gradients=with_gradients)
        return Diagram()

    def _figures(self, plot_height: int) -> Lines:
        return [line for f in self.question.figures for line in figure_lines(f, plot_height)]

    def _numbers(self, diagram: Diagram, *, only_needed: bool = False) -> Lines:
        question = self.question
        if only_needed:
            needed = [name for name in self._needed() if name not in diagram.values]
            pieces = [text(question.working.equation(name)) for name in needed]
            lines = _listed("Needed", pieces)
        else:
            given = [q for q in question.given if not diagram.values.issuperset(q.cells)]
            lines = givens_lines(question, given)
            lines += [] if self.is_solved else _listed("So far", self._found(diagram))
        label = question.notation.label
        own = [text(f"{label(name)} = {typed[:40]}") for name, typed in self.own.items()]
        lines += _listed("Yours", own[-_MOST_FOUND_LISTED:])
        return lines + _listed("Table", [text(entry) for entry in self._lookups()])

    def _lookups(self) -> list[str]:
        """Held back until a part needs them, as they hint at the weighted sums."""
        question = self.question
        if isinstance(self.part, NumberPart):
            route = question.working.plan.route(self._asked, self.known)
            used = {op.op for step in route for op in step.formula.walk() if isinstance(op, Op)}
            if used.isdisjoint(TABULATED):
                return []
        return [] if self.is_solved else question.lookup_texts()

    def _needed(self) -> list[str]:
        """The givens and known steps that the part's own route starts from."""
        working = self.question.working
        route = working.plan.route(self._asked, self.known)
        used = dict.fromkeys(name for step in route for name in step.formula.names)
        return [name for name in used if name in working.givens or name in self.known]

    def _needed_whole(self) -> set[str]:
        """With the rest of each array that has a needed entry, or that the part's formula names."""
        needed, line = set(self._needed()), self.part and own_line(self.question, self.part)
        named = line.step.formula.names if line else ()
        for part in self.question.parts:
            if isinstance(part, NumberPart):
                cells = part.quantity.cells
                needed.update(cells if part.name in named or not needed.isdisjoint(cells) else ())
        return needed

    def _found(self, diagram: Diagram) -> list[Text]:
        question = self.question
        left = set(self.known) - question.supplied - diagram.values
        if len(left) > _MOST_FOUND_LISTED:
            left &= self._needed_whole()
        pieces = []
        for part in question.parts:
            if isinstance(part, NumberPart) and left.issuperset(part.quantity.cells):
                pieces.append(text(" ".join(question.equation(part.quantity)), "value"))
                left -= set(part.quantity.cells)
        rest = (name for name in question.working.steps if name in left) if left else ()
        return pieces + [text(question.working.equation(name), "value") for name in rest]


def _listed(title: str, pieces: Sequence[Text]) -> Lines:
    return flow(pieces, "   ", text(f"{title}: ", "aside")) if pieces else []


def givens_lines(question: Question, given: Sequence[Quantity], title: str = "Given") -> Lines:
    """Side by side, except that a matrix too wide for one line has a line for each row."""
    pieces, tall = [], []
    for quantity in given:
        piece = text(" ".join(question.equation(quantity)))
        if len(quantity.shape) == 2 and not fits([Text.assemble("Given: ", piece)]):
            tall += matrix_lines(question, quantity)
        else:
            pieces.append(piece)
    return _listed(title, pieces) + tall


def matrix_lines(question: Question, quantity: Quantity) -> Lines:
    name, sign, _ = question.equation(quantity)
    shown = {cell: question.value_text(Quantity(cell, (cell,)), PLAIN) for cell in quantity.cells}
    grid = columns([[Text(), *map(text, row)] for row in quantity.rows(shown)], to_right=True)
    if fits(grid):
        return [text(f"{name} {sign}"), *grid]
    rows = (paragraph(PLAIN.array([row]), lead="  ", hang="   ") for row in quantity.rows(shown))
    return [text(f"{name} {sign}"), *(line for row in rows for line in row)]


def title_lines(question: Question, number: int, out_of: int | None, reason: str) -> Lines:
    title = f"Question {number}" + (f" of {out_of}" if out_of else "")
    title += f" · {question.topic}" if question.topic else ""
    title += f", level {question.level}" if question.topic and question.level else ""
    return heading(title, reason)


def prompt_lines(
    question: Question, part: Part, count: str = "", *, instructs: bool = True
) -> Lines:
    words = question.prompt(part)
    lines = paragraph(words, "bold", text(count, "aside"))
    if instructs and (instruction := question.instruction(part)):
        joined = Text.assemble(lines[-1], " ", text(instruction, "aside"))
        below = paragraph(instruction, "aside", " " * len(count))
        lines[-1:] = [joined] if fits([joined]) else [lines[-1], *below]
    for letter, line in lettered_lines(part):
        lead = text(f"  {letter}  ", "heading")
        if isinstance(part, OrderPart) and part.is_code:
            lines += folded([Text.assemble(lead, code) for code in highlighted(line)])
        else:
            lines += paragraph(line, lead=lead)
    return lines
