"""The shapes of a layer's gradients."""

from backprop_tutor.questions.figures import Code
from backprop_tutor.questions.parts import NumberPart, ask, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw
from backprop_tutor.topics.shared.asking import question

SKILL = "shapes"

SIDES_SWAPPED = Mistake("sides-swapped", "mixed up a layer's inputs and outputs")
BATCH_IN_GRADIENT = Mistake("batch-in-gradient", "kept the batch in a parameter's gradient")

WIDTHS = (3, 4, 5, 6, 7, 10, 12, 20)

_SAME_SHAPE = "A gradient has the same shape as the thing that it belongs to."


def _shape_part(name: str, prompt: str) -> NumberPart:
    shape = vector(f"{name}_shape", [f"{name}_rows", f"{name}_columns"])
    return ask(shape, f"{prompt} Give [rows, columns].", is_count=True)


def _shape_steps(name: str, what: str, rows: str, columns: str, says: str) -> list[Step]:
    sides = (("rows", rows, columns), ("columns", columns, rows))
    return [
        step(
            f"{name}_{side}",
            size,
            f"the count of {side} in {what}",
            _SAME_SHAPE,
            mistakes.TRANSPOSE_MISSED.slip(other, says),
            skill=SKILL,
        )
        for side, size, other in sides
    ]


def shapes(draw: Draw) -> Question:
    inputs, units = draw.random.sample(WIDTHS, 2)
    like_w = "{@dR/dW} is shaped like {@W}: a row for each unit, and a column for each input."
    like_x = (
        "{@dR/dx} = {@W}ᵀ{@delta} has an entry for each of the {inputs} inputs. {@delta} has one "
        "for each unit."
    )
    working = Working.of(
        {"inputs": inputs, "units": units},
        *_shape_steps("gradient", "{@dR/dW}", "units", "inputs", like_w),
        step(
            "entries",
            "inputs",
            "the count of entries in {@dR/dx}",
            _SAME_SHAPE,
            SIDES_SWAPPED.slip("units", like_x),
            skill=SKILL,
        ),
    )
    text = (
        "A layer with {inputs} inputs and {units} units finds `{@z} = {@W}·{@x} + {@b}`, where "
        "{@x} and {@z} are columns. {@R} is the loss, and {@dR/dW} is laid out like {@W}."
    )
    entries = ask("entries", "How many entries does {@dR/dx} have?", is_count=True)
    return question(text, working, _shape_part("gradient", "What shape is {@dR/dW}?"), entries)


def batch_shapes(draw: Draw) -> Question:
    inputs, hidden, outputs = draw.random.sample(WIDTHS, 3)
    batch = draw.one_of(8, 16, 32, 64)
    layer, before, after = draw.one_of(
        ("first", "inputs", "hidden"), ("second", "hidden", "outputs")
    )
    code = (
        f"first, second = nn.Linear({inputs}, {hidden}), nn.Linear({hidden}, {outputs})\n"
        f"x = torch.randn({batch}, {inputs}, requires_grad=True)\n"
        "loss = second(first(x).relu()).square().mean()\n"
        "loss.backward()"
    )
    like_w = "nn.Linear keeps {@W} with a row for each output, and its gradient is shaped the same."
    like_x = "x.grad is shaped like x, with a row for each example."
    summed = "The {batch} examples share the biases, so their gradients are added into one."
    working = Working.of(
        {"inputs": inputs, "hidden": hidden, "outputs": outputs, "batch": batch},
        *_shape_steps("weight", f"{layer}.weight.grad", after, before, like_w),
        *_shape_steps("input", "x.grad", "batch", "inputs", like_x),
        step(
            "entries",
            after,
            f"the count of entries in {layer}.bias.grad",
            _SAME_SHAPE,
            SIDES_SWAPPED.slip(before, "There is one bias for each of the layer's outputs."),
            BATCH_IN_GRADIENT.slip(f"batch * {after}", summed),
            skill=SKILL,
        ),
    )
    return question(
        "nn.Linear(inputs, outputs) finds `{@W}·x + {@b}` for each example, a row of x.",
        working,
        _shape_part("weight", f"What shape is {layer}.weight.grad?"),
        ask("entries", f"How many entries does {layer}.bias.grad have?", is_count=True),
        _shape_part("input", "What shape is x.grad?"),
        figures=[Code(code)],
    )
