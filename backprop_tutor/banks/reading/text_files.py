import re
from contextlib import suppress
from math import inf
from pathlib import Path

from backprop_tutor.errors import TutorError
from backprop_tutor.files import read_bytes
from backprop_tutor.limits import LARGEST_NOTEBOOK_MB, LARGEST_PAGE_MB

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_FIELD_WITH_ENTRIES = r"""^\W*(?:questions|layers|nodes)["']?:\s*(?:[-\[{]|\w+: )"""
_FIELD = r"^(?:questions|layers|nodes|inputs):"


def read_text(path: Path, largest_mb: int) -> str:
    return as_text(read_bytes(path, largest_mb), str(path))


def as_text(data: bytes, name: str) -> str:
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")

    from charset_normalizer import from_bytes  # It is slow to import, and to run on a long file.

    # To the library's own ranking, maths in UTF-8 looks garbled, and Windows-1252 often wins.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    first = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if first is None or 4 * str(first).count("\0") > len(data):
        raise TutorError(f"{name} is not text that can be read. Save it as UTF-8.")
    return str(first)


def read_page_file(path: Path) -> str:
    """Returns the text of a page, within the limit for its kind of file."""
    is_a_notebook = path.suffix.lower() == ".ipynb"
    return read_text(path, LARGEST_NOTEBOOK_MB if is_a_notebook else LARGEST_PAGE_MB)


def is_a_page(path: Path) -> bool:
    """Returns whether the file is a page, which is anything but a problem or a bank in YAML."""
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml", ".json"):
        return False
    if suffix in (".py", ".ipynb"):
        return True
    # A pipe can be read only once, so its name has to decide.
    if not path.is_file() or path.stat().st_size > LARGEST_PAGE_MB * 2**20:
        return suffix in (".txt", ".md", ".tex")
    text = read_page_file(path)
    # The case matters here, since "Questions:" above a list is prose.
    if re.search(_FIELD_WITH_ENTRIES, text, re.MULTILINE):
        return False
    return _has_an_equation(text) or not re.search(_FIELD, text, re.MULTILINE)


def is_equations(text: str) -> bool:
    """Returns whether the text sets a problem out in equations, and not in YAML."""
    has_fields = re.search(_FIELD_WITH_ENTRIES, text, re.IGNORECASE | re.MULTILINE)
    return not has_fields and _has_an_equation(text)


def _has_an_equation(text: str) -> bool:
    return "=" in text or "≈" in text
