"""The slips in a gradient under the ridge penalty λw²."""

from collections.abc import Iterator

from backprop_tutor.notation.formula import Formula, Name, call
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Slip

LAMBDA = Name("lambda")


def penalty_slips(from_data: Formula, weight: str) -> Iterator[Slip]:
    w = Name(weight)
    says = (
        "The slope of {@lambda}{@w}² is 2{@lambda}{@w}, and it is added. Here {lambda=} and "
        f"{{{weight}=}}."
    )
    yield mistakes.RIDGE_OMITTED.slip(from_data, says)
    yield mistakes.RIDGE_TWO_DROPPED.slip(from_data + LAMBDA * w, says)
    yield mistakes.RIDGE_VALUE.slip(from_data + LAMBDA * w**2, says)
    yield mistakes.RIDGE_SUBTRACTED.slip(from_data - 2 * LAMBDA * w, says)
    yield mistakes.RIDGE_SIGN_LOST.slip(from_data + 2 * LAMBDA * call("abs", w), says)
    yield mistakes.LASSO_FOR_RIDGE.slip(from_data + LAMBDA * call("sign", w), says)


def penalised_bias_slip(from_data: Formula, bias: str) -> Slip:
    says = "The penalty counts weights only, so a bias's gradient has no {@lambda} term."
    return mistakes.BIAS_PENALISED.slip(from_data + 2 * LAMBDA * Name(bias), says)
