"""Refuses hooks, which can make PyTorch's values, gradients or steps differ from the tutor's.

PyTorch has no public way to list them, so this reads the private tables that hold them.
"""

from importlib import import_module
from typing import Any

from backprop_tutor.errors import TutorError

_HOOK_TABLES = {
    "_forward_pre_hooks": "forward pre-hook",
    "_forward_hooks": "forward hook",
    "_backward_pre_hooks": "backward pre-hook",
    "_backward_hooks": "backward hook",
    "_post_accumulate_grad_hooks": "post-accumulate-grad hook",
    "_optimizer_step_pre_hooks": "step pre-hook",
    "_optimizer_step_post_hooks": "step post-hook",
    "_global_forward_pre_hooks": "global forward pre-hook",
    "_global_forward_hooks": "global forward hook",
    "_global_backward_pre_hooks": "global backward pre-hook",
    "_global_backward_hooks": "global backward hook",
    "_global_optimizer_pre_hooks": "global step pre-hook",
    "_global_optimizer_post_hooks": "global step post-hook",
}


def refuse_hooks(owner: object, name: str) -> None:
    """Raises TutorError if a tensor, module or optimiser has a hook that runs in training."""
    for table, kind in _HOOK_TABLES.items():
        for hook in (getattr(owner, table, None) or {}).values():
            hook_name = getattr(hook, "__name__", type(hook).__name__)
            raise TutorError(
                f"{name} has a {kind} ({hook_name}), which may change the results. Remove the hook."
            )


def refuse_module_hooks(module: Any, name: str) -> None:
    """Raises TutorError if the module or one of its own parameters has a hook."""
    refuse_hooks(module, name)
    if "forward" in vars(module):
        raise TutorError(f"{name} has had its forward method replaced. Use an unchanged module.")
    for parameter_name, parameter in module.named_parameters(recurse=False):
        refuse_hooks(parameter, f"The {parameter_name} of {name}")


def refuse_global_hooks() -> None:
    """Raises TutorError if a hook is registered for every module or every optimiser."""
    for home in ("torch.nn.modules.module", "torch.optim.optimizer"):
        refuse_hooks(import_module(home), "PyTorch")
