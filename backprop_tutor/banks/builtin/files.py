"""The files in question_bank/. Tests check them as banks, so reading them here is light."""

from functools import cache
from pathlib import Path
from typing import Any

import question_bank
from backprop_tutor.banks.reading.faults import Place
from backprop_tutor.banks.reading.yaml_tree import parse_yaml
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.placeholders import on_its_own

FOLDER = Path(question_bank.__file__).parent


@cache
def builtin_file(name: str) -> Place:
    path = FOLDER / f"{name}.yaml"
    return parse_yaml(path.read_text("utf-8"), str(path))


def builtin_field(name: str, field: str) -> Any:
    fields = builtin_file(name).node
    assert isinstance(fields, dict)
    return fields.get(field)


def lesson(topic: str, notation: Notation) -> str:
    return on_its_own(builtin_field(f"topics/{topic}", "lesson"), notation)


def written_entries(topic: str, level: int) -> dict[str, Place]:
    """A topic's concept questions and templates, by id."""
    entries = enumerate(builtin_field(f"topics/{topic}", "questions") or [])
    file = builtin_file(f"topics/{topic}")
    return {e["id"]: file.at("questions", at) for at, e in entries if e["level"] == str(level)}


def examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted((FOLDER / "examples").glob("*.yaml"))}
