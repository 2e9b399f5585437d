import re
from contextlib import closing

import pytest

from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.notation.symbols import gradient_sides
from backprop_tutor.questions.narrowing import narrowed
from backprop_tutor.questions.parts import ChoicePart, NumberPart
from backprop_tutor.session import events
from backprop_tutor.session.choosing.chooser import SAME_AGAIN, SAME_SLIP, Chooser, Pick
from backprop_tutor.session.practice import Practice
from backprop_tutor.session.student.history import History, history_path
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.terminal.sitting.replies import reply_lines
from backprop_tutor.topics.index import LEVELS, TOPICS
from tests.support import of_every_kind, questions_from, run

# By hand: z = 0.6, a = 0.6457, ∂L/∂a = −0.3543, ∂a/∂z = 0.2288, ∂L/∂z = −0.08107, ∂L/∂w = −0.1621.
UNIT = """questions:
- problem:
    inputs: {w: 0.5, b: -0.4}
    constants: {x: 2, y: 1}
    nodes: {z: w*x + b, a: sigmoid(z), L: (a - y)^2/2}
"""


class InOrder:
    def __init__(self, questions):
        self._picks = (Pick(question, "") for question in questions)

    def next(self, last):
        return next(self._picks, None)


class Student:
    def __init__(self, *questions, records=None, probes=False):
        self.sitting = Practice(
            InOrder(questions), records or RecordKeeper(), glossary=Glossary(), is_attended=probes
        )
        self.events = list(self.sitting.begin())

    @property
    def asked(self):
        return self.sitting.prompt.turn.asked

    @property
    def key(self):
        return self.asked.question.key(self.asked.part)

    def says(self, typed):
        self.events = list(self.sitting.send(typed))
        replies = (event for event in self.events if isinstance(event, events.Reply))
        return " ".join(line.plain.strip() for reply in replies for line in reply_lines(reply))

    def gets_to(self, name):
        while self.asked.part.name != name:
            self.says(self.key)
        return self


def at(name, **options):
    return Student(*questions_from(UNIT) * 2, **options).gets_to(name)


def in_a_network():
    question = next(q for q in of_every_kind("backprop", 2, 1) if q.kind == "along-the-chain")
    return Student(question).gets_to(next(n for n in question.asked if n.startswith("dR/dz")))


def test_a_number_on_show_is_traced_to_its_step():
    student = at("dL/dz")
    shown = student.asked.question.working.show("z")
    assert student.says(f"where did {shown} come from?").startswith("z is ")
    assert student.asked.part.name == "dL/dz"


CONFUSED = [
    *("why", "Why?", "how", "explain", "I don't get it", "i dont understand", "I'm lost", "???"),
    *("what?", "huh", "no idea", "this makes no sense", "can you break it down", "I’m confused"),
    *("where do i start", "how do i do this", "help me", "i don't understand why it is 5"),
]


@pytest.mark.parametrize("words", CONFUSED)
def test_confusion_brings_a_smaller_step(words):
    student = at("dL/dz")
    assert "∂L/∂z = ∂L/∂a · ∂a/∂z" in student.says(words)
    assert student.asked.part.name == "da/dz"


def test_a_gradient_becomes_the_one_after_it_then_the_slope_then_their_product():
    student = in_a_network()
    unit = student.asked.part.name[-1]
    student.says("why")
    for name in (f"dR/dA{unit}", f"dA{unit}/dz{unit}"):
        assert student.asked.part.name == name
        said = student.says(student.key)
    product = re.search(r"Now put it together: .*[=≈] (.*)", said)[1]
    assert "Correct" in student.says(product)
    assert student.sitting.records.answers[-1].hints


def test_asked_again_it_goes_down_to_a_nudge_and_never_repeats_itself():
    student, said = at("dL/dz"), []
    while student.asked.part.name != "dL/dw":
        said.append(student.says("why"))
    assert len(set(said)) == len(said)
    assert any("Raise z by 0.01, and a goes up by 0.00228" in words for words in said)


def test_pieces_keep_their_brackets_when_they_are_put_together():
    bank = "questions: [{problem: {inputs: {f: 0.6, y: 4}, nodes: {L: (1 - y)/(1 - f)}}}]"
    student = Student(*questions_from(bank))
    for typed in ("why", "-3"):
        student.says(typed)
    assert "L = (1 − y) / (1 − f) = −3 / 0.4" in student.says("0.4")
    student.says("why")
    assert "f = 0.2. Then L = (1 − y) / (1 − f) = (1 − 5) / (1 − 0.2) = −5" in student.says("why")


@pytest.mark.parametrize("typed", [["-0.08107"], ["back", "-0.08107"]])
def test_the_whole_answer_may_be_given_half_way(typed):
    student = at("dL/dz")
    for line in ("why", *typed):
        student.says(line)
    assert student.sitting.records.answers[-1].verdict == "correct"
    assert student.asked.part.name == "dL/dw"


@pytest.mark.parametrize("topic", ["backprop", "pytorch-loop", "graphs"])
def test_why_leads_on_for_formulas_choices_and_orders_too(topic):
    for question in of_every_kind(topic, 3, 1):
        if not isinstance(first := question.parts[0], NumberPart):
            student, said = Student(question), []
            while not student.sitting.is_over and student.asked.part is first:
                said.append(student.says("why"))
            assert len(set(said)) == len(said) > 2
            assert said[-1].startswith("Shown")


def test_a_pieces_last_hint_has_its_numbers():
    student = at("z")
    for typed in ("why", "hint"):
        student.says(typed)
    assert "w · x = 0.5 × 2" in student.says("hint")


def test_the_nudges_estimate_is_not_marked_wrong():
    student = at("dL/da")
    student.says("why")
    student.says(student.key)
    assert "about −0.00349 / 0.01 = −0.349" in student.says("why")
    assert "estimate" in student.says("-0.349")
    assert "Correct" in student.says("-0.354")


def test_a_slip_in_a_smaller_step_is_named_and_not_recorded():
    student = at("dL/dz")
    student.says("why")
    count = len(student.sitting.records.answers)
    assert "z(1 − z)" in student.says("0.24")
    assert len(student.sitting.records.answers) == count


def test_why_straight_after_a_miss_is_about_the_miss():
    student = at("dL/dz")
    student.says("7")
    student.says("what a")
    assert "∂a/∂z = a · (1 − a)" in student.says("what did i do wrong?")
    assert student.asked.part.name == "dL/dw"


@pytest.mark.parametrize("topic", TOPICS)
def test_in_every_topic_the_smaller_steps_lead_to_an_answer_that_is_accepted(topic):
    for question in (q for level in LEVELS for q in of_every_kind(topic, level, 1)):
        student = Student(question)
        while not student.sitting.is_over:
            said = student.says("why")
            assert said
            if student.sitting.is_over:
                break
            said = student.says(student.key)
            assert "Correct" in said
            if together := re.search(r"Now put it together: .*[=≈] ([-−+×/().\d ]+)$", said):
                assert "Correct" in student.says(together[1]), (question.kind, said)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("what a", "Its formula is σ(z). Here a ≈ 0.6457."),
        ("what is x?", "x = 2"),
        ("what does ∂L/∂a mean", "how fast L rises when a is nudged up"),
        ("whats dL/dw", "It has not been worked out yet"),
        ("what's a sigmoid", "sigmoid:"),
        ("i don't understand the chain rule", "chain rule:"),
        ("what is that curly ∂ thing", "derivative:"),
        ("whats the derivative of sigmoid", "1 minus"),
        ("what is a gradeint", "Did you mean 'gradient'?"),
    ],
)
def test_what(words, says):
    student = at("dL/dz")
    assert says in student.says(words)
    assert student.asked.part.name == "dL/dz"


@pytest.mark.parametrize("topic", TOPICS)
def test_what_explains_every_symbol_and_gives_no_answer_away(topic):
    for question in (q for level in LEVELS for q in of_every_kind(topic, level, 1)):
        student, working = Student(question), question.working
        for name in sorted(working.names)[:40]:
            said = student.says(f"what {USUAL.label(name)}")
            assert USUAL.label(name) in said
            if name in working.steps and name not in question.supplied:
                assert "Here" not in said
            if not isinstance(question.parts[0], NumberPart) and gradient_sides(name):
                assert "Its formula" not in said


def test_working_shows_the_lines_so_far_and_no_others():
    said = at("L").says("working")
    assert "z = w · x + b" in said
    assert "a = σ(z)" in said
    assert "L =" not in said


@pytest.mark.parametrize("probes", [False, True])
@pytest.mark.parametrize("name", ["dL/dz", "dL/db"])
def test_undo_takes_back_a_typo_and_the_history_says_so(name, probes):
    history = History(history_path())
    with closing(RecordKeeper(history)) as records:
        student = at(name, records=records, probes=probes)
        student.says("-0.01807")
        assert "taken back" in student.says("oops, typo")
        assert (student.asked.part.name, student.sitting.prompt.number) == (name, 1)
        assert "Correct" in student.says("-0.08107")
    typo, again = list(history.answers())[-2:]
    assert (typo.typed, typo.verdict, typo.mode) == ("-0.01807", "wrong", "undone")
    assert (again.verdict, again.hints) == ("correct", 1)
    assert history.learner() == records.learner
    assert (records.learner.habits, records.learner.right) == ({}, records.learner.answered)


def test_a_typo_that_is_taken_back_earns_no_follow_up():
    records = RecordKeeper()
    sitting = Practice(Chooser(records, 1), records, is_attended=False)
    list(sitting.begin())
    turn = sitting.prompt.turn
    *keys, last = map(turn.question.key, turn.question.parts)
    for typed in (*keys, "987", "undo", last):
        list(sitting.send(typed))
    assert sitting.prompt.number == 2
    assert sitting.prompt.reason not in (SAME_SLIP, SAME_AGAIN)


def test_a_right_answer_is_not_taken_back():
    student = at("a")
    assert "no wrong answer" in student.says("undo")
    assert student.asked.part.name == "a"


@pytest.mark.parametrize(
    "words", ["banana", "this is silly", "it goes down by 2", ":(", "hello there"]
)
def test_other_words_get_a_pointer_and_cost_nothing(words):
    student = at("z")
    said = student.says(words)
    assert "type why" in said
    assert "could not read" not in said
    assert not student.sitting.records.answers


@pytest.mark.parametrize(
    "words",
    [
        "i think it's 0.6",
        "is it 0.6?",
        "um, 0.6 maybe",
        "I got 0.6",
        "ok so i get 0.6",
        "is it just 0.6 again?",
        "two times 0.5 minus 0.4",
    ],
)
def test_an_answer_among_words_is_an_answer(words):
    assert "Correct" in at("z").says(words)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("how do i get out of this", "Type quit"),
        ("how many more of these are there", "until you type quit"),
        ("does the dot mean times?", "mean times"),
        ("what do the arrows mean", "In the diagram"),
        ("where did the half come from", "cancels that 2"),
        ("isnt e 2.718?", "only a name"),
        ("what does the apostrophe after relu mean", "means its slope"),
        ("what off", "above 0"),
        ("how many decimals do you want", "three significant figures"),
        ("what ≈", "rounded"),
        ("ugh i hate this", "slips cost nothing"),
    ],
)
def test_common_asides_are_answered_and_are_no_hint(words, says):
    student = at("z")
    assert says in student.says(words)
    student.says("0.6")
    assert not student.sitting.records.answers[-1].hints


def test_a_typo_may_be_mended_in_the_same_breath():
    student = at("z")
    student.says("6")
    assert "Correct" in student.says("oops, i meant 0.6")


def test_what_went_wrong_is_about_the_question_that_has_just_ended():
    student = at("dL/db")
    student.says("5")
    assert "About ∂L/∂b" in student.says("I dont understand what I did wrong")
    assert "taken back" not in student.says("no i meant the last question")


def test_words_at_a_pause_are_heard():
    sitting = at("z").sitting
    assert sitting.at_a_pause("im done for today") == events.Left()
    assert sitting.meaning_of("my bad, undo that") == "undo"
    assert sitting.at_a_pause("") is None


def test_the_formula_for_an_answer_is_not_given_by_what():
    assert "(1 − a)" not in at("dL/dz").says("what dL/dz")


@pytest.mark.parametrize("words", ["im done for today", "i need a break, bye"])
def test_leaving_in_words(words):
    student = at("z")
    student.says(words)
    assert student.sitting.is_over


def test_an_option_is_an_answer_whatever_its_words():
    part = "{name: a, options: [It gets stuck, It is lost], answer: A}"
    bank = f"questions: [{{text: Why, parts: [{part}]}}]"
    assert "Correct" in Student(*questions_from(bank)).says("it gets stuck")


def test_pasted_lines_are_checked_and_answer_the_parts_that_they_reach():
    student = at("z")
    student.says("z = wx + b = 0.6\na = σ(z) = 0.646\nL = ½(a - y)² = 0.354")
    (report,) = (event.report for event in student.events if isinstance(event, events.Checked))
    assert [line.verdict for line in report.lines] == ["correct", "correct", "wrong"]
    assert [a.verdict for a in student.sitting.records.answers] == ["correct", "correct", "wrong"]
    assert student.asked.part.name == "dL/da"


@pytest.mark.parametrize("topic", TOPICS)
def test_in_every_topic_right_lines_are_never_accused(topic):
    for question in (q for level in LEVELS for q in of_every_kind(topic, level, 1)):
        if isinstance(question.parts[0], NumberPart) and len(question.route) > 1:
            student = Student(question)
            student.says("\n".join(question.working.equation(s.name) for s in question.route))
            for event in student.events:
                assert not isinstance(event, events.Checked) or event.report.passes
            assert all(answer.marks == 1 for answer in student.sitting.records.answers)


def test_words_in_an_exam_get_no_help_and_no_parsers_message():
    out = run("exam", "-n", 1, "-t", "forward", "--seed", 1, typed="i don't understand\n").out
    assert "I cannot help in an exam" in out
    assert "could not read" not in out


def test_a_choice_that_is_asked_alone_keeps_the_rules_that_it_turns_on():
    whole = [
        q
        for topic in TOPICS
        for level in LEVELS
        for q in of_every_kind(topic, level, 1)
        if q.problem
    ]
    choices = [(q, part) for q in whole for part in q.parts if isinstance(part, ChoicePart)]
    assert choices
    for question, part in choices:
        assert narrowed(question, part).rules == question.rules


def test_taking_away_a_negative_number_wrongly_is_explained():
    (question,) = questions_from(
        "questions:\n- problem: {inputs: {y: -4, f: -4.5}, nodes: {e: y - f}}"
    )
    assert "Taking away a negative number is adding" in Student(question).says("-8.5")


@pytest.mark.parametrize(
    ("options", "typed", "reply"),
    [
        ("[red, green, blue]", "the second one", "Correct"),
        ("[red, green]", "i think the last", "Correct"),
        ("[red, green]", "the third one", "Type its letter"),
        ("[the second layer, the first layer]", "the first one", "Type its letter"),
    ],
)
def test_a_choice_may_be_named_by_its_place(options, typed, reply):
    (question,) = questions_from(
        f"questions:\n- {{text: Which, parts: [{{name: which, options: {options}, answer: B}}]}}"
    )
    assert reply in Student(question).says(typed)


def test_an_option_may_be_typed_with_its_greek_letters_spelt_out():
    entry = "questions: [{parts: [{name: a, options: [w₂₀ only, w₂₀ and β₂], answer: B}]}]"
    assert Student(*questions_from(entry)).says("w20 and beta2").startswith("✓")


def test_a_letter_that_is_only_described_gets_the_names_of_those_on_show():
    assert "β (beta)" in in_a_network().says("whats the loopy one")


def test_a_query_that_mentions_a_term_has_it_explained():
    assert "sigmoid:" in at("a").says("sigmoid like an s?")
