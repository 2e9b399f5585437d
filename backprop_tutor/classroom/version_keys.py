"""Finding the version that a student's answers fit, where they named another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from math import ceil, log

from backprop_tutor.classroom.reading.headings import heading
from backprop_tutor.classroom.submissions import Submission
from backprop_tutor.classroom.versions import Papers
from backprop_tutor.errors import Unreadable
from backprop_tutor.notation.numbers import Value, as_decimal, to_figures
from backprop_tutor.notation.precision import USUAL_FIGURES
from backprop_tutor.notation.reading import Shape, read_numbers
from backprop_tutor.questions.parts import NumberPart

Rough = tuple[Decimal, ...]

_VERSIONS_PER_VOTE = 5


def rough(values: Iterable[Value]) -> Rough:
    return tuple(to_figures(as_decimal(value), USUAL_FIGURES) for value in values)


class VersionKeys:
    """Only numbers count, since a wrong letter is so often another version's right one."""

    def __init__(self, papers: Papers) -> None:
        self._keys: defaultdict[int, dict[str, Rough]] = defaultdict(dict)
        self._versions: defaultdict[tuple[str, Rough], list[int]] = defaultdict(list)
        self._shapes: dict[str, Shape] = {}
        # The more versions there are, the likelier that a wrong answer is the key of one.
        self._fewest_votes = ceil(log(len(papers), _VERSIONS_PER_VOTE))
        for version, paper in papers.items():
            for question, part in ((q, part) for q in paper for part in q.parts):
                if isinstance(part, NumberPart):
                    name, cells = heading(question, part), part.quantity.cells
                    self._keys[version][name] = key = rough(question.working[c] for c in cells)
                    self._versions[name, key].append(version)
                    self._shapes[name] = part.quantity.shape

    def better_fit(self, submission: Submission, missed: Mapping[str, str]) -> int | None:
        """One whose key the student gave for most of the parts in which the two differ."""
        votes: Counter[int] = Counter()
        for name in (name for name, typed in missed.items() if typed and name in self._shapes):
            with suppress(Unreadable):
                typed = rough(read_numbers(missed[name], self._shapes[name])[0].values)
                votes.update(self._versions.get((name, typed), ()))
        own = self._keys[submission.version]
        del votes[submission.version]
        for version, count in votes.most_common(1):
            keys = self._keys[version].items()
            differing = sum(own.get(n) != key for n, key in keys if submission.answers.get(n))
            if 2 * count > differing and count >= self._fewest_votes:
                return version
        return None
