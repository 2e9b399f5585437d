"""Generated training loops, each with one bug or none, for the student to check."""

from collections.abc import Callable
from dataclasses import dataclass

from backprop_tutor.questions.figures import Code
from backprop_tutor.questions.parts import ChoicePart, Option
from backprop_tutor.questions.question import Question
from backprop_tutor.topics.pytorch_loop import bugs
from backprop_tutor.topics.pytorch_loop.bugs import BUG_IMAGINED, Bug
from backprop_tutor.topics.pytorch_loop.lines import (
    CLEARS_FIRST,
    CLEARS_LAST,
    CLEARS_MIDWAY,
    Order,
    Role,
    indented,
    spelt_lines,
)
from backprop_tutor.topics.random_draws import Draw

SKILL = "finding bugs in a loop"

_CLIPPED_OWN = "Each step uses its own batch's gradient, clipped."
_SILENT = "Nothing stops with an error, which is why this bug is so easy to miss."


def order_with(draw: Draw, bug: Bug, *, clips: bool) -> Order:
    """The body of a loop that has this bug and no other."""
    # With no step(), a zero_grad() after backward() would look like a second bug.
    places = (CLEARS_FIRST, CLEARS_MIDWAY, *([] if bug is bugs.NO_STEP else [CLEARS_LAST]))
    order: list[Role] = list(draw.one_of(*places))
    if clips:
        order.insert(order.index("backward") + (bug is not bugs.EARLY_CLIP), "clip")
    if bug in (bugs.NO_ZERO_GRAD, bugs.WIPED):
        order.remove("clear")
    if bug is bugs.WIPED:
        order.insert(order.index("step"), "clear")
    if bug is bugs.NO_STEP:
        order.remove("step")
    return tuple(order)


def keeping_best(body: list[str], *, copies: bool) -> list[str]:
    kept = "deepcopy(model.state_dict())" if copies else "model.state_dict()"
    check = indented("if is_best_so_far(model):  # by validation loss", [f"best = {kept}"])
    return [*body, *check]


@dataclass(frozen=True)
class _Loop:
    bug: Bug
    order: Order
    classifies: bool
    keeps_best: bool


def _drawn(draw: Draw, loop: _Loop) -> tuple[str, Code]:
    """What the student is told about the loop, and its code."""
    lines, batch = spelt_lines(draw), draw.one_of(16, 32, 64)
    loss_fn = lines["score"].removeprefix("loss = ").partition("(")[0]
    width, target = draw.one_of(3, 4, 10) if loop.classifies else 1, f"({batch},)"
    if loop.bug is bugs.SOFTMAX_TWICE:
        lines["predict"] += ".softmax(dim=1)"
    elif not loop.classifies and loop.bug is not bugs.TARGET_SHAPE:
        cure = draw.one_of("column", "squeeze", "unsqueeze")
        target = f"({batch}, 1)" if cure == "column" else target
        lines["predict"] += ".squeeze(1)" if cure == "squeeze" else ""
        lines["score"] = lines["score"].replace(
            " y)", " y.unsqueeze(1))" if cure == "unsqueeze" else " y)"
        )
    code = indented("for x, y in loader:", [lines[role] for role in loop.order])
    if loop.keeps_best:
        epoch = keeping_best(code, copies=loop.bug is not bugs.NO_COPY)
        code = [*indented("for epoch in range(20):", epoch), "model.load_state_dict(best)"]
    loss, gives, holds = (
        ("CrossEntropyLoss", "logits", "class numbers")
        if loop.classifies
        else ("MSELoss", "predictions", "targets")
    )
    text = (
        f"{loss_fn} is nn.{loss}(). The model gives {gives} of shape ({batch}, {width}), and y "
        f"holds {holds}, with shape {target}."
    )
    return text, Code("\n".join(code))


def _false_faults(loop: _Loop) -> list[Option]:
    """Faults that the loop could have had, the most tempting first."""

    def sound(bug: Bug, says: str) -> list[Option]:
        return [] if bug is loop.bug else [Option(bug.fault, BUG_IMAGINED, says)]

    options = []
    if loop.keeps_best:
        options += sound(bugs.NO_COPY, "deepcopy makes a copy that later training cannot change.")
    if "clip" in loop.order:
        options += sound(bugs.EARLY_CLIP, "It comes after backward() and before step(), rightly.")
    if "clear" in loop.order[1:] and loop.bug is not bugs.WIPED:
        options.append(bugs.LATE_ZERO_GRAD)
    if loop.classifies:
        options += sound(bugs.SOFTMAX_TWICE, "The only softmax is the one inside the loss.")
        options += [] if loop.bug is bugs.SOFTMAX_TWICE else [bugs.SOFTMAX_WANTED]
        options += sound(bugs.TARGET_SHAPE, "CrossEntropyLoss wants a flat list of class numbers.")
    else:
        options += sound(bugs.TARGET_SHAPE, "The two things that reach the loss have one shape.")
    options += sound(bugs.NO_ZERO_GRAD, "zero_grad() clears them in every round.")
    if loop.bug is not bugs.NO_STEP:
        options += sound(bugs.WIPED, "No zero_grad() comes between backward() and step().")
    return options + sound(bugs.NO_STEP, "step() is called in every round.")


def _fault(draw: Draw, loop: _Loop) -> ChoicePart:
    bug = loop.bug
    missed = [] if bug is bugs.NO_BUG else [Option(bugs.NO_BUG.fault, bug.missed, bug.why)]
    tempting, *others = _false_faults(loop)
    effect = bug.effect[0].lower() + bug.effect[1:]
    return draw.choice(
        "fault",
        "What is wrong with this loop, if anything?",
        bug.fault,
        *missed,
        tempting,
        *draw.random.sample(others, 2 - len(missed)),
        why=bug.why if bug is bugs.NO_BUG else f"{bug.why} As the code stands, {effect}",
        hint="Follow one batch through, and ask what each line has to work on when it runs.",
        skill=SKILL,
    )


def _effect(draw: Draw, loop: _Loop) -> ChoicePart:
    bug = loop.bug
    return draw.choice(
        "effect",
        "This loop may have a bug. What happens when it runs?",
        _CLIPPED_OWN if bug is bugs.NO_BUG and "clip" in loop.order else bug.effect,
        *bug.false_effects,
        why=bug.why if bug is bugs.NO_BUG else f"{bug.why} {_SILENT}",
        hint="PyTorch does just what each line says, and does not check that it makes sense.",
        skill=SKILL,
    )


def _loop(draw: Draw, bug: Bug, *, clips: bool = False, keeps_best: bool = False) -> _Loop:
    classifies = bug is bugs.SOFTMAX_TWICE or (
        bug is not bugs.TARGET_SHAPE and draw.one_of(True, False)
    )
    return _Loop(bug, order_with(draw, bug, clips=clips), classifies, keeps_best)


def _short_loop(draw: Draw) -> _Loop:
    bug = draw.one_of(bugs.NO_ZERO_GRAD, bugs.WIPED, bugs.NO_STEP, bugs.TARGET_SHAPE, bugs.NO_BUG)
    return _loop(draw, bug)


def _long_loop(draw: Draw) -> _Loop:
    """It either clips or keeps its best weights."""
    seen_before = draw.one_of(bugs.TARGET_SHAPE, bugs.NO_BUG, bugs.NO_BUG)
    bug = draw.one_of(bugs.EARLY_CLIP, bugs.NO_COPY, bugs.SOFTMAX_TWICE, seen_before)
    clips = bug is bugs.EARLY_CLIP or (bug is not bugs.NO_COPY and draw.one_of(True, False))
    return _loop(draw, bug, clips=clips, keeps_best=not clips)


def _asking(draw: Draw, loop: _Loop, part: Callable[[Draw, _Loop], ChoicePart]) -> Question:
    """Never both parts: on paper, the options for the effect would give the fault away."""
    text, code = _drawn(draw, loop)
    return Question(text, (part(draw, loop),), figures=(code,))


def find_the_bug(draw: Draw) -> Question:
    return _asking(draw, _short_loop(draw), _fault)


def predict_a_run(draw: Draw) -> Question:
    return _asking(draw, _short_loop(draw), _effect)


def find_the_hidden_bug(draw: Draw) -> Question:
    return _asking(draw, _long_loop(draw), _fault)


def predict_a_longer_run(draw: Draw) -> Question:
    return _asking(draw, _long_loop(draw), _effect)
