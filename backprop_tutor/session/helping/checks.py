"""The earlier steps that are asked after a wrong answer, in search of the slip."""

from dataclasses import replace

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.diagnosis.search import SlipSearch
from backprop_tutor.marking.marks import Mark
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.session.result import Result


class Checks:
    def __init__(self, attempt: Attempt, part: NumberPart, typed: str, mark: Mark) -> None:
        self.miss = Result(part, typed, mark)
        self._mark = mark
        self._search = SlipSearch(attempt, part, mark)
        self.probe = self._search.probe()
        """The step that is asked now, if any is worth asking."""

    @property
    def withheld(self) -> set[str]:
        """The cells that were missed."""
        return {*self._mark.values, *self._search.mark.values}

    def note_rounded(self, step: str) -> None:
        if step not in self.miss.rounded:
            self.miss = replace(self.miss, rounded=(*self.miss.rounded, step))

    def tell(self, mark: Mark) -> None:
        assert self.probe
        self._search.tell(self.probe, mark)
        self.probe = self._search.probe()

    def finding(self, last_check: Result | None) -> Result:
        """The miss, with what has been learnt of it."""
        search = self._search
        miss = replace(self.miss, last_check=last_check, unchecked=tuple(search.unchecked))
        if search.part is miss.part:
            return replace(miss, mark=search.mark)
        left = search.what_is_left()
        return replace(
            miss,
            mark=replace(self._mark, diagnosis=left.diagnosis),
            slip=Result(search.part, search.mark.read_as, search.mark),
            slip_explains_it=left.verdict.is_right,
        )
