"""What practice asks of a problem: every step, a layer at a time, or the results picked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from backprop_tutor.errors import TutorError, suggestion
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.spelling import normalised, spellings
from backprop_tutor.notation.symbols import symbol, whole_of
from backprop_tutor.questions.from_problem import first_step_note, problem_question, whole_parts
from backprop_tutor.questions.parts import NumberPart, Quantity, ask, matrix, scalar, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.graph import has_arrays
from backprop_tutor.solver.model import Model, NameMatrix
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.problems import Network, Problem
from backprop_tutor.solver.rounds import later_names
from backprop_tutor.solver.training import model_of, working_of
from backprop_tutor.solver.working import Working

_MOST_SINGLE_STEPS = 40
_MOST_SINGLE_PARAMETERS = 7
"""Those of a 1-2-1 network."""
_MOST_NAMES_IN_A_LIST = 4


def layer_parts(problem: Problem, notation: Notation) -> list[NumberPart]:
    working, model = working_of(problem, notation), model_of(problem)
    if has_arrays(problem):
        return whole_parts(problem, working.steps)
    if isinstance(problem, Network):
        return list(_network_layers(problem, model, working))
    return [ask(one) for one in _graph_layers(model, working)]


def question_about(
    problem: Problem, results: Sequence[str] = (), notation: Notation = USUAL
) -> Question:
    working, model = working_of(problem, notation), model_of(problem)
    every, layers = whole_parts(problem, working.steps), layer_parts(problem, notation)
    if results:
        parts = _picked(results, [*layers, *map(ask, working.steps)], working)
        return problem_question(problem, parts=parts, working=working)
    is_large = len(every) > _MOST_SINGLE_STEPS or len(model.parameters) > _MOST_SINGLE_PARAMETERS
    is_by_layers = is_large or has_arrays(problem)
    parts = _without_the_last_pass(layers, problem, working) if is_by_layers else every
    return problem_question(problem, first_step_note(problem), parts, working=working)


def _without_the_last_pass(
    parts: Sequence[NumberPart], problem: Problem, working: Working
) -> list[NumberPart]:
    """After the last update, only the output is found again."""
    *_, last = [{}, *later_names(problem, working)]
    left_out = {last.get(step.name) for step in model_of(problem).forward[:-1]}
    return [part for part in parts if left_out.isdisjoint(part.quantity.cells)]


def _network_layers(network: Network, model: Model, working: Working) -> Iterator[NumberPart]:
    layout, label = Layout.of(network), working.notation.label
    forward: dict[str, NameMatrix] = {}
    sums: dict[str, NameMatrix] = {}
    for layer in range(layout.last + 1):
        passed_on = layout.per_example(layer)
        number = "" if layout.is_islp and not layer else layer + 1
        name = "f" if layer == layout.last else f"A{number}"
        rows = tuple(
            tuple(layout.weighted_sum(layer, unit, example) for unit in layout.units(layer))
            for example in range(layout.examples)
        )
        sum_name = name if rows == passed_on else f"z{number}"
        sums[sum_name] = rows
        forward |= {sum_name: rows, name: passed_on}
    forward[model.output] = ((model.output,),)
    blocks = {f"{'b' if b.are_biases else 'W'}{b.layer + 1}": b for b in model.blocks}
    backward: dict[str, NameMatrix] = {}
    for layer, (name, rows) in reversed(list(enumerate(sums.items()))):
        backward |= {name: rows} | {n: b.names for n, b in blocks.items() if b.layer == layer}

    def part(
        name: str, rows: NameMatrix, names: dict[str, str], *, is_gradient: bool
    ) -> NumberPart:
        cells = [[names.get(cell, cell) for cell in row] for row in rows]
        whole = cells[0][0].replace(rows[0][0], name)
        if is_gradient:
            whole, cells = model.gradient_of(whole), [[*map(model.gradient_of, r)] for r in cells]
        flat = [cell for row in cells for cell in row]
        down, across = ("unit", "input") if name in blocks else ("example", "unit")
        if min(len(cells), len(cells[0])) > 1:
            return ask(matrix(whole, cells), f"Find {label(whole)}, with a row for each {down}.")
        if len(flat) == 1 or layout.is_islp:
            return ask(_list_of(flat, working.notation))
        each = down if len(cells) > 1 else across
        return ask(vector(whole, flat), f"Find {label(whole)}, with an entry for each {each}.")

    for names in [{}, *later_names(network, working)]:
        parts = [
            *(part(n, b.names, names, is_gradient=False) for n, b in blocks.items()),
            *(part(n, rows, names, is_gradient=False) for n, rows in forward.items()),
            *(part(n, rows, names, is_gradient=True) for n, rows in backward.items()),
        ]
        yield from (one for one in parts if one.quantity.cells[0] in working.steps)


def _graph_layers(model: Model, working: Working) -> Iterator[Quantity]:
    """A layer is those steps of one kind that are equally far from the givens."""
    depths: dict[str, int] = {}
    for name, step in working.steps.items():
        depths[name] = 1 + max((depths.get(used, 0) for used in step.formula.names), default=0)
    inputs = set(map(model.gradient_of, model.parameters))
    nodes = {step.name for step in model.forward}

    def stage(name: str) -> object:
        timeless = symbol(name).timeless
        return symbol(name).is_gradient, name in nodes or timeless in nodes, timeless in inputs

    for _, names in groupby(working.steps, key=stage):
        layers: defaultdict[int, list[str]] = defaultdict(list)
        for name in names:
            layers[depths[name]].append(name)
        for _, layer in sorted(layers.items()):
            for start in range(0, len(layer), _MOST_NAMES_IN_A_LIST):
                yield _list_of(layer[start : start + _MOST_NAMES_IN_A_LIST], working.notation)


def _list_of(cells: Sequence[str], notation: Notation) -> Quantity:
    labels = list(map(notation.label, cells))
    shown = labels if len(cells) <= _MOST_NAMES_IN_A_LIST else [*labels[:2], "…", labels[-1]]
    return vector(f"[{', '.join(shown)}]", cells) if len(cells) > 1 else scalar(cells[0])


def _picked(
    typed: Iterable[str], parts: Sequence[NumberPart], working: Working
) -> list[NumberPart]:
    """By id, or as the screen shows them. They are asked in the order of the working."""
    by_spelling: dict[str, NumberPart] = {}
    notation = working.notation
    typed_as, label = notation.typed, notation.label
    ways = (typed_as, label, lambda name: _bare(typed_as(name)), lambda name: _bare(label(name)))
    for spelt in (*ways, str, _bare):
        by_spelling = {spelt(part.name): part for part in parts} | by_spelling
    picked: dict[tuple[str, ...], NumberPart] = {}
    for name in typed:
        if not (part := by_spelling.get(name) or by_spelling.get(_bare(name))):
            single = (one.name for one in parts if not one.name.startswith("["))
            known = dict.fromkeys(typed_as(whole_of(one)) for one in single)
            givens = (
                way for given in working.givens for way in spellings(whole_of(given), notation)
            )
            is_given = _bare(name) in set(map(_bare, givens))
            what = "is given, so there is nothing to find" if is_given else "is not a result here"
            raise TutorError(f"'{name[:60]}' {what}. {suggestion(name, known)}")
        picked[part.quantity.cells] = part
    # An entry that was picked beside its whole array would be asked twice.
    kept = [p for cells, p in picked.items() if not any(set(cells) < set(more) for more in picked)]
    place = {name: at for at, name in enumerate(working.steps)}
    return sorted(kept, key=lambda part: place[part.quantity.cells[0]])


def _bare(name: str) -> str:
    return re.sub("[ _]", "", normalised(name))
