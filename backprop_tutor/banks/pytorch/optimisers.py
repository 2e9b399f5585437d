"""A PyTorch optimiser's first step, as a problem file's update."""

from collections.abc import Sequence
from typing import Any

from backprop_tutor.banks.plain_data import Data
from backprop_tutor.banks.pytorch.hooks import refuse_hooks
from backprop_tutor.banks.pytorch.layers import kind_in
from backprop_tutor.banks.pytorch.tensors import number_text, refuse_options
from backprop_tutor.errors import TutorError

_TAKEN = ("SGD", "RMSprop", "Adam", "AdamW")


def update_fields(torch: Any, optimiser: Any, linears: Sequence[Any]) -> Data:
    name = type(optimiser).__name__
    if kind_in(torch.optim, optimiser) not in _TAKEN:
        raise TutorError(f"The optimiser {name} is not taken. Use one of {', '.join(_TAKEN)}.")
    refuse_hooks(optimiser, f"This {name}")
    if any(kept is not None for state in optimiser.state.values() for kept in state.values()):
        raise TutorError(f"This {name} has a memory of earlier steps. Make a new one.")
    first, *others = (_rule(optimiser, group) for group in optimiser.param_groups)
    if any(other != first for other in others):
        raise TutorError(f"This {name}'s parameter groups differ. Give them the same settings.")
    held = (p for group in optimiser.param_groups for p in group["params"])
    moving = {id(parameter) for parameter in held if parameter.requires_grad}
    biases_move = {id(linear.bias) in moving for linear in linears if linear.bias is not None}
    if len(biases_move) > 1 or any(id(linear.weight) not in moving for linear in linears):
        raise TutorError(
            f"This {name} does not move all of the model's parameters. "
            "Give it model.parameters(), with none frozen."
        )
    return first | {"freeze_biases": False in biases_move}


def _rule(optimiser: Any, group: dict[str, Any]) -> Data:
    kind = type(optimiser).__name__
    is_decoupled = kind == "AdamW" or group.get("decoupled_weight_decay")
    refuse_options(optimiser, group, maximize=False, amsgrad=False, centered=False, dampening=0)
    if not is_decoupled:
        refuse_options(optimiser, group, weight_decay=0)
    settings = {"rate": group["lr"]}
    if kind == "SGD":
        rule = "nesterov" if group["nesterov"] else "momentum" if group["momentum"] else "gd"
        settings["momentum"] = group["momentum"]
    elif kind == "RMSprop":
        refuse_options(optimiser, group, momentum=0)
        rule = "rmsprop"
        settings |= {"decay": group["alpha"], "epsilon": group["eps"]}
    else:
        rule = "adamw" if is_decoupled else "adam"
        settings |= zip(("beta1", "beta2", "epsilon"), (*group["betas"], group["eps"]), strict=True)
        settings |= {"weight_decay": group["weight_decay"]} if is_decoupled else {}
    return {"rule": rule} | {name: number_text(value) for name, value in settings.items()}
