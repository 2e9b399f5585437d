"""The one backward pass. Networks and expression graphs both get their gradients here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from backprop_tutor.notation.formula import UNITY, Formula, Name, Op, add, multiply
from backprop_tutor.notation.operations import OPERATIONS
from backprop_tutor.notation.symbols import gradient_name
from backprop_tutor.solver.steps import Step

Slopes = Mapping[str, Formula]


@dataclass(frozen=True, eq=False)
class PathLink:
    """One factor of the chain rule: an operation's slope in one of its arguments."""

    node: str
    applied: Op
    index: int
    result: Formula
    slope: Formula

    @property
    def kind(self) -> str:
        """People treat 3·x apart from x·y."""
        return "multiple" if self.applied.op == "*" and not self.slope.names else self.applied.op

    @property
    def moving(self) -> Formula:
        return self.applied.args[self.index]


@dataclass(frozen=True)
class WrongLink:
    passed_back: Callable[[Formula], Formula]
    """From the gradient that arrives."""
    ends_the_chain: bool = False


Chain = tuple[PathLink, ...]
"""From a step's result in to one of the names in its formula."""


@dataclass(frozen=True, eq=False)
class Path:
    """One way that a value reaches the output: through a later step that uses it."""

    through: str
    arriving: Formula
    """The output's gradient with respect to that later step."""
    slope: Formula
    """How that later step moves when the value does."""
    chains: Sequence[Chain] = ()
    onward: Sequence["Path"] = ()
    """The later step's own paths, if its gradient has no name."""

    @property
    def contribution(self) -> Formula:
        return self.arriving * self.slope

    def links(self) -> Iterator[PathLink]:
        """From the value outwards."""
        yield from (link for chain in self.chains for link in reversed(chain))
        yield from (link for path in self.onward for link in path.links())

    def contribution_with(self, wrong: Mapping[PathLink, WrongLink]) -> Formula:
        onward = [path.contribution_with(wrong) for path in self.onward]
        arriving = add(*onward) if onward else self.arriving
        if not any(link in wrong for chain in self.chains for link in chain):
            return arriving * self.slope
        return add(*dict(_along(chain, arriving, wrong) for chain in self.chains).values())


def _along(
    chain: Chain, passed: Formula, wrong: Mapping[PathLink, WrongLink]
) -> tuple[PathLink, Formula]:
    """The last link that is followed, and what comes out of it."""
    for link in chain:
        passed = wrong[link].passed_back(passed) if link in wrong else passed * link.slope
        if link in wrong and wrong[link].ends_the_chain:
            break
    return link, passed


def gradient(paths: Sequence[Path]) -> Formula:
    return add(*(path.contribution for path in paths))


def chains_of(step: Step, moving: Collection[str]) -> dict[str, list[Chain]]:
    found: defaultdict[str, list[Chain]] = defaultdict(list)

    def visit(formula: Formula, outer: Chain, result: Formula) -> None:
        if isinstance(formula, Name):
            found[formula.name].append(outer)
        elif isinstance(formula, Op):
            for index, arg in enumerate(formula.args):
                if any(name in moving for name in arg.names):
                    slope = OPERATIONS[formula.op].slope(formula.args, index, result)
                    visit(arg, (*outer, PathLink(step.name, formula, index, result, slope)), arg)

    visit(step.formula, (), Name(step.name))
    return found


def slope_along(chains: Sequence[Chain]) -> Formula:
    return add(*(multiply(*(link.slope for link in chain)) for chain in chains))


def local_slopes(step: Step, moving: Collection[str]) -> Slopes:
    """How the step's value moves with each of the moving names in its formula."""
    return {name: slope_along(chains) for name, chains in chains_of(step, moving).items()}


def backward_pass(
    forward: Sequence[Step],
    parameters: Collection[str],
    *,
    in_passing: Collection[str] = (),
    shortcuts: Mapping[str, Slopes] | None = None,
) -> dict[str, list[Path]]:
    """The paths from each parameter and step to the output, which is the last step.

    The gradient of a step `in_passing` is written into the formulas that use it, and gets no
    name. A shortcut gives a step's slopes where they simplify across several steps.
    """
    moving = set(parameters)
    for step in forward:
        if not moving.isdisjoint(step.formula.names):
            moving.add(step.name)
    output = forward[-1].name
    paths: dict[str, list[Path]] = {name: [] for name in parameters}
    for step in reversed(forward):
        onward: Sequence[Path] = ()
        if step.name == output:
            arriving: Formula = UNITY
        elif step.name not in paths:
            continue
        elif step.name in in_passing:
            arriving = gradient(onward := paths[step.name][::-1])
        else:
            arriving = Name(gradient_name(output, step.name))
        slopes = (shortcuts or {}).get(step.name)
        chains = chains_of(step, moving) if slopes is None else {}
        for name, slope in (slopes or {n: slope_along(c) for n, c in chains.items()}).items():
            path = Path(step.name, arriving, slope, chains.get(name, ()), onward)
            paths.setdefault(name, []).append(path)
    return {name: found[::-1] for name, found in paths.items()}
