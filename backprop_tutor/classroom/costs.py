"""Which mistakes and which parts cost a class most."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from backprop_tutor.classroom.results import Marked, Result
from backprop_tutor.marking.marks import Verdict
from backprop_tutor.questions.parts import ChoicePart
from backprop_tutor.solver.steps import Mistake

_FEWEST_ANSWERS_TO_JUDGE_BY = 10
_LEAST_SHARE_ABOVE_CHANCE = 0.2


@dataclass
class MistakeCost:
    mistake: Mistake
    marks: int = 0
    students: set[int] = field(default_factory=set)


@dataclass
class PartCost:
    heading: str
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    mistakes: Counter[Mistake] = field(default_factory=Counter)

    @property
    def lost(self) -> int:
        return sum(count for verdict, count in self.verdicts.items() if not verdict.earns_credit)


def mistake_costs(results: Sequence[Result]) -> list[MistakeCost]:
    """Costliest first. An answer that several mistakes explain counts for none of them."""
    costs: dict[str, MistakeCost] = {}
    for result in results:
        for marked in result.counted:
            if len(marked.mistakes) == 1:
                mistake = marked.mistakes[0]
                cost = costs.setdefault(mistake.id, MistakeCost(mistake))
                cost.marks += 1
                cost.students.add(result.script.line)
    return sorted(costs.values(), key=lambda cost: -cost.marks)


def part_costs(results: Sequence[Result]) -> list[PartCost]:
    by_heading: defaultdict[str, list[Marked]] = defaultdict(list)
    for result in results:
        for marked in result.counted:
            by_heading[marked.heading].append(marked)
    costs = (
        PartCost(
            heading,
            Counter(marked.verdict for marked in marks),
            Counter(marked.mistakes[0] for marked in marks if len(marked.mistakes) == 1),
        )
        for heading, marks in by_heading.items()
    )
    return sorted((cost for cost in costs if cost.lost), key=lambda cost: -cost.lost)


def looks_like_another_paper(marks: Iterable[Marked]) -> bool:
    """Whether hardly more answers are right than guessing would make them."""
    answered = [marked for marked in marks if marked.typed]
    chance = sum(1 / len(m.part.options) for m in answered if isinstance(m.part, ChoicePart))
    right = sum(marked.verdict is Verdict.CORRECT for marked in answered)
    expected = chance + _LEAST_SHARE_ABOVE_CHANCE * (len(answered) - chance)
    return len(answered) >= _FEWEST_ANSWERS_TO_JUDGE_BY and right < expected
