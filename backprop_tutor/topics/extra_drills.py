"""Questions for the mistakes of operations and losses that no topic's own questions use."""

from collections.abc import Sequence
from dataclasses import replace

from backprop_tutor.notation.numbers import ZERO, exact
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.problems import Activation, Graph, Layer, Loss, Network, Rule, Update
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.training import model_of, working_of
from backprop_tutor.topics.graphs.branches import parsed_nodes
from backprop_tutor.topics.random_draws import Draw, Maker, require

_SMALL = (-1.5, -0.8, -0.5, 0.4, 0.5, 0.8, 1.5)
_WHOLE = (-4, -3, -2, 2, 3, 4, 5)
_TEXT = "Work forward to the output, then back to the gradients."


def _graph_of(formula: str, values: tuple[float, ...]) -> Maker:
    def make(draw: Draw) -> Question:
        a, b = draw.numbers(2, values)
        require(abs(a) != abs(b), "the inputs are of one size")
        nodes = parsed_nodes({"u": formula, "R": "k*u"})
        inputs = (("a", a), ("b", b)) if "b" in nodes[0][1].names else (("a", a),)
        graph = Graph(inputs, nodes, (("k", draw.number(_WHOLE)),))
        parts = ["u", "dR/du", *(f"dR/d{name}" for name, _ in inputs)]
        return problem_question(graph, _TEXT, parts)

    return make


def _all_but(*tested: Mistake) -> list[str]:
    return [mistake.id for mistake in mistakes.BY_ID.values() if mistake not in tested]


def _through(activation: Activation) -> Maker:
    def make(draw: Draw) -> Question:
        (x,), weights = draw.numbers(1, (-2, 2)), draw.numbers(2, _SMALL)
        # A step unit's slips show where its sum is exactly 0.
        biases = (-weights[0] * x, ZERO) if activation == "step" else draw.numbers(2, _SMALL)
        hidden = Layer(tuple((w,) for w in weights), biases, activation, draw.number((0.1, 0.2)))
        output = Layer((draw.numbers(2, _WHOLE),), (), "linear")
        targets = () if activation == "step" else (draw.numbers(1, _WHOLE),)
        loss = draw.loss("squared", "half-squared")
        network = Network((hidden, output), ((x,),), targets, loss)
        excused = () if targets else _all_but(mistakes.STEP_ON_AT_ZERO, mistakes.SIGN_FOR_STEP)
        return _whole(draw, network, excused)

    return make


def _scored_by(loss: Loss, targets: tuple[int, ...], *excused: Mistake) -> Maker:
    def make(draw: Draw) -> Question:
        weights = tuple(draw.numbers(1, _WHOLE) for _ in targets)
        layer = Layer(weights, draw.numbers(len(targets), _SMALL), "linear")
        y = tuple(map(exact, targets))
        network = Network((layer,), (draw.numbers(1, (-2, 2)),), (y,), loss)
        return _whole(draw, network, [mistake.id for mistake in excused])

    return make


def _one_step_of(rule: Rule, *tested: Mistake) -> Maker:
    def make(draw: Draw) -> Question:
        share = draw.number((0.2, 0.5))
        plain = Update(draw.number((0.1, 0.5)), rule)
        update = (
            replace(plain, weight_decay=share)
            if rule == "adamw"
            else replace(plain, momentum=share)
        )
        w, k = draw.number(_WHOLE), draw.number(_SMALL)
        graph = Graph((("w", w),), parsed_nodes({"R": "k*w"}), (("k", k),), update)
        # At a first step, most of a rule's other mistakes give the right answer.
        return problem_question(graph, "Take one step.", ["new_w"], excused=_all_but(*tested))

    return make


def _relu_at_its_kink(draw: Draw) -> Question:
    a, k = draw.numbers(2, _WHOLE)
    graph = Graph((("a", a),), parsed_nodes({"u": "relu(a - b)", "R": "k*u"}), (("b", a), ("k", k)))
    text = "Take ReLU's slope at 0 to be 0, as PyTorch does."
    listed = [slip.mistake.id for slip in working_of(graph).steps["dR/da"].usual_slips]
    return problem_question(graph, text, ["dR/da"], supplied=["dR/du"], excused=listed)


def _adam_with_a_large_epsilon(draw: Draw) -> Question:
    update = Update(draw.number((0.5, 2)), "adam", epsilon=draw.number((0.1, 0.2, 0.5)))
    w, k = draw.number(_WHOLE), draw.number(_SMALL)
    graph = Graph((("w", w),), parsed_nodes({"R": "k*w"}), (("k", k),), update)
    text = "Take one step, with an {@epsilon} that is large enough to matter."
    # At the first step these give the right answer.
    excused = [mistakes.CORRECTION_WITHOUT_POWER.id, mistakes.POWER_OF_DIFFERENCE.id]
    return problem_question(graph, text, ["new_w"], excused=excused)


def _whole(draw: Draw, network: Network, excused: Sequence[str] = ()) -> Question:
    network = replace(network, turns_residual=draw.turns_residual)
    model = model_of(network)
    parts = [step.name for step in (*model.forward, *model.backward)]
    return problem_question(network, _TEXT, parts, excused=excused)


def _mean_loss(outputs: int, examples: int) -> Maker:
    def make(draw: Draw) -> Question:
        weights = tuple(draw.numbers(1, _WHOLE) for _ in range(outputs))
        layer = Layer(weights, draw.numbers(outputs, _WHOLE), "linear")
        x = tuple(draw.numbers(1, _SMALL) for _ in range(examples))
        y = tuple(draw.numbers(outputs, _WHOLE) for _ in x)
        loss = draw.loss("squared", "half-squared")
        return _whole(draw, Network((layer,), x, y, loss, mean=True))

    return make


def _squared_softmax(draw: Draw) -> Question:
    weights = tuple(draw.numbers(1, _SMALL) for _ in range(3))
    layer = Layer(weights, draw.numbers(3, _SMALL), "softmax")
    y = (*draw.numbers(1, (1,)), *draw.numbers(2, (0,)))
    loss = draw.loss("squared", "half-squared")
    return _whole(draw, Network((layer,), (draw.numbers(1, (-2, 2)),), (y,), loss))


EXTRAS: dict[tuple[str, int, str], Maker] = {
    ("graphs", 1, "a-tanh"): _graph_of("tanh(a)", _SMALL),
    ("graphs", 1, "a-sine"): _graph_of("sin(a)", _SMALL),
    ("graphs", 1, "an-exponential"): _graph_of("exp(a)", _SMALL),
    ("graphs", 1, "a-quotient"): _graph_of("a/b", (-5, -4, -2, 2, 4, 5, 8)),
    ("dead-relu", 2, "a-relu-at-its-kink"): _relu_at_its_kink,
    ("adam", 2, "a-large-epsilon"): _adam_with_a_large_epsilon,
    ("graphs", 2, "a-product-of-functions"): _graph_of("a^2*(3*a + b)", _WHOLE),
    ("graphs", 2, "a-quotient-of-functions"): _graph_of("a^2/(3*a + b)", _WHOLE),
    ("minibatches", 2, "a-mean-loss"): _mean_loss(1, 4),
    ("minibatches", 3, "a-mean-of-two-outputs"): _mean_loss(2, 3),
    ("backprop", 3, "a-leaky-relu"): _through("leaky-relu"),
    ("backprop", 3, "a-softplus"): _through("softplus"),
    ("forward", 2, "step-units"): _through("step"),
    ("backprop", 2, "an-absolute-loss"): _scored_by("absolute", (-12,), mistakes.LOSS_SIGN),
    ("classification", 3, "a-hinge-loss"): _scored_by("hinge", (0, 1, 0)),
    ("momentum", 3, "a-nesterov-step"): _one_step_of("nesterov", mistakes.LOOK_AHEAD_OMITTED),
    ("adam", 3, "an-adamw-step"): _one_step_of(
        "adamw", mistakes.DECAY_OMITTED, mistakes.DECAY_WITHOUT_RATE
    ),
    ("classification", 3, "a-squared-softmax"): _squared_softmax,
}
"""By topic, level and kind."""
