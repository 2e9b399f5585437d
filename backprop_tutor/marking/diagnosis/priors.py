"""How likely each cause is before any answer is seen.

They rank the candidates, and are not measurements of people. Whether the best is named depends
on `luck.py`, which holds for any ranking.
"""

USUAL_HABIT = 0.02
RARE_HABIT = 0.0015
RARE_HABIT_IN_AN_OWN_GRAPH = 0.003
"""Someone's own graph has no recipe to follow, so each operation is differentiated afresh."""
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

LAPSE = 0.01
"""A habit is not followed in one answer."""
SIGN_LOST = 0.0175
POINT_MOVED = {1: 0.005, 2: 0.003, 3: 0.001}
DIGITS_SWAPPED = 0.012
DOUBLE_MINUS = 0.008
MISCOPIED = 0.002

ODDS_TO_RULE_OUT = 4
"""An explanation gives way to one that is so many times likelier."""
