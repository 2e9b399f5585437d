"""A gradient's slips: those of each operation on its paths, and those of the chain rule itself."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from backprop_tutor.notation.formula import (
    NOTHING,
    UNITY,
    Formula,
    Name,
    Op,
    add,
    multiply,
    operands,
)
from backprop_tutor.notation.operations import OPERATIONS
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import (
    Chain,
    Path,
    PathLink,
    WrongLink,
    backward_pass,
    gradient,
    slope_along,
)
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.steps import MOST_NESTED, Mistake, Slip, Step, here

_MOST_TRIED_ALONE = 4
_CHAIN_RULE = "Each path is the gradient that arrives times the local slope."
_OF_THE_INSIDE = (mistakes.INNER_SLOPE_OMITTED, mistakes.INNER_VALUE_FOR_SLOPE)
BIAS_FACTOR = "A bias is only added on, so its factor is 1."


class WrongPassing(NamedTuple):
    mistake: Mistake
    link: WrongLink
    says: str


def _times(mistake: Mistake, slope: Formula, says: str, *, ends: bool = False) -> WrongPassing:
    return WrongPassing(mistake, WrongLink(lambda arriving: arriving * slope, ends), says)


def wrong_links(link: PathLink, roles: Roles) -> Iterator[WrongPassing]:
    """The most particular first, since of two that come to the same, the first is named."""
    if link.slope == NOTHING:
        return
    operation = OPERATIONS[link.applied.op]
    yield from _in_the_loss(link, roles)
    yield from _in_a_weighted_sum(link, roles)
    rule = operation.slope_in_words(link.index) + here(link.slope)
    for name, wrong in operation.wrong_slopes.items():
        passed_back = partial(wrong, link.applied.args, link.index, link.result)
        if passed_back(UNITY) is not None:
            says = f"{mistakes.FIRST_WORDS.get(name, '')} {rule}".lstrip()
            yield WrongPassing(mistakes.BY_ID[name], WrongLink(passed_back), says)  # type: ignore[arg-type]
    for general in _of_any_operation(link, rule):
        # A network's own rules have names for these.
        is_named = general.mistake == mistakes.LOCAL_SLOPE_OMITTED or (
            general.mistake == mistakes.OWN_VALUE_AS_SLOPE and roles.is_weight(link.moving)
        )
        if not (roles.is_network and is_named):
            yield general


def _in_the_loss(link: PathLink, roles: Roles) -> Iterator[WrongPassing]:
    residuals = (terms for terms in roles.residuals if link.applied in operands(terms, "+"))
    if (
        link.applied.op == "neg"
        and isinstance(link.moving, Name)
        and roles.is_part_of_the_loss(link.node)
        and any(residuals)
    ):
        says = f"Raising {{@{link.moving.name}}} lowers the residual, so a minus sign appears."
        yield _times(
            mistakes.LOSS_SIGN, UNITY, says + here(Name(link.node)) * (link.node != roles.loss)
        )
    if roles.is_network and link.applied in roles.residuals and isinstance(link.moving, Name):
        says = f"Raising {{@{link.moving.name}}} raises the residual, so no minus sign appears."
        yield _times(mistakes.LOSS_SIGN, -UNITY, says + here(Name(link.node)))
    if link.applied in roles.squares:
        if link.moving in roles.residuals:
            says = "Keep the difference in its order, and give what is subtracted a minus sign."
            yield _times(mistakes.LOSS_SIGN, -link.slope, says + here(link.moving))
        says = "The square brings down a 2, "
        says += "which the loss's ½ cancels." if roles.is_halved else "and this loss has no ½."
        slope = 2 * link.slope if roles.is_halved else link.moving
        yield _times(mistakes.FACTOR_TWO, slope, says + here(link.moving))


def _in_a_weighted_sum(link: PathLink, roles: Roles) -> Iterator[WrongPassing]:
    moving, other = link.moving, link.slope
    if link.applied.op == "+" and roles.is_bias(moving):
        yield _times(mistakes.BIAS_TIMES_BIAS, moving, BIAS_FACTOR)
        products = (operands(term, "*") for term in link.applied.args)
        if inputs := [_input_among(factors) for factors in products if len(factors) == 2]:
            says = f"{BIAS_FACTOR} Only a weight is multiplied by an input.{here(inputs[0])}"
            mistake = mistakes.BIAS_TIMES_INPUT
            yield _times(mistake.rarely if len(inputs) > 1 else mistake, add(*inputs), says)
    if link.applied.op != "*" or not isinstance(other, Name) or not isinstance(moving, Name):
        return
    if roles.is_weight(moving):
        yield _times(
            mistakes.INPUT_OMITTED,
            UNITY,
            f"This weight's input, {{{other.name}=}}, also multiplies it.",
        )
        says = (
            f"Use what goes into the weight, {{{other.name}=}}, and not {{{moving.name}=}} itself."
        )
        yield _times(mistakes.WEIGHT_FOR_INPUT, moving, says)
    elif roles.is_weight(other):
        says = f"The gradient comes back through {{{other.name}=}}, so that multiplies it too."
        yield _times(mistakes.OUTGOING_WEIGHT_OMITTED, UNITY, says)
    if isinstance(z := roles.sum_into(other), Name):
        says = f"{{@{moving.name}}} multiplies {{{other.name}=}}, not {{{z.name}=}}."
        yield _times(mistakes.SUM_FOR_ACTIVATION, z, says)


def _input_among(factors: Sequence[Formula]) -> Formula:
    """It is written last, unless that is called w."""
    first, last = factors
    return first if isinstance(last, Name) and symbol(last.name).stem in "wW" else last


def _of_any_operation(link: PathLink, rule: str) -> Iterator[WrongPassing]:
    op, slope, inner = link.applied.op, link.slope, link.moving
    is_activation = OPERATIONS[op].is_activation
    if op == "neg" and isinstance(inner, Name):
        yield _times(mistakes.INNER_VALUE_FOR_SLOPE, inner, rule)
    if op == "+" and isinstance(inner, Name) and len(link.applied.args) == 2:
        yield _times(mistakes.SUM_AS_PRODUCT, link.applied.args[1 - link.index], rule)
    if op in ("+", "neg"):
        return
    omitted = mistakes.SLOPE_OMITTED if is_activation else mistakes.LOCAL_SLOPE_OMITTED.rarely
    yield _times(omitted, UNITY, rule)
    yield _times(mistakes.APPLIED_TWICE, slope * slope, f"{rule} It multiplies the gradient once.")
    yield _times(
        mistakes.SLOPE_IS_ACTIVATION if is_activation else mistakes.SLOPE_IS_OUTPUT,
        link.result,
        rule,
    )
    if op == "*":
        own = mistakes.OWN_VALUE_AS_SLOPE
        yield _times(own if isinstance(slope, Name) else own.rarely, inner, rule)
        return
    yield _times(mistakes.SLOPE_IS_INPUT, inner, rule)
    if isinstance(inner, Op):
        says = "The chain rule multiplies the outer slope by the slope of what is inside."
        yield _times(mistakes.INNER_SLOPE_OMITTED, slope, says, ends=True)
        yield _times(mistakes.INNER_VALUE_FOR_SLOPE, slope * inner, says, ends=True)


def operation_slips(paths: Sequence[Path], roles: Roles) -> Iterator[Slip]:
    """Each mistake at all the operations of one kind. In a graph, at fewer of them too."""
    found: defaultdict[tuple[Mistake, str], dict[PathLink, WrongPassing]] = defaultdict(dict)
    for link in dict.fromkeys(link for path in paths for link in path.links()):
        for wrong in wrong_links(link, roles):
            found[wrong.mistake, link.kind].setdefault(link, wrong)

    def slip(kind: str, wrongs: dict[PathLink, WrongPassing]) -> Slip:
        links = {link: wrong.link for link, wrong in wrongs.items()}
        formula = add(*(path.contribution_with(links) for path in paths))
        mistake, _, says = next(iter(wrongs.values()))
        nodes = frozenset(link.node for link in wrongs)
        return replace(_in_its_setting(mistake.slip(formula, says), roles), at=kind, nodes=nodes)

    # Leaving out the 3 of exp(3x) is better told as the chain rule than as the product's slope.
    outer_first = sorted(found.items(), key=lambda pair: pair[0][0] not in _OF_THE_INSIDE)
    chains = [chain for path in paths for chain in path.chains if len(chain) > MOST_NESTED]
    for (_, kind), wrongs in outer_first:
        if any(sum(link in wrongs for link in chain) > MOST_NESTED for chain in chains):
            continue
        yield slip(kind, wrongs)
        if not roles.is_network and 1 < len(wrongs) <= _MOST_TRIED_ALONE:
            by_node = (
                tuple(other for other in wrongs if other.node == link.node) for link in wrongs
            )
            for links in dict.fromkeys([*by_node, *((link,) for link in wrongs)]):
                if len(links) < len(wrongs):
                    yield slip(kind, {link: wrongs[link] for link in links}).as_rare()


def _in_its_setting(slip: Slip, roles: Roles) -> Slip:
    """A network's gradients are learnt as recipes, so a graph's own mistakes are rare there."""
    return slip.as_rare() if roles.is_network and slip.mistake in mistakes.OF_GRAPHS else slip


def chain_rule_slips(name: str, paths: Sequence[Path], roles: Roles) -> Iterator[Slip]:
    """Each mistake on all the paths. In a graph, on each path alone too."""

    def slips(mistake: Mistake, wrong: Callable[[Path], Formula], says: str) -> Iterator[Slip]:
        is_few = not roles.is_network and 1 < len(paths) <= _MOST_TRIED_ALONE
        for chosen in [set(paths), *({path} for path in paths if is_few)]:
            formula = add(*(wrong(p) if p in chosen else p.contribution for p in paths))
            slip = _in_its_setting(mistake.slip(formula, says), roles)
            slip = replace(slip, at="node", nodes=frozenset(path.through for path in chosen))
            yield slip if len(chosen) == len(paths) else slip.as_rare()

    if later := [path.arriving for path in paths if path.arriving != UNITY]:
        yield from slips(mistakes.ARRIVING_OMITTED, lambda p: p.slope, _CHAIN_RULE + here(later[0]))
        says = f"{_CHAIN_RULE} Each of them counts once."
        yield from slips(mistakes.APPLIED_TWICE, lambda p: p.arriving * p.contribution, says)
    if roles.is_network or not paths:
        return
    says = f"{_CHAIN_RULE} The local slope is how fast the later node changes with {{@{name}}}."
    omitted = mistakes.LOCAL_SLOPE_OMITTED if later else mistakes.LOCAL_SLOPE_OMITTED.rarely
    yield from slips(omitted, lambda p: p.arriving, says)
    yield from slips(mistakes.SLOPE_IS_OUTPUT, lambda p: p.arriving * Name(p.through), says)
    says = f"Differentiate with {{@{name}}} still a letter, and only then put in {{{name}=}}."
    yield from slips(mistakes.NUMBER_PUT_IN_FIRST, lambda _: NOTHING, says)
    for path in paths[:_MOST_TRIED_ALONE]:
        others = gradient([other for other in paths if other is not path])
        for slip in _of_a_whole_node(name, path.chains):
            yield replace(
                slip, formula=others + path.arriving * slip.formula, nodes=frozenset([path.through])
            )


def _of_a_whole_node(name: str, chains: Sequence[Chain]) -> Iterator[Slip]:
    """Wrong forms of its local slope, where it is a sum, a product or a fraction."""
    if not chains or not chains[0]:
        return
    whole = chains[0][0].applied
    inner = [
        slope_along([c[1:] for c in chains if c[0].index == at]) for at in range(len(whole.args))
    ]
    still = [arg for arg in whole.args if name not in arg.names]
    moving = [slope for slope in inner if slope != NOTHING]
    if 1 < len(chains) <= _MOST_TRIED_ALONE:
        says = f"{{@{name}}} appears more than once here, and each time adds a term."
        yield from (mistakes.ONE_PATH_KEPT.rarely.slip(slope_along([c]), says) for c in chains)
    if whole.op == "+" and still:
        says = f"A term without {{@{name}}} does not move with it, so its slope is 0."
        yield mistakes.CONSTANT_KEPT.slip(add(slope_along(chains), *still), says)
    elif whole.op == "*" and len(moving) > 1:
        says = "The product rule adds a term for each factor: its slope, times the others."
        yield mistakes.SLOPES_MULTIPLIED.slip(multiply(*moving, *still), says)
    elif whole.op == "/" and len(moving) > 1:
        says = "The quotient rule is (top′ · bottom − top · bottom′) / bottom²."
        yield mistakes.SLOPES_DIVIDED.slip(moving[0] / moving[1], says)


def branch_slips(paths: Sequence[Path]) -> Iterator[Slip]:
    if len(paths) < 2:
        return
    through = ", ".join(f"{{@{path.through}}}" for path in paths[:_MOST_TRIED_ALONE])
    through += ", …" if len(paths) > _MOST_TRIED_ALONE else ""
    says = (
        f"The value is used in {len(paths)} places ({through}), and their contributions are added."
    )
    for path in paths[:_MOST_TRIED_ALONE]:
        yield mistakes.ONE_PATH_KEPT.slip(path.contribution, says)
    yield mistakes.PATHS_MULTIPLIED.slip(multiply(*(path.contribution for path in paths)), says)
    yield mistakes.PATHS_AVERAGED.slip(gradient(paths) / len(paths), says)


def slope_slips(step: Step, name: str) -> tuple[Slip, ...]:
    """For the step's own slope in one name, asked for by itself."""
    return tuple(operation_slips(backward_pass([step], [name])[name], Roles({})))
