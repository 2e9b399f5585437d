"""A PyTorch model, its data, its loss and its optimiser, as a problem."""

from importlib import import_module
from typing import Any

from backprop_tutor.banks.plain_data import Data
from backprop_tutor.banks.problems.loading import read_problem
from backprop_tutor.banks.pytorch.hooks import refuse_global_hooks
from backprop_tutor.banks.pytorch.layers import TorchLayers
from backprop_tutor.banks.pytorch.losses import loss_fields
from backprop_tutor.banks.pytorch.optimisers import update_fields
from backprop_tutor.banks.pytorch.tensors import as_tensor, rows_of
from backprop_tutor.banks.reading.faults import FaultyFile, Place
from backprop_tutor.errors import TutorError
from backprop_tutor.solver.problems import Problem


def from_torch(
    model: Any, x: Any, y: Any = None, loss_fn: Any = None, *, optimiser: Any = None
) -> Problem:
    """The problem that an `nn.Sequential` poses. Nothing that is passed in is changed.

    With `x` alone it is a forward pass. `y` and `loss_fn` add the gradients, and `optimiser` its
    first step.
    """
    try:
        torch = import_module("torch")
    except ImportError:
        raise TutorError("from_torch needs PyTorch. Install it with 'pip install torch'.") from None
    if (y is None) != (loss_fn is None) or (optimiser is not None and y is None):
        raise TutorError("Gradients need both y and loss_fn, such as nn.MSELoss(). Give both.")
    refuse_global_hooks()
    layers, x = TorchLayers(torch, model), as_tensor(torch, x, "x")
    outputs = layers.run(x)
    fields: Data = {"layout": "units-by-inputs", "x": rows_of(x, layers.inputs, "x")}
    if y is not None:
        fields |= loss_fields(torch, loss_fn, layers, outputs, as_tensor(torch, y, "y"))
    elif layers.last == "log-softmax":
        raise TutorError("LogSoftmax is taken only with NLLLoss. Give y and that, or use Softmax.")
    if optimiser is not None:
        fields["update"] = update_fields(torch, optimiser, layers.linears)
    try:
        return read_problem(Place("from_torch", fields | {"layers": layers.fields()}))
    except FaultyFile as error:
        raise TutorError("\n".join(fault.message for fault in error.faults)) from None
