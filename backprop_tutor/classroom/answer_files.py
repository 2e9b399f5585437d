"""The tables in a file, a workbook, a zip or a folder."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePath

from backprop_tutor.banks.text_files import as_text
from backprop_tutor.classroom.archives import MOST_FILES, is_zip, unpacked
from backprop_tutor.classroom.notices import Notices
from backprop_tutor.classroom.tables import Likeness, Table, table_in_text
from backprop_tutor.classroom.workbooks import WORKBOOKS, tables_in_workbook
from backprop_tutor.errors import TutorError
from backprop_tutor.files import read_bytes

LARGEST_FILE_MB = 32

_TABLES = (".csv", ".tsv", ".txt", ".md", *WORKBOOKS)
_NOT_READ = "not read, since it is not CSV or a workbook."


def holds_answers(path: Path) -> bool:
    """As far as its name tells it from a set."""
    return path.is_dir() or path.suffix.lower() in (*_TABLES, ".zip", ".numbers")


def tables_at(path: Path, likeness: Likeness, notices: Notices) -> Iterator[Table]:
    for file in _files_in(path, notices) if path.is_dir() else [path]:
        data = read_bytes(file, LARGEST_FILE_MB)
        if is_zip(data) and file.suffix.lower() == ".zip":
            for name, content in _files_in_zip(file, data, notices):
                yield from _tables(name, content, likeness)
        else:
            yield from _tables(str(file), data, likeness)


def _tables(name: str, data: bytes, likeness: Likeness) -> list[Table]:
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
        if file.suffix.lower() in (*_TABLES, ".zip"):
            yield file
        else:
            notices.add(str(file), _NOT_READ)


def _files_in_zip(path: Path, data: bytes, notices: Notices) -> Iterator[tuple[str, bytes]]:
    for member, content in unpacked(str(path), data):
        name, suffix = f"{path}/{member}", PurePath(member).suffix.lower()
        if _is_litter(PurePath(member)):
            continue
        if suffix == ".zip":
            raise TutorError(f"{name} is a zip inside a zip. Unpack {path}, and give the folder.")
        if suffix in _TABLES:
            yield name, content
        else:
            notices.add(name, _NOT_READ)


def _is_litter(path: PurePath) -> bool:
    """What macOS and Office leave beside a file."""
    return any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in path.parts)
