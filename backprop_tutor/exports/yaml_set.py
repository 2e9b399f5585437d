"""A set as YAML, which reads back as a bank."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, BinaryIO

import yaml

from backprop_tutor.banks.writing import Numeral, entry_data
from backprop_tutor.exports.paper import Paper
from backprop_tutor.limits import BANK_FORMAT

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_RESOLVER = yaml.resolver.Resolver()
_LONGEST_FLOW_TEXT = 30
_NEVER_WRAP = 1_000_000


def write(paper: Paper, file: BinaryIO) -> list[str]:
    # The seed would let a student draw the keys again.
    heading: dict[str, Any] = {"format": BANK_FORMAT, "title": paper.full_title}
    heading |= {"seed": paper.seed} if paper.with_answers else {}
    heading |= {"glossary": dict(paper.glossary)} if paper.glossary else {}
    entries = (entry_data(q, with_answers=paper.with_answers) for q in paper.questions)
    events = _document(heading, entries)
    yaml.emit(events, _Utf8(file), Dumper=_DUMPER, allow_unicode=True, width=_NEVER_WRAP)
    return []


class _Utf8:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, text: str | bytes) -> None:
        self._file.write(text.encode() if isinstance(text, str) else text)


def _document(heading: Mapping[str, Any], entries: Iterable[Any]) -> Iterator[yaml.Event]:
    """Events stream out one question at a time, so memory does not grow with the count."""
    yield yaml.StreamStartEvent()
    yield yaml.DocumentStartEvent()
    yield yaml.MappingStartEvent(None, None, True)
    for item in (*(half for pair in heading.items() for half in pair), "questions"):
        yield from _events(item)
    yield yaml.SequenceStartEvent(None, None, True)
    for entry in entries:
        yield from _events(entry)
    yield yaml.SequenceEndEvent()
    yield yaml.MappingEndEvent()
    yield yaml.DocumentEndEvent()
    yield yaml.StreamEndEvent()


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
def _scalar(value: str | int) -> yaml.ScalarEvent:
    if isinstance(value, Numeral):
        # Other YAML readers take 1e-8 for text, and 1.0e-8 for a number.
        text = re.sub(r"^(-?[0-9]+)e", r"\1.0e", value)
        return yaml.ScalarEvent(None, None, (True, True), re.sub("e(?=[0-9])", "e+", text))
    if not isinstance(value, str):
        return yaml.ScalarEvent(None, None, (True, True), str(value).lower())
    text = re.sub(r" +\n", "\n", value.expandtabs(4))
    tag = _RESOLVER.resolve(yaml.ScalarNode, text, (True, False))
    is_plain = tag == _RESOLVER.DEFAULT_SCALAR_TAG
    return yaml.ScalarEvent(None, None, (is_plain, True), text, style="|" if "\n" in text else None)
