"""A sitting's link to the history. Trouble with the file never stops the teaching."""

import time
from collections.abc import Callable
from contextlib import suppress

from backprop_tutor.session.student.answers import PRACTICE, Answer
from backprop_tutor.session.student.history import History, HistoryError, HistoryLocked
from backprop_tutor.session.student.learner import Learner


class RecordKeeper:
    def __init__(
        self,
        history: History | None = None,
        *,
        recalls: bool = True,
        saves: bool = True,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.clock = clock
        self.learner = Learner()
        self.answers: list[Answer] = []
        """Those of this sitting."""
        self._history = history if saves else None
        self._trouble = ""
        try:
            # Read even if it is not wanted, so that a damaged file is found before it is added to.
            remembered = history.learner() if history else self.learner
            self.learner = remembered if recalls else self.learner
        except HistoryLocked as error:
            self._trouble = f"{error} New answers are saved all the same." if saves else str(error)
        except HistoryError as error:
            self._stop_saving(error)
        self._at_the_start = self.learner.snapshot()

    @property
    def is_saving(self) -> bool:
        return self._history is not None

    def record(self, *answers: Answer, may_repeat: bool = False) -> None:
        try:
            if self._history and answers:
                self._history.add(*answers, may_repeat=may_repeat)
        except HistoryError as error:
            self._stop_saving(error)
        self.answers += answers
        for answer in answers:
            self.learner.note(answer)

    def take_back(self, question: str, part: str) -> None:
        """With the checks that followed it. Raises HistoryError, having changed nothing."""
        if self._history:
            self._history.take_back(question, part)
        places = [(answer.question, answer.part, answer.mode) for answer in self.answers]
        self.answers = self.answers[: places.index((question, part, PRACTICE))]
        self.learner = Learner.from_snapshot(self._at_the_start)
        for answer in self.answers:
            self.learner.note(answer)

    def close(self) -> None:
        with suppress(HistoryError):  # What is waiting stays safe in its own files.
            if self._history:
                self._history.catch_up()

    def take_trouble(self) -> str:
        """What went wrong with the history, the first time that it is asked for."""
        trouble, self._trouble = self._trouble, ""
        return trouble

    def _stop_saving(self, error: HistoryError) -> None:
        self._history = None
        self._trouble = f"{error} You can carry on, but these answers will not be saved."
