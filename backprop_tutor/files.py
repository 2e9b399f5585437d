"""Reading users' files within a size limit, and writing them whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from backprop_tutor.errors import TutorError


def read_bytes(path: Path, largest_mb: int) -> bytes:
    limit = largest_mb * 1024 * 1024
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise TutorError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > limit:
        raise TutorError(f"{path} is larger than the limit of {largest_mb} MB. Split it up.")
    return data


def refuse_to_overwrite(path: Path) -> None:
    if path.is_file():
        raise TutorError(f"{path} already exists. Choose another name, or add --force.")


@contextmanager
def written_whole(path: Path, *, overwrite: bool) -> Iterator[BinaryIO]:
    """A file that takes its name only once the block has finished."""
    try:
        if not overwrite:
            refuse_to_overwrite(path)
        if path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
            return
        target = path.resolve()
        partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
        try:
            with partial.open("wb") as file:
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise TutorError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
