"""Numbers that are needed before any maths or schema is loaded."""

BANK_FORMAT = 1
MOST_QUESTIONS = 10_000
MOST_VARIANTS = 500
