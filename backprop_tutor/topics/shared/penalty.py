"""One weight w and one bias b under the ridge penalty: R = L + λw², where L is the data's loss."""

from backprop_tutor.notation.formula import Name
from backprop_tutor.solver.backward import local_slopes
from backprop_tutor.solver.slips.penalty import penalised_bias_slip, penalty_slips
from backprop_tutor.solver.steps import step
from backprop_tutor.topics.shared.descent import plain_descent

# At 1 or ±2, two of λw, λw², 2λw and −2λw are equal, and the slips could not be told apart.
PENALISED_WEIGHTS = (-5, -4, -3, -1.5, -0.5, 0.5, 1.5, 3, 4, 5)
DATA_GRADIENTS = (-6, -4, -3, -2, 2, 3, 4, 6)


_PENALTY = step("penalty", "lambda*w^2", "the penalty", "")


PENALISED_STEP = (
    step(
        "dR/dw",
        Name("dL/dw") + local_slopes(_PENALTY, {"w"})["w"],
        "the weight's gradient with the penalty",
        "The penalty {@lambda}{@w}² adds its own slope, 2{@lambda}{@w}, to the gradient from the "
        "data.",
        *penalty_slips(Name("dL/dw"), "w"),
    ),
    step(
        "dR/db",
        "`dL/db`",
        "the bias's gradient",
        "The bias is not in the penalty, so its gradient comes from the data alone.",
        penalised_bias_slip(Name("dL/db"), "b"),
    ),
    *plain_descent(lambda name: f"dR/d{name}"),
)
