"""A file name for each student, which any system accepts and no other student has."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from unicodedata import category, normalize

_MOST_BYTES = 120
_MOST_FILES_NAMED = 4
_RESERVED = re.compile(r"(?i)(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:\.|$)")


def file_stems(labels: Iterable[str]) -> list[str]:
    """Some systems ignore letter case, so Ann and ANN count as namesakes."""
    stems, counts = [], dict[str, int]()
    for label in labels:
        stem = _plain(label)
        count = counts[stem.casefold()] = counts.get(stem.casefold(), 0) + 1
        stems.append(stem if count == 1 else f"{stem}~{count}")
    return stems


def in_brief(paths: Sequence[Path]) -> str:
    if len(paths) > _MOST_FILES_NAMED:
        return f"{len(paths)} files, {paths[0]} to {paths[-1]}"
    *first, last = map(str, paths)
    return f"{', '.join(first)}{' and ' if first else ''}{last}"


def _plain(label: str) -> str:
    letters = normalize("NFKC", label)
    kept = "".join(c if category(c)[0] in "LMN" or c in "@.+_" else " " for c in letters)
    short = "-".join(kept.split()).encode()[:_MOST_BYTES].decode(errors="ignore")
    stem = short.strip(".-") or "unnamed"
    return f"_{stem}" if _RESERVED.match(stem) else stem
