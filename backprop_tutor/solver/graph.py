"""An expression graph's values and gradients, as steps."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import TypeGuard

from backprop_tutor.notation.formula import Formula, Op
from backprop_tutor.notation.symbols import gradient_name
from backprop_tutor.solver.arrays.steps import ArrayValue, Group, grouped, nodes_between
from backprop_tutor.solver.backward import Path, backward_pass, gradient
from backprop_tutor.solver.model import Block, Model
from backprop_tutor.solver.problems import Graph, Problem
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.slips.wrong_slopes import branch_slips, chain_rule_slips, operation_slips
from backprop_tutor.solver.slips.wrong_values import value_slips
from backprop_tutor.solver.steps import Slip, Step, step


def model_of_graph(graph: Graph) -> Model:
    return graph_model(tuple(name for name, _ in graph.inputs), graph.nodes, graph.arrays)


def has_arrays(problem: Problem | None) -> TypeGuard[Graph]:
    return isinstance(problem, Graph) and bool(problem.arrays)


def groups_in(problem: Problem, names: Iterable[str]) -> list[Group]:
    """The values, with each array's cells together."""
    return grouped(names) if has_arrays(problem) else [Group(name, (name,), ()) for name in names]


def whole_nodes(graph: Graph) -> tuple[tuple[str, Formula], ...]:
    """As they were written: in arrays, where the graph has them."""
    return tuple((one.name, one.formula) for one in graph.arrays if one.formula) or graph.nodes


@lru_cache(maxsize=256)
def graph_model(
    inputs: tuple[str, ...],
    nodes: tuple[tuple[str, Formula], ...],
    arrays: tuple[ArrayValue, ...] = (),
) -> Model:
    output, roles = nodes[-1][0], Roles(dict(nodes))
    forward = tuple(
        step(
            name,
            formula,
            "the output" if name == output else "the value at this node",
            "Put the known numbers into its formula.",
            skill="forward values",
        ).with_slips_from(partial(value_slips, formula, roles))
        for name, formula in nodes
    )
    between = [cell for node in nodes_between(arrays, inputs) for cell in node.cells]
    paths = backward_pass(forward, (*inputs, *between))
    order = [*(name for name, _ in reversed(nodes) if name in paths), *inputs]
    backward = tuple(gradient_step(output, name, paths[name], roles) for name in order)
    if not arrays:
        return Model(forward, backward, (Block(tuple((name,) for name in inputs)),), roles)

    def with_array_slips(cell: Step) -> Step:
        return cell.with_slips_from(partial(_array_slips, arrays, inputs, cell.name))

    forward, backward = (tuple(map(with_array_slips, steps)) for steps in (forward, backward))
    return Model(forward, backward, _blocks(inputs), roles)


def _array_slips(arrays: tuple[ArrayValue, ...], inputs: tuple[str, ...], cell: str) -> list[Slip]:
    # It needs numpy, which a graph of numbers does without.
    from backprop_tutor.solver.arrays.formulas import array_formulas

    return array_formulas(arrays, inputs).slips(cell)


def _blocks(inputs: tuple[str, ...]) -> tuple[Block, ...]:
    """One for each array, with a vector as a column, and one for all the single numbers."""
    groups = grouped(inputs)
    matrices = [
        tuple(map(tuple, g.nested(str))) if len(g.shape) == 2 else tuple((c,) for c in g.cells)
        for g in groups
        if g.shape
    ]
    numbers = tuple(group.cells for group in groups if not group.shape)
    return tuple(Block(names, at) for at, names in enumerate((*matrices, numbers)) if names)


def gradient_step(output: str, name: str, paths: list[Path], roles: Roles) -> Step:
    def slips() -> Iterator[Slip]:
        yield from branch_slips(paths)
        yield from operation_slips(paths, roles)
        yield from chain_rule_slips(name, paths, roles)
        # A node of several operations has no names for its inner values, so they come up again.
        yield from map(Slip.as_rare, value_slips(gradient(paths), roles))

    user = f"{{@{paths[0].through}}}" if paths else ""
    if not paths:
        why = f"The output does not depend on {{@{name}}}."
    elif len(paths) > 1:
        why = f"{{@{name}}} is used in several places: multiply along each path, then add them."
    elif paths[0].through == output:
        why = f"Differentiate the formula for {user}, holding everything else still."
    else:
        why = f"Multiply the gradient arriving from {user} by the local slope of {user}."
    if any(isinstance(path.slope, Op) and path.slope.op == "is_largest" for path in paths):
        why += " is-largest is 1 if its first number is the largest, and 0 if another is larger."
    return step(
        gradient_name(output, name),
        gradient(paths),
        f"how {{@{output}}} changes with {{@{name}}}",
        why,
        skill="adding paths at a branch" if len(paths) > 1 else "the chain rule",
    ).with_slips_from(slips)
