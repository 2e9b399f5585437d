"""An expression graph's values and gradients, as steps."""

from collections.abc import Iterator
from functools import lru_cache, partial

from backprop_tutor.notation.formula import Formula, Op
from backprop_tutor.notation.symbols import gradient_name
from backprop_tutor.solver.backward import Path, backward_pass, gradient
from backprop_tutor.solver.model import Block, Model
from backprop_tutor.solver.problems import Graph
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.steps import Slip, Step, step
from backprop_tutor.solver.wrong_slopes import branch_slips, chain_rule_slips, operation_slips
from backprop_tutor.solver.wrong_values import value_slips


def model_of_graph(graph: Graph) -> Model:
    return graph_model(tuple(name for name, _ in graph.inputs), graph.nodes)


@lru_cache(maxsize=256)
def graph_model(inputs: tuple[str, ...], nodes: tuple[tuple[str, Formula], ...]) -> Model:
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
    paths = backward_pass(forward, inputs)
    order = [*(name for name, _ in reversed(nodes) if name in paths), *inputs]
    backward = tuple(gradient_step(output, name, paths[name], roles) for name in order)
    return Model(forward, backward, (Block(tuple((name,) for name in inputs)),), roles)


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
