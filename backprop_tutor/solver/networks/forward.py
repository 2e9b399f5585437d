"""A network's forward pass and loss, as steps."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from backprop_tutor.notation.formula import NOTHING, UNITY, Formula, Name, add, call
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.losses.criterion import Criterion
from backprop_tutor.solver.networks.layout import Layout, function_of
from backprop_tutor.solver.networks.slips import count_slips
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.slips.penalty import LAMBDA
from backprop_tutor.solver.slips.wrong_values import value_slips
from backprop_tutor.solver.steps import Slip, Step, step

_ACTIVATION_IN_WORDS = {
    "linear": "A linear unit passes its weighted sum on unchanged.",
    "softmax": "Softmax gives each unit its share of the total, so that the shares add up to 1.",
}


def forward_pass(layout: Layout, criterion: Criterion) -> tuple[tuple[Step, ...], Roles]:
    steps: list[Step] = []
    for example in range(layout.examples):
        for layer in range(layout.last + 1):
            steps += (replace(one, layer=layer) for one in _layer(layout, layer, example))
        steps += criterion.terms(example) if layout.has_targets else ()
    total = {"R": criterion.total} if layout.has_targets else {}
    weights, biases = (
        [n for b in layout.blocks if b.are_biases == are for n in b.flat] for are in (False, True)
    )
    roles = Roles({one.name: one.formula for one in steps} | total, weights, biases)
    steps = [one.with_slips_from(partial(value_slips, one.formula, roles)) for one in steps]
    steps += [_loss(layout, criterion, roles)] if layout.has_targets else []
    return tuple(steps), roles


def _layer(layout: Layout, layer: int, example: int) -> Iterator[Step]:
    units = layout.units(layer)
    yield from (replace(_weighted_sum(layout, layer, u, example), unit=u) for u in units)
    if layout.activations[layer] == "softmax":
        yield from _softmax_total(layout, layer, example)
    if layer < layout.last or layout.activations[layer] != "linear":
        yield from (replace(_activation(layout, layer, u, example), unit=u) for u in units)


def _weighted_sum(layout: Layout, layer: int, unit: int, example: int) -> Step:
    sources = layout.sources(layer)
    biases = [Name(layout.bias(layer, unit))] if layout.has_biases[layer] else []

    def weighted(weight: Callable[[int], str]) -> Formula:
        return add(
            *biases,
            *(Name(weight(at)) * Name(layout.activation(layer - 1, at, example)) for at in sources),
        )

    def slips() -> Iterator[Slip]:
        if len(sources) == len(layout.units(layer)):
            wrong = weighted(lambda at: layout.weight(layer, at, unit))
            says = "A unit's weights are a {} of {{@W}}, not a {}.".format(*layout.lines_of_weights)
            yield mistakes.TRANSPOSE_MISSED.slip(wrong, says).as_rare()

    name = layout.weighted_sum(layer, unit, example)
    where = layout.unit_in_words(layer, unit, example)
    is_prediction = name == layout.activation(layout.last, unit, example)
    if is_prediction:
        meaning = "the prediction" + layout.at_output_in_words(unit, example)
    else:
        meaning = f"the weighted sum into {where}"
    what = "activation" if layer else "input"
    why = f"Multiply {'each' if len(sources) > 1 else 'the'} {what} by its weight"
    why += ", and add the bias." if biases else ", and add up." if len(sources) > 1 else "."
    skill = "the prediction" if is_prediction else "weighted sums"
    formula = weighted(partial(layout.weight, layer, unit))
    return step(name, formula, meaning, why, skill=skill).with_slips_from(slips)


def _softmax_total(layout: Layout, layer: int, example: int) -> Iterator[Step]:
    sums = [Name(layout.weighted_sum(layer, unit, example)) for unit in layout.units(layer)]
    if layout.from_logits:
        yield step(
            layout.largest_sum(layer, example),
            call("max", *sums) if len(sums) > 1 else sums[0],
            "the largest weighted sum" + layout.example_in_words(example),
            "Taking the largest sum from them all leaves softmax as it was, and keeps exp small.",
            skill="activations",
        )
    yield step(
        layout.softmax_total(layer, example),
        add(*(call("exp", layout.exponent(layer, unit, example)) for unit in range(len(sums)))),
        "the softmax total" + layout.example_in_words(example),
        "Softmax first makes every weighted sum positive with exp, and adds the results.",
        mistakes.SOFTMAX_WITHOUT_EXP.slip(add(*sums), "Each {@z} goes through exp before adding."),
        skill="activations",
    )


def _activation(layout: Layout, layer: int, unit: int, example: int) -> Step:
    kind = layout.activations[layer]
    z = Name(layout.weighted_sum(layer, unit, example))
    function = function_of(kind)
    rule = function.in_words if function else _ACTIVATION_IN_WORDS[kind]
    formula = z if kind == "softmax" else layout.activated(layer, z)
    limit = function.limit if function else None
    slips = []
    if kind == "softmax":
        total = Name(layout.softmax_total(layer, example))
        formula = call("exp", layout.exponent(layer, unit, example)) / total
        slips.append(
            mistakes.ACTIVATION_SKIPPED.slip(z, f"{{{z.name}=}} is not passed on as it is. {rule}")
        )
        slips.append(mistakes.OTHER_ACTIVATION.slip(call("sigmoid", z), rule))
        slips.append(
            mistakes.FACTOR_OMITTED.slip(call("exp", layout.exponent(layer, unit, example)), rule)
        )
        sums = (layout.exponent(layer, other, example) for other in layout.units(layer))
        again = add(*(call("exp", call("exp", other) / total) for other in sums))
        slips.append(mistakes.SOFTMAX_TWICE.slip(call("exp", formula) / again, rule))
        says = "The top of the fraction goes through exp too."
        slips.append(mistakes.SOFTMAX_WITHOUT_EXP.slip(z / total, says))
    where = layout.unit_in_words(layer, unit, example)
    meaning = f"the activation of {where}"
    if layer == layout.last:
        meaning = "the prediction" + layout.at_output_in_words(unit, example)
    name = layout.activation(layer, unit, example)
    return step(name, formula, meaning, rule, *slips, skill="activations", near=limit and limit(z))


def _loss(layout: Layout, criterion: Criterion, roles: Roles) -> Step:
    def penalty(*, with_biases: bool) -> Formula:
        blocks = [block for block in layout.blocks[::-1] if with_biases or not block.are_biases]
        squares = (Name(name) ** 2 for block in blocks for name in block.flat)
        return LAMBDA * add(*squares) if layout.has_ridge else NOTHING

    total, why = criterion.total, criterion.why
    n, ridge = criterion.count, penalty(with_biases=False)

    def slips() -> Iterator[Slip]:
        for slip in criterion.slips(roles):
            yield slip.with_formula(slip.formula / n + ridge)
        says = "The loss here is a mean, so the total is divided by {n=}."
        yield mistakes.SUM_FOR_MEAN.slip(total + ridge, says)
        yield from (
            slip.with_formula(slip.formula + ridge) for slip in count_slips(layout, total / n)
        )
        if layout.has_ridge:
            says = "{lambda=} times the squared weights is added too."
            yield mistakes.RIDGE_OMITTED.slip(total / n, says)
            yield mistakes.RIDGE_SUBTRACTED.slip(
                total / n - ridge, "A penalty makes the loss larger."
            )
            says = "The penalty is {lambda=} times the sum of the squared weights."
            sizes = add(*(call("abs", Name(weight)) for weight in sorted(roles.weights)))
            yield mistakes.LASSO_FOR_RIDGE.slip(total / n + LAMBDA * sizes, says)
            yield mistakes.PENALTY_ROOTED.slip(
                total / n + LAMBDA * call("sqrt", ridge / LAMBDA), says
            )
            yield mistakes.PENALTY_HALVED.slip(total / n + ridge / 2, says)
            says = "The penalty counts weights only, never biases."
            yield mistakes.BIAS_PENALISED.slip(total / n + penalty(with_biases=True), says)

    why += " Dividing by {@n} gives the mean." * (n != UNITY)
    why += " The penalty adds {@lambda} times the sum of the squared weights." * layout.has_ridge
    meaning = "the loss" + " with its penalty" * layout.has_ridge
    return step("R", total / n + ridge, meaning, why, skill="the loss").with_slips_from(slips)
