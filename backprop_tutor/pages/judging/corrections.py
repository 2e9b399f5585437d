"""What a wrong line should have been, in the student's own names."""

from collections.abc import Iterable
from contextlib import suppress
from math import isnan

import sympy

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.formula import Formula, Name, Num, Op, call, number, substitute, tidied
from backprop_tutor.notation.numbers import exact, tidy
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.notation.written.printing import WrittenStyle
from backprop_tutor.notation.written.tree import Symbol, rewritten
from backprop_tutor.pages.judging.chains import Chain
from backprop_tutor.pages.judging.evidence import is_certain
from backprop_tutor.pages.model.graph import Graph
from backprop_tutor.pages.model.points import Point
from backprop_tutor.solver.lines import line_of
from backprop_tutor.solver.working import Plan, Working

_LONGEST_FORMULA_SHOWN = 80
_MOST_ENTRIES_SHOWN = 40


def working_for(graph: Graph, page: Point, cells: Iterable[str]) -> Working:
    """Returns the part of the graph that the cells need, as the solver and the marker take it."""
    wanted = list(cells)
    if graph.problem and graph.problem.names.issuperset(wanted):
        return graph.problem
    stops = graph.values.keys() | graph.trusted.keys()
    inputs = [n for cell in wanted if cell in graph.steps for n in graph.steps[cell].formula.names]
    tops = [
        graph.sides[cell].top for cell in graph.route([*inputs, *wanted]) if cell in graph.sides
    ]
    route = graph.route([*tops, *inputs, *wanted], stops)
    gradients = (graph.steps[cell] for cell in route if cell in graph.sides and cell in graph.steps)
    of_slips = [name for step in gradients for name in _near_it(graph, step.name)]
    steps_so_far = (graph.steps[cell] for cell in route if cell in graph.steps)
    of_slips += [name for step in steps_so_far for slip in step.slips for name in slip.names]
    route = graph.route([*of_slips, *route], stops)
    is_worked = {
        c: c in graph.steps and c not in stops and (c not in graph.starts or c in wanted)
        for c in route
    }
    givens = {
        cell: graph.values.get(cell, exact(0 if isnan(page[cell]) else f"{page[cell]:.15g}"))
        for cell in route
        if not is_worked[cell]
    }
    steps = (graph.steps[cell] for cell in route if is_worked[cell])
    if graph.problem:
        return graph.problem.extended(*steps, givens=givens)
    return Working(Plan(steps), givens)


def _near_it(graph: Graph, gradient: str) -> list[str]:
    """Returns the forward values that a slip in the gradient may use."""
    top, by = graph.sides[gradient]
    return [by, *graph.depends_on([top])] if top in graph.slopes_of else [by]


def right_line(chain: Chain) -> str:
    """Returns the right line, or nothing if the page's graph is too incomplete to be sure of it."""
    graph, page, head = chain.scope.graph, chain.scope.points.page, chain.sides[0]
    if not head.readings:
        return ""
    cells = head.readings[0][0]
    if chain.places != [{}] or not all(isinstance(cell, Name) for cell in cells.flat):
        return ""
    if not is_certain(graph, graph.support(head.names)) or cells.size > _MOST_ENTRIES_SHOWN:
        return ""
    names = [cell.name for cell in cells.flat]
    with suppress(TutorError):
        if any(isnan(page[name]) for name in names):
            formula = _in_symbols(chain, names[0]) if cells.size == 1 else ""
            return formula and f"{head.link.text} = {formula}"
        return head.link.text + _in_numbers(
            working_for(graph, page, names), names, cells.squeeze().shape, graph
        )
    return ""


def _in_numbers(working: Working, names: list[str], shape: tuple[int, ...], graph: Graph) -> str:
    step = working.steps.get(names[0])
    is_in_numerals = step and any(
        graph.symbols.get(n, Symbol("")).stem == "#" for n in step.formula.names
    )
    if step and len(names) == 1 and step.formula.size <= _LONGEST_FORMULA_SHOWN:
        stages = line_of(working, names[0]).stages()[bool(is_in_numerals) :]
        return "".join(f" {sign} {text}" for sign, text in stages)
    texts = [PLAIN.text(Num(tidy(working[name]))) for name in names]
    width = shape[-1] if shape else 1
    rows = [texts[start : start + width] for start in range(0, len(names), width)]
    is_exact = all(tidy(working[name]) is working[name] for name in names)
    return f" {'=' if is_exact else '≈'} {PLAIN.array(rows) if len(names) > 1 else texts[0]}"


def _in_symbols(chain: Chain, cell: str) -> str:
    """Returns the gradient written out in the forward pass's names, tidied by sympy."""
    graph = chain.scope.graph
    written: dict[str, Formula] = {}
    inputs = graph.steps[cell].formula.names if cell in graph.steps else ()
    for name in (*graph.route(inputs), cell):
        if name in graph.steps and (name in graph.backward or name == cell):
            written[name] = tidied(substitute(graph.steps[name].formula, written))
            if written[name].size > _LONGEST_FORMULA_SHOWN:
                return ""
    if cell not in written:
        return ""
    atoms: dict[sympy.Symbol, Formula] = {}
    formula = _from_sympy(sympy.factor_terms(_to_sympy(written[cell], atoms)), atoms)
    letters = {which: stem for stem, which in chain.scope.unnamed.items()}

    def in_own_names(part: Formula) -> Formula | None:
        match part:
            case Name(name):
                return Symbol(graph.shown(name))
            case Op("unnamed" | "unnamed_slope" as op, (inner, Num(which))):
                applied = call("call", Symbol(letters[int(which)]), rewritten(inner, in_own_names))
                return applied if op == "unnamed" else call("slope", applied)
        return None

    return WrittenStyle(graph.notation).text(rewritten(formula, in_own_names))


def _to_sympy(formula: Formula, atoms: dict[sympy.Symbol, Formula]) -> sympy.Expr:
    """Sums inside a product stay whole, so that (1 − a) is kept as the student knows it."""
    match formula:
        case Num(value) if value.is_Rational:
            return value
        case Op("neg", (inner,)):
            return -_to_sympy(inner, atoms)
        case Op("+", terms):
            return sympy.Add(*(_to_sympy(term, atoms) for term in terms))
        case Op("*", factors):
            return sympy.Mul(*(_factor(factor, atoms) for factor in factors))
        case Op("/", (top, bottom)):
            return _factor(top, atoms) / _factor(bottom, atoms)
        case Op("^", (base, Num(power))) if power.is_Integer:
            return _factor(base, atoms) ** power
    return _atom(formula, atoms)


def _factor(formula: Formula, atoms: dict[sympy.Symbol, Formula]) -> sympy.Expr:
    is_a_sum = isinstance(formula, Op) and formula.op == "+"
    return _atom(formula, atoms) if is_a_sum else _to_sympy(formula, atoms)


def _atom(formula: Formula, atoms: dict[sympy.Symbol, Formula]) -> sympy.Symbol:
    known = next((atom for atom, one in atoms.items() if one == formula), None)
    atom = sympy.Symbol(f"a{len(atoms):03}") if known is None else known
    atoms[atom] = formula
    return atom


def _from_sympy(expression: sympy.Expr, atoms: dict[sympy.Symbol, Formula]) -> Formula:
    if expression.is_Rational:
        return number(expression)
    if expression.is_Symbol:
        return atoms[expression]
    if expression.is_Add:
        return tidied(Op("+", tuple(_from_sympy(t, atoms) for t in expression.as_ordered_terms())))
    top, bottom = expression.as_numer_denom()
    if bottom != 1:
        return _from_sympy(top, atoms) / _from_sympy(bottom, atoms)
    if expression.is_Pow:
        return _from_sympy(expression.base, atoms) ** _from_sympy(expression.exp, atoms)
    return tidied(Op("*", tuple(_from_sympy(f, atoms) for f in expression.as_ordered_factors())))
