"""From a question back to a bank entry that carries all its own numbers."""

from typing import Any

from sympy import Rational

from backprop_tutor.banks.plain_data import Data, Unquoted, kept, numeral
from backprop_tutor.banks.problems.graphs import graph_data
from backprop_tutor.banks.problems.networks import network_data
from backprop_tutor.banks.problems.update_rules import update_data
from backprop_tutor.banks.sets.fingerprints import fingerprint_of
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.printing import SOURCE
from backprop_tutor.questions.explaining import worked_solution
from backprop_tutor.questions.figures import Code, Figure, Table
from backprop_tutor.questions.from_problem import problem_givens
from backprop_tutor.questions.parts import (
    ChoicePart,
    FormulaPart,
    NumberPart,
    Part,
    Quantity,
    letters,
)
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Network, Problem
from backprop_tutor.solver.steps import Mistake, Step
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working

_EXTRA_KEY_FIGURES = 2


def problem_data(problem: Problem) -> Data:
    data = network_data(problem) if isinstance(problem, Network) else graph_data(problem)
    update = problem.update and update_data(problem.update)
    return data | kept(update=update, steps=problem.steps > 1 and problem.steps)


def entry_data(question: Question, *, with_answers: bool = True) -> Data:
    given = [" ".join(question.equation(quantity)) for quantity in question.given]
    facts = ", ".join([*given, *question.lookup_texts()])
    labels = kept(id=question.id, topic=question.topic, level=question.level, kind=question.kind)
    # An id or a topic can give an answer away.
    data: Data = labels if with_answers else {"fingerprint": fingerprint_of(question)}
    data |= kept(
        calculator=question.has_calculator,
        text=question.text,
        given=(" " if with_answers else "\n").join(
            filter(None, [question.rules.replace("\xa0", " "), facts])
        ),
        problem=question.problem and problem_data(question.problem),
        figures=[_figure_data(figure) for figure in question.figures],
    )
    data |= _working_data(question, with_answers)
    data["parts"] = [_part_data(question, part, with_answers) for part in question.parts]
    if with_answers:
        data["working"] = [
            text
            for worked in worked_solution(question)
            for text in (*(line.text() for line in worked.lines), *worked.notes)
        ]
    return data


def _working_data(question: Question, with_answers: bool) -> Data:
    """Whatever the working holds beyond its problem's own."""
    working, problem = question.working, question.problem
    base = working_of(problem) if problem else Working.of({})
    standard = problem_givens(problem, working) if problem else []
    shown = [_quantity_data(quantity) for quantity in question.given if quantity not in standard]
    variables = {n: numeral(v) for n, v in working.givens.items() if base.givens.get(n) != v}
    own_steps = [] if working.plan is base.plan else working.steps.values()
    notation = question.notation
    steps = [_step_data(s, notation) for s in own_steps if _differs(s, base.steps.get(s.name))]
    if not with_answers:
        is_solvable = not (steps or variables) and all(
            isinstance(p, NumberPart) for p in question.parts
        )
        return kept(show=shown) if is_solvable else {"withheld": True}
    return kept(variables=variables, steps=steps) | ({"show": shown} if shown or variables else {})


def _differs(step: Step, usual: Step | None) -> bool:
    return not usual or (step is not usual and _step_data(step, USUAL) != _step_data(usual, USUAL))


def _quantity_data(quantity: Quantity) -> str | Data:
    if quantity.cells == (quantity.name,):
        return quantity.name
    return {"name": quantity.name, "cells": _cells(quantity)}


def _cells(quantity: Quantity) -> list[str] | list[list[str]]:
    rows = quantity.rows({cell: cell for cell in quantity.cells})
    return rows if len(quantity.shape) == 2 else rows[0]


def _mistake_data(mistake: Mistake, says: str, notation: Notation, **wrong: str) -> Data:
    return kept(id=mistake.id, **wrong, did=mistake.did_in(notation), says=says)


def _source(formula: Formula | None) -> str:
    return SOURCE.text(formula) if formula else ""


def _step_data(step: Step, notation: Notation) -> Data:
    return kept(
        name=step.name,
        formula=_source(step.formula),
        meaning=step.meaning,
        why=step.why,
        skill=step.skill,
        near=_source(step.near),
        mistakes=[
            _mistake_data(s.mistake, s.says, notation, formula=_source(s.formula))
            for s in step.usual_slips
        ],
    )


def _figure_data(figure: Figure) -> Data:
    if isinstance(figure, Code):
        return {"code": figure.source}
    if isinstance(figure, Table):
        return {"table": [list(row) for row in figure.rows]}
    lines = [
        {
            "label": line.label,
            "joined": line.joined,
            "points": [[Unquoted(f"{number:.5g}") for number in point] for point in line.points],
        }
        for line in figure.series
    ]
    return {"plot": kept(x_label=figure.x_label, y_label=figure.y_label, series=lines)}


def _number_key(question: Question, part: NumberPart) -> Any:
    quantity = part.quantity
    keys = {cell: Unquoted(question.cell_key(cell, _EXTRA_KEY_FIGURES)) for cell in quantity.cells}
    rows = quantity.rows(keys)
    return [rows[0][0], rows[0], rows][len(quantity.shape)]


def _part_data(question: Question, part: Part, with_answers: bool) -> Data:
    answer = _number_key(question, part) if isinstance(part, NumberPart) else question.key(part)
    secret: Data = {"answer": _source(part.key) if isinstance(part, FormulaPart) else answer}
    if isinstance(part, NumberPart):
        is_plain = part.quantity.cells == (part.name,)
        public = kept(type=part.is_count and "count", cells=not is_plain and _cells(part.quantity))
        secret["tolerance"] = part.tolerance is not None and numeral(part.tolerance)
    elif isinstance(part, FormulaPart):
        public = {"type": "formula", "symbols": list(part.symbols)}
        secret["where"] = list(map(_source, part.where))
        secret["mistakes"] = [
            _mistake_data(slip.mistake, slip.says, question.notation, answer=_source(slip.formula))
            for slip in part.slips
        ]
    elif isinstance(part, ChoicePart):
        public = {"type": "choice", "options": [option.text for option in part.options]}
        secret["options"] = [
            {"text": o.text}
            | (_mistake_data(o.mistake, o.says, question.notation) if o.mistake else {})
            for o in part.options
        ]
    else:
        public = kept(type="order", lines=list(part.lines), shuffled=True, code=part.is_code)
        secret["also"] = [letters(order) for order in part.orders[1:]]
        secret["mistakes"] = [
            _mistake_data(wrong.mistake, wrong.says, question.notation, answer=letters(wrong.lines))
            for wrong in part.misorders
        ]
    public |= kept(marks=part.marks != 1 and numeral(Rational(part.marks)))
    if not with_answers:
        prompt = f"{question.prompt(part)} {question.figures_note(part)}".strip()
        name = (
            part.name if isinstance(part, NumberPart) else f"part {question.parts.index(part) + 1}"
        )
        return {"name": name, "prompt": prompt} | public
    secret |= {"hint": part.hint, "why": part.why, "skill": part.skill}
    return kept(name=part.name, prompt=part.prompt) | public | kept(**secret)
