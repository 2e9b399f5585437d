from itertools import pairwise
from xml.etree import ElementTree

import pytest

from backprop_tutor.exports.pictures.plot_picture import plot_picture
from backprop_tutor.exports.statement import diagram, rules
from backprop_tutor.questions.figures import Plot, series
from tests.exports.support import samples
from tests.support import questions_from


def drawn(picture, tag):
    return ElementTree.fromstring(picture.svg).findall(f"{{*}}{tag}")


def words_in(picture):
    return ["".join(text.itertext()) for text in drawn(picture, "text")]


def network(*sizes):
    layers = [
        {"weights": [[1] * sources] * units, "activation": "tanh"}
        for sources, units in pairwise(sizes)
    ]
    problem = {"kind": "network", "layers": layers, "x": [[1] * sizes[0]], "y": [[1] * sizes[-1]]}
    return questions_from(f"questions: [{{problem: {problem}, parts: [R]}}]")[0]


def test_the_small_network_names_all_seven_parameters():
    words = words_in(diagram(samples("backprop")[0]))
    assert {"w11", "w21", "+ w10", "+ w20", "β1", "β2", "+ β0", "x", "A1", "A2", "f"} <= set(words)


def test_a_network_has_a_circle_for_each_unit_and_a_line_for_each_weight():
    picture = diagram(network(2, 4, 3))
    assert (len(drawn(picture, "circle")), len(drawn(picture, "polyline"))) == (9, 20)


def test_a_long_layer_is_cut_short_and_a_deep_network_is_put_in_words():
    words = words_in(diagram(network(20, 2)))
    assert "x20" in words and "x10" not in words
    deep = network(*[1] * 12)
    assert diagram(deep) is None and "1–1 network: tanh in every layer." in rules(deep)


def test_a_graph_has_a_box_for_each_name_and_an_arrow_for_each_use():
    picture = diagram(samples("written")[3])
    boxes = drawn(picture, "rect")[1:]
    assert len({(box.get("x"), box.get("y")) for box in boxes}) == 7
    assert len(drawn(picture, "path")) == 10


def test_a_point_is_plotted_against_its_ticks():
    curve, spot = series("loss", [(0, -10), (8, 30)]), series("P", [(2, 20)], joined=False)
    picture = plot_picture(Plot("epoch", "loss", (curve, spot)))
    ticks = dict(zip(words_in(picture), drawn(picture, "text"), strict=True))
    (dot,) = drawn(picture, "circle")
    assert dot.get("cx") == ticks["2"].get("x")
    assert float(dot.get("cy")) == pytest.approx(float(ticks["20"].get("y")), abs=4)
    assert "P" in ticks


@pytest.mark.parametrize(
    "points",
    [[(1, 1)], [(0, 0), (0, 0)], [(0, 1e-300), (1, 2e-300)], [(-1e100, 1), (1e100, 1.0001)]],
)
def test_any_range_stays_inside_the_picture(points):
    picture = plot_picture(Plot("", "", (series("dots", points, joined=False),)))
    for dot in drawn(picture, "circle"):
        assert 0 < float(dot.get("cx")) < picture.width and 0 < float(dot.get("cy")) < 280
