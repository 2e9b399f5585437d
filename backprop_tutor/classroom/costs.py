"""Which mistakes and which parts cost a class most."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from backprop_tutor.classroom.results import Marked, StudentResult
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.solver.steps import Mistake


@dataclass
class MistakeCost:
    mistake: Mistake
    marks: float = 0
    students: set[int] = field(default_factory=set)


@dataclass
class PartCost:
    heading: str
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    mistakes: Counter[Mistake] = field(default_factory=Counter)
    lost: float = 0


def _lost(marked: Marked) -> float:
    return float(marked.worth - marked.earned)


def mistake_costs(results: Sequence[StudentResult]) -> list[MistakeCost]:
    """Costliest first. An answer counts for each mistake that all its explanations have."""
    costs: dict[str, MistakeCost] = {}
    for student, result in enumerate(results):
        for marked in result.counted:
            for cause in marked.diagnosis.named:
                cost = costs.setdefault(cause.mistake.id, MistakeCost(cause.mistake))
                cost.marks += _lost(marked)
                cost.students.add(student)
    return sorted(costs.values(), key=lambda cost: -cost.marks)


def part_costs(results: Sequence[StudentResult]) -> list[PartCost]:
    by_heading: defaultdict[str, list[Marked]] = defaultdict(list)
    for result in results:
        for marked in result.counted:
            by_heading[marked.heading].append(marked)
    costs = (
        PartCost(
            heading,
            Counter(marked.verdict for marked in marks),
            Counter(cause.mistake for marked in marks for cause in marked.diagnosis.named),
            sum(map(_lost, marks)),
        )
        for heading, marks in by_heading.items()
    )
    return sorted((cost for cost in costs if cost.lost), key=lambda cost: -cost.lost)
