"""From a file, which may be a bank, an exported set or a single problem, to a Bank."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress, repeat
from pathlib import Path
from random import Random

from backprop_tutor.banks.bank import Bank, Entry, Generated, Source
from backprop_tutor.banks.builtin.deck import fingerprint
from backprop_tutor.banks.entries.templates import Template
from backprop_tutor.banks.notations import read_notation
from backprop_tutor.banks.problems.loading import read_problem
from backprop_tutor.banks.reading.faults import Fields, Place, folded
from backprop_tutor.banks.reading.fields import validated
from backprop_tutor.banks.reading.yaml_tree import read_yaml
from backprop_tutor.banks.schema import BankSpec, EntrySpec
from backprop_tutor.banks.sets.paper_details import PaperDetails
from backprop_tutor.errors import TutorError
from backprop_tutor.limits import BANK_FORMAT, CLASS_SET_FORMAT, MOST_QUESTIONS
from backprop_tutor.marking.marks import marks_text
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.numbers import sign
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.own_notation import in_course
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Problem
from backprop_tutor.solver.training import working_of
from backprop_tutor.topics.index import LEVELS, topic_id
from backprop_tutor.topics.random_draws import Constraints

_NO_BEARING_ON_NUMBERS = {"marks", "calculator"}
_GENERATOR_FIELDS = {"id", "topic", "level", "count", "activation", "loss", "numbers"}
_GENERATOR_FIELDS |= _NO_BEARING_ON_NUMBERS
_TRIES_FOR_A_NEW_ONE = 20

NEWER = "this is from a newer backprop-tutor. Upgrade to open it"


@dataclass(frozen=True)
class WrittenEntry:
    template: Template
    topic: str
    level: int
    kind: str

    def labels(self) -> Iterator[tuple[str, int]]:
        return repeat((self.topic, self.level))

    def random(self, seed: str, variant: int = 1) -> Random:
        return Random(f"{seed}/{variant}")

    def questions(self, seed: str, variant: int) -> Iterator[Question]:
        random = self.random(seed, variant)
        seen = set()
        while True:
            for _ in range(_TRIES_FOR_A_NEW_ONE if self.template.varies else 1):
                question = self.template.question(random)
                if not self.template.varies or fingerprint(question) not in seen:
                    break
            if self.template.varies:
                seen.add(fingerprint(question))
            yield replace(question, topic=self.topic, level=self.level, kind=self.kind)


@dataclass(frozen=True)
class _Single:
    question: Question

    def labels(self) -> Iterator[tuple[str, int]]:
        return repeat(("", 0))

    def questions(self, seed: str, variant: int) -> Iterator[Question]:
        return repeat(self.question)


def bank_of_one(question: Question) -> Bank:
    return Bank([Entry(_Single(question))], notation=question.notation)


def is_problem(place: Place) -> bool:
    keys = {folded(key) for key in place.node} if isinstance(place.node, Fields) else set()
    return "questions" not in keys and not keys.isdisjoint({"kind", "layers", "nodes", "inputs"})


def load_problem(path: Path) -> Problem:
    return lone_problem(read_yaml(path))


def load_bank(path: Path, course: Notation = USUAL) -> Bank:
    return sound_bank(read_yaml(path), course)


def lone_problem(place: Place) -> Problem:
    if isinstance(place.node, Fields) and place.at("questions").node is not place.node:
        cure = "Use 'practice' or 'export' on it."
        raise TutorError(f"{place.file} is a bank, not one problem. {cure}")
    return read_problem(place)


def problem_or_bank(place: Place, course: Notation) -> Problem | Bank:
    return read_problem(place, course) if is_problem(place) else sound_bank(place, course)


def sound_bank(place: Place, course: Notation = USUAL) -> Bank:
    bank = read_bank(place, course)
    if not bank.entries and not place.faults:
        place.report("there are no questions. List some under 'questions'")
    place.raise_faults()
    return bank


def depends_on_the_seed(bank: Bank) -> bool:
    """Whether another seed or variant could change an answer."""

    def is_drawn(source: Source) -> bool:
        if isinstance(source, WrittenEntry):
            return source.template.varies or source.template.shuffles
        return isinstance(source, Generated)

    every = (is_drawn(entry.source) for entry in bank.entries for _ in range(entry.count))
    return any(compress(every, bank.kept or repeat(1)))


def read_bank(place: Place, course: Notation = USUAL) -> Bank:
    """As much of the bank as is sound. Its faults are left in the place's list.

    `course` is the notation of the student's course, for a file that leaves the choice open.
    """
    if not isinstance(place.node, Fields):
        place.report("this is not a bank or a problem. A bank lists its entries under 'questions:'")
        place.raise_faults()
    if is_problem(place):
        problem, notation = in_course(read_problem(place, course), course)
        return bank_of_one(problem_question(problem, working=working_of(problem, notation)))
    stated = place.at("format").node
    if isinstance(stated, str) and stated.isdecimal() and int(stated[:9]) > BANK_FORMAT:
        is_a_class = stated == str(CLASS_SET_FORMAT) and isinstance(place.at("papers").node, list)
        own = "this has a paper for each student. Give it as a file, and as 'export' wrote it"
        place.at("format").report(own if is_a_class else NEWER)
        place.raise_faults()
    spec = validated(BankSpec, place) or BankSpec()
    places = entry_places(place)
    if any(here.at("withheld").node == "true" for here in places):
        place.report(
            "this is a handout, with no keys. Sit it with: exam HANDOUT --student ID --hand-in "
            "FILE. Anything else needs the set that was exported with its answers"
        )
        place.raise_faults()
    notation = bank_notation(spec, place, places, course)
    entries: list[Entry] = []
    ids: set[str] = set()
    repeats: Counter[str] = Counter()
    size = 0
    for index, here in enumerate(places):
        written_id = here.at("id").node
        names = [written_id] if isinstance(written_id, str) and written_id != here.node else []
        with here.catching():
            entries.append(entry := _entry(here.apart(), index, repeats, notation))
            names, size = entry.ids(), size + entry.count
        _take_ids(names, ids, here.at("id"))
        if size > MOST_QUESTIONS:
            limit = f"the limit of {MOST_QUESTIONS:,} questions"
            here.report(f"this takes the bank over {limit}. Lower the counts")
            place.raise_faults()
    is_exported = all(isinstance(here.at("working").node, list) for here in places)
    return Bank(
        entries,
        spec.title,
        spec.seed,
        spec.glossary,
        is_exported=is_exported,
        paper=PaperDetails(**dict(spec.paper or {})),
        place=place,
        notation=notation,
    )


def bank_notation(spec: BankSpec, place: Place, entries: list[Place], course: Notation) -> Notation:
    """A course's does not reach an author's own text, or a set that is already written out."""
    if spec.notation is not None:
        return read_notation(place.at("notation"))
    fields = {folded(key) for here in entries if isinstance(here.node, Fields) for key in here.node}
    return course if entries and fields <= _GENERATOR_FIELDS else USUAL


def entry_places(place: Place) -> list[Place]:
    listed = place.at("questions").node
    count = len(listed) if isinstance(listed, list) and len(listed) <= MOST_QUESTIONS else 0
    return [place.at("questions", index) for index in range(count)]


def _take_ids(names: list[str], taken: set[str], place: Place) -> None:
    ids = {name.lower() for name in names if name}
    if not taken.isdisjoint(ids):
        place.report(f"'{min(taken & ids)[:60]}' is the id of an earlier question. Choose another")
    taken |= ids


def _entry(place: Place, index: int, repeats: Counter[str], notation: Notation) -> Entry:
    spec = validated(EntrySpec, place)
    place.raise_faults()
    assert spec
    is_generator = spec.model_fields_set <= _GENERATOR_FIELDS
    topic = spec.topic or ""
    with place.at("topic").catching():
        if is_generator and not topic:
            raise TutorError("this entry asks nothing. Add a 'topic', a 'problem' or 'parts'")
        topic = topic and topic_id(topic)
    source: Generated | WrittenEntry
    if is_generator:
        pools = {name: values for name, values in spec.numbers or () if values}
        if any(sign(rate) <= 0 for rate in pools.get("rate", ())):
            place.at("numbers", "rate").report("a learning rate has to be above 0")
        constraints = Constraints(spec.activation, spec.loss, pools, notation=notation)  # type: ignore[arg-type]
        source = Generated([topic], [spec.level] if spec.level else LEVELS, constraints, spec.count)
    else:
        for field in sorted(spec.model_fields_set & {"activation", "loss", "numbers"}):
            place.at(field).report("only a generator entry takes this. Remove it")
        template = Template(spec, place, spec.id or f"q{index + 1}", notation)
        if not template.varies:
            template.check()
        source = WrittenEntry(template, topic, spec.level or 0, spec.kind)
    _check_marks(spec, place.at("marks"))
    place.raise_faults()
    identity = spec.id or _digest(place.node)
    repeats[identity] += 1
    suffix, with_marks = f"/{identity}/{repeats[identity]}", [p.name for p in spec.parts if p.marks]
    name = spec.id or ""
    return Entry(source, spec.count, name, suffix, place, spec.marks, with_marks, spec.calculator)


def _check_marks(spec: EntrySpec, place: Place) -> None:
    if not (spec.marks and (own := [part.marks for part in spec.parts if part.marks])):
        return
    sums = f"this is {marks_text(spec.marks)}, and the parts' own come to {marks_text(sum(own))}"
    if len(own) == len(spec.parts) and sum(own) != spec.marks:
        place.report(f"{sums}. Make them agree, or remove this")
    elif len(own) < len(spec.parts) and sum(own) >= spec.marks:
        place.report(f"{sums}, which leaves none for the other parts. Raise it, or remove it")


def _digest(node: object) -> str:
    """The same for an entry however its fields are ordered or capitalised, whatever it is worth."""
    assert isinstance(node, dict)
    fields = {folded(k): v for k, v in node.items() if folded(k) not in _NO_BEARING_ON_NUMBERS}
    text = json.dumps(fields, sort_keys=True)
    return hashlib.sha256(text.lower().encode()).hexdigest()
