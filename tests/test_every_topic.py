"""What holds for every topic and level. A new topic gets all of it for free."""

import math
import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from functools import cache

import pytest

from backprop_tutor.banks.builtin.deck import fingerprint
from backprop_tutor.banks.builtin.files import builtin_file, lesson
from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.banks.loading import read_bank
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.fairness import Audit
from backprop_tutor.marking.keys import typed_number
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.notation.printing import SOURCE
from backprop_tutor.questions.explaining import hints, worked_solution
from backprop_tutor.questions.parts import ChoicePart, FormulaPart, NumberPart, letters
from backprop_tutor.topics.index import LEVELS, TOPICS
from tests.marking.support import usual_outcomes
from tests.support import as_yaml, drawn, of_every_kind, questions_from

everywhere = pytest.mark.parametrize(
    ("topic", "level"), [(topic, level) for topic in TOPICS for level in LEVELS]
)

# Words that a beginner would not know. Any that a question uses has to be in the glossary.
JARGON = """
activation adam adamw affine autograd backprop backpropagation batch bias broadcast broadcasting
clamp classifier clip converge convex convolution cross-entropy curvature derivative diverge
dropout eigenvalue embedding epoch feature generalise gradient hessian hyperparameter inference
initialisation iteration jacobian kernel layer likelihood linear logit loss matrix minibatch
momentum neuron node non-convex nonlinear norm one-hot optimiser orthogonal overfit overfitting
parameter patience perturbation plateau regression regularisation relu residual ridge saddle
saturate saturated scalar sgd sigmoid softmax spectral standardise stochastic surrogate svd tanh
squeeze tensor transpose unsqueeze
reshape intercept unbiased underfit validation variance vector velocity
"""


@cache
def samples(topic, level):
    return of_every_kind(topic, level, 5)


def typed(quantity, numbers):
    texts = dict(zip(quantity.cells, (f"{number:.19e}" for number in numbers), strict=True))
    return SOURCE.array(quantity.rows(texts)) if quantity.shape else texts[quantity.cells[0]]


def wrong_answers(question, part, known):
    """Each mistake that the part lists, with the answer that it leads to."""
    if isinstance(part, NumberPart):
        for outcome in usual_outcomes(question, part, known).by_usual_mistake:
            numbers = [typed_number(outcome.values[cell]) for cell in part.quantity.cells]
            yield outcome.causes()[0].mistake.id, typed(part.quantity, numbers)
    elif isinstance(part, ChoicePart):
        yield from ((o.mistake.id, letters([at])) for at, o in enumerate(part.options) if o.mistake)
    elif isinstance(part, FormulaPart):
        yield from ((slip.mistake.id, SOURCE.text(slip.formula)) for slip in part.slips)
    else:
        for wrong in part.misorders:
            for order in part.orders:
                rest = [line for line in order if line not in wrong.lines]
                for at in range(len(rest) + 1):
                    yield wrong.mistake.id, letters([*rest[:at], *wrong.lines, *rest[at:]])


def everything_said(question):
    yield question.text
    yield question.rules
    attempt = Attempt(question)
    for worked in worked_solution(question):
        part = worked.part
        yield question.prompt(part)
        yield from hints(question, part, attempt.known)
        yield from (line.why for line in worked.lines)
        yield from worked.notes
        yield from (option.text for option in getattr(part, "options", ()))
        for _, answer in wrong_answers(question, part, attempt.known):
            yield from (cause.says for cause in attempt.mark(part, answer).diagnosis.causes)
        attempt.reveal(part)


@everywhere
def test_the_key_as_displayed_marks_correct(topic, level):
    for question in samples(topic, level):
        in_turn = Attempt(question)
        for part in question.parts:
            assert in_turn.answer(part, question.key(part)).verdict == "correct"
            assert Attempt(question).mark(part, question.key(part)).verdict == "correct"


@everywhere
def test_each_listed_mistake_marks_wrong_and_is_named(topic, level):
    for question in samples(topic, level):
        named = set()
        for part in question.parts:
            for mistake, answer in wrong_answers(question, part, question.supplied):
                mark = Attempt(question).mark(part, answer)
                if mark.verdict == "wrong" and (mistake in mark.mistakes or len(mark.mistakes) > 2):
                    assert all(cause.says for cause in mark.diagnosis.causes)
                    named.add(mistake)
        listed = {mistake.id for mistake in Audit(question).tested()}
        assert listed, f"{question.kind} recognises no mistake"
        assert listed <= named, question.kind


@everywhere
def test_twenty_draws_hold_fifteen_different_questions(topic, level):
    for seed in "ab":
        assert len({fingerprint(question) for question in drawn(topic, level, 20, seed)}) >= 15


@everywhere
def test_questions_are_short_and_every_part_has_a_hint_and_a_skill(topic, level):
    for question in samples(topic, level):
        assert len(question.parts) <= (3 if level == 1 else 8), question.kind
        for part in question.parts:
            assert hints(question, part, question.supplied), (question.kind, part.name)
            assert question.skill(part), (question.kind, part.name)


@everywhere
def test_every_term_is_in_the_glossary_and_every_number_is_filled_in(topic, level):
    glossary = Glossary()
    said = " ".join(text for q in samples(topic, level) for text in everything_said(q))
    said += lesson(topic, USUAL)
    assert not re.findall(r"\{[A-Za-z][\w/]*=?\}", said)
    words = {word.removesuffix("s") for word in re.findall(r"[a-z-]+", said.lower())}
    for term in (term for term in JARGON.split() if term.removesuffix("s") in words):
        assert any(term.replace("-", " ") in spelling for spelling in glossary.spellings), term


CALCULATOR = {
    "ReLU": lambda z: max(z, 0),
    "σ": lambda z: 1 / (1 + math.exp(-z)),
    "sign": lambda z: (z > 0) - (z < 0),
    "ln": math.log,
    **{
        name: getattr(math, name) for name in ("exp", "tanh", "sin", "cos", "sqrt", "floor", "ceil")
    },
}


def on_a_calculator(text):
    text = re.sub("[⁰¹²³⁴-⁹]+", r"**\g<0>", text).translate(
        str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹−×", "0123456789-*")
    )
    return eval(text.replace("^", "**").replace("√", "sqrt"), dict(CALCULATOR))


def assert_checks_out(line):
    *_, (_, numbers), (_, value) = [("", ""), *line.stages()]
    if len(line.stages()) < 3:
        return
    last_place = (
        1e-12 if "/" in value else 10.0 ** Decimal(value.replace("−", "-")).as_tuple().exponent
    )
    assert abs(on_a_calculator(numbers) - on_a_calculator(value)) <= 0.5001 * last_place, (
        line.text()
    )


@everywhere
def test_each_line_of_working_checks_out_on_a_calculator(topic, level):
    for question in samples(topic, level):
        for worked in worked_solution(question):
            for line in worked.lines:
                assert_checks_out(line)


@pytest.mark.parametrize("topic", TOPICS)
def test_choices_are_explained_shuffled_and_not_given_away(topic):
    choices = [
        part
        for level in LEVELS
        for question in samples(topic, level)
        for part in question.parts
        if isinstance(part, ChoicePart)
    ]
    longest = by_chance = 0
    for part in choices:
        right = part.options[part.right]
        wrong = [option for option in part.options if option is not right]
        assert part.why
        assert all(option.says and option.mistake for option in wrong)
        assert len(right.text) <= 1.3 * max(len(option.text) for option in wrong) + 8, right.text
        longest += all(len(right.text) > len(option.text) for option in wrong)
        by_chance += 1 / len(part.options)
    assert longest <= 1.5 * by_chance + 3
    assert len(choices) < 10 or len({part.right for part in choices}) > 1


def test_a_mistake_is_described_in_the_same_words_everywhere():
    questions = (q for topic in TOPICS for level in LEVELS for q in samples(topic, level))
    mistakes = {mistake for question in questions for mistake in Audit(question).tested()}
    assert [name for name, n in Counter(m.id for m in mistakes).items() if n > 1] == []


@everywhere
def test_a_set_read_back_from_yaml_gives_the_same_marks(topic, level):
    questions = [replace(q, id=f"q{at}") for at, q in enumerate(samples(topic, level)[::3])]
    exported = as_yaml(questions)
    read_back = questions_from(exported)
    assert as_yaml(read_back) == exported
    for before, after in zip(questions, read_back, strict=True):
        for old, new in zip(before.parts, after.parts, strict=True):
            wrong = list(wrong_answers(before, old, before.supplied))
            for mistake, answer in [("", before.key(old)), ("", "12.75"), *wrong[:6]]:
                one, other = Attempt(before).mark(old, answer), Attempt(after).mark(new, answer)
                assert one.verdict == other.verdict
                is_made_everywhere = dict(reversed(wrong)).get(mistake) == answer and one.mistakes
                assert not is_made_everywhere or (mistake in one.mistakes) == (
                    mistake in other.mistakes
                )
            kept = {mistake for mistake, _ in wrong_answers(after, new, after.supplied)}
            assert kept == {mistake for mistake, _ in wrong}


@pytest.mark.parametrize("topic", TOPICS)
def test_the_topics_own_file_is_a_sound_bank_with_a_lesson(topic):
    place = builtin_file(f"topics/{topic}").apart()
    read_bank(place)
    assert place.faults == []
    assert 400 < len(lesson(topic, USUAL)) < 2200, "a lesson has 400 to 2,200 characters"
