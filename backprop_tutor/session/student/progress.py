"""Where a student stands, as `progress` reports it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime

from backprop_tutor.session.student.answers import Answer
from backprop_tutor.session.student.learner import Learner
from backprop_tutor.session.student.recorded_words import reworded
from backprop_tutor.session.student.reviews import day_of
from backprop_tutor.session.student.study_plan import StudyPlan
from backprop_tutor.topics.course import EVERY_TOPIC, Course

TREND_BLOCK = 10

_MOST_MISTAKES = 5


@dataclass(frozen=True)
class TopicProgress:
    id: str
    questions: int
    mastery: float
    mastered: bool
    level: int
    skills: dict[str, float]
    review_on: str | None


@dataclass(frozen=True)
class MistakeProgress:
    id: str
    did: str
    times: int
    mended: bool


@dataclass(frozen=True)
class ExamProgress:
    date: str
    right: float
    parts: int
    blank: int
    is_whole: bool
    """Early histories have no record of the parts that were never reached."""


@dataclass(frozen=True)
class Readiness:
    exam_date: str
    days_left: int
    questions_left: int
    """An estimate, from what a level has cost this student so far."""
    needed_a_day: int
    pace: float
    on_course: bool


@dataclass(frozen=True)
class Progress:
    answered: int
    right: int
    topics: list[TopicProgress]
    trend: list[float]
    """The share right in each block of recent answers, oldest first."""
    mistakes: list[MistakeProgress]
    due: list[str]
    weakest: str | None
    weakest_mistake: str | None
    course: str
    exams: list[ExamProgress]
    plan: Readiness | None


def progress_of(learner: Learner, now: float, course: Course = EVERY_TOPIC) -> Progress:
    plan = StudyPlan(learner, course, day_of(now))
    states = {topic: learner.topic(topic) for topic in course.topics}
    topics = [
        TopicProgress(
            id=topic,
            questions=state.questions,
            mastery=round(state.mastery, 3),
            mastered=state.is_mastered,
            level=state.level,
            skills={skill: round(known, 3) for skill, known in state.skills.items()},
            review_on=str(date.fromordinal(plan.review_day(topic))) if state.is_mastered else None,
        )
        for topic, state in states.items()
    ]
    recent = learner.recent
    starts = range(len(recent) % TREND_BLOCK, len(recent), TREND_BLOCK)
    habits = [pair for pair in learner.habits.items() if pair[1].topic in ("", *states)]
    habits = sorted(habits, key=lambda pair: -pair[1].times)[:_MOST_MISTAKES]
    weakest, mistake = _weakest(learner, course)
    return Progress(
        answered=learner.answered,
        right=learner.right,
        topics=topics,
        trend=[recent[start : start + TREND_BLOCK].count("1") / TREND_BLOCK for start in starts],
        mistakes=[
            MistakeProgress(name, reworded(h.did, course.notation), h.times, h.is_mended)
            for name, h in habits
        ],
        due=list(filter(plan.is_due, states)),
        weakest=weakest,
        weakest_mistake=mistake,
        course=course.name,
        exams=[
            ExamProgress(str(date.fromtimestamp(p.time)), p.right, p.parts, p.blank, bool(p.id))
            for p in learner.papers
        ],
        plan=readiness(plan),
    )


def readiness(plan: StudyPlan) -> Readiness | None:
    if plan.days_left is None:
        return None
    return Readiness(
        str(plan.course.exam_date),
        plan.days_left,
        plan.questions_left,
        plan.needed_a_day,
        round(plan.pace, 1),
        plan.is_on_course,
    )


def _weakest(learner: Learner, course: Course) -> tuple[str | None, str | None]:
    """A repeated mistake not got right since, or else the least mastered topic with a miss."""
    live = [
        (habit.times, habit.topic, mistake)
        for mistake, habit in learner.habits.items()
        if habit.times > 1 and not habit.passes_since and habit.topic in course.weights
    ]
    if live:
        return max(live)[1:]
    states = {topic: learner.topic(topic) for topic in course.topics}
    missed = [topic for topic, state in states.items() if state.misses and not state.is_mastered]
    topic = min(missed, key=lambda t: (t not in learner.left_open, states[t].mastery), default=None)
    miss = learner.left_open.get(topic or "")
    return topic, (miss.mistake or None) if miss else None


def answer_rows(answers: Iterable[Answer]) -> Iterator[list[str]]:
    """The history as a table, headings first."""
    plain = ("question", "mode", "topic", "level", "part", "skill", "typed", "verdict", "hints")
    yield ["time", *plain, "mistakes"]
    for answer in answers:
        time = datetime.fromtimestamp(answer.time).astimezone().isoformat(timespec="seconds")
        yield [time, *(str(getattr(answer, name)) for name in plain), " ".join(answer.mistakes)]
