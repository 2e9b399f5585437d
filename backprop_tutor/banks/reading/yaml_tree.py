"""YAML as plain text values with line numbers.

PyYAML's own loaders turn 010 into 8, no into False and 1:30 into 90, keep the last of two
equal keys, and expand alias bombs. Building the tree from its events avoids all of that.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

import yaml

from backprop_tutor.banks.reading.faults import Fault, FaultyFile, Fields, Items, Place
from backprop_tutor.banks.reading.text_files import read_text

LARGEST_FILE_MB = 64
MOST_VALUES = 4_000_000
MOST_VALUES_FROM_ALIASES = 100_000
DEEPEST = 30

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LATEX_THAT_STARTS_WITH_N = "n(?:abla|u|eq?|eg|orm|ot|otin|ewline|i|[lg]eq|mid|onumber|oindent)"
_ESCAPE = re.compile(rf"\\({_LATEX_THAT_STARTS_WITH_N}(?![A-Za-z])|.)", re.DOTALL)
_ESCAPES_MEANT = {*'n"\\/uUx \n\r'}
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_LIST_OF_NUMBERS = re.compile(r"\[([-−+0-9.,/\s]*)\]")
_NUMBER_WITH_COMMAS = re.compile(r"[-−+]?(?:[0-9]+,[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)")
_CURES = {
    "unknown escape": "Put text with backslashes in 'single quotes'.",
    "hexdecimal": "Put text with backslashes in 'single quotes'.",
    "cannot start any token": "Indent with spaces, not tabs, and quote text that opens on a sign.",
    "nesting depth": f"Nothing may be nested more than {DEEPEST} deep. Check its brackets.",
    "tab character": "Indent with spaces, not tabs.",
    "mapping values": "Check the indentation, and put text that holds ': ' in 'single quotes'.",
    "expected ',' or": "Close the bracket, or put the text in 'single quotes'.",
}


def read_yaml(path: Path) -> Place:
    return parse_yaml(read_text(path, LARGEST_FILE_MB), str(path))


def parse_yaml(text: str, file: str) -> Place:
    builder = _Builder(text, file)
    try:
        return builder.document()
    except yaml.MarkedYAMLError as error:
        problem = error.problem or "it is not YAML"
        cure = _cure(problem, text)
        opened = error.context_mark if "flow" in (error.context or "") else None
        mark = opened or error.problem_mark
        builder.stop(mark.line + 1 if mark else 1, f"this is not valid YAML: {problem}. {cure}")
    except (yaml.YAMLError, UnicodeError):
        found = _CONTROLS.search(text)
        line = text.count("\n", 0, found.start()) + 1 if found else 1
        builder.stop(line, "this holds a control character. Remove it, or save it as plain text.")


def _cure(problem: str, text: str) -> str:
    if re.search("(?m)(?:^ *-?|:)\N{NO-BREAK SPACE}", text):
        return "Pasting has left no-break spaces in an indent or after a colon. Retype them."
    if text.startswith("```"):
        return "Remove the lines of ``` around it."
    cures = (cure for sign, cure in _CURES.items() if sign in problem)
    if re.search(r": '[^'\n]*\w'\w", text):
        return next(cures, "Inside 'single quotes', write an apostrophe twice: 'it''s'.")
    return next(cures, "Check the indentation, and put text with signs in 'single quotes'.")


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


class _Builder:
    def __init__(self, text: str, file: str) -> None:
        self._text = text
        self._file = file
        self._faults: list[Fault] = []
        self._events: Iterator[yaml.Event] = yaml.parse(text, Loader=_LOADER)
        self._anchors: dict[str, tuple[object, int, int]] = {}
        self._deepest = 0
        self._values = 0
        self._from_aliases = 0

    def stop(self, line: int, message: str) -> NoReturn:
        raise FaultyFile([*self._faults, Fault(self._file, line, message)])

    def _report(self, event: yaml.Event, message: str) -> None:
        Place(self._file, None, _line(event), faults=self._faults).report(message)

    def document(self) -> Place:
        if self._text.count("\n") + self._text.count(",") > MOST_VALUES:
            self.stop(1, f"this holds more than {MOST_VALUES:,} values. Split it into several.")
        documents: list[Place] = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (node := self._node(event, 0)) is not None:
                if documents:
                    self.stop(_line(event), "a second document starts here. Remove the '---'.")
                documents.append(Place(self._file, node, _line(event), faults=self._faults))
        if not documents:
            self.stop(1, "this is empty. 'backprop-tutor bank new FILE' writes one to start from.")
        return documents[0]

    def _node(self, event: yaml.Event, depth: int) -> object:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        before, deepest_before = self._values, self._deepest
        self._values += 1
        self._deepest = depth
        node: object
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event)
        else:
            self._reach(depth + 1, event)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = self._items(event, depth + 1) if is_list else self._fields(depth + 1)
        assert isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent)
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            self._report(event, "tags that start with ! are not read. Put the text in quotes.")
        if event.anchor:
            self._anchors[event.anchor] = node, self._values - before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _reach(self, depth: int, event: yaml.Event) -> None:
        if depth > DEEPEST:
            self.stop(_line(event), f"this is nested more than {DEEPEST} deep. Check its brackets.")
        self._deepest = max(self._deepest, depth)

    def _alias(self, event: yaml.AliasEvent, depth: int) -> object:
        if event.anchor not in self._anchors:
            message = f"*{event.anchor} names no earlier &anchor. If it is text, put it in quotes."
            self.stop(_line(event), message)
        node, size, height = self._anchors[event.anchor or ""]
        self._reach(depth + height, event)
        self._values += size
        self._from_aliases += size
        if self._from_aliases > MOST_VALUES_FROM_ALIASES:
            limit = f"{MOST_VALUES_FROM_ALIASES:,}"
            self.stop(_line(event), f"aliases here repeat more than {limit} values. Use fewer.")
        return node

    def _scalar(self, event: yaml.ScalarEvent) -> str | None:
        value: str = event.value
        # A long text counts as many values, so that aliases cannot multiply it without limit.
        self._values += len(value) // 100
        assert event.start_mark
        assert event.end_mark
        end = event.end_mark.index
        if not event.style:
            if self._text.startswith(" #", end) and self._text[end + 2 : end + 3].isdigit():
                self._report(event, "' #' starts a comment. To keep it, put the text in quotes.")
            return value or None
        if event.style == '"':
            escapes = _ESCAPE.findall(self._text, event.start_mark.index, end)
            if lost := [escape for escape in escapes if escape not in _ESCAPES_MEANT]:
                cure = "Put the text in 'single quotes'."
                self._report(event, f"in double quotes, \\{lost[0]} is a control code. {cure}")
        return _CONTROLS.sub("", value)

    def _items(self, start: yaml.Event, depth: int) -> Items:
        items = Items()
        items.lines = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            if (item := self._node(event, depth)) is not None:
                items.append(item)
                items.lines.append(_line(event))
        assert start.start_mark
        assert event.end_mark
        span = start.start_mark.index, event.end_mark.index
        if plain := _LIST_OF_NUMBERS.fullmatch(self._text, *span):
            self._check_commas(start, plain[1])
        return items

    def _check_commas(self, event: yaml.Event, numbers: str) -> None:
        """In [0,5, 1,5] and [1,000], YAML would part the numbers at every comma."""
        pieces = re.split(r",\s+", numbers.strip())
        for piece in filter(_NUMBER_WITH_COMMAS.fullmatch, pieces):
            if len(pieces) > 1 or re.search(",0[0-9]", piece):
                cure = "Write numbers as 0.5 or 1000, with a comma and a space between them."
                self._report(event, f"{piece[:30]} could be one number or several. {cure}")
                return

    def _fields(self, depth: int) -> Fields:
        fields = Fields()
        fields.lines = {}
        inherited = []
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key, value = self._node(event, depth), self._node(next(self._events), depth)
            if not isinstance(key, str):
                self._report(event, "text that starts with { or [ has to be in 'single quotes'.")
            elif key == "<<":
                inherited += value if isinstance(value, Items) else [value]
            elif key in fields:
                self._report(event, f"'{key[:60]}' is also on line {fields.lines[key]}. Keep one.")
            else:
                fields[key], fields.lines[key] = value, _line(event)
        for parent in inherited:
            if not isinstance(parent, Fields):
                self.stop(_line(event), "'<<' needs an alias of a mapping, such as '<<: *base'.")
            for key in (key for key in parent if key not in fields):
                fields[key], fields.lines[key] = parent[key], parent.lines[key]
        return fields
