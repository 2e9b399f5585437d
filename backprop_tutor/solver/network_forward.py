"""A network's forward pass and loss, as steps."""

from collections.abc import Iterator
from itertools import product

from backprop_tutor.notation.formula import UNITY, Formula, Name, add, call, number
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.layout import Layout
from backprop_tutor.solver.steps import Slip, Step, step

HALF = number(0.5)
LAMBDA = Name("lambda")

_ACTIVATION_IN_WORDS = {
    "relu": "ReLU keeps a positive number and turns anything else into 0.",
    "sigmoid": "The sigmoid squashes a number to between 0 and 1: σ(z) = 1 / (1 + exp(−z)).",
    "tanh": "tanh squashes a number to between −1 and 1.",
    "linear": "A linear unit passes its weighted sum on unchanged.",
    "softmax": "Softmax gives each unit its share of the total, so that the shares add up to 1.",
}


def forward_steps(layout: Layout) -> Iterator[Step]:
    for example in range(layout.examples):
        for layer in range(layout.last + 1):
            for unit in layout.units(layer):
                yield _weighted_sum(layout, layer, unit, example)
            if layout.activations[layer] == "softmax":
                yield from _softmax_total(layout, layer, example)
            if layer < layout.last or layout.activations[layer] != "linear":
                for unit in layout.units(layer):
                    yield _activation(layout, layer, unit, example)
        if layout.loss != "cross-entropy":
            for unit in layout.units(layout.last):
                yield _residual(layout, unit, example)
    yield _loss(layout)


def count(layout: Layout) -> Formula:
    return Name("n") if layout.divisor > 1 else UNITY


def _weighted_sum(layout: Layout, layer: int, unit: int, example: int) -> Step:
    weights = [Name(name) for name in layout.weights(layer)[unit]]

    def weighted(inputs: list[str]) -> Formula:
        return add(*(weight * Name(name) for weight, name in zip(weights, inputs, strict=True)))

    sources = layout.sources(layer)
    products = weighted([layout.activation(layer - 1, source, example) for source in sources])
    biases = [Name(layout.bias(layer, unit))] if layout.has_biases[layer] else []
    slips = [
        mistakes.FORWARD_BIAS_DROPPED.slip(products, f"The bias {{{bias.name}=}} is added too.")
        for bias in biases
    ]
    name = layout.weighted_sum(layer, unit, example)
    where = layout.unit_in_words(layer, unit, example)
    is_prediction = name == layout.activation(layout.last, unit, example)
    if is_prediction:
        meaning = "the prediction" + ("" if where == "the output" else f" at {where}")
    else:
        meaning = f"the weighted sum into {where}"
    what = "activation" if layer else "input"
    why = f"Multiply {'each' if len(weights) > 1 else 'the'} {what} by its weight"
    why += ", and add the bias." if biases else ", and add up." if len(weights) > 1 else "."
    skill = "the prediction" if is_prediction else "weighted sums"
    return step(name, add(*biases, products), meaning, why, *slips, skill=skill)


def _exponent(layout: Layout, layer: int, unit: int, example: int) -> Formula:
    z = Name(layout.weighted_sum(layer, unit, example))
    return z - Name(layout.largest_sum(layer, example)) if layout.from_logits else z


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
        add(*(call("exp", _exponent(layout, layer, unit, example)) for unit in range(len(sums)))),
        "the softmax total" + layout.example_in_words(example),
        "Softmax first makes every weighted sum positive with exp, and adds the results.",
        mistakes.SOFTMAX_WITHOUT_EXP.slip(add(*sums), "Each z goes through exp before adding."),
        skill="activations",
    )


def _activation(layout: Layout, layer: int, unit: int, example: int) -> Step:
    kind = layout.activations[layer]
    z = Name(layout.weighted_sum(layer, unit, example))
    rule = _ACTIVATION_IN_WORDS[kind]
    formula: Formula = z if kind in ("linear", "softmax") else call(kind, z)
    slips = [
        mistakes.ACTIVATION_SKIPPED.slip(z, f"{{{z.name}=}} is not passed on as it is. {rule}")
    ]
    near: Formula | None = None
    if kind == "relu":
        says = f"{{{z.name}=}} is negative, so ReLU gives 0."
        slips.append(mistakes.RELU_AS_SIZE.slip(call("abs", z), says))
    elif kind == "sigmoid":
        says = f"Mind the sign: {{{z.name}=}}, and σ is above 0.5 only for a positive number."
        slips.append(mistakes.SIGMOID_SIGN.slip(call(kind, -z), says))
        near = UNITY
    elif kind == "tanh":
        near = call("sign", z)
    elif kind == "softmax":
        total = Name(layout.softmax_total(layer, example))
        formula = call("exp", _exponent(layout, layer, unit, example)) / total
        says = "The top of the fraction goes through exp too."
        slips.append(mistakes.SOFTMAX_WITHOUT_EXP.slip(z / total, says))
    where = layout.unit_in_words(layer, unit, example)
    meaning = f"the activation of {where}"
    if layer == layout.last:
        meaning = "the prediction" + ("" if where == "the output" else f" at {where}")
    name = layout.activation(layer, unit, example)
    return step(name, formula, meaning, rule, *slips, skill="activations", near=near)


def _residual(layout: Layout, unit: int, example: int) -> Step:
    e, y, f = (layout.at_output(letter, unit, example) for letter in "eyf")
    where = layout.unit_in_words(layout.last, unit, example)
    return step(
        e,
        Name(y) - Name(f),
        "the residual" + ("" if where == "the output" else f" at {where}"),
        "The residual is the target minus the prediction.",
        mistakes.RESIDUAL_FLIPPED.slip(
            Name(f) - Name(y), f"The target comes first: {{{y}=}} minus {{{f}=}}."
        ),
        skill="the residual",
    )


def _loss(layout: Layout) -> Step:
    total, why, wrong_totals = (
        _cross_entropy(layout) if layout.loss == "cross-entropy" else _squared_error(layout)
    )
    n = count(layout)
    if n != UNITY:
        says = "The loss here is a mean, so the total is divided by {n=}."
        wrong_totals = [Slip(slip.mistake, slip.formula / n, slip.says) for slip in wrong_totals]
        wrong_totals.append(mistakes.SUM_FOR_MEAN.slip(total, says))
        why += " Dividing by n gives the mean."
    data = total / n
    if not layout.has_ridge:
        return step("R", data, "the loss", why, *wrong_totals, skill="the loss")

    def penalty(*, with_biases: bool) -> Formula:
        blocks = [block for block in layout.blocks[::-1] if with_biases or not block.are_biases]
        return LAMBDA * add(*(Name(name) ** 2 for block in blocks for name in block.flat))

    ridge = penalty(with_biases=False)
    return step(
        "R",
        data + ridge,
        "the loss with its penalty",
        why + " The penalty adds λ times the sum of the squared weights.",
        *(Slip(slip.mistake, slip.formula + ridge, slip.says) for slip in wrong_totals),
        mistakes.RIDGE_OMITTED.slip(data, "{lambda=} times the squared weights is added too."),
        mistakes.RIDGE_SUBTRACTED.slip(data - ridge, "A penalty makes the loss larger."),
        mistakes.BIAS_PENALISED.slip(
            data + penalty(with_biases=True), "The penalty counts weights only, never biases."
        ),
        skill="the loss",
    )


def _at_outputs(layout: Layout, letter: str) -> list[Name]:
    places = product(range(layout.examples), layout.units(layout.last))
    return [Name(layout.at_output(letter, unit, example)) for example, unit in places]


def _squared_error(layout: Layout) -> tuple[Formula, str, list[Slip]]:
    residuals = _at_outputs(layout, "e")
    squares = add(*(e**2 for e in residuals))
    is_halved = layout.loss == "half-squared"
    scale, other_scale = (HALF, UNITY) if is_halved else (UNITY, HALF)
    why = "Square the residual" if len(residuals) == 1 else "Add up the squared residuals"
    why += " and halve it." if is_halved else ", so that a miss either way counts."
    convention = "The loss here is ½e², with the half." if is_halved else "The loss here has no ½."
    here = f"Here {{{residuals[0].name}=}}."
    slips = [
        mistakes.LOSS_CONVENTION.slip(other_scale * squares, convention),
        mistakes.SQUARE_OMITTED.slip(scale * add(*residuals), f"The loss uses e × e. {here}"),
        mistakes.SQUARE_NEGATIVE.slip(
            scale * add(*(e * call("abs", e) for e in residuals)),
            "A square is never negative. On a calculator, use brackets: (−3)² is 9, but −3² is −9.",
        ),
    ]
    return scale * squares, why, slips


def _logs(layout: Layout, unit: int, example: int) -> Iterator[Formula]:
    """Each target times ln of the probability that it is given."""
    y, f = (Name(layout.at_output(letter, unit, example)) for letter in "yf")
    z = Name(layout.weighted_sum(layout.last, unit, example))
    if layout.activations[-1] == "sigmoid":
        yield y * (-call("softplus", -z) if layout.from_logits else call("ln", f))
        yield (1 - y) * (-call("softplus", z) if layout.from_logits else call("ln", 1 - f))
    elif layout.from_logits:
        total = Name(layout.softmax_total(layout.last, example))
        yield y * (_exponent(layout, layout.last, unit, example) - call("ln", total))
    else:
        yield y * call("ln", f)


def _cross_entropy(layout: Layout) -> tuple[Formula, str, list[Slip]]:
    places = product(range(layout.examples), layout.units(layout.last))
    logs = add(*(term for example, unit in places for term in _logs(layout, unit, example)))
    why = "Cross-entropy is −ln of the probability given to the right answer."
    if layout.from_logits:
        why += " That is too near 0 or 1 to write down, so its ln is found from the weighted sums."
        why += " −ln σ(z) is softplus(−z), or ln(1 + exp(−z))." * (
            layout.activations[-1] == "sigmoid"
        )
    slips = [
        mistakes.LOG_SIGN.slip(logs, "ln of a probability is negative; the minus turns it round."),
        mistakes.LOG_BASE_TEN.slip(-logs / call("ln", 10), "Use the calculator's ln key, not log."),
    ]
    return -logs, why, slips
