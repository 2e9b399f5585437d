"""Runs the code that each question shows, and holds what the question says about it."""

import math
import re
import warnings
from copy import deepcopy
from dataclasses import dataclass
from itertools import permutations

import pytest
from pytest import approx

from backprop_tutor.banks.builtin.files import lesson
from backprop_tutor.notation.course_notation import USUAL
from tests.topics.reading import draws, given, keys_by_name, right_option

torch = pytest.importorskip("torch")
nn = torch.nn

RATE = 0.1
EPOCHS = 3
BEST_EPOCH = 1


def questions(kind, count=30):
    return draws("pytorch-loop", kind, count)


def run(source, **names):
    names = {
        "torch": torch,
        "nn": nn,
        "deepcopy": deepcopy,
        "clip_grad_norm_": nn.utils.clip_grad_norm_,
        **names,
    }
    exec(source, names)
    return names


def flat(tensors):
    return torch.cat([tensor.detach().flatten() for tensor in tensors])


def same(one, other):
    return torch.allclose(one, other, atol=1e-5)


class Training:
    """A small model, two batches, and the names that a generated loop uses."""

    def __init__(self, loss="MSELoss", output_shape=(8, 1), target_shape=(8, 1)):
        torch.manual_seed(0)
        batch, width = output_shape
        self.loss_fn = getattr(nn, loss)()
        self.classifies = loss == "CrossEntropyLoss"
        self.model = nn.Linear(3, width)
        self.start = deepcopy(self.model)
        self.optimiser = torch.optim.SGD(self.model.parameters(), lr=RATE)
        self.batches = [
            (
                20 * torch.randn(batch, 3) if self.classifies else torch.randn(batch, 3),
                torch.randint(width, target_shape)
                if self.classifies
                else 5 + torch.randn(target_shape),
            )
            for _ in range(2)
        ]
        self.epochs_done = 0

    def is_best_so_far(self, model):
        self.epochs_done += 1
        return self.epochs_done <= BEST_EPOCH

    def run(self, source, **more):
        names = dict.fromkeys(("opt", "optimizer"), self.optimiser)
        names |= dict.fromkeys(("loss_fn", "criterion"), self.loss_fn)
        names |= {"model": self.model, "loader": self.batches, "total": 0}
        return run(source, is_best_so_far=self.is_best_so_far, **names | more)

    @property
    def weights(self):
        return flat(self.model.parameters())

    def by_hand(self, epochs=1, *, limit=None, piles_up=False, to_mean=False, squashes=False):
        """The weights after plain descent, with no optimiser and no stored gradients."""
        model, total = deepcopy(self.start), 0
        for x, y in self.batches * epochs:
            output = model(x).softmax(dim=1) if squashes else model(x)
            if not self.classifies:
                y = y.mean().expand_as(output) if to_mean else y.reshape(output.shape)
            gradient = flat(torch.autograd.grad(self.loss_fn(output, y), model.parameters()))
            if limit:
                gradient = gradient * min(1, limit / gradient.norm())
            total = total + gradient if piles_up else gradient
            moved = flat(model.parameters()) - RATE * total
            nn.utils.vector_to_parameters(moved, model.parameters())
        return flat(model.parameters())


@dataclass
class Outcome:
    training: Training
    warned: bool
    epochs: int
    """How many a sound loop would end with the weights of."""
    limit: float | None

    def is_like(self, **changes):
        settings = {"epochs": self.epochs, "limit": self.limit} | changes
        return same(self.training.weights, self.training.by_hand(**settings))


def outcome_of(question):
    loss = re.search(r"nn\.(\w+)\(\)", question.text)[1]
    shapes = [eval(shape) for shape in re.findall(r"shape (\([\d, ]+\))", question.text)]
    source = question.figures[0].source.replace("range(20)", f"range({EPOCHS})")
    training = Training(loss, *shapes)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        training.run(source)
    limit = re.search(r"parameters\(\), ([\d.]+)\)", source)
    return Outcome(training, bool(caught), BEST_EPOCH, limit and float(limit[1]))


def is_frozen(outcome):
    return outcome.is_like(epochs=0)


# Each fault, the effect stated for it, and how that effect is seen.
EFFECTS = {
    "The old gradients are never cleared.": (
        "Each step uses the sum of all the gradients so far.",
        lambda outcome: outcome.is_like(piles_up=True),
    ),
    "The gradients are cleared before step() uses them.": (
        "It runs with no error, but the weights never change.",
        is_frozen,
    ),
    "The optimiser is never told to take a step.": (
        "It runs with no error, but the weights never change.",
        is_frozen,
    ),
    "y's shape does not suit the loss.": (
        "It warns, then pulls each output towards the batch's mean target.",
        lambda outcome: outcome.is_like(to_mean=True),
    ),
    "Softmax ends up being applied twice.": (
        "It runs, but the loss can never get near 0.",
        lambda outcome: outcome.is_like(squashes=True) and not is_frozen(outcome),
    ),
    "Clipping comes at the wrong point.": (
        "It runs, but every step uses an unclipped gradient.",
        lambda outcome: outcome.is_like(limit=None),
    ),
    "The best weights are not safely kept.": (
        "The model ends with its last weights, best or not.",
        lambda outcome: outcome.is_like(epochs=EPOCHS),
    ),
}
SOUND = "Nothing is wrong with this loop."


def test_every_generated_loop_has_the_fault_that_its_question_says():
    seen = set()
    for question in questions("find-the-bug", 60) + questions("find-the-hidden-bug", 90):
        fault, outcome = right_option(question), outcome_of(question)
        seen.add(fault)
        assert outcome.is_like() == (fault == SOUND), question.figures[0].source
        if fault != SOUND:
            effect, holds = EFFECTS[fault]
            assert effect[1:] in question.parts[0].why
            assert holds(outcome), question.figures[0].source
    assert seen == {*EFFECTS, SOUND}


def test_every_generated_loop_does_what_its_question_says():
    checks = dict(EFFECTS.values()) | {
        "Each step uses its own batch's gradient and no other.": lambda o: o.is_like(limit=None),
        "Each step uses its own batch's gradient, clipped.": lambda o: o.limit and o.is_like(),
    }
    seen = set()
    for question in questions("predict-a-run", 60) + questions("predict-a-longer-run", 90):
        effect, outcome = right_option(question), outcome_of(question)
        seen.add(effect)
        offered = [option.text for option in question.parts[0].options if option.text in checks]
        assert [text for text in offered if checks[text](outcome)] == [effect]
        assert outcome.warned == effect.startswith("It warns")
    assert seen == set(checks)


@pytest.mark.parametrize("classes", [2, 3, 4, 10])
def test_after_a_softmax_even_a_perfect_model_has_a_large_loss(classes):
    logits = 100 * torch.eye(classes)
    labels = torch.arange(classes)
    assert nn.CrossEntropyLoss()(logits, labels) < 1e-6
    assert nn.CrossEntropyLoss()(logits.softmax(dim=1), labels) > 0.3


def really_works(lines, expected):
    training = Training()
    try:
        names = training.run("for x, y in loader:\n    " + "\n    ".join(lines))
    except NameError:
        return False
    return same(training.weights, expected) and (names["total"] > 0) == any(
        "total" in x for x in lines
    )


def test_the_orders_accepted_are_exactly_those_that_work():
    drawn = questions("order-the-lines", 1) + questions("order-a-longer-loop", 12)
    parts = {(len(q.parts[0].lines), "clipped" in q.text): q.parts[0] for q in drawn}
    assert len(parts) == 3
    for part in parts.values():
        limit = re.search(r"parameters\(\), ([\d.]+)\)", " ".join(part.lines))
        expected = Training().by_hand(limit=limit and float(limit[1]))
        working = {
            order
            for order in permutations(range(len(part.lines)))
            if really_works([part.lines[at] for at in order], expected)
        }
        assert working == set(part.orders)


def job_of(line):
    """What the line is seen to do, when gradients are already stored."""
    training = Training()
    x, y = training.batches[0]
    training.loss_fn(training.model(x), y).backward()
    output = training.model(x)
    names = dict.fromkeys(("out", "pred", "output"), output)
    names |= {"x": x, "y": y, "loss": training.loss_fn(output, y)}
    weights, stored = training.weights, flat(p.grad for p in training.model.parameters())
    after = training.run(line, **names)
    gradients = [p.grad for p in training.model.parameters()]
    if not same(training.weights, weights):
        assert same(training.weights, weights - RATE * stored) and same(flat(gradients), stored)
        return "It moves each weight, using the stored gradients."
    if all(gradient is None for gradient in gradients):
        return "It throws away the gradients that are stored."
    if not same(flat(gradients), stored):
        assert same(flat(gradients), 2 * stored)
        return "It finds each gradient and adds it to .grad."
    if after["loss"] is not names["loss"]:
        assert same(after["loss"], (output - y).square().mean())
        return "It measures how far the outputs are from the targets."
    assert same(after[line.split()[0]], output)
    return "It works out the model's output for this batch."


def test_each_line_does_what_is_said_of_it():
    for question in questions("what-a-line-does", 40):
        (part,) = question.parts
        line = question.figures[0].source.splitlines()[int(re.search(r"\d", part.prompt)[0]) - 1]
        assert right_option(question) == job_of(line.strip())


def test_gradients_pile_up_and_the_weight_stays():
    for question in questions("gradients-pile-up"):
        source = question.figures[0].source
        names = run(f"seen = []\n{source}\n    seen.append(w.grad.item())")
        first, both = names["seen"]
        assert given(question) == approx({"w0": names["w"].item(), "g1": first, "g2": both - first})
        assert keys_by_name(question) == approx({"stored": both, "final_w": names["w"].item()})


@pytest.mark.parametrize("kind", ["trace-a-loop", "final-weight"])
def test_a_traced_loop_gives_the_numbers_in_its_key(kind):
    own_gradient = "    own.append(torch.autograd.grad(loss, w, retain_graph=True)[0].item())\n"
    for question in questions(kind, 60):
        source = question.figures[0].source.replace("    loss.back", f"{own_gradient}    loss.back")
        names = run(f"{source}\n    after.append(w.item())", own=[], after=[])
        found = dict(zip(("g1", "g2", "w1", "w2"), names["own"] + names["after"], strict=True))
        assert keys_by_name(question) == approx(
            {name: found[name] for name in keys_by_name(question)}, abs=1e-4
        )


def test_a_broadcast_loss_is_as_stated_and_only_mseloss_warns():
    for question in questions("broadcast-loss"):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            names = run(question.figures[0].source)
        intended = nn.MSELoss()(names["f"], names["y"].unsqueeze(1))
        assert keys_by_name(question) == approx(
            {"intended": intended.item(), "loss": names["loss"].item()}
        )
        assert bool(caught) == ("MSELoss warns" in question.parts[1].why)


def test_a_second_softmax_gives_the_stated_probability():
    for question in questions("second-softmax", 16):
        names = run(question.figures[0].source)
        (probability,) = keys_by_name(question).values()
        assert -math.log(probability) == approx(names["loss"].item(), rel=1e-5)
        assert float(question.working["loss"]) == approx(names["loss"].item(), rel=1e-5)
        intended = nn.CrossEntropyLoss()(names["z"].log(), names["y"])
        assert float(question.working["intended"]) == approx(intended.item(), rel=1e-4)


def weight_after(code, history):
    weights, losses = ([float(cell) for cell in row[1:]] for row in history.rows[1:])
    model, done = nn.Linear(1, 1, bias=False), []

    def train_one_epoch(model):
        optimiser = torch.optim.SGD(model.parameters(), lr=1)
        model.weight.grad = model.weight.detach() - weights[len(done)]
        optimiser.step()
        done.append(losses[len(done)])

    def is_best_so_far(model):
        return done[-1] == min(done)

    run(code.source, model=model, train_one_epoch=train_one_epoch, is_best_so_far=is_best_so_far)
    return model.weight.item()


def test_the_best_weights_survive_only_if_copied():
    for question in questions("best-weights"):
        assert keys_by_name(question) == approx(
            {"final_w": weight_after(*question.figures)}, abs=1e-5
        )


def reaction(loss_fn, output, shape):
    is_labels = isinstance(loss_fn, nn.CrossEntropyLoss)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            loss_fn(output, torch.zeros(shape, dtype=torch.long if is_labels else torch.float))
        except (RuntimeError, ValueError):
            return "error"
    return "warns" if caught else "works"


def test_only_the_right_target_shape_works_with_the_right_loss():
    for question in questions("loss-and-shape"):
        _, shape = question.parts
        loss_fn = eval(right_option(question, "loss"))
        output = torch.zeros(eval(re.search(r"shape (\(.*\))", question.text)[1]))
        assert isinstance(loss_fn, nn.CrossEntropyLoss) == (output.shape[1] > 1)
        assert isinstance(loss_fn, nn.BCEWithLogitsLoss) == ("whether" in question.text)
        for option in shape.options:
            expected = "warns" if isinstance(loss_fn, nn.MSELoss) else "error"
            expected = "works" if option.text == right_option(question, "shape") else expected
            assert reaction(loss_fn, output, eval(option.text)) == expected
        assert ("warns" in shape.why) == isinstance(loss_fn, nn.MSELoss)


def test_bce_with_logits_is_a_sigmoid_on_each_logit_then_cross_entropy():
    z, y = torch.tensor([[0.5, -2.0]]), torch.tensor([[1.0, 0.0]])
    by_hand = -(y * z.sigmoid().log() + (1 - y) * (1 - z.sigmoid()).log()).mean()
    assert same(nn.BCEWithLogitsLoss()(z, y), by_hand)


def test_mseloss_averages_over_outputs_too():
    for question in questions("mean-over-outputs", 10):
        examples, outputs, total = (
            int(question.working[n]) for n in ("examples", "outputs", "total")
        )
        output, target = torch.zeros(examples, outputs), torch.zeros(examples, outputs)
        target[0, 0] = math.sqrt(total)
        assert keys_by_name(question) == approx({"loss": nn.MSELoss()(output, target).item()})


def test_two_halved_backward_passes_make_one_step_on_the_joined_batch():
    (question,) = questions("gradients-added-on-purpose", 1)
    training = Training()
    first, second = training.batches
    training.run(question.figures[0].source, first=first, second=second)
    training.batches = [tuple(map(torch.cat, zip(first, second, strict=True)))]
    assert same(training.weights, training.by_hand())
    assert right_option(question) == "One step, as if on one batch twice the size."


def losses_on_prices(*, scaled, rate=0.01):
    torch.manual_seed(0)
    x = torch.randn(64, 4)
    y = 300_000 + 50_000 * x[:, :1]
    y = (y - y.mean()) / y.std() if scaled else y
    model = nn.Sequential(
        nn.Linear(4, 16), nn.ReLU(), nn.Linear(16, 16), nn.ReLU(), nn.Linear(16, 1)
    )
    optimiser, losses = torch.optim.SGD(model.parameters(), lr=rate), []
    for _ in range(40):
        optimiser.zero_grad()
        loss = nn.MSELoss()(model(x), y)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def test_large_targets_overflow_the_loss_and_scaling_cures_it():
    assert not any(map(math.isfinite, losses_on_prices(scaled=False)[5:]))
    assert not any(map(math.isfinite, losses_on_prices(scaled=False, rate=0.1)[5:]))
    cured = losses_on_prices(scaled=True)
    assert cured[-1] < cured[0] < 2


@pytest.mark.parametrize(
    "arguments", ["out, y.reshape(-1, 1)", "out, y.unsqueeze(1)", "out.squeeze(1), y"]
)
def test_each_cure_in_the_lesson_gives_the_right_loss_with_no_warning(arguments):
    assert re.search(r"\w+\.\w+\(.*?\)", arguments)[0] in lesson("pytorch-loop", USUAL)
    out, y = torch.tensor([[1.0], [2.0], [4.0]]), torch.tensor([1.0, 3.0, 7.0])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert run(f"loss = nn.MSELoss()({arguments})", out=out, y=y)["loss"] == approx(10 / 3)


def test_only_the_right_option_mends_the_targets_shape():
    (question,) = questions("mending-the-shape", 1)
    out, y = torch.tensor([[1.0], [2.0], [4.0]]), torch.tensor([1.0, 3.0, 7.0])
    for option in question.parts[0].options:
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            loss = run(f"loss = nn.MSELoss()(out, {option.text})", out=out, y=y)["loss"]
        is_right = option.text == right_option(question)
        assert loss == approx(10 / 3 if is_right else 86 / 9)
        assert bool(warned) != is_right
