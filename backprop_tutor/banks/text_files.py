import json
import re
from pathlib import Path

from backprop_tutor.errors import TutorError
from backprop_tutor.files import read_bytes
from backprop_tutor.limits import LARGEST_PAGE_MB


def read_text(path: Path, largest_mb: int, save_as: str = "UTF-8") -> str:
    data = read_bytes(path, largest_mb)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TutorError(f"{path}:{line}: this is not UTF-8 text. Save it as {save_as}.") from None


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
