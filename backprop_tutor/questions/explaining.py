"""The worked solution and the hints, both read off the working."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from backprop_tutor.notation.formula import Formula, Name, Op
from backprop_tutor.notation.markup.spans import lines_of as lines_of_text
from backprop_tutor.questions.parts import (
    ChoicePart,
    FormulaPart,
    NumberPart,
    OrderPart,
    Part,
    letters,
)
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.graph import has_arrays
from backprop_tutor.solver.lines import Line, line_of

_MOST_HINTED_STEPS = 6
_MOST_NAMES_LISTED = 5
_MOST_ORDERS_LISTED = 4


@dataclass(frozen=True)
class Worked:
    """What one part adds to the solution."""

    part: Part
    lines: tuple[Line, ...]
    """A line has no `why` if an earlier one has said the same."""
    notes: tuple[str, ...]


def lines_of(question: Question, steps: Iterable[str]) -> Iterator[Line]:
    """One for each step, or for each array of them."""
    if not has_arrays(question.problem):
        return (line_of(question.working, name) for name in steps)
    # It needs numpy, which other questions do without.
    from backprop_tutor.solver.arrays.lines import array_lines

    return array_lines(question.problem, question.working).lines(steps)


def own_line(question: Question, part: Part) -> Line | None:
    """The line that ends in the part's whole answer, if there is one."""
    if not isinstance(part, NumberPart):
        return None
    if part.quantity.shape and not has_arrays(question.problem):
        return None
    first, *others = lines_of(question, part.quantity.cells)
    return None if others else first


@lru_cache(maxsize=1)
def worked_solution(question: Question) -> tuple[Worked, ...]:
    working = question.working
    done = set(question.supplied)
    said = set()
    solution = []
    for part in question.parts:
        lines = []
        cells = part.quantity.cells if isinstance(part, NumberPart) else ()
        steps = [step.name for step in working.plan.route(cells, done) if step.name not in done]
        for line in lines_of(question, steps):
            lines.append(replace(line, why="") if line.why in said else line)
            said.add(line.why)
        done.update(steps)
        solution.append(Worked(part, tuple(lines), tuple(_notes(question, part))))
    return tuple(solution)


def _notes(question: Question, part: Part) -> Iterator[str]:
    if not isinstance(part, NumberPart) or part.quantity.shape:
        yield answer_in_words(question, part)
    if part.why:
        yield from lines_of_text(question.working.filled(part.why))


def answer_in_words(question: Question, part: Part) -> str:
    if isinstance(part, ChoicePart):
        return f"The answer is {question.key(part)}: {part.options[part.right].text}"
    if isinstance(part, OrderPart):
        order, *others = (letters(order) for order in part.orders[:_MOST_ORDERS_LISTED])
        return f"The order is {order}." + (f" Also right: {'; '.join(others)}." if others else "")
    if isinstance(part, FormulaPart):
        return f"The formula is {question.style.text(part.key)}"
    return " ".join(question.equation(part.quantity))


def hints(question: Question, part: Part, known: Collection[str]) -> list[str]:
    """In stages: the idea, the formulas, the numbers. None is the answer itself."""
    stages = [question.working.filled(part.hint)] if part.hint else []
    if isinstance(part, NumberPart):
        return stages + _number_hints(question, part, known)
    if isinstance(part, FormulaPart) and part.key.names:
        names = ", ".join(map(question.notation.label, part.key.names))
        stages.append(f"It can be written with just {names}.")
    elif isinstance(part, OrderPart):
        stages.append(f"One right order starts with {letters(part.orders[0][:1])}.")
    elif isinstance(part, ChoicePart) and len(part.options) > 2:
        wrong = next(at for at in range(len(part.options)) if at != part.right)
        stages.append(f"It is not {letters([wrong])}.")
    return stages


def last_clues(question: Question, part: Part) -> Iterator[str]:
    """After the hints, a piece of the answer at a time, all but the last."""
    if isinstance(part, ChoicePart):
        wrong = [at for at in range(len(part.options)) if at != part.right]
        for at in wrong[:-1]:
            if says := question.working.filled(part.options[at].says):
                yield f"It is not {letters([at])}. {says}"
    elif isinstance(part, OrderPart):
        for count in range(2, len(part.orders[0]) - 1):
            yield f"One right order starts with {letters(part.orders[0][:count])}."
    elif isinstance(part, FormulaPart):
        for start in _with_gaps(part.key):
            form = question.style.text(start)
            yield f"It has the form {form}. Fill in the rest, and type it all."
    yield "Ask once more, and I will show you the answer."


def _with_gaps(formula: Formula) -> Iterator[Formula]:
    match formula:
        case Op("neg", (inner,)):
            yield from (Op("neg", (start,)) for start in _with_gaps(inner))
        case Op("*" | "+" | "/" as op, pieces):
            for count in range(1, len(pieces)):
                yield Op(op, (*pieces[:count], *[Name("▢")] * (len(pieces) - count)))


def listed(names: list[str]) -> str:
    *most, last = names if len(names) <= _MOST_NAMES_LISTED else [*names[:3], "more"]
    return f"{', '.join(most)} and {last}" if most else last


def _number_hints(question: Question, part: NumberPart, known: Collection[str]) -> list[str]:
    working, cells = question.working, part.quantity.cells
    label, style = question.notation.label, question.style
    whole = own_line(question, part)
    line = whole or line_of(working, cells[0])
    steps = working.plan.route(cells if whole else cells[:1], known)
    route = [one.step for one in lines_of(question, [s.name for s in steps if s.formula.names])]
    first, idea = line.step, line.why
    if earlier := [label(name) for name in first.formula.names if name in {s.name for s in route}]:
        idea += f" First you need {listed(earlier)}."
    stages = [idea.strip()] if idea else []
    if first.formula.names:
        shown = route[-_MOST_HINTED_STEPS:]
        formulas = [f"{label(step.name)} = {style.text(step.formula)}" for step in shown]
        is_a_piece = first.name == style.text(first.formula)
        if not is_a_piece:
            stages.append("\n".join(["The last steps are:"] * (len(route) > len(shown)) + formulas))
        if len(written := line.stages()) + is_a_piece == 3:
            stages.append(f"{label(first.name)} {' '.join(written[-2])}")
    return stages
