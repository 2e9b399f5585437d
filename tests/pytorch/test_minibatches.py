from types import SimpleNamespace

import pytest

from tests.support import of_kind
from tests.topics.reading import keys, stated

torch = pytest.importorskip("torch")
DataLoader = torch.utils.data.DataLoader


def test_the_lessons_example_has_forty_steps_or_thirty_nine():
    assert [len(batch) for batch in DataLoader(range(1257), batch_size=32)] == [32] * 39 + [9]
    assert len(list(DataLoader(range(1257), batch_size=32, drop_last=True))) == 39


def test_counts_with_and_without_drop_last_match_a_data_loader():
    for question in of_kind("minibatches", 2, "count-a-run", 30):
        data = range(int(stated(question.text, "# training examples")))
        size, epochs = int(stated(question.text, "of #")), stated(question.text, "# epochs")
        kept, full = (list(DataLoader(data, size, drop_last=drops)) for drops in (False, True))
        assert keys(question) == [len(kept), len(kept[-1]), epochs * len(kept), epochs * len(full)]


def run(source, count):
    """The steps that the code takes, and the examples that its model sees."""
    model, steps, seen = torch.nn.Linear(1, 1), [], []
    model.register_forward_hook(lambda _, inputs, output: seen.append(len(output)))
    names = {
        "DataLoader": DataLoader,
        "data": [(torch.ones(1), torch.ones(1))] * count,
        "model": model,
        "loss_fn": torch.nn.MSELoss(),
        "optimiser": SimpleNamespace(zero_grad=model.zero_grad, step=lambda: steps.append(1)),
    }
    exec(source, names)
    return len(steps), sum(seen) / (names["epoch"] + 1)


def test_the_code_shown_takes_as_many_steps_as_the_key_says():
    questions = of_kind("minibatches", 3, "read-the-loader", 12)
    assert len({"drop_last" in question.figures[0].source for question in questions}) == 2
    for question in questions:
        count = int(stated(question.text, "# examples"))
        assert keys(question) == list(run(question.figures[0].source, count))
