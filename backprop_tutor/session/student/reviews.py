"""When a topic is next due, by the FSRS schedule."""

from datetime import UTC, date, datetime

from fsrs import Card, Rating, Scheduler

LONGEST_GAP_DAYS = 45

# Repeats within a sitting are the chooser's job, so FSRS schedules whole days only.
_SCHEDULER = Scheduler(
    learning_steps=(), relearning_steps=(), maximum_interval=LONGEST_GAP_DAYS, enable_fuzzing=False
)


def day_of(time: float) -> int:
    """The student's own calendar day, as an ordinal."""
    return date.fromtimestamp(time).toordinal()


def reviewed(stored_card: str, score: float, time: float) -> tuple[str, int]:
    """The card after a question that scored from 0 to 1, and the day when it is next due."""
    card = Card.from_json(stored_card) if stored_card else Card(card_id=0)
    rating = Rating.Good if score == 1 else Rating.Hard if score >= 0.5 else Rating.Again
    today = datetime.fromordinal(day_of(time)).replace(tzinfo=UTC)
    # A review that lies ahead was made while the clock was wrong.
    card.last_review = card.last_review and min(card.last_review, today)
    card, _ = _SCHEDULER.review_card(card, rating, today)
    return card.to_json(), card.due.toordinal()


def next_review(due: int, today: int) -> int:
    """One that is further off than any can be was set by a wrong clock, and is due today."""
    return today if due > today + LONGEST_GAP_DAYS else due
