import json
from pathlib import Path

from backprop_tutor.errors import TutorError
from backprop_tutor.files import read_bytes


def read_text(path: Path, largest_mb: int, save_as: str = "UTF-8") -> str:
    data = read_bytes(path, largest_mb)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TutorError(f"{path}:{line}: this is not UTF-8 text. Save it as {save_as}.") from None
