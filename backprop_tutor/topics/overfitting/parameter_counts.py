"""Counting a network's parameters, and weighing them against its data."""

from dataclasses import replace
from itertools import pairwise

from backprop_tutor.notation.formula import Name, add
from backprop_tutor.questions.from_problem import formula_part
from backprop_tutor.questions.parts import Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.overfitting.early_stopping import BEST_BY_TRAINING
from backprop_tutor.topics.random_draws import Draw
from backprop_tutor.topics.shared.asking import question

COUNTING = "counting parameters"

BIASES_UNCOUNTED = Mistake("biases-uncounted", "left the biases out of the count")
ONE_BIAS_PER_LAYER = Mistake("one-bias-per-layer", "counted one bias for a whole layer")
SIZES_ADDED = Mistake("sizes-added", "added a layer's sizes instead of multiplying them")
SIZE_AS_PROOF = Mistake("size-as-proof", "took a parameter count as proof of how a model will do")

_BIASES = "Each unit has a bias of its own, as well as its weights."
_WIRING = "Every unit has a bias, and a weight for each value in the layer before it."


def _layer_count(name: str, meaning: str, inputs: str, units: str | None) -> Step:
    """With no `units`, the layer is a single output."""
    size = Name(units) if units else 1
    slips = [BIASES_UNCOUNTED.slip(Name(inputs) * size, _BIASES)]
    if units:
        slips += [
            ONE_BIAS_PER_LAYER.slip(Name(inputs) * size + 1, _BIASES),
            SIZES_ADDED.slip(Name(inputs) + size, "Every unit has a weight for every input."),
        ]
    why = "Each unit has one weight for each value coming in, and one bias."
    return step(name, (Name(inputs) + 1) * size, meaning, why, *slips, skill=COUNTING)


def _total(layers: list[Step]) -> Step:
    return step(
        "total",
        add(*(Name(layer.name) for layer in layers)),
        "the count of all parameters",
        "Count each layer's weights and biases, and add the layers up.",
        skill=COUNTING,
    )


def count_one_layer(draw: Draw) -> Question:
    working = Working.of(
        {"inputs": draw.number(range(3, 13)), "units": draw.number((3, 4, 5, 6, 8, 10, 20))},
        _layer_count("parameters", "the count of weights and biases", "inputs", "units"),
    )
    text = "A layer has {units} units. Each has a bias, and is joined to all {inputs} inputs."
    prompt = "How many parameters does the layer have?"
    return question(text, working, ask("parameters", prompt, is_count=True))


def parameters_against_data(draw: Draw) -> Question:
    layers = [
        _layer_count("hidden_layer", "the hidden layer's parameters", "inputs", "units"),
        _layer_count("output_layer", "the output's parameters", "units", None),
    ]
    working = Working.of(
        {
            "inputs": draw.number((4, 5, 8, 9, 12, 14, 19)),
            "units": draw.number((20, 30, 40, 50)),
            "n": draw.number((20, 50, 100)),
        },
        *layers,
        _total(layers),
        step(
            "ratio",
            "total / n",
            "the parameters per example",
            "Divide the count of parameters by the count of training examples.",
            mistakes.RATIO_INVERTED.slip("n / total", "That is the examples per parameter."),
            skill=COUNTING,
        ),
    )
    verdict = draw.choice(
        "verdict",
        "Its training loss falls to nearly 0. What does that say of its loss on new data?",
        "Very little: that has to be measured on other examples.",
        Option(
            "It is high, as there are more parameters than examples.",
            SIZE_AS_PROOF,
            "That is a risk and no more. Many such networks do well on new data.",
        ),
        Option(
            "It is low too, as the network has found the pattern.",
            BEST_BY_TRAINING,
            "With this many parameters, it may have got there by memorising the examples.",
        ),
        why=(
            "With more parameters than examples, a network may fit them by learning the pattern "
            "or by memorising. Only validation data tells which."
        ),
        hint="Is there more than one way to fit so few examples with so many parameters?",
        skill=COUNTING,
    )
    return question(
        "A network has {inputs} inputs, one hidden layer of {units} units, and one output unit. "
        f"{_WIRING} The network is trained on {{n}} examples.",
        working,
        ask("hidden_layer", "How many parameters does the hidden layer have?", is_count=True),
        ask("output_layer", "How many parameters does the output unit have?", is_count=True),
        ask("ratio", "How many parameters are there in all, per training example?"),
        verdict,
    )


def count_a_deep_network(draw: Draw) -> Question:
    sizes = {
        "p": draw.number((4, 7, 9, 14, 19)),
        "K": draw.number((10, 20, 30)),
        "L": draw.number((5, 6, 8)),
        "C": draw.number((2, 3, 4)),
    }
    layers = [
        _layer_count(f"layer{at}", f"the parameters of layer {at}", inputs, units)
        for at, (inputs, units) in enumerate(pairwise(sizes), 1)
    ]
    working = Working.of(sizes, *layers, _total(layers))
    prompt = "Write its count of parameters as a formula in {@p}, {@K}, {@L} and {@C}."
    formula = formula_part(working, "total", list(sizes), prompt)
    no_biases = BIASES_UNCOUNTED.slip("p*K + K*L + L*C", _BIASES)
    return question(
        "A network has {@p} inputs, hidden layers of {@K} and then {@L} units, and {@C} output "
        "units. " + _WIRING,
        working,
        replace(formula, slips=(*formula.slips, no_biases)),
        ask("total", "How many parameters is that, for the sizes given?", is_count=True),
        given=list(sizes),
    )
