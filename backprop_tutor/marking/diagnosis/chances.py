"""How likely each thing is before any answer is seen. Only their ratios matter.

They were set with benchmarks/diagnosis.py, a simulation, and are not measurements of people.
"""

USUAL_HABIT = 0.02
RARE_HABIT = 0.0015
HABIT_IN_AN_OWN_GRAPH = 0.011
"""Someone's own graph has no recipe to follow, so each operation is differentiated afresh."""
UNLISTED_HABIT = 0.01
SECOND_HABIT, SECOND_HABIT_IF_RARE = 0.3, 0.03
"""There are so many pairs of habits that each is less likely than its two halves suggest."""
SEEN_IN_A_FORMULA = 20
"""How many times likelier a mistake is once it has been written out."""

SHARE_BY_SCOPE = {
    "everywhere": 1,
    "layer": 0.7,
    "skill": 0.7,
    "node": 0.6,
    "unit": 0.5,
    "step": 0.4,
}
"""Each is split among the places of its kind."""
SHARE_OF_THE_LAST_LINE = 0.9

# In one answer.
LAPSE = 0.01
"""A habit is not followed."""
BLUNDER = 0.02
"""It is wrong in some way that is not listed."""
SPOILT_BY_AN_UNLISTED_HABIT, SPARED_BY_AN_UNLISTED_HABIT = 0.7, 0.1
SIGN_LOST = 0.0175
POINT_MOVED = {1: 0.005, 2: 0.003, 3: 0.001}
DIGITS_SWAPPED = 0.012
DOUBLE_MINUS = 0.008
MISCOPIED = 0.002

GUESSER, GUESSER_OF_FRIENDLY_NUMBERS = 0.03, 0.45
"""Every answer is a guess. In a generated question, guesses and wrong rules are both round."""
RIGHT_BY_GUESSING = 0.05

ODDS_TO_RULE_OUT = 4
"""An explanation gives way to one that is so many times likelier."""
