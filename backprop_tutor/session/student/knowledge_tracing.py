"""Bayesian knowledge tracing (Corbett and Anderson, 1995), with part credit."""

PRIOR = 0.3
MASTERED = 0.95

_LEARN = 0.15
_SLIP = 0.15
# Short of certainty, so that one miss is enough to bring a mastered topic back.
_CEILING = 0.98


def traced(known: float, credit: float, guess: float) -> float:
    """The chance that a skill is known, after an answer that earned a credit from 0 to 1."""
    if_right = known * (1 - _SLIP) / (known * (1 - _SLIP) + (1 - known) * guess)
    if_wrong = known * _SLIP / (known * _SLIP + (1 - known) * (1 - guess))
    before_feedback = credit * if_right + (1 - credit) * if_wrong
    return min(_CEILING, before_feedback + (1 - before_feedback) * _LEARN)
