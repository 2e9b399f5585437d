"""The bugs that a training loop can have, and what each one does."""

from dataclasses import dataclass

from backprop_tutor.questions.parts import Option
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.topics.pytorch_loop.lines import (
    BACKWARD_MOVES_WEIGHTS,
    GRADIENT_REPLACED,
    GRADIENTS_ADD,
    ONLY_GRADIENTS,
    WEIGHTS_STAY,
    ZERO_GRAD_RESETS_WEIGHTS,
)

DAMAGE = "what a loop does to the numbers"

ERROR_EXPECTED = Mistake("error-expected", "expected PyTorch to stop with an error")
BUG_IMAGINED = Mistake("bug-imagined", "found a bug in a part of the loop that is sound")


@dataclass(frozen=True)
class Bug:
    missed: Mistake
    fault: str
    """What is wrong, as an option."""
    why: str
    effect: str
    """What running the loop does, as an option."""
    false_effects: tuple[Option, ...]


def _an_error(text: str, says: str) -> Option:
    return Option(text, ERROR_EXPECTED, says)


_FROZEN = "It runs with no error, but the weights never change."
_OWN_GRADIENT = "Each step uses its own batch's gradient and no other."
_PILED_UP = "Each step uses the sum of all the gradients so far."

NO_ZERO_GRAD = Bug(
    Mistake("no-zero-grad", "overlooked a missing zero_grad()"),
    "The old gradients are never cleared.",
    f"There is no zero_grad(). {GRADIENTS_ADD}",
    _PILED_UP,
    (
        Option(_OWN_GRADIENT, GRADIENT_REPLACED, GRADIENTS_ADD),
        Option(
            "Each step uses the first batch's gradient over again.",
            Mistake("gradient-stuck", "had backward() leave a filled .grad alone"),
            GRADIENTS_ADD,
        ),
        _an_error("The second backward() stops with an error.", GRADIENTS_ADD),
    ),
)

WIPED = Bug(
    Mistake("zero-grad-before-step", "overlooked a zero_grad() between backward() and step()"),
    "The gradients are cleared before step() uses them.",
    "zero_grad() comes between backward() and step(), so step() finds no gradient to use.",
    _FROZEN,
    (
        Option(
            "It runs with no error, but every weight becomes 0.",
            ZERO_GRAD_RESETS_WEIGHTS,
            ONLY_GRADIENTS,
        ),
        Option(
            "It trains, since backward() has already moved the weights.",
            BACKWARD_MOVES_WEIGHTS,
            WEIGHTS_STAY,
        ),
        _an_error(
            "step() stops with an error, as it has no gradients.",
            "step() quietly skips any weight that has no gradient.",
        ),
    ),
)

NO_STEP = Bug(
    Mistake("no-step", "overlooked a missing step()"),
    "The optimiser is never told to take a step.",
    f"There is no step(). {WEIGHTS_STAY}",
    _FROZEN,
    (
        Option(
            "It trains, since backward() moves the weights itself.",
            BACKWARD_MOVES_WEIGHTS,
            WEIGHTS_STAY,
        ),
        Option(
            "It runs with no error, but every weight becomes 0.",
            ZERO_GRAD_RESETS_WEIGHTS,
            ONLY_GRADIENTS,
        ),
        _an_error(
            "It stops with an error, as the gradients were never used.",
            "Nothing checks that a gradient gets used.",
        ),
    ),
)

BROADCAST = "Broadcasting pairs every output in a column with every target in a flat list."
TARGET_SHAPE = Bug(
    Mistake("target-shape", "overlooked an output and a target of different shapes"),
    "y's shape does not suit the loss.",
    f"MSELoss needs y shaped like the output, as y.reshape(-1, 1) is. {BROADCAST}",
    "It warns, then pulls each output towards the batch's mean target.",
    (
        Option(
            "It warns, but still pulls each output towards its own target.",
            Mistake("broadcast-harmless", "took broadcasting in the loss to be harmless"),
            BROADCAST,
        ),
        _an_error(
            "The loss stops with an error, as the two shapes are different.",
            f"It only warns. {BROADCAST}",
        ),
        Option(
            "It warns, then trains on just the first example of every batch.",
            Mistake("broadcast-truncates", "had broadcasting drop examples"),
            BROADCAST,
        ),
    ),
)

_SQUASHED = (
    "CrossEntropyLoss applies softmax itself. A second one on numbers from 0 to 1 can never give "
    "a probability near 1."
)
SOFTMAX_TWICE = Bug(
    Mistake("softmax-before-loss", "overlooked a softmax before CrossEntropyLoss"),
    "Softmax ends up being applied twice.",
    _SQUASHED,
    "It runs, but the loss can never get near 0.",
    (
        Option(
            "It gives the same loss, as a second softmax does nothing.",
            Mistake("second-softmax-harmless", "took a second softmax to change nothing"),
            _SQUASHED,
        ),
        _an_error(
            "The loss stops with an error, as it wants logits.",
            "The loss cannot tell probabilities from logits, so it takes them.",
        ),
        Option(
            "It runs, but no gradient gets back to the weights.",
            Mistake("softmax-blocks", "took softmax to block the gradient"),
            "Softmax has slopes like any other step, so the weights do move.",
        ),
    ),
)

_NOTHING_TO_CLIP = "Clipping changes the gradients stored at that moment, and none is stored yet."
EARLY_CLIP = Bug(
    Mistake("early-clip-missed", "overlooked clipping that comes before backward()"),
    "Clipping comes at the wrong point.",
    f"Clipping belongs between backward() and step(). {_NOTHING_TO_CLIP}",
    "It runs, but every step uses an unclipped gradient.",
    (
        Option(
            "It runs, and backward() keeps to the limit that was set.",
            Mistake("clip-as-setting", "took clipping for a setting that lasts"),
            _NOTHING_TO_CLIP,
        ),
        Option(
            "It runs, but clips the weights and not their gradients.",
            Mistake("clip-on-weights", "had clipping change the weights"),
            _NOTHING_TO_CLIP,
        ),
        _an_error(
            "Clipping stops with an error, as there is no gradient.",
            "clip_grad_norm_ quietly skips any weight that has no gradient.",
        ),
    ),
)

_LIVE = "state_dict() hands over the model's own live weights, which go on changing as it trains."
NO_COPY = Bug(
    Mistake("best-not-copied", "overlooked best weights kept without a copy"),
    "The best weights are not safely kept.",
    f"{_LIVE} deepcopy(model.state_dict()) keeps them as they were.",
    "The model ends with its last weights, best or not.",
    (
        Option(
            "The model ends with its best weights, last or not.",
            Mistake("state-dict-as-copy", "took state_dict() for a copy"),
            _LIVE,
        ),
        Option(
            "The model ends with the weights that it started from.",
            Mistake("state-dict-as-start", "took state_dict() for the starting weights"),
            _LIVE,
        ),
        _an_error("The last line stops with an error, as best is out of date.", _LIVE),
    ),
)

_ANY_OF_THREE = "zero_grad() works before the forward pass, before backward() or after step()."
NO_BUG = Bug(
    BUG_IMAGINED,
    "Nothing is wrong with this loop.",
    f"Every line is there, in an order that works. {_ANY_OF_THREE}",
    _OWN_GRADIENT,
    (
        Option(_PILED_UP, BUG_IMAGINED, "zero_grad() runs between one backward() and the next."),
        Option(_FROZEN, BUG_IMAGINED, "The gradients are still there when step() runs."),
        _an_error(
            "The second backward() stops with an error.",
            "Each round makes a new loss, with a backward pass of its own.",
        ),
    ),
)

LATE_ZERO_GRAD = Option(
    "zero_grad() only works as the loop's first line.",
    Mistake("zero-grad-only-first", "took zero_grad() to work only on the first line"),
    _ANY_OF_THREE,
)
SOFTMAX_WANTED = Option(
    "The loss needs probabilities, and is not given them.",
    Mistake("softmax-wanted", "gave CrossEntropyLoss probabilities instead of logits"),
    "CrossEntropyLoss takes raw logits, and applies softmax itself.",
)
