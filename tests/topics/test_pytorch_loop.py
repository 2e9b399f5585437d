import re

from pytest import approx

from backprop_tutor.questions.parts import letters
from tests.topics.reading import draws, keys_by_name, marked


def marked_order(question, *pieces):
    lines = question.parts[0].lines
    order = [next(at for at, line in enumerate(lines) if piece in line) for piece in pieces]
    return marked(question, "order", letters(order))


def test_zero_grad_is_accepted_in_each_of_its_right_places():
    rest = ["model(x)", "loss =", "backward", "step"]
    for question in draws("pytorch-loop", "order-the-lines", 6):
        marks = [marked_order(question, *rest[:at], "zero_grad", *rest[at:]) for at in range(5)]
        assert [mark.verdict for mark in marks] == [*["correct"] * 3, "wrong", "correct"]
        assert list(marks[3].mistakes) == ["cleared-before-step"]


def test_scaling_a_target_and_undoing_it_agree():
    for question in draws("pytorch-loop", "target-scaling"):
        mean, spread = map(float, re.findall(r"£(\d+)", question.text))
        prompts = " ".join(part.prompt for part in question.parts).replace("−", "-")
        rent, output, loss = map(float, re.findall(r"-?\d+(?:\.\d+)?", prompts))
        scaled, predicted, real_loss = keys_by_name(question).values()
        assert mean + spread * scaled == approx(rent)
        assert (predicted - mean) / spread == approx(output)
        missed_by = mean + spread * (output + loss**0.5) - predicted
        assert real_loss == approx(missed_by**2)


def test_no_option_is_offered_twice():
    debugging = ("find-the-bug", "find-the-hidden-bug", "predict-a-run", "predict-a-longer-run")
    for kind in ("what-a-line-does", "loss-and-shape", *debugging):
        for question in draws("pytorch-loop", kind, 60):
            for part in question.parts:
                assert len({option.text for option in part.options}) == len(part.options) > 2
