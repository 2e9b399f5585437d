"""An endless, seeded supply of one topic's questions at one level."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import import_module
from random import Random
from typing import TYPE_CHECKING

from backprop_tutor.banks.builtin.files import written_entries
from backprop_tutor.marking.marks import entries_in, with_a_mark_for_each_entry
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.formula import Op
from backprop_tutor.notation.numbers import sign
from backprop_tutor.questions.parts import FormulaPart, lettered_lines
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Activation, Network
from backprop_tutor.topics.random_draws import Constraints, Draw, Maker, NoFairDraw, fair_draw

if TYPE_CHECKING:
    from backprop_tutor.banks.entries.templates import Template

_WRITTEN_EVERY = 4
_TRIES_FOR_A_NEW_ONE = 8
_TRIES_FOR_THE_SAME_WORK = 2_000


def generators(topic: str, level: int) -> dict[str, Maker]:
    module = import_module(f"backprop_tutor.topics.{topic.replace('-', '_')}")
    return {maker.__name__.replace("_", "-"): maker for maker in module.MAKERS[level]}


def kinds(topic: str, level: int) -> list[str]:
    return [*generators(topic, level), *written_entries(topic, level)]


@cache
def _written(topic: str, level: int, kind: str, notation: Notation) -> "Template":
    # pydantic is slow to import, and most first questions do without it.
    from backprop_tutor.banks.entries.templates import Template
    from backprop_tutor.banks.reading.fields import validated
    from backprop_tutor.banks.schema import EntrySpec

    place = written_entries(topic, level)[kind].apart()
    spec = validated(EntrySpec, place)
    place.raise_faults()
    assert spec
    return Template(spec, place, kind, notation)


def fingerprint(question: Question) -> Hashable:
    """Equal for two questions that differ at most in the order of their options."""
    parts = tuple(
        (part.name, part.prompt, frozenset(text for _, text in lettered_lines(part)))
        for part in question.parts
    )
    used = {name for step in question.route for name in step.formula.names}
    numbers = tuple((name, question.working[name]) for name in sorted(used))
    return question.text, parts, numbers, question.figures


def _work_in(question: Question) -> object:
    """Equal for two questions that are as hard as each other, and can share an answer sheet.

    They have the same conventions and operations, and as many answers that are 0.
    """
    parts = [(part.name, type(part), entries_in(part)) for part in question.parts]
    formulas = [step.formula for step in question.route]
    formulas += [part.key for part in question.parts if isinstance(part, FormulaPart)]
    pieces = (piece for formula in formulas for piece in formula.walk())
    operations = sorted(p.op for p in pieces if isinstance(p, Op) and p.op != "neg")
    noughts = sum(not sign(question.working[cell]) for cell in question.asked)
    # A draft is in the usual notation, whatever its original is in.
    rules = question.unwritten_rules(USUAL)
    return tuple(parts), rules, tuple(operations), noughts


class _Unlike(Exception):
    """Unlike Redraw, it makes the generator settle its choices afresh."""


class Deck:
    """Decks that share `seen` do not repeat each other's questions."""

    def __init__(
        self,
        topic: str,
        level: int,
        seed: str,
        constraints: Constraints | None = None,
        *,
        variant: int = 1,
        easiest_first: bool = False,
        seen: set[int] | None = None,
    ) -> None:
        self.topic, self.level = topic, level
        self._random = Random(f"{seed}/{topic}/{level}/{variant}")
        self._constraints = constraints or Constraints()
        self._makers = generators(topic, level)
        self._generated = list(self._makers)
        self._written = [] if self._constraints.names else list(written_entries(topic, level))
        turns = Random(f"{seed}/{topic}/{level}")
        turns.shuffle(self._written)
        self._drawn = 0
        if not easiest_first:
            turns.shuffle(self._generated)
            # Never a written question first: their loader would hold up the start.
            self._drawn = turns.randrange(_WRITTEN_EVERY - 1)
        self._seen = set() if seen is None else seen
        self._starts_gently = easiest_first

    def next(self) -> Question:
        """Each kind takes its turn, with a written question now and then.

        A kind that has nothing new to ask is passed over, unless that is true of them all.
        """
        self._drawn += 1
        written = [self._next_written] * len(self._written)
        generated = [self._next_generated] * len(self._generated)
        is_written = self._drawn % _WRITTEN_EVERY == 0
        for draw in written + generated if is_written else generated + written:
            before = len(self._seen)
            question = draw()
            if len(self._seen) > before:
                break
        return question

    def _next_written(self) -> Question:
        self._written.append(self._written.pop(0))
        return self.of_kind(self._written[-1])

    def _next_generated(self) -> Question:
        while True:
            kind = self._generated.pop(0)
            try:
                question = self._gentle_start(kind) or self.of_kind(kind)
            except NoFairDraw as reason:
                if self._generated:
                    continue
                self._generated.append(kind)
                raise NoFairDraw(
                    f"no {self.topic} question at level {self.level} fits: {reason}. "
                    "Loosen or remove the constraint"
                ) from None
            self._generated.append(kind)
            return question

    def _gentle_start(self, kind: str) -> Question | None:
        if self._starts_gently and self._drawn == 1:
            with suppress(NoFairDraw):
                question = self._draw(kind, replace(self._constraints, activation="relu"))
                return question if self._is_new(question) else None
        return None

    def of_kind(self, kind: str) -> Question:
        for _ in range(_TRIES_FOR_A_NEW_ONE):
            question = self._draw(kind, self._constraints)
            if self._is_new(question):
                break
        return question

    def twin(self, original: Question) -> Question:
        """The same work with other numbers. If no others can be found, the original."""
        self._is_new(original)
        wanted = _work_in(original)

        def alike(draw: Draw) -> Question:
            if isinstance(network := original.problem, Network):
                draw.preferred = network.layers[0].activation, network.loss
            if _work_in(question := self._makers[original.kind](draw)) != wanted:
                raise _Unlike
            return question

        found = []
        for _ in range(_TRIES_FOR_THE_SAME_WORK):
            with suppress(_Unlike):
                found.append(self._draw(original.kind, self._constraints, alike))
                if self._is_new(found[-1]) or len(found) == _TRIES_FOR_A_NEW_ONE:
                    break
        return found[-1] if found else original

    def candidate(
        self, kind: str, activation: Activation | None = None, *, is_audited: bool = True
    ) -> Question:
        """Returns one that does not count as seen, with that activation if its kind allows."""
        constraints = replace(self._constraints, is_audited=is_audited)
        with suppress(NoFairDraw):
            if activation:
                return self._draw(kind, replace(constraints, activation=activation))
        return self._draw(kind, constraints)

    def _is_new(self, question: Question) -> bool:
        before = len(self._seen)
        self._seen.add(hash(fingerprint(question)))
        return len(self._seen) > before

    def _draw(self, kind: str, constraints: Constraints, maker: Maker | None = None) -> Question:
        if kind in self._makers:
            question = fair_draw(maker or self._makers[kind], self._random, constraints)
        else:
            template = _written(self.topic, self.level, kind, constraints.notation)
            question = template.question(self._random)
        if any(entries_in(part) > 1 for part in question.parts):
            question = with_a_mark_for_each_entry(question)
        return replace(question, topic=self.topic, level=self.level, kind=kind)
