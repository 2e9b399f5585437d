"""A PyTorch loss and its targets, as a problem file's fields."""

from typing import Any, NamedTuple

from backprop_tutor.banks.plain_data import Data
from backprop_tutor.banks.pytorch.hooks import refuse_module_hooks
from backprop_tutor.banks.pytorch.layers import TorchLayers, kind_in
from backprop_tutor.banks.pytorch.tensors import number_text, refuse_options, rows_of
from backprop_tutor.errors import TutorError


class _Taken(NamedTuple):
    loss: str
    function: str
    """Its name in torch.nn.functional."""
    endings: dict[str, str] | None = None
    """Each last activation that it can follow, and what the two come to. None allows any."""
    cure: str = ""
    has_classes: bool = False


_FROM_LOGITS = "It applies a {} itself, so end the model with a Linear layer."
_LOSSES = {
    "MSELoss": _Taken("squared", "mse_loss"),
    "L1Loss": _Taken("absolute", "l1_loss"),
    "MultiMarginLoss": _Taken("hinge", "multi_margin_loss", has_classes=True),
    "BCELoss": _Taken(
        "cross-entropy", "binary_cross_entropy", {"sigmoid": "sigmoid"}, "End with a Sigmoid."
    ),
    "BCEWithLogitsLoss": _Taken(
        "cross-entropy",
        "binary_cross_entropy_with_logits",
        {"linear": "sigmoid"},
        _FROM_LOGITS.format("sigmoid"),
    ),
    "CrossEntropyLoss": _Taken(
        "cross-entropy",
        "cross_entropy",
        {"linear": "softmax", "log-softmax": "softmax"},
        _FROM_LOGITS.format("softmax"),
        has_classes=True,
    ),
    "NLLLoss": _Taken(
        "cross-entropy", "nll_loss", {"log-softmax": "softmax"}, "End with a LogSoftmax.", True
    ),
}


def loss_fields(torch: Any, loss_fn: Any, layers: TorchLayers, outputs: Any, y: Any) -> Data:
    """A sigmoid or softmax that the loss applies is moved into the last of the `layers`."""
    module = _as_module(torch, loss_fn)
    name, width = type(module).__name__, len(layers.linears[-1].weight)
    refuse_module_hooks(module, f"The loss {name}")
    taken = _LOSSES[name]
    options = {"weight": None, "pos_weight": None, "label_smoothing": 0, "p": 1}
    given = {option: getattr(module, option, usual) for option, usual in options.items()}
    refuse_options(module, given | vars(module), **options, ignore_index=-100)
    if taken.endings and layers.last in taken.endings:
        layers.last = taken.endings[layers.last]
    elif taken.endings or layers.last == "log-softmax":
        cure = taken.cure or "Use NLLLoss."
        raise TutorError(f"{name} is not taken after a {layers.last} layer. {cure}")
    are_indices = taken.has_classes and not y.is_floating_point()
    if taken.has_classes and (outputs.ndim > 2 or outputs.shape[-1] != width or width == 1):
        raise TutorError(f"{name} needs a row of two or more outputs for each example.")
    if not are_indices:
        y = _matched(torch, y, outputs, name)
    fields: Data = {"y": rows_of(y, 1 if are_indices else width, "y"), "loss": taken.loss}
    try:
        module(outputs, y.to(outputs.device).long() if are_indices else y.to(outputs))
    except (RuntimeError, ValueError, IndexError) as error:
        raise TutorError(f"{name} cannot take this y: {error}") from None
    if taken.loss == "hinge":
        fields["margin"] = number_text(module.margin)
    if module.reduction == "none" or (taken.loss == "hinge" and module.reduction == "sum"):
        raise TutorError(f"{name}'s reduction='{module.reduction}' is not taken. Use 'mean'.")
    return fields | {"reduce": module.reduction}


def _as_module(torch: Any, loss_fn: Any) -> Any:
    for name, taken in _LOSSES.items():
        if loss_fn is getattr(torch.nn.functional, taken.function):
            return getattr(torch.nn, name)()
        if loss_fn is getattr(torch.nn, name):
            raise TutorError(f"loss_fn is the class {name} itself. Give {name}(), with brackets.")
    if kind_in(torch.nn, loss_fn) not in _LOSSES:
        name = getattr(loss_fn, "__name__", type(loss_fn).__name__)
        raise TutorError(f"The loss {name} is not taken. Use one of {', '.join(_LOSSES)}.")
    return loss_fn


def _matched(torch: Any, y: Any, outputs: Any, name: str) -> Any:
    try:
        return torch.broadcast_to(y.squeeze() if y.numel() == 1 else y, outputs.shape)
    except RuntimeError:
        raise TutorError(
            f"y has the shape {tuple(y.shape)}, but the outputs have {tuple(outputs.shape)}, so "
            f"{name} would not match them one to one. Reshape y."
        ) from None
