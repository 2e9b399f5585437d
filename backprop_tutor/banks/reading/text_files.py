import re
from math import inf
from pathlib import Path

from backprop_tutor.errors import TutorError
from backprop_tutor.files import read_bytes
from backprop_tutor.limits import LARGEST_PAGE_MB

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path, largest_mb: int) -> str:
    return as_text(read_bytes(path, largest_mb), str(path))


def as_text(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes  # The first question does without it.

    # To the library's own ranking, maths in UTF-8 looks garbled, and Windows-1252 often wins.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    first = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if first is None or 4 * str(first).count("\0") > len(data):
        raise TutorError(f"{name} is not text that can be read. Save it as UTF-8.")
    return str(first)


def is_a_page(path: Path) -> bool:
    """Whether it holds equations, and not a problem or a bank in YAML. A pipe is read only once."""
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        return False
    if not path.is_file() or path.stat().st_size > LARGEST_PAGE_MB * 2**20:
        return path.suffix.lower() in (".txt", ".md", ".tex")
    return is_equations(read_text(path, LARGEST_PAGE_MB))


def is_equations(text: str) -> bool:
    has_fields = re.search(
        r"""(?im)^\W*(?:questions|layers|nodes)["']?:\s*(?:[-\[{]|\w+: )""", text
    )
    return not has_fields and bool(re.search("[=≈]", text))
