"""Everything that can be found wrong with a bank or a problem file."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path

from backprop_tutor.banks.bank import Bank, Entry
from backprop_tutor.banks.entries.stress import StressTest
from backprop_tutor.banks.entries.templates import Template
from backprop_tutor.banks.loading import WrittenEntry, is_problem, read_bank
from backprop_tutor.banks.problems.loading import read_problem
from backprop_tutor.banks.reading.faults import Fault, FaultyFile, Place, folded
from backprop_tutor.banks.reading.markup_faults import check_markup, texts
from backprop_tutor.banks.reading.yaml_tree import read_yaml
from backprop_tutor.banks.sets.class_set import ClassSet
from backprop_tutor.errors import suggestion
from backprop_tutor.notation.placeholders import placeholders
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.training import solve

_SEEN_LATER = ("hint", "why", "says")
_FILLED_FIELDS = ("text", "prompt", "options", "lines", "table", "code", *_SEEN_LATER)


@dataclass(frozen=True)
class BankCheck:
    faults: list[Fault]
    holds: str = ""
    """What the file was found to hold, in words."""

    @property
    def is_sound(self) -> bool:
        return all(fault.is_warning for fault in self.faults)


def check_file(path: Path, seed: int | None, seeds: int) -> BankCheck:
    """Templates are tried with so many seeds, counting up from `seed` or else the bank's own."""
    try:
        if papers := ClassSet.at(path):
            for paper in papers.papers:
                deque(papers.bank(paper).questions(), maxlen=0)
            return BankCheck([], f"a paper for each of {len(papers.students):,} students")
        place = read_yaml(path)
        holds = _check_problem(place) if is_problem(place) else _check_bank(place, seed, seeds)
    except FaultyFile as error:
        return BankCheck(error.faults)
    return BankCheck(sorted(set(place.faults)), holds)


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
    check_markup(place)
    return _in_words(bank, seeds)


def _check_entry(entry: Entry, seeds: range) -> None:
    source = entry.source
    if not isinstance(source, WrittenEntry):
        deque(entry.questions(seeds[0]), maxlen=0)
        return
    template = source.template
    with template.place.catching():
        StressTest(template, lambda seed: source.random(f"{seed}{entry.seed_suffix}")).run(seeds)
    if template.varies and all(fault.is_warning for fault in template.place.faults):
        (question,) = deque(entry.questions(seeds[0]), maxlen=1)
        _check_placeholders(template, question)


def _check_placeholders(template: Template, question: Question) -> None:
    working = question.working
    shown = {cell for quantity in question.given for cell in quantity.cells}
    for text, place in texts(template.place, _FILLED_FIELDS):
        field = folded(place.name)
        for name in (found.name for found in placeholders(text)):
            shown |= {name} if field not in _SEEN_LATER else set()
            if name not in working and field != "code":
                cure = suggestion(name, [*working.givens, *working.steps])
                message = f"{{{name}}} is no variable or step, so it is shown as it stands. {cure}"
                place.report(message, is_warning=True)
    route = working.plan.route(question.asked, shown)
    for name in {name for step in route for name in step.formula.names} - shown:
        if len(template.pools.get(name, ())) > 1:
            message = (
                f"the answer depends on this, but it is never shown. Put {{{name}=}} in the text"
            )
            template.place.at("variables", name).report(message, is_warning=True)


def _in_words(bank: Bank, seeds: int) -> str:
    def counted(number: int, thing: str) -> str:
        return f"{number:,} {thing}{'s' * (number != 1)}"

    sources = (entry.source for entry in bank.entries)
    templates = sum(
        isinstance(source, WrittenEntry) and source.template.varies for source in sources
    )
    tried = f"; {counted(templates, 'template')} tried with {counted(seeds, 'seed')}"
    return counted(len(bank), "question") + tried * bool(templates)
