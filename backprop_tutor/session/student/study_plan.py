"""When each topic is to be begun and reviewed, so as to be ready for the course's exam."""

from dataclasses import dataclass
from math import ceil

from backprop_tutor.session.student.learner import DAYS_OF_PACE, TOP_LEVEL, Learner
from backprop_tutor.session.student.reviews import next_review
from backprop_tutor.topics.course import Course

LAST_DAYS = 3
"""Those before the exam, which are kept for a last review of every topic."""

# Until the student's own answers say more, a level is taken to cost this much.
_QUESTIONS_GUESSED, _FOR_LEVELS = 6, 3


@dataclass(frozen=True)
class StudyPlan:
    learner: Learner
    course: Course
    today: int

    @property
    def days_left(self) -> int | None:
        """None if there is no exam ahead."""
        exam = self.course.exam_date
        return exam.toordinal() - self.today if exam and exam.toordinal() >= self.today else None

    def review_day(self, topic: str) -> int:
        state = self.learner.topic(topic)
        due = next_review(state.due, self.today)
        if self.days_left is None or topic not in self.course.weights:
            return due
        exam = self.today + self.days_left
        if state.last_day >= exam - LAST_DAYS:
            return due
        return min(due, exam - LAST_DAYS + self.course.topics.index(topic) % LAST_DAYS)

    def is_due(self, topic: str) -> bool:
        return self.learner.topic(topic).is_mastered and self.review_day(topic) <= self.today

    @property
    def _questions_for(self) -> dict[str, float]:
        """To master each topic that is left, at what a level has cost this student so far."""
        states = {topic: self.learner.topic(topic) for topic in self.course.topics}
        spent = sum(state.questions_to_learn for state in states.values()) + _QUESTIONS_GUESSED
        cost = spent / (sum(state.passed for state in states.values()) + _FOR_LEVELS)
        left = {topic: state for topic, state in states.items() if not state.is_mastered}
        return {topic: cost * max(1, TOP_LEVEL - state.passed) for topic, state in left.items()}

    @property
    def questions_left(self) -> int:
        """With one last review of each topic that has not had it."""
        last_days_begin = self.today + (self.days_left or 0) - LAST_DAYS
        states = map(self.learner.topic, self.course.topics)
        reviews = sum(
            state.last_day < last_days_begin if state.is_mastered else last_days_begin > self.today
            for state in states
        )
        return ceil(sum(self._questions_for.values())) + reviews

    @property
    def needed_a_day(self) -> int:
        return ceil(self.questions_left / max(1, self.days_left or 0))

    @property
    def pace(self) -> float:
        """Questions a day, over the last week or since the student began."""
        days = {int(day): count for day, count in self.learner.days.items()}
        span = max(1, min(DAYS_OF_PACE, self.today - min(days, default=self.today) + 1))
        return sum(count for day, count in days.items() if 0 <= self.today - day < span) / span

    @property
    def is_on_course(self) -> bool:
        return self.pace * max(1, self.days_left or 0) >= self.questions_left

    def cannot_wait(self) -> list[str]:
        """The topics that must be under way today if they and all after them are to be learnt."""
        if self.days_left is None:
            return []
        room = self.pace * (self.days_left - LAST_DAYS)
        questions_for = self._questions_for
        costs = list(questions_for.values())
        return [topic for at, topic in enumerate(questions_for) if sum(costs[at:]) >= room]
