"""When a topic is next due, by the FSRS schedule."""

from datetime import UTC, datetime
from functools import cache

from fsrs import Card, Rating, Scheduler

LONGEST_GAP_DAYS = 45


@cache
def _scheduler() -> Scheduler:
    # Repeats within a sitting are the chooser's job, so FSRS schedules whole days only.
    return Scheduler(
        learning_steps=(),
        relearning_steps=(),
        maximum_interval=LONGEST_GAP_DAYS,
        enable_fuzzing=False,
    )


def reviewed(stored_card: str, score: float, time: float) -> tuple[str, float]:
    """The card after a question that scored from 0 to 1, and the time when it is next due."""
    card = Card.from_json(stored_card) if stored_card else Card(card_id=0)
    rating = Rating.Good if score == 1 else Rating.Hard if score >= 0.5 else Rating.Again
    now = datetime.fromtimestamp(time, UTC)
    card, _ = _scheduler().review_card(card, rating, max(now, card.last_review or now))
    return card.to_json(), card.due.timestamp()
