"""What the answers so far say about a student."""

import json
from dataclasses import asdict, dataclass, field
from math import prod
from statistics import fmean

from backprop_tutor.questions.kinds import is_narrowed
from backprop_tutor.session.student.answers import EXAM, Answer
from backprop_tutor.session.student.knowledge_tracing import MASTERED, PRIOR, traced
from backprop_tutor.session.student.reviews import day_of, reviewed
from backprop_tutor.topics.index import LEVELS, TOPICS

MODEL_VERSION = 3
"""Raise it when anything here changes, and stored snapshots are derived afresh from the log."""

TOP_LEVEL = LEVELS[-1]
MISSES_WHEN_STUCK = 2
DAYS_OF_PACE = 7

# The chance of a clean question from someone who has not mastered its whole topic.
_GUESS_BY_LEVEL = {1: 0.45, 2: 0.25, 3: 0.15}
_GUESS_FOR_ONE_PART = 0.2
_DOUBT_WITHOUT_A_MISS = 0.2
_KNOWN_ENOUGH_TO_GO_UP = 0.8
_PASSES_TO_MEND = 2
_RECENT_KEPT = 200
_UNFINISHED_KEPT = 8
_PAPERS_KEPT = 50
_SECONDS_TO_HAND_IN = 60


@dataclass
class TopicState:
    known: float = PRIOR
    skills: dict[str, float] = field(default_factory=dict)
    tested: list[str] = field(default_factory=list)
    """The mistakes that the student has had the chance to make."""
    level: int = 1
    """The level to ask next."""
    passed: int = 0
    questions: int = 0
    questions_to_learn: int = 0
    """Those that were practised before the top level was passed."""
    examined: int = 0
    """Those that were in exams."""
    misses: int = 0
    misses_in_a_row: int = 0
    clean_in_a_row: int = 0
    last_asked: int = 0
    last_day: int = 0
    card: str = ""
    due: int = 0
    """The day of its next review."""

    @property
    def mastery(self) -> float:
        return self.known * self.passed / TOP_LEVEL

    @property
    def is_mastered(self) -> bool:
        return self.mastery >= MASTERED and not self.misses_in_a_row

    @property
    def shakiness(self) -> float:
        """Among mastered topics: high for one that was hard won, until it has held for a while."""
        return (self.misses + _DOUBT_WITHOUT_A_MISS) / (self.clean_in_a_row + 1) ** 2

    def note_question(self, last: Answer, credits: list[float], guess: float) -> None:
        """One that was cut down to a part is as easy as level 1, and passes no level."""
        level, is_part, is_missed = last.level, is_narrowed(last.kind), not all(credits)
        # Cubed, so that one slip in a long chain costs less than one in two parts.
        score = fmean(credits) ** (3 if is_missed else 1)
        usual = _GUESS_BY_LEVEL[1 if is_part else level]
        self.known = traced(self.known, score, usual + (1 - usual) * guess)
        self.card, self.due = reviewed(self.card, score, last.time)
        self.last_day = day_of(last.time)
        self.questions_to_learn += self.passed < TOP_LEVEL and last.mode != EXAM
        self.examined += last.mode == EXAM
        self.misses += is_missed
        self.clean_in_a_row = self.clean_in_a_row + 1 if score == 1 else 0
        self.questions += 1
        self.misses_in_a_row = self.misses_in_a_row + 1 if is_missed else 0
        is_passed = score == 1 or (not is_missed and self.known >= _KNOWN_ENOUGH_TO_GO_UP)
        if is_passed and not is_part:
            self.passed = max(self.passed, level)
            self.level = max(self.level, min(level + 1, TOP_LEVEL))
        elif self.misses_in_a_row >= MISSES_WHEN_STUCK:
            self.level = min(self.level, max(level - 1, 1))


@dataclass
class PastMistake:
    """One mistake, and where it was last made."""

    did: str
    times: int = 0
    passes_since: int = 0
    last_tested: int = 0
    topic: str = ""
    level: int = 0
    kind: str = ""

    @property
    def is_mended(self) -> bool:
        return self.passes_since >= _PASSES_TO_MEND


@dataclass
class Miss:
    """A topic's latest miss, until it has been put right."""

    question: str
    topic: str
    level: int
    kind: str
    part: str
    skill: str
    mode: str
    mistake: str = ""
    did: str = ""

    @classmethod
    def of(cls, a: Answer) -> "Miss":
        named = next(iter(a.mistakes.items()), ("", ""))
        return cls(a.question, a.topic, a.level, a.kind, a.part, a.skill, a.mode, *named)


@dataclass
class PastExam:
    """An exam that was handed in."""

    id: str
    time: float
    right: float = 0
    parts: int = 0
    blank: int = 0


@dataclass
class Learner:
    topics: dict[str, TopicState] = field(default_factory=dict)
    habits: dict[str, PastMistake] = field(default_factory=dict)
    answered: int = 0
    right: int = 0
    questions: int = 0
    recent: str = ""
    """The latest attempts, oldest first: 1 for right and 0 for wrong."""
    unfinished: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    """The credit and guess of each part so far, for questions that have more to come."""
    left_open: dict[str, Miss] = field(default_factory=dict)
    """By topic, the latest last."""
    papers: list[PastExam] = field(default_factory=list)
    days: dict[str, int] = field(default_factory=dict)
    """How many questions were finished on each of the latest days that had any."""

    def topic(self, topic: str) -> TopicState:
        return self.topics.get(topic) or TopicState()

    def note(self, answer: Answer) -> None:
        if answer.is_attempt:
            self.answered += 1
            self.right += answer.marks == 1
        if answer.is_attempt or answer.is_blank:
            self.recent = (self.recent + str(int(answer.marks)))[-_RECENT_KEPT:]
        if answer.mode == EXAM:
            self._note_in_paper(answer)
        if answer.topic in TOPICS and answer.kind:
            self._note_miss(answer)
        for mistake, did in answer.mistakes.items():
            self._note_mistake(mistake, did, answer)
        if answer.is_evidence:
            self.unfinished.setdefault(answer.question, []).append((answer.credit, answer.guess))
            if answer.topic in TOPICS and answer.skill:
                skills = self.topics.setdefault(answer.topic, TopicState()).skills
                guess = max(answer.guess, _GUESS_FOR_ONE_PART)
                skills[answer.skill] = traced(skills.get(answer.skill, PRIOR), answer.credit, guess)
        if answer.is_last:
            self._finish(answer, self.unfinished.pop(answer.question, []))
        if len(self.unfinished) > _UNFINISHED_KEPT:
            del self.unfinished[next(iter(self.unfinished))]

    def _note_in_paper(self, answer: Answer) -> None:
        # Early histories do not name the paper, so only the time tells one from the next.
        name, last = answer.question.rpartition("-")[0], self.papers[-1] if self.papers else None
        is_later = last and not name and abs(answer.time - last.time) > _SECONDS_TO_HAND_IN
        if not last or last.id != name or is_later:
            self.papers = [*self.papers, PastExam(name, answer.time)][-_PAPERS_KEPT:]
        paper = self.papers[-1]
        paper.time, paper.right = answer.time, paper.right + answer.marks
        paper.parts, paper.blank = paper.parts + 1, paper.blank + answer.is_blank

    def _note_miss(self, answer: Answer) -> None:
        """The first in a question stands for it, unless a later one is the first with a cause."""
        miss = self.left_open.get(answer.topic)
        miss = miss if miss and miss.question == answer.question else None
        is_first = not miss and answer.is_evidence and not answer.marks
        if is_first or (miss and not miss.mistake and answer.mistakes):
            self.left_open.pop(answer.topic, None)
            self.left_open[answer.topic] = Miss.of(answer)

    def _note_mistake(self, mistake: str, did: str, answer: Answer) -> None:
        habit = self.habits.setdefault(mistake, PastMistake(did))
        habit.did, habit.times, habit.passes_since = did, habit.times + 1, 0
        habit.last_tested = self.questions + 1
        if answer.topic in TOPICS and answer.level and answer.kind:
            habit.topic, habit.level, habit.kind = answer.topic, answer.level, answer.kind

    def _finish(self, last: Answer, parts: list[tuple[float, float]]) -> None:
        self.questions += 1
        credits = [credit for credit, _ in parts]
        is_whole = last.is_evidence or not all(credits)
        day = str(day_of(last.time))
        self.days[day] = self.days.get(day, 0) + 1
        self.days = dict(list(self.days.items())[-DAYS_OF_PACE - 1 :])
        if is_whole and all(credits) and last.mode != EXAM:
            self._close_what_is_put_right(last)
        for mistake in self.habits.keys() & last.tested:
            self.habits[mistake].last_tested = self.questions
            self.habits[mistake].passes_since += is_whole and min(credits) == 1
        if last.topic in TOPICS and last.level in LEVELS:
            state = self.topics.setdefault(last.topic, TopicState())
            state.last_asked = self.questions
            if is_whole:
                state.tested = sorted({*state.tested, *last.tested})
                state.note_question(last, credits, prod(g for _, g in parts))

    def _close_what_is_put_right(self, last: Answer) -> None:
        """By a question that tests its mistake or, if none was named, by any in its topic."""
        self.left_open = {
            topic: miss
            for topic, miss in self.left_open.items()
            if (miss.mistake not in last.tested if miss.mistake else topic != last.topic)
        }

    def snapshot(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_snapshot(cls, snapshot: str) -> "Learner":
        fields = json.loads(snapshot)
        fields["topics"] = {name: TopicState(**state) for name, state in fields["topics"].items()}
        fields["habits"] = {name: PastMistake(**habit) for name, habit in fields["habits"].items()}
        fields["left_open"] = {name: Miss(**miss) for name, miss in fields["left_open"].items()}
        fields["papers"] = [PastExam(**paper) for paper in fields["papers"]]
        return cls(**fields)
