"""Strengths and slips, from nothing but the answers given."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.session.student.answers import EXAM, SHOWN, Answer
from backprop_tutor.session.student.recorded_words import reworded

_STRONG_SHARE = 0.8
_MOST_SKILLS = 3
_MOST_SLIPS = 5
_MOST_OLD_HABITS = 2


@dataclass(frozen=True)
class Tally:
    skill: str
    unaided: int
    tried: int
    helped: int = 0

    def __str__(self) -> str:
        more = f", and {self.helped} with help" * bool(self.helped)
        return f"{self.skill} ({self.unaided} of {self.tried}{more})"


@dataclass(frozen=True)
class Summary:
    right: int
    parts: int
    hinted: int
    shown: int
    strong: list[Tally]
    weak: list[Tally]
    slips: list[str]
    """Each completes "you …": "left out the input twice"."""
    weakest: tuple[str, int] | None
    """The topic and level that most need practice."""
    mistake: str = ""
    """The id of what goes wrong there, if it has one."""
    is_open: bool = False
    """Whether any miss has yet to be put right."""


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def summarise(answers: Sequence[Answer], notation: Notation = USUAL) -> Summary:
    parts = [answer for answer in answers if answer.is_evidence]
    by_skill: defaultdict[str, list[Answer]] = defaultdict(list)
    for answer in parts:
        by_skill[answer.skill].append(answer)
    tallies = [
        Tally(skill, sum(answer.credit == 1 for answer in tried), len(tried), _helped(tried))
        for skill, tried in by_skill.items()
        if skill
    ]
    still_open = _still_open(answers)
    open_skills = {answer.skill for answer in still_open}
    weak = [tally for tally in tallies if tally.skill in open_skills]
    strong = [t for t in tallies if t not in weak and t.unaided >= _STRONG_SHARE * t.tried]
    strong.sort(key=lambda tally: -tally.unaided)
    weak.sort(key=lambda tally: (tally.unaided + 1) / (tally.tried + 2))
    worst = _worst([answer for answer in still_open if answer.topic], answers)
    return Summary(
        right=sum(answer.marks == 1 for answer in parts),
        parts=len(parts),
        hinted=_helped(parts),
        shown=sum(answer.verdict == SHOWN for answer in parts),
        strong=strong[:_MOST_SKILLS],
        weak=weak[:_MOST_SKILLS],
        slips=_slips(answers, notation),
        weakest=(worst.topic, worst.level) if worst else None,
        mistake=next(iter(worst.mistakes), "") if worst else "",
        is_open=bool(still_open),
    )


def _helped(answers: Sequence[Answer]) -> int:
    return sum(answer.marks == 1 and answer.hints > 0 for answer in answers)


def _still_open(answers: Sequence[Answer]) -> list[Answer]:
    """The misses and hinted answers that no later question has put right. An exam puts none right.

    A named mistake needs a clean question that would have shown it. Any other needs a clean answer
    in its skill. A clean question at a higher level of the topic puts either right.
    """
    still_open: list[Answer] = []
    for answer in answers:
        if answer.mistakes or (answer.is_evidence and answer.credit < 1):
            still_open.append(answer)
        elif answer.is_evidence and answer.mode != EXAM:
            is_clean = answer.is_last and all(a.question != answer.question for a in still_open)
            still_open = [miss for miss in still_open if not _puts_right(answer, miss, is_clean)]
    return still_open


def _puts_right(answer: Answer, miss: Answer, ends_a_clean_question: bool) -> bool:
    if answer.question == miss.question:
        return False
    if ends_a_clean_question and answer.topic == miss.topic and answer.level > miss.level:
        return True
    if miss.mistakes and miss.kind:
        return ends_a_clean_question and not miss.mistakes.keys().isdisjoint(answer.tested)
    return answer.skill == miss.skill


def _worst(still_open: Sequence[Answer], answers: Sequence[Answer]) -> Answer | None:
    """One with a repeated mistake; or else the latest in the topic that has most open."""
    counts, topics = _counts(answers), Counter(answer.topic for answer in still_open)

    def badness(answer: Answer) -> tuple[int, int, bool]:
        repeats = max((counts[did] - 1 for did in answer.mistakes.values()), default=0)
        return repeats, topics[answer.topic], bool(answer.mistakes)

    return max(reversed(still_open), key=badness, default=None)


def _counts(answers: Sequence[Answer]) -> Counter[str]:
    return Counter(did for answer in answers for did in answer.mistakes.values())


def _habits(counts: Counter[str]) -> list[str]:
    return [did for did, count in counts.most_common(_MOST_OLD_HABITS) if count > 1]


def _slips(answers: Sequence[Answer], notation: Notation) -> list[str]:
    """The commonest and the latest, so that neither crowds the other out."""
    counts = _counts(answers)
    latest = (did for answer in reversed(answers) for did in answer.mistakes.values())
    chosen = list(dict.fromkeys((*_habits(counts), *latest)))[:_MOST_SLIPS]
    shown = sorted(chosen, key=lambda did: -counts[did])
    slips = (f"{reworded(did, notation)} {times(counts[did])}" for did in shown)
    return [slip.replace("twice once", "twice") for slip in slips]
