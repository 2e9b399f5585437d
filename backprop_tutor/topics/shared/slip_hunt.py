"""Someone else's working with one slip in it, for the student to find."""

from collections.abc import Sequence

from backprop_tutor.notation.numbers import Value, as_decimal, show, tidy
from backprop_tutor.notation.placeholders import written_early
from backprop_tutor.questions.parts import ChoicePart, Option
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require

RIGHT_LINE_DOUBTED = Mistake("right-line-doubted", "doubted a line that was right")
SLIP_FOUND_LATE = Mistake("slip-found-late", "blamed a line that only carried an earlier slip")


def first_wrong_line(draw: Draw, working: Working, names: Sequence[str]) -> ChoicePart:
    """Each of the named steps has to use the one before it, so that a slip is carried on."""
    at = draw.one_for_all_tries(*range(len(names)))
    steps = [working.steps[name] for name in names]
    slip = draw.one_of(*steps[at].usual_slips)
    theirs = working.replayed(steps, swaps={names[at]: slip.formula})
    require(all(_far_apart(theirs[n], working[n]) for n in names[at:]), "the slip hardly shows")

    def option(index: int, name: str) -> Option:
        value = theirs[name]
        line = f"Their {{@{name}}} {'=' if tidy(value) is value else '≈'} {show(value)}"
        if index < at:
            says = f"That line is right. {steps[index].why}"
            return Option(line, RIGHT_LINE_DOUBTED, says)
        if index > at:
            says = "That value is wrong, but only because it is built on a wrong line above it."
            return Option(line, SLIP_FOUND_LATE, says)
        return Option(line)

    return ChoicePart(
        name="slip",
        prompt="These are their lines, in order. Which is the first wrong one?",
        options=tuple(option(index, name) for index, name in enumerate(names)),
        right=at,
        hint="Work out each line yourself, from the top, and stop at the first that differs.",
        why=written_early(f"That is what you would get if you {slip.mistake.wording}. {slip.says}"),
        skill=steps[at].skill,
    )


def _far_apart(wrong: Value, right: Value) -> bool:
    """Too far for anyone to put it down to rounding."""
    return 10 * abs(as_decimal(wrong) - as_decimal(right)) > abs(as_decimal(right))
