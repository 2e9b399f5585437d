"""A set as YAML, written a question at a time so that memory does not grow with the count."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import yaml

from backprop_tutor.banks.notations import notation_data
from backprop_tutor.banks.plain_data import Unquoted, kept
from backprop_tutor.banks.sets.paper_details import PaperDetails
from backprop_tutor.banks.sets.writing import entry_data
from backprop_tutor.limits import BANK_FORMAT
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Graph

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_RESOLVER = yaml.resolver.Resolver()
_LONGEST_FLOW_TEXT = 30
_NEVER_WRAP = 1_000_000


def set_opening(
    title: str,
    seed: int | None,
    glossary: Mapping[str, str],
    paper: PaperDetails,
    notation: Notation,
) -> bytes:
    return as_yaml(opening_fields(title, seed, glossary, paper, notation)) + b"questions:\n"


def opening_fields(
    title: str,
    seed: int | None,
    glossary: Mapping[str, str],
    paper: PaperDetails,
    notation: Notation,
) -> dict[str, Any]:
    fields: dict[str, Any] = {"format": BANK_FORMAT, "title": title}
    unusual = {name: v for name, v in asdict(paper).items() if v != getattr(PaperDetails, name)}
    fields |= {"paper": unusual} if unusual else {}
    fields |= {} if seed is None else {"seed": seed}
    fields |= kept(notation=notation_data(notation))
    return fields | ({"glossary": dict(glossary)} if glossary else {})


def as_yaml(data: Any) -> bytes:
    """A mapping has a line for each key, so that more can follow."""
    if not isinstance(data, dict):
        return _emitted(*_events(data))
    events = (event for pair in data.items() for half in pair for event in _events(half))
    start, end = yaml.MappingStartEvent(None, None, True), yaml.MappingEndEvent()
    return _emitted(start, *events, end)


def set_entry(question: Question, notation: Notation, *, with_answers: bool = True) -> bytes:
    """Returns the question as an entry of a set that has the notation given."""
    data = entry_data(question, with_answers=with_answers) | _own_notation(question, notation)
    return as_yaml([data])


def _own_notation(question: Question, of_the_set: Notation) -> dict[str, Any]:
    """Where it is not what reading the set would give it."""
    taken = USUAL if isinstance(question.problem, Graph) else of_the_set
    own = notation_data(question.notation)
    return {} if own == notation_data(taken) else {"notation": own}


def _emitted(*events: yaml.Event) -> bytes:
    start = (yaml.StreamStartEvent(), yaml.DocumentStartEvent())
    end = (yaml.DocumentEndEvent(), yaml.StreamEndEvent())
    text = yaml.emit((*start, *events, *end), Dumper=_DUMPER, allow_unicode=True, width=_NEVER_WRAP)
    # The document goes on, so it must not be marked as ended.
    return re.sub(r"(?m)^\.\.\.\n\Z", "", text).encode()


def _events(data: Any) -> Iterator[yaml.Event]:
    if isinstance(data, dict):
        is_flow = len(data) <= 4 and all(map(_is_small, data.values()))
        yield yaml.MappingStartEvent(None, None, True, flow_style=is_flow)
        for key, value in data.items():
            yield _scalar(key)
            yield from _events(value)
        yield yaml.MappingEndEvent()
    elif isinstance(data, list):
        yield yaml.SequenceStartEvent(None, None, True, flow_style=_is_small(data))
        for item in data:
            yield from _events(item)
        yield yaml.SequenceEndEvent()
    else:
        yield _scalar(data)


def _is_small(data: Any) -> bool:
    if isinstance(data, list):
        return all(map(_is_small, data))
    if isinstance(data, str):
        return len(data) <= _LONGEST_FLOW_TEXT and " = " not in data
    return not isinstance(data, dict)


@lru_cache(maxsize=2048, typed=True)
def _scalar(value: str | int | None) -> yaml.ScalarEvent:
    if isinstance(value, Unquoted):
        # Other YAML readers take 1e-8 for text, and 1.0e-8 for a number.
        text = re.sub(r"^(-?[0-9]+)e", r"\1.0e", value)
        return yaml.ScalarEvent(None, None, (True, True), re.sub("e(?=[0-9])", "e+", text))
    if value is None:
        return yaml.ScalarEvent(None, None, (True, True), "")
    if not isinstance(value, str):
        return yaml.ScalarEvent(None, None, (True, True), str(value).lower())
    text = re.sub(r" +\n", "\n", value.expandtabs(4))
    tag = _RESOLVER.resolve(yaml.ScalarNode, text, (True, False))
    is_plain = tag == _RESOLVER.DEFAULT_SCALAR_TAG
    return yaml.ScalarEvent(None, None, (is_plain, True), text, style="|" if "\n" in text else None)
