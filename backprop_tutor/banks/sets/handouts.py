"""Reading a handout: questions that can be shown and answered, but not marked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from backprop_tutor.banks.entries.parts import quantity_from
from backprop_tutor.banks.entries.templates import figure_from, own_notation
from backprop_tutor.banks.loading import bank_notation, entry_places, sound_bank
from backprop_tutor.banks.problems.loading import problem_from, solved_working
from backprop_tutor.banks.reading.faults import Fields, Place
from backprop_tutor.banks.reading.fields import validated
from backprop_tutor.banks.reading.yaml_tree import parse_yaml
from backprop_tutor.banks.schema import BankSpec, EntrySpec, PartSpec
from backprop_tutor.banks.sets.paper_details import PaperDetails
from backprop_tutor.banks.sets.set_file import as_yaml, set_entry, set_opening
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.formula import Formula, Num
from backprop_tutor.notation.numbers import ONE, Value
from backprop_tutor.questions.own_notation import suited_to
from backprop_tutor.questions.parts import (
    ChoicePart,
    FormulaPart,
    NumberPart,
    Option,
    OrderPart,
    Part,
)
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Working

_NO_KEY = Num(ONE)


@dataclass(frozen=True, eq=False)
class Unkeyed(Question):
    """Its keys only hold a place, so all that depends on the real ones comes as text."""

    stated: str = ""
    fingerprint: str = ""

    @cached_property
    def rules(self) -> str:
        return re.sub(" ([=≈]) ", "\xa0\\1\xa0", self.stated)

    @cached_property
    def lookups(self) -> tuple[tuple[Formula, Value], ...]:
        return ()

    def figures_note(self, part: Part) -> str:
        return ""


@dataclass(frozen=True)
class Handout:
    title: str
    paper: PaperDetails
    questions: Sequence[Unkeyed]
    source: bytes
    """As a file that `read_handout` takes."""


def read_handout(place: Place) -> Handout:
    """A set or a bank is taken as the handout that would be made from it."""
    entries = entry_places(place)
    if not any(isinstance(here.node, Fields) and "fingerprint" in here.node for here in entries):
        if any(here.at("withheld").node == "true" for here in entries):
            place.report("this handout is too old to sit here. Export it again from its set")
            place.raise_faults()
        bank = sound_bank(place)
        opening = set_opening(bank.title, None, {}, bank.paper, bank.notation)
        unkeyed = (set_entry(q, bank.notation, with_answers=False) for q in bank.questions())
        text = opening + b"".join(unkeyed)
        return read_handout(parse_yaml(text.decode(), place.file))
    spec = validated(BankSpec, place)
    place.raise_faults()
    assert spec
    notation = bank_notation(spec, place, entries, USUAL)
    questions = [_question(here, notation) for here in entries]
    place.raise_faults()
    paper = PaperDetails(**dict(spec.paper or {}))
    return Handout(spec.title, paper, questions, as_yaml(place.node))


def _question(place: Place, of_the_set: Notation) -> Unkeyed:
    spec = validated(EntrySpec, place)
    if spec and not (spec.parts and spec.fingerprint):
        place.report("this question is not whole. Get the handout again")
    place.raise_faults()
    assert spec
    notation = own_notation(spec, place) or of_the_set
    question = _unkeyed(spec, place, notation)
    return replace(question, working=question.working.in_notation(suited_to(question, notation)))


def _unkeyed(spec: EntrySpec, place: Place, notation: Notation) -> Unkeyed:
    here = place.at("problem")
    problem = problem_from(spec.problem, here, notation) if spec.problem else None
    working = solved_working(problem, here, USUAL) if problem else Working.of({})
    parts = tuple(map(_part, spec.parts))
    cells = (cell for p in parts if isinstance(p, NumberPart) for cell in p.quantity.cells)
    working = working.extended(*(Step(c, _NO_KEY) for c in cells if c not in working.steps))
    figures = tuple(figure_from(figure, place) for figure in spec.figures)
    place.raise_faults()
    question = Unkeyed(spec.text, parts, working, figures=figures, problem=problem)
    return replace(question, stated=spec.given, fingerprint=spec.fingerprint)


def _part(spec: PartSpec) -> Part:
    part: Part
    if spec.options:
        part = ChoicePart(name="", options=tuple(Option(o.text) for o in spec.options), right=0)
    elif spec.lines:
        order = tuple(range(len(spec.lines)))
        part = OrderPart(name="", lines=tuple(spec.lines), orders=(order,), is_code=spec.code)
    elif spec.type == "formula":
        part = FormulaPart(name="", key=_NO_KEY, symbols=tuple(spec.symbols))
    else:
        part = NumberPart(name="", quantity=quantity_from(spec.name, spec.cells))
    return replace(part, name=spec.name, prompt=spec.prompt, marks=spec.marks or Fraction(1))
