from backprop_tutor.notation.course_notation import USUAL
from tests.support import of_kind
from tests.topics.small_floats import (
    PARAMETERS,
    FloatNetwork,
    assert_keys_match,
    givens,
    key,
    near,
    right_option,
    slope,
)

EXAMPLES = (1, 2, 3)


def questions(level, kind):
    return of_kind("dead-relu", level, kind, 40)


def checked_state(question, sums):
    assert all(abs(z) > 1e-6 for z in sums)
    on = sum(z > 0 for z in sums)
    state = "is dead" if not on else "on for every" if on == len(sums) else "on for some"
    assert state in right_option(question)
    return state


def test_a_unit_is_dead_only_when_it_is_off_for_every_input():
    seen = set()
    for question in questions(1, "off-or-dead"):
        g = givens(question)
        sums = {f"z_ex{i}": g["b"] + g["w"] * g[f"x_ex{i}"] for i in EXAMPLES}
        assert_keys_match(question, sums)
        seen.add(checked_state(question, sums.values()))
    assert len(seen) == 3


def test_the_right_option_lists_exactly_the_gradients_that_are_zero():
    for question in questions(1, "which-vanish"):
        values = FloatNetwork(question).values()
        assert_keys_match(question, values)
        zero = {name for name in PARAMETERS if abs(values[f"dR/d{name}"]) < 1e-7}
        assert {name for name in PARAMETERS if USUAL.label(name) in right_option(question)} == zero


def test_only_the_examples_that_switch_a_unit_on_train_it():
    seen = set()
    for question in questions(2, "across-examples"):
        network, unit = FloatNetwork(question), question.parts[0].name[1]
        expected, examples, sums = network.values(), network.data, []
        for i, (x, y) in enumerate(examples, 1):
            network.data = [(x, y)]
            sums.append(network.z(network.start, unit, x))
            expected[f"z{unit}_ex{i}"] = sums[-1]
            expected[f"dR/dz{unit}_ex{i}"] = network.gradient(network.start, f"w{unit}0")
        assert_keys_match(question, expected)
        seen.add(checked_state(question, sums))
    assert seen == {"is dead", "on for some"}


def test_the_rise_and_the_edge_each_bring_a_dead_unit_just_to_zero():
    for question in questions(2, "switching-point"):
        g = givens(question)
        sums = [g["b"] + g["w"] * g[f"x_ex{i}"] for i in EXAMPLES]
        assert max(sums) < 0
        assert max(z + key(question, "rise") for z in sums) == near(0)
        assert g["b"] + g["w"] * key(question, "edge") == near(0)


def test_a_later_layers_dead_unit_may_or_may_not_revive_as_its_input_moves():
    seen = set()
    for question in questions(2, "deeper-unit"):
        g = givens(question)
        assert all(g["b"] + g["w"] * g[f"old_A_ex{i}"] < 0 for i in EXAMPLES)
        sums = {f"new_z_ex{i}": g["b"] + g["w"] * g[f"new_A_ex{i}"] for i in EXAMPLES}
        assert_keys_match(question, sums)
        seen.add(checked_state(question, sums.values()))
    assert seen == {"is dead", "on for some"}


def test_a_large_step_kills_a_unit_only_if_the_other_input_is_off_too():
    seen = set()
    for question in questions(3, "large-step"):
        network, unit = FloatNetwork(question), question.parts[0].name[-2]
        there = network.z(network.stepped(network.start), unit, key(question, "x_ex2"))
        expected = network.values() | {f"new_z{unit}_ex2": there}
        assert_keys_match(question, expected)
        seen.add(checked_state(question, [expected[f"new_z{unit}"], there]))
    assert seen == {"is dead", "on for some"}


def test_a_penalty_moves_a_dead_units_weight_and_not_its_bias():
    seen = set()
    for question in questions(3, "under-a-penalty"):
        g = givens(question)
        assert all(g["b"] + g["w"] * g[f"x_ex{i}"] < 0 for i in EXAMPLES)
        gradient = g["lambda"] * slope(lambda w: w * w, g["w"])
        weight = g["w"] - g["eta"] * gradient
        sums = {f"new_z_ex{i}": g["b"] + weight * g[f"x_ex{i}"] for i in EXAMPLES}
        assert_keys_match(question, sums | {"dR/dw": gradient, "new_w": weight})
        seen.add(checked_state(question, sums.values()))
    assert seen == {"is dead", "on for some"}
