from itertools import product
from math import prod

from pytest import approx

from backprop_tutor.marking.attempt import Attempt
from tests.support import of_kind
from tests.topics.reading import keys, named_mistakes, number_row, plotted, right_option, stated


def drawn(level, kind):
    return of_kind("overfitting", level, kind, 40)


def stop_early(losses, patience, *, resets=True):
    """The epoch kept and the last epoch run."""
    best, misses = 1, 0
    for epoch, loss in enumerate(losses[1:], 2):
        if loss < losses[best - 1]:
            best, misses = epoch, 0 if resets else misses
        else:
            misses += 1
        if misses == patience:
            return best, epoch
    raise AssertionError("the run never stops")


def test_the_epoch_to_keep_has_the_one_lowest_validation_loss():
    for question in drawn(1, "best-epoch"):
        validation, training = number_row(question, "validation"), number_row(question, "training")
        lowest = [epoch for epoch, loss in enumerate(validation, 1) if loss == min(validation)]
        assert keys(question) == lowest
        by_training = training.index(min(training)) + 1
        assert named_mistakes(question, "best_epoch", by_training) == ["best-by-training-loss"]


def test_the_plot_matches_the_table_and_validation_is_always_the_upper_curve():
    for question in drawn(2, "stop-with-patience"):
        upper, lower = ([y for _, y in points] for points in plotted(question).values())
        assert upper == number_row(question, "validation")
        assert lower == number_row(question, "training")
        assert all(above > below + 9 for above, below in zip(upper, lower, strict=True))


def test_the_cure_fits_the_plotted_validation_curve():
    for question in drawn(1, "read-the-curves"):
        losses = [y for _, y in plotted(question)["validation"]]
        row = (max(losses) - plotted(question)["training"][-1][1]) / 9
        rose, falls = losses[-1] - min(losses), losses[len(losses) * 2 // 3] - losses[-1]
        cures = {"Going": rose > 2 * row, "Training": falls > row, "Neither": abs(falls) < row / 20}
        assert [cure for cure, fits in cures.items() if fits] == right_option(question).split()[:1]


def test_patience_stops_where_a_training_loop_would_and_each_slip_is_named():
    for question in drawn(2, "stop-with-patience"):
        losses, patience = number_row(question, "validation"), stated(question.text, "once #")
        best, last = stop_early(losses, patience)
        assert keys(question) == [stop_early(losses, 1)[1], best, last]
        assert "stopping-epoch-kept" in named_mistakes(question, "best_epoch", last)
        _, too_soon = stop_early(losses, patience, resets=False)
        assert "patience-never-reset" in named_mistakes(question, "last_epoch", too_soon)


def test_the_two_meanings_of_early_stopping_differ_and_both_miss_the_late_dip():
    for question in drawn(3, "two-stopping-rules"):
        losses = number_row(question, "validation")
        before_rise, _ = stop_early(losses, 1)
        best, last = stop_early(losses, stated(question.text, "once #"))
        assert keys(question) == [before_rise, best, last]
        dip = losses.index(min(losses)) + 1
        assert before_rise < best < last < dip
        assert "unseen-epoch-kept" in named_mistakes(question, "best_epoch", dip)


def test_there_are_always_more_parameters_than_examples():
    for question in drawn(2, "parameters-against-data"):
        inputs, units, examples = (
            stated(question.text, f"# {word}") for word in ("inputs", "units", "examples")
        )
        hidden, output = inputs * units + units, units + 1
        assert keys(question) == approx([hidden, output, (hidden + output) / examples])
        assert hidden + output > examples


def test_a_parameter_formula_is_accepted_multiplied_out():
    question = drawn(3, "count-a-deep-network")[0]
    attempt, part = Attempt(question), question.parts[0]
    assert attempt.mark(part, "pK + K + KL + L + LC + C").verdict == "correct"
    assert attempt.mark(part, "pK + KL + LC").mistakes == ["biases-uncounted"]


def test_each_dropout_convention_gives_its_average_training_output_at_test_time():
    for question in drawn(3, "two-conventions"):
        given, p = question.working, stated(question.text, "p = #")
        terms = [float(given[f"w{unit}"] * given[f"A{unit}"]) for unit in (1, 2, 3)]
        average = sum(
            prod(1 - p if kept else p for kept in mask)
            * sum(term for term, kept in zip(terms, mask, strict=True) if kept)
            for mask in product((False, True), repeat=3)
        )
        assert keys(question)[1:] == approx([average / (1 - p), average])


def test_giving_one_modes_output_for_the_other_is_named():
    for question in drawn(2, "train-then-test"):
        *_, training, test = keys(question)
        assert "dropped-at-test" in named_mistakes(question, "test_output", training)
        all_scaled = test / (1 - stated(question.text, "p = #"))
        assert "dropped-unit-kept" in named_mistakes(question, "training_output", all_scaled)
