"""Course files. They are checked by hand, since pydantic would hold up the first question."""

import re
from pathlib import Path
from typing import cast

from backprop_tutor.banks.builtin.files import FOLDER
from backprop_tutor.banks.notations import read_notation
from backprop_tutor.banks.reading.faults import Fields, Items, Place, folded
from backprop_tutor.banks.reading.text_files import read_text
from backprop_tutor.banks.reading.yaml_tree import parse_yaml
from backprop_tutor.errors import TutorError, suggestion
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.topics.course import EVERY_TOPIC, Course, SquaredLoss
from backprop_tutor.topics.index import topic_id

COURSE_FORMAT = 1

_LARGEST_MB = 1
_WEIGHTS_WITHIN = (0.01, 1000)
_FIELDS = ("format", "title", "topics", "loss", "notation")
_LOSSES = ("squared", "half-squared")
_TOPICS_EXAMPLE = "such as [forward, backprop: 2, gd-step]"


def builtin_courses() -> dict[str, Path]:
    return {path.stem: path for path in sorted((FOLDER / "courses").glob("*.yaml"))}


def find_course(name_or_file: str) -> tuple[Course, str]:
    """The course, and the text of its file unless it is built in."""
    builtin = builtin_courses()
    name = "-".join(name_or_file.lower().split())
    if name in (EVERY_TOPIC.name, "none"):
        return EVERY_TOPIC, ""
    if name in builtin:
        return read_course(builtin[name].read_text("utf-8"), name), ""
    if not re.search(r"(?i)[/\\]|\.(ya?ml|json)$", name_or_file) and not _is_a_file(name_or_file):
        cure = suggestion(name, [*builtin, EVERY_TOPIC.name])
        raise TutorError(f"There is no course or file '{name_or_file[:100]}'. {cure}")
    text = read_text(Path(name_or_file), _LARGEST_MB)
    return read_course(text, name_or_file), text


def _is_a_file(name: str) -> bool:
    try:
        return Path(name).is_file()
    except OSError:
        return False


def read_course(text: str, name: str) -> Course:
    if not text.strip():
        raise TutorError(f"{name} is empty. A course needs 'topics', {_TOPICS_EXAMPLE}.")
    file = parse_yaml(text, name)
    written = file.node if isinstance(file.node, Fields) else {}
    fields = {folded(key): file.at(key) for key, value in written.items() if value is not None}
    if "format" in fields and fields["format"].node != str(COURSE_FORMAT):
        fields["format"].report(f"this release reads format {COURSE_FORMAT}. Upgrade to use it")
        file.raise_faults()
    for key in written:
        if folded(key) not in _FIELDS:
            file.at(key).report(f"a course has no such field. {suggestion(key, _FIELDS)}")
    if "topics" not in fields:
        file.report(f"a course needs 'topics', {_TOPICS_EXAMPLE}")
    loss = _one_of(fields["loss"], _LOSSES) if "loss" in fields else None
    course = Course(
        name,
        _title(fields["title"]) if "title" in fields else Path(name).stem,
        _weights(fields["topics"]) if "topics" in fields else {},
        cast(SquaredLoss | None, loss),
        read_notation(fields["notation"]) if "notation" in fields else USUAL,
    )
    file.raise_faults()
    return course


def _title(place: Place) -> str:
    if not isinstance(place.node, str):
        place.report("this has to be text. Put it in 'single quotes'")
    return " ".join(str(place.node).split())[:100]


def _one_of(place: Place, allowed: tuple[str, ...]) -> str:
    word = folded(str(place.node)).replace("_", "-")
    if word not in allowed:
        place.report(f"this has to be {' or '.join(allowed)}")
    return word


def _weights(topics: Place) -> dict[str, float]:
    """A list of topics, each alone or with its weight; or a mapping of them."""
    node = topics.node
    items = [topics.at(at) for at in range(len(node))] if isinstance(node, Items) else [topics]
    if not node:
        topics.report(f"list at least one, {_TOPICS_EXAMPLE}")
    weights: dict[str, float] = {}
    for name, weight, place in (entry for item in items for entry in _entries(item)):
        with place.catching():
            if (topic := topic_id(name[:100])) in weights:
                raise TutorError(f"'{topic}' is listed twice. Keep one")
            weights[topic] = _weight(weight)
    return weights


def _entries(item: Place) -> list[tuple[str, object, Place]]:
    node = item.node
    if isinstance(node, str):
        return [(name.strip(), None, item) for name in node.split(",")]
    if not isinstance(node, Fields):
        item.report(f"this has to be one list of topics, {_TOPICS_EXAMPLE}")
        return []
    if "topic" not in node:
        return [(name, weight, item.at(name)) for name, weight in node.items()]
    for other in node.keys() - {"topic", "weight"}:
        item.at(other).report("a topic takes only a 'weight'. Remove this")
    return [(str(node["topic"]), node.get("weight"), item)]


def _weight(written: object) -> float:
    least, most = _WEIGHTS_WITHIN
    number = re.fullmatch(r"([0-9]*\.?[0-9]+) ?%?", "1" if written is None else str(written)[:30])
    if not number or not least <= float(number[1]) <= most:
        raise TutorError(f"a weight is a number from {least} to {most}, such as 2")
    return float(number[1])
