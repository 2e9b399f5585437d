"""Everything that can be found wrong with a bank or a problem file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from backprop_tutor.banks.bank import Bank, Entry
from backprop_tutor.banks.faults import Fault, FaultyFile, Fields, Items, Place, folded
from backprop_tutor.banks.loading import Written, is_problem, read_bank
from backprop_tutor.banks.problems import read_problem
from backprop_tutor.banks.stress import StressTest
from backprop_tutor.banks.yaml_tree import read_yaml
from backprop_tutor.errors import suggestion
from backprop_tutor.solver.steps import PLACEHOLDER
from backprop_tutor.solver.training import solve

_FILLED_FIELDS = ("text", "prompt", "hint", "why", "says", "options")


@dataclass(frozen=True)
class Checked:
    faults: list[Fault]
    holds: str = ""
    """What the file was found to hold, in words."""

    @property
    def is_sound(self) -> bool:
        return all(fault.is_warning for fault in self.faults)


def check_file(path: Path, seed: int | None, seeds: int) -> Checked:
    """Templates are tried with so many seeds, counting up from `seed` or else the bank's own."""
    try:
        place = read_yaml(path)
        holds = _check_problem(place) if is_problem(place) else _check_bank(place, seed, seeds)
    except FaultyFile as error:
        return Checked(error.faults)
    return Checked(sorted(set(place.faults)), holds)


def _check_problem(place: Place) -> str:
    problem = read_problem(place)
    with place.at("update").catching():
        solve(problem)
    return "a problem"


def _check_bank(place: Place, seed: int | None, seeds: int) -> str:
    bank = read_bank(place)
    first = bank.seed if seed is None else seed
    has_lesson = isinstance(place.at("lesson").node, str)
    if not (bank.entries or place.faults or bank.glossary or has_lesson):
        place.report("there are no questions. List some under 'questions'")
    for entry in bank.entries:
        assert entry.place
        with place.catching():
            _check_entry(entry, range(first, first + seeds))
        place.add(*entry.place.faults)
    return _in_words(bank, seeds)


def _check_entry(entry: Entry, seeds: range) -> None:
    source = entry.source
    if isinstance(source, Written):
        template = source.template
        with template.place.catching():
            StressTest(template, lambda seed: source.random(f"{seed}{entry.seed_suffix}")).run(
                seeds
            )
        _check_placeholders(source)
        if not template.varies or not all(fault.is_warning for fault in template.place.faults):
            return
    for _ in entry.questions(seeds[0]):
        pass


def _check_placeholders(source: Written) -> None:
    """Braces are ordinary text unless the entry has variables."""
    if not source.template.varies:
        return
    known = source.template.names
    for text, place in _texts(source.template.place):
        for name in (found["name"] for found in PLACEHOLDER.finditer(text)):
            if name and name not in known:
                message = f"{{{name}}} is no variable or step, so it is shown as it stands."
                place.report(f"{message} {suggestion(name, known)}", is_warning=True)


def _texts(place: Place) -> Iterator[tuple[str, Place]]:
    if isinstance(place.node, Fields | Items):
        for key in place.node if isinstance(place.node, Fields) else range(len(place.node)):
            yield from _texts(place.at(key))
    elif isinstance(place.node, str) and folded(place.name) in _FILLED_FIELDS:
        yield place.node, place


def _in_words(bank: Bank, seeds: int) -> str:
    def counted(number: int, thing: str) -> str:
        return f"{number:,} {thing}{'s' * (number != 1)}"

    sources = (entry.source for entry in bank.entries)
    templates = sum(isinstance(source, Written) and source.template.varies for source in sources)
    tried = f"; {counted(templates, 'template')} tried with {counted(seeds, 'seed')}"
    return counted(len(bank), "question") + tried * bool(templates)
