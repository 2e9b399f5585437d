from backprop_tutor.solver.losses.criterion import Criterion
from backprop_tutor.solver.losses.cross_entropy import CrossEntropy
from backprop_tutor.solver.losses.hinge import Hinge
from backprop_tutor.solver.losses.residuals import Absolute, Squared
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.problems import Loss

_CRITERIA: dict[Loss, type[Criterion]] = {
    "squared": Squared,
    "half-squared": Squared,
    "absolute": Absolute,
    "cross-entropy": CrossEntropy,
    "hinge": Hinge,
}


def criterion_of(layout: Layout) -> Criterion:
    return _CRITERIA[layout.loss](layout)
