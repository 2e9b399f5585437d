"""Where a student stands, as `progress` reports it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime

from backprop_tutor.session.answers import Answer
from backprop_tutor.session.learner import Learner
from backprop_tutor.session.reviews import next_review
from backprop_tutor.topics.index import TOPICS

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
class Progress:
    answered: int
    right: int
    topics: list[TopicProgress]
    trend: list[float]
    """The share right in each block of recent answers, oldest first."""
    mistakes: list[MistakeProgress]
    due: list[str]
    weakest: str | None
    """The topic of the commonest mistake not yet mended, or else the least known with a miss."""


def progress_of(learner: Learner, now: float) -> Progress:
    states = {topic: learner.topic(topic) for topic in TOPICS}
    topics = [
        TopicProgress(
            id=topic,
            questions=state.questions,
            mastery=round(state.mastery, 3),
            mastered=state.is_mastered,
            level=state.level,
            skills={skill: round(known, 3) for skill, known in state.skills.items()},
            review_on=str(date.fromordinal(next_review(state.due, now)))
            if state.is_mastered
            else None,
        )
        for topic, state in states.items()
    ]
    recent = learner.recent
    starts = range(len(recent) % TREND_BLOCK, len(recent), TREND_BLOCK)
    habits = sorted(learner.habits.items(), key=lambda pair: -pair[1].times)[:_MOST_MISTAKES]
    return Progress(
        answered=learner.answered,
        right=learner.right,
        topics=topics,
        trend=[recent[start : start + TREND_BLOCK].count("1") / TREND_BLOCK for start in starts],
        mistakes=[MistakeProgress(name, h.did, h.times, h.is_mended) for name, h in habits],
        due=[topic for topic, state in states.items() if state.is_due(now)],
        weakest=_weakest(learner),
    )


def _weakest(learner: Learner) -> str | None:
    live = [h for h in learner.habits.values() if h.times > 1 and h.topic and not h.is_mended]
    if live:
        return max(live, key=lambda habit: habit.times).topic
    missed = [t for t, state in learner.topics.items() if state.misses and not state.is_mastered]
    return min(missed, key=lambda topic: learner.topic(topic).known, default=None)


def answer_rows(answers: Iterable[Answer]) -> Iterator[list[str]]:
    """The history as a table, headings first."""
    plain = ("question", "mode", "topic", "level", "part", "skill", "typed", "verdict", "hints")
    yield ["time", *plain, "mistakes"]
    for answer in answers:
        time = datetime.fromtimestamp(answer.time).astimezone().isoformat(timespec="seconds")
        yield [time, *(str(getattr(answer, name)) for name in plain), " ".join(answer.mistakes)]
