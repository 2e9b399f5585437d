"""The options of `practice` and `export` that give more questions like one that was missed."""

from collections import Counter
from collections.abc import Sequence

from backprop_tutor.banks.builtin.mistake_index import PLAIN_SLIPS, homes_of
from backprop_tutor.classroom.costs import mistake_costs
from backprop_tutor.classroom.results import Marked, StudentResult
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Network
from backprop_tutor.topics.index import TOPICS

_MOST_FOLLOWED_UP = 3


def practice_command(marked: Marked) -> str:
    """Empty where the marks were not lost to a mistake or a gap that a topic can mend."""
    if marked.verdict not in (Verdict.WRONG, Verdict.BLANK):
        return ""
    topic = _topic(marked.question)
    options = _repeated("--mistake", _testable(marked)) or (topic and f"--topic {topic}")
    return options and f"backprop-tutor practice {options}"


def follow_up_command(results: Sequence[StudentResult]) -> str:
    """For the mistakes that most students made, or else the topics that cost most."""
    wrong = [m for result in results for m in result.counted if m.verdict is Verdict.WRONG]
    testable = {id for marked in wrong for id in _testable(marked)}
    costs = sorted(mistake_costs(results), key=lambda cost: -len(cost.students))
    mistakes = [cost.mistake.id for cost in costs if cost.mistake.id in testable]
    topics = Counter(filter(None, (_topic(marked.question) for marked in wrong)))
    options = _repeated("--mistake", mistakes[:_MOST_FOLLOWED_UP]) or _repeated(
        "--topic", [topic for topic, _ in topics.most_common(_MOST_FOLLOWED_UP)]
    )
    return options and f"backprop-tutor export {options} -o follow-up.yaml"


def _repeated(option: str, values: Sequence[str]) -> str:
    return " ".join(f"{option} {value}" for value in values)


def _testable(marked: Marked) -> list[str]:
    ids = (cause.mistake.id for cause in marked.diagnosis.named)
    return [id for id in ids if homes_of(id) and id not in PLAIN_SLIPS]


def _topic(question: Question) -> str:
    if question.topic in TOPICS:
        return question.topic
    if question.problem is None:
        return ""
    return "backprop" if isinstance(question.problem, Network) else "graphs"
