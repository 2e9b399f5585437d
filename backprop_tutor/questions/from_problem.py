"""Questions about a problem's own working."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from backprop_tutor.notation.formula import Formula, Num, Op, tidied
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.placeholders import written_early
from backprop_tutor.notation.printing import IN_PROSE
from backprop_tutor.notation.reading import read_condition
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.questions.figures import Figure
from backprop_tutor.questions.network_givens import network_givens
from backprop_tutor.questions.parts import FormulaPart, NumberPart, Part, Quantity, ask
from backprop_tutor.questions.question import Question, quantities
from backprop_tutor.solver.graph import groups_in
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.problems import Network, Problem
from backprop_tutor.solver.steps import Mistake, Slip
from backprop_tutor.solver.training import MOST_WRITTEN_STEPS, model_of, working_of
from backprop_tutor.solver.working import Working


def problem_question(
    problem: Problem,
    text: str = "",
    parts: Sequence[str | Part] | None = None,
    *,
    working: Working | None = None,
    supplied: Sequence[str | Quantity] = (),
    figures: Sequence[Figure] = (),
    excused: Sequence[str] = (),
) -> Question:
    """By default the whole working is asked. `supplied` steps are handed over ready worked."""
    working = working or working_of(problem)
    if parts is None:
        parts = whole_parts(problem, working.steps)
        text = f"{text} {first_step_note(problem)}".strip()
    return Question(
        text=text,
        parts=tuple(ask(part) if isinstance(part, str) else part for part in parts),
        working=working,
        given=(*problem_givens(problem, working), *quantities(supplied)),
        figures=tuple(figures),
        problem=problem,
        excused=frozenset(excused),
    )


def first_step_note(problem: Problem) -> str:
    is_cut_short = problem.update and problem.steps > MOST_WRITTEN_STEPS
    return f"This is the first of {problem.steps} steps." if is_cut_short else ""


def problem_givens(problem: Problem, working: Working) -> list[Quantity]:
    grouped = network_givens(Layout.of(problem)) if isinstance(problem, Network) else []
    covered = {cell for quantity in grouped for cell in quantity.cells}
    # An optimiser's memory starts at 0, which the rules say once for all parameters.
    parameters = set(map(symbol, model_of(problem).parameters))
    covered |= {
        n for n, value in working.givens.items() if symbol(n).owner in parameters and not value
    }
    others = groups_in(problem, (name for name in working.givens if name not in covered))
    return grouped + [Quantity(group.name, group.cells, group.shape) for group in others]


def whole_parts(problem: Problem, steps: Iterable[str]) -> list[NumberPart]:
    """One for each step, or for each array of them. A lone row or column is typed as a list."""
    return [
        ask(Quantity(group.name, group.cells, tuple(side for side in group.shape if side > 1)))
        for group in groups_in(problem, steps)
    ]


def formula_part(
    working: Working,
    name: str,
    using: Sequence[str],
    prompt: str,
    also: Sequence[str] = (),
    where: Sequence[str] = (),
) -> FormulaPart:
    """Ask for a step as a formula in the symbols `using`. Those in `also` are accepted too."""

    def written(swaps: dict[str, Formula]) -> Formula:
        return tidied(_slopes_read_off(working.plan.expanded(name, using, swaps), working))

    route = working.plan.route([name], using)
    key = written({})
    slips = {}
    everywhere: defaultdict[Mistake, dict[str, Formula]] = defaultdict(dict)
    for step in route:
        for slip in step.usual_slips:
            everywhere[slip.mistake].setdefault(step.name, slip.formula)
            for wrong in (written({step.name: slip.formula}), written(everywhere[slip.mistake])):
                if wrong != key:
                    slips[slip.mistake, wrong] = Slip(slip.mistake, wrong, slip.says)
    chain = [f"{{@{step.name}}} = {IN_PROSE.text(step.formula)}" for step in reversed(route)]
    return FormulaPart(
        name="formula",
        prompt=prompt,
        key=key,
        symbols=(*using, *also),
        slips=tuple(slips.values()),
        where=tuple(map(read_condition, where)),
        hint=written_early(f"Start from {chain[0]}, and replace each piece by its own formula."),
        why=written_early("\n".join(["Put each of these lines into the one above it:", *chain])),
        skill="writing formulas",
    )


def _slopes_read_off(formula: Formula, working: Working) -> Formula:
    if not isinstance(formula, Op):
        return formula
    if formula.op == "relu_slope":
        return Num(evaluate(formula, working.values))
    return Op(formula.op, tuple(_slopes_read_off(arg, working) for arg in formula.args))
