import re

import pytest

from tests.topics.reading import draws, keys_by_name

torch = pytest.importorskip("torch")


def test_the_shapes_asked_for_are_pytorchs():
    for question in draws("layers", "batch-shapes", 20):
        names = {"torch": torch, "nn": torch.nn}
        exec(question.figures[0].source, names)
        asked = (re.search(r"[\w.]+\.grad", part.prompt)[0] for part in question.parts)
        weight, bias, x = (eval(name, names) for name in asked)
        assert list(keys_by_name(question).values()) == [
            list(weight.shape),
            bias.numel(),
            list(x.shape),
        ]


def test_linear_finds_w_times_each_row_plus_b():
    layer, x = torch.nn.Linear(3, 2), torch.arange(12.0).reshape(4, 3)
    by_hand = torch.stack([layer.weight @ row + layer.bias for row in x])
    assert torch.allclose(layer(x), by_hand, atol=1e-5)
