import pytest
from pytest import approx

from tests.support import of_kind
from tests.topics.reading import given, keys, stated

torch = pytest.importorskip("torch")


def dropping_only(unit, question):
    """What nn.Dropout passes on in training and at test time, and the outgoing weights."""
    activations, weights = (
        torch.tensor(values, dtype=torch.float64) for values in given(question).values()
    )
    torch.manual_seed(0)
    dropout = torch.nn.Dropout(stated(question.text, "p = #"))
    tries = dropout(activations.repeat(1000, 1))
    wanted = torch.arange(1, 4) == unit
    return tries[((tries == 0) == wanted).all(1)][0], dropout.eval()(activations), weights


def test_a_kept_unit_is_scaled_as_in_pytorch_and_its_average_is_unchanged():
    torch.manual_seed(0)
    for question in of_kind("overfitting", 1, "scale-a-unit", 20):
        p, value = stated(question.text, "p = #"), stated(question.text, "A = #")
        passed = torch.nn.Dropout(p)(torch.full((20_000,), value))
        assert passed.unique().tolist() == approx([0, *keys(question)])
        assert (passed == 0).float().mean().item() == approx(p, abs=0.02)
        assert passed.mean().item() == approx(value, rel=0.05)


def test_training_and_test_outputs_match_pytorch():
    for question in of_kind("overfitting", 2, "train-then-test", 20):
        training, test, weights = dropping_only(stated(question.text, "only unit #"), question)
        outputs = [(training @ weights).item(), (test @ weights).item()]
        assert keys(question) == approx([*training[training != 0].tolist(), *outputs])
    for question in of_kind("overfitting", 3, "two-conventions", 20):
        unit = stated(question.text, "only unit #")
        training, test, weights = dropping_only(unit, question)
        assert keys(question)[:2] == approx([(training @ weights).item(), (test @ weights).item()])


def test_dropout_starts_on_and_eval_stops_it_but_no_grad_does_not():
    torch.manual_seed(0)
    model, x = torch.nn.Sequential(torch.nn.Dropout(0.5), torch.nn.Linear(50, 1)), torch.ones(50)
    assert model(x) != model(x)
    with torch.no_grad():
        assert model(x) != model(x)
        assert not model(x).requires_grad
    model.eval()
    assert model(x) == model(x)


def count(*sizes):
    layers = (torch.nn.Linear(int(sizes[at]), int(size)) for at, size in enumerate(sizes[1:]))
    return sum(tensor.numel() for tensor in torch.nn.Sequential(*layers).parameters())


def test_parameter_counts_match_pytorch():
    for question in of_kind("overfitting", 1, "count-one-layer", 20):
        sizes = stated(question.text, "# inputs"), stated(question.text, "# units")
        assert keys(question) == [count(*sizes)]
    for question in of_kind("overfitting", 3, "count-a-deep-network", 20):
        sizes = (given(question)[letter] for letter in "pKLC")
        assert keys(question) == [count(*sizes)]
