"""Which built-in question to ask next, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from backprop_tutor.banks.builtin.deck import Deck, fingerprint
from backprop_tutor.banks.builtin.drills import Drills, Gap
from backprop_tutor.marking.fairness import Audit
from backprop_tutor.questions.question import Question
from backprop_tutor.session.choosing.gaps import gap_left_by, gaps_in
from backprop_tutor.session.student.answers import EXAM
from backprop_tutor.session.student.greeting import greeting
from backprop_tutor.session.student.learner import MISSES_WHEN_STUCK, TOP_LEVEL, Miss, TopicState
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.student.recorded_words import reworded
from backprop_tutor.session.student.reviews import day_of
from backprop_tutor.session.student.study_plan import StudyPlan
from backprop_tutor.session.turn import Turn
from backprop_tutor.solver.mistakes import MASK_ALONE
from backprop_tutor.topics.course import EVERY_TOPIC, Course
from backprop_tutor.topics.random_draws import Constraints

SAME_SLIP = "new numbers for the same slip"
SAME_AGAIN = "the same idea with new numbers"
LEFT_OPEN = "left open last time"

_TOPICS_AT_ONCE = 3
_LEVEL_THAT_UNLOCKS = 2
# A topic that is going slowly stays in the rotation, but stops holding up the others.
_QUESTIONS_THAT_UNLOCK = 6
_MOST_FOLLOW_UPS = 2
_DRAWS_COMPARED = 3
_QUESTIONS_BETWEEN_RETURNS = 3
_MOST_RESUMED = 3

# With two follow-ups to the third question, this one is the sixth at the latest.
_QUESTIONS_BEFORE_A_RELU = 3
_THROUGH_A_RELU = Gap((MASK_ALONE.id,), "backprop", "through-a-unit", activation="relu")


@dataclass(frozen=True)
class Pick:
    question: Question
    reason: str
    example: Question | None = None
    """To be shown fully worked, before the question."""
    note: str = ""
    """To be said beside its first prompt."""
    follows_a_miss: bool = False


class Chooser:
    """Named topics are asked whatever their prerequisites, and a named level never changes."""

    def __init__(
        self,
        records: RecordKeeper,
        seed: int,
        topics: Sequence[str] = (),
        level: int | None = None,
        course: Course = EVERY_TOPIC,
    ) -> None:
        self._records, self._seed, self._course = records, seed, course
        self._topics = list(topics or course.topics)
        self._are_named = bool(topics)
        self._level = level
        self._seen: set[int] = set()
        self._decks: dict[tuple[str, int], Deck] = {}
        self._drills = Drills(str(seed), course, self._seen)
        self._gaps: list[Gap] = []
        left_open = [m for m in records.learner.left_open.values() if m.topic in self._topics]
        if left_open and left_open[-1].mode == EXAM:  # None is later than another.
            left_open.sort(key=lambda miss: -self._topics.index(miss.topic))
        self._to_resume = [] if level else left_open[-_MOST_RESUMED:]
        self._resumed: Miss | None = None
        self._owes_a_relu = not topics and not level and _THROUGH_A_RELU.topic in self._topics
        self._follow_ups = 0
        self._was_review = False
        self._since_return = _QUESTIONS_BETWEEN_RETURNS - 1
        self._cannot_return: set[str] = set()

    def next(self, last: Turn | None) -> Pick:
        self._since_return += 1
        if last is None:
            pick = self._resume() or self._fresh(was_stuck=False)
            is_greeted = not self._level and (self._resumed or not self._are_named)
            return replace(pick, note=greeting(self._plan, self._resumed)) if is_greeted else pick
        self._gaps = [] if last.is_skipped else gaps_in(last) or self._gaps
        if self._gaps and self._follow_ups < _MOST_FOLLOW_UPS:
            self._follow_ups += 1
            return replace(self._follow_up(self._gaps.pop(0)), follows_a_miss=True)
        self._follow_ups, self._gaps = 0, []
        return self._fresh(was_stuck=bool(last.misses))

    def _fresh(self, *, was_stuck: bool) -> Pick:
        return (
            self._first_relu()
            or self._resume()
            or (None if was_stuck else self._returning_slip())
            or self._review()
            or self._onward()
        )

    @property
    def _plan(self) -> StudyPlan:
        return StudyPlan(self._records.learner, self._course, day_of(self._records.clock()))

    def _state(self, topic: str) -> TopicState:
        return self._records.learner.topic(topic)

    def _deck(self, topic: str, level: int) -> Deck:
        if (topic, level) not in self._decks:
            self._decks[topic, level] = Deck(
                topic,
                level,
                str(self._seed),
                Constraints.of(self._course),
                easiest_first=not self._level and not self._state(topic).questions,
                seen=self._seen,
            )
        return self._decks[topic, level]

    def _drill(self, gap: Gap, *, stepwise: bool = False) -> Question | None:
        return self._drills.for_gap(gap, self._topics, self._level, stepwise=stepwise)

    def _follow_up(self, gap: Gap) -> Pick:
        assert gap.missed
        state = self._state(gap.topic)
        is_stuck = state.misses_in_a_row >= MISSES_WHEN_STUCK
        if not (question := self._drill(gap, stepwise=is_stuck)):
            level = self._level or min(state.level, gap.missed.level)
            return Pick(self._deck(gap.topic, level).next(), "another try")
        if is_stuck and (example := self._drill(gap)):
            reason = "smaller steps" if len(question.parts) > len(example.parts) else "one more try"
            return Pick(question, f"{reason}, after an example", example)
        return Pick(question, SAME_SLIP if gap.mistakes else SAME_AGAIN)

    def _resume(self) -> Pick | None:
        while self._to_resume:
            miss = self._to_resume.pop()
            if self._records.learner.left_open.get(miss.topic) is not miss:
                continue
            level = self._state(miss.topic).level
            is_too_hard = not miss.mistake and miss.level > level
            question = None if is_too_hard else self._drill(gap_left_by(miss))
            self._resumed = replace(miss, skill="", did="") if not question else miss
            return Pick(question or self._deck(miss.topic, level).next(), LEFT_OPEN)
        return None

    def _first_relu(self) -> Pick | None:
        """What students come for is not kept from one who is slow at the forward pass."""
        if not self._owes_a_relu or self._records.learner.questions < _QUESTIONS_BEFORE_A_RELU:
            return None
        self._owes_a_relu = False
        state = self._state(_THROUGH_A_RELU.topic)
        if MASK_ALONE.id in state.tested or state.passed >= _LEVEL_THAT_UNLOCKS:
            return None
        question = self._drill(_THROUGH_A_RELU)
        return Pick(question, "back through a ReLU") if question else None

    def _returning_slip(self) -> Pick | None:
        if self._since_return < _QUESTIONS_BETWEEN_RETURNS:
            return None
        learner = self._records.learner
        for mistake, habit in sorted(learner.habits.items(), key=lambda pair: pair[1].last_tested):
            is_recurring = habit.times > 1 and not habit.is_mended
            has_rested = learner.questions - habit.last_tested >= 2 or not self._records.answers
            is_wanted = habit.topic in self._topics and mistake not in self._cannot_return
            if is_recurring and has_rested and is_wanted:
                if question := self._drill(Gap((mistake,), habit.topic, habit.kind)):
                    self._since_return = 0
                    did = reworded(habit.did, self._course.notation)
                    return Pick(question, f"earlier you {did}")
                self._cannot_return.add(mistake)
        return None

    def _review(self) -> Pick | None:
        """Reviews take turns with new work."""
        due = list(filter(self._plan.is_due, self._topics))
        self._was_review = bool(due) and not (self._was_review and self._in_progress())
        if not self._was_review:
            return None
        topic = min(due, key=lambda topic: (self._state(topic).last_asked, self._state(topic).due))
        return Pick(self._most_telling(topic, self._level or TOP_LEVEL), "due for review")

    def _in_progress(self) -> list[str]:
        open_topics = [topic for topic in self._topics if not self._state(topic).is_mastered]
        if self._are_named:
            return open_topics
        needs, urgent = self._course.needs, self._plan.cannot_wait()
        ready = [
            topic
            for topic in open_topics
            if self._state(topic).questions or all(map(self._unlocks, needs(topic)))
        ]
        slow = [t for t in ready if self._state(t).questions >= _QUESTIONS_THAT_UNLOCK]
        hurried = [t for t in urgent if all(self._state(n).passed for n in needs(t))]
        taken = {
            *[topic for topic in ready if topic not in slow][:_TOPICS_AT_ONCE],
            *slow,
            *hurried,
        }
        return [topic for topic in open_topics if topic in taken]

    def _unlocks(self, topic: str) -> bool:
        state = self._state(topic)
        passed = state.passed >= min(_LEVEL_THAT_UNLOCKS, self._level or TOP_LEVEL)
        return passed or state.questions >= _QUESTIONS_THAT_UNLOCK

    def _onward(self) -> Pick:
        # Below the top level nothing is ever mastered, so every topic takes its turn.
        if topics := self._topics if self._level else self._in_progress():
            # When time is short, a topic comes round as often as its weight says.
            weights = self._course.weights if self._plan.cannot_wait() else {}
            topic = max(topics, key=lambda topic: self._rest(topic) * weights.get(topic, 1))
        else:
            topic = max(self._topics, key=self._need_of_upkeep)
        state = self._state(topic)
        if self._level:
            return Pick(self._deck(topic, self._level).next(), "")
        if state.is_mastered:
            return Pick(self._deck(topic, state.level).next(), _reason(state))
        return Pick(self._most_telling(topic, state.level), _reason(state))

    def _most_telling(self, topic: str, level: int) -> Question:
        """Of a few draws, the one with most room for slips that have not been looked for yet."""
        deck, tested = self._deck(topic, level), set(self._state(topic).tested)
        is_start_of_sitting = not self._records.answers
        if not tested or is_start_of_sitting:
            return deck.next()
        asked = set(self._seen)
        drawn = [deck.next() for _ in range(_DRAWS_COMPARED)]
        best = max(drawn, key=lambda q: sum(m.id not in tested for m in Audit(q).tested()))
        self._seen &= asked
        self._seen.add(hash(fingerprint(best)))
        return best

    def _rest(self, topic: str) -> int:
        """How many questions ago it was last asked."""
        return self._records.learner.questions + 1 - self._state(topic).last_asked

    def _need_of_upkeep(self, topic: str) -> float:
        return (self._rest(topic) - 1) * self._state(topic).shakiness


def _reason(state: TopicState) -> str:
    if state.is_mastered:
        return "keeping it fresh"
    if not state.questions:
        return "a new topic"
    if state.misses_in_a_row:
        return "back for another try"
    return "a step up" if state.level > state.passed > 0 else "making it solid"
