"""The files in a zip or a folder, and the tables in a file."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePath

from backprop_tutor.banks.reading.text_files import as_text
from backprop_tutor.banks.sets.hand_ins import is_a_hand_in
from backprop_tutor.classroom.notices import Notices
from backprop_tutor.classroom.reading.archives import MOST_FILES, is_zip, unpacked
from backprop_tutor.classroom.reading.tables import Likeness, Sheet, table_in_text
from backprop_tutor.classroom.reading.workbooks import WORKBOOKS, tables_in_workbook
from backprop_tutor.errors import TutorError
from backprop_tutor.files import read_bytes

LARGEST_FILE_MB = 32

_TABLES = (".csv", ".tsv", ".txt", ".md", *WORKBOOKS)
_NOT_READ = "is not a hand-in file, CSV or a workbook."
_ENOUGH_TO_TELL = 1_000


def holds_answers(path: Path) -> bool:
    """As far as its name or its first lines tell it from a set."""
    return path.is_dir() or _is_wanted(path) or path.suffix.lower() == ".numbers"


def _is_wanted(path: Path) -> bool:
    if path.suffix.lower() in (*_TABLES, ".zip"):
        return True
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return is_a_hand_in(file.read(_ENOUGH_TO_TELL))
    return False


def files_at(path: Path, notices: Notices, *, goes_on: bool = False) -> Iterator[tuple[str, bytes]]:
    """If it `goes_on`, a file in a folder that cannot be opened is only named."""
    for file in _files_in(path, notices) if path.is_dir() else [path]:
        try:
            data = read_bytes(file, LARGEST_FILE_MB)
            if is_zip(data) and file.suffix.lower() == ".zip":
                yield from _files_in_zip(file, data, notices)
            else:
                yield str(file), data
        except TutorError as error:
            if file == path or not goes_on:
                raise
            notices.not_marked.append(str(error))


def tables_in(name: str, data: bytes, likeness: Likeness) -> list[Sheet]:
    """By content, since some services name a CSV file .xls."""
    if len(data) > LARGEST_FILE_MB * 2**20:
        raise TutorError(f"{name} is larger than the limit of {LARGEST_FILE_MB} MB. Split it up.")
    if is_zip(data) or data.startswith(b"\xd0\xcf\x11\xe0"):
        return tables_in_workbook(name, data, likeness)
    return [table_in_text(name, as_text(data, name), likeness)]


def _files_in(folder: Path, notices: Notices) -> Iterator[Path]:
    found = (p for p in folder.rglob("*") if p.is_file() and not _is_litter(p.relative_to(folder)))
    files = sorted(islice(found, MOST_FILES + 1))
    if len(files) > MOST_FILES:
        raise TutorError(
            f"{folder} holds more than the limit of {MOST_FILES:,} files. Give only the answers."
        )
    for file in files:
        if _is_wanted(file):
            yield file
        else:
            notices.not_marked.append(f"{file} {_NOT_READ}")


def _files_in_zip(path: Path, data: bytes, notices: Notices) -> Iterator[tuple[str, bytes]]:
    for member, content in unpacked(str(path), data):
        name, suffix = f"{path}/{member}", PurePath(member).suffix.lower()
        if _is_litter(PurePath(member)):
            continue
        if suffix == ".zip":
            raise TutorError(f"{name} is a zip inside a zip. Unpack {path}, and give the folder.")
        if suffix in _TABLES or is_a_hand_in(content):
            yield name, content
        else:
            notices.not_marked.append(f"{name} {_NOT_READ}")


def _is_litter(path: PurePath) -> bool:
    """What macOS and Office leave beside a file."""
    return any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in path.parts)
