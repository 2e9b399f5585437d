"""PyTorch's numbers, as the text that a problem file would hold."""

from typing import Any

import numpy as np

from backprop_tutor.banks.problems.schema import LARGEST_PASS
from backprop_tutor.banks.pytorch.hooks import refuse_hooks
from backprop_tutor.errors import TutorError


def as_tensor(torch: Any, numbers: Any, name: str) -> Any:
    if isinstance(numbers, torch.Tensor):
        refuse_hooks(numbers, name)
        return numbers.detach()
    try:
        # By way of numpy, Python's floats keep all their digits.
        return torch.from_numpy(np.array(numbers))
    except (TypeError, ValueError, RuntimeError):
        raise TutorError(f"{name} should be a tensor, an array or a list of numbers.") from None


def rows_of(tensor: Any, width: int, name: str) -> list[list[str]]:
    """Each as the shortest text that gives it back, so that a float32 of 0.1 is one tenth."""
    if not 0 < tensor.numel() <= LARGEST_PASS:
        count = f"{tensor.numel():,} numbers"
        raise TutorError(f"{name} has {count}. Use from 1 to {LARGEST_PASS:,} of them.")
    if not tensor.isfinite().all():
        raise TutorError(f"{name} holds nan or inf. Use finite numbers.")
    if str(tensor.dtype) in ("torch.bfloat16", "torch.bool"):
        tensor = tensor.float()
    return [list(map(str, row)) for row in tensor.detach().cpu().numpy().reshape(-1, width)]


def number_text(number: Any) -> str:
    return rows_of(number, 1, "a setting")[0][0] if hasattr(number, "detach") else str(number)


def refuse_options(owner: object, options: dict[str, Any], **usual: Any) -> None:
    for option, value in usual.items():
        given = options.get(option, value)
        if given is not value and (value is None or given != value):
            name = type(owner).__name__
            raise TutorError(f"{name}'s option {option} is not taken. Leave it at {value}.")
