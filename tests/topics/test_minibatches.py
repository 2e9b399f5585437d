from itertools import product
from statistics import mean, pstdev, pvariance

from pytest import approx

from tests.support import of_kind
from tests.topics.reading import keys, named_mistakes, number_row, plotted, right_option, stated


def drawn(level, kind):
    return of_kind("minibatches", level, kind, 40)


def batch_sizes(question):
    count = int(stated(question.text, "# (?:training )?examples"))
    size = int(stated(question.text, "minibatches of #"))
    return size, [len(range(count)[start : start + size]) for start in range(0, count, size)]


def gradient(question, w, examples):
    """Of the mean loss, by a central difference, which is exact for a parabola."""
    xs, ys = number_row(question, "x"), number_row(question, "y")
    factor = 0.5 if "½" in question.text else 1

    def loss(at):
        return mean(factor * (ys[index] - at * xs[index]) ** 2 for index in examples)

    return (loss(w + 1) - loss(w - 1)) / 2


def test_steps_and_the_last_batch_match_slicing_and_both_miscounts_are_named():
    seen = set()
    for question in drawn(1, "steps-in-an-epoch"):
        size, batches = batch_sizes(question)
        assert keys(question) == [len(batches), batches[-1]]
        full = sum(batches) // size
        seen.update(named_mistakes(question, "steps", full + (batches[-1] == size)))
    assert seen == {"short-batch-forgotten", "empty-batch-counted"}


def test_a_run_counts_every_batch_or_only_the_full_ones():
    for question in drawn(2, "count-a-run"):
        (size, batches), epochs = batch_sizes(question), stated(question.text, "# epochs")
        assert keys(question)[2:] == [epochs * len(batches), epochs * batches.count(size)]
        assert "one-update-per-epoch" in named_mistakes(question, "updates", epochs)


def test_steps_convert_to_whole_epochs():
    for question in drawn(3, "epochs-from-steps"):
        (epochs,), (_, batches) = keys(question), batch_sizes(question)
        assert epochs.is_integer()
        assert epochs * len(batches) == stated(question.text, "# steps")


def test_gradients_are_averaged_once():
    for question in drawn(1, "average-the-gradients"):
        each = [float(question.working[given.name]) for given in question.given]
        w, rate = stated(question.text, "w = #"), stated(question.text, "η = #")
        assert keys(question) == approx([mean(each), w - rate * mean(each)])
        assert named_mistakes(question, "g", sum(each))[0] == "sum-for-mean"
        twice = sum(each) / len(each) ** 2
        assert named_mistakes(question, "g", twice)[0] == "divided-twice"


def test_a_step_on_a_batch_descends_its_mean_loss():
    for question in drawn(2, "step-on-a-batch"):
        w, rate = stated(question.text, "from w = #"), stated(question.text, "η = #")
        batch = range(len(number_row(question, "x")))
        each = [gradient(question, w, [index]) for index in batch]
        whole = gradient(question, w, batch)
        assert keys(question) == approx([*each, whole, w - rate * whole])


def test_the_second_batch_starts_from_the_updated_weight():
    for question in drawn(3, "one-epoch-by-hand"):
        w, rate = stated(question.text, "from w = #"), stated(question.text, "η = #")
        first = w - rate * gradient(question, w, [0, 1])
        assert keys(question) == approx([first, first - rate * gradient(question, first, [2, 3])])
        stale = first - rate * gradient(question, w, [2, 3])
        assert "stale-weight" in named_mistakes(question, "w_t2", stale)


def test_batch_means_are_weighted_by_size():
    for question in drawn(2, "loss-of-an-epoch"):
        sizes, means = number_row(question, "examples"), number_row(question, "mean loss")
        each = [loss for size, loss in zip(sizes, means, strict=True) for _ in range(int(size))]
        assert keys(question) == approx([mean(each)])
        assert named_mistakes(question, "mean", mean(means)) == ["mean-of-batch-means"]


def test_the_plotted_scatter_plainly_shows_the_change_in_batch_size():
    for question in drawn(1, "read-the-noise"):
        values = [y for _, y in plotted(question)["gradient"]]
        ratio = pstdev(values[30:]) / pstdev(values[:30])
        fits = {"larger": ratio < 1 / 3, "smaller": ratio > 3, "as it was": 0.8 < ratio < 1.2}
        (words,) = (words for words, holds in fits.items() if holds)
        assert words in right_option(question)


def test_the_variance_of_a_batch_matches_every_batch_written_out():
    questions = [q for q in drawn(3, "noise-against-cost") if stated(q.text, "B = #") == 4]
    assert questions
    for question in questions:
        spread = stated(question.text, "V = #") ** 0.5
        means = [mean(batch) for batch in product((-spread, spread), repeat=4)]
        variance, deviation, larger = keys(question)
        assert [variance, deviation] == approx([pvariance(means), pstdev(means)])
        gain = stated(question.parts[2].prompt, "k = #")
        assert spread / larger**0.5 == approx(deviation / gain)
        assert stated(right_option(question), "# times") == larger / 4
