"""Where files are kept, reading them within a size limit, and writing them whole or not at all."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path
from typing import BinaryIO

from backprop_tutor.errors import TutorError


def data_folder() -> Path:
    from platformdirs import user_data_path

    home = os.environ.get("BACKPROP_TUTOR_HOME")
    return Path(home).expanduser() if home else user_data_path("backprop-tutor")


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


def refuse_the_source(paths: Sequence[Path], *sources: Path | None) -> None:
    for path, source in product(paths, filter(None, sources)):
        if source.is_file() and path.is_file() and path.samefile(source):
            raise TutorError(f"{path} is the file being exported. Choose another name.")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TutorError(f"Cannot make {folder}: {error.strerror}. Choose another place.") from None


@contextmanager
def written_whole(path: Path, *, overwrite: bool) -> Iterator[BinaryIO]:
    """A file that takes its name only once the block has finished."""
    if not overwrite:
        refuse_to_overwrite(path)
    with written_together([path]) as drafts, drafts[path].open("wb") as file:
        yield file


@contextmanager
def written_together(paths: Sequence[Path]) -> Iterator[dict[Path, Path]]:
    """Where to write each path. Once the block has finished, all take their names or none does."""
    drafts: dict[Path, Path] = {}
    try:
        try:
            for path in paths:
                is_device = path.exists() and not path.is_file()
                drafts[path] = path if is_device else _beside(path, "partial")
            yield drafts
            _rename_all({path: draft for path, draft in drafts.items() if draft != path})
        finally:
            for path, draft in drafts.items():
                if draft != path and draft.exists():
                    draft.unlink()
    except OSError as error:
        named = (str(error.filename), str(error.filename2))
        failed = (p for p, d in drafts.items() if {str(d), str(p.resolve())}.intersection(named))
        raise TutorError(
            f"Cannot write {next(failed, paths[0])}: {error.strerror}. Choose another place, or "
            "close any program that has it open."
        ) from None


def _beside(path: Path, ending: str) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}.{os.getpid()}.{ending}")


def _rename_all(drafts: Mapping[Path, Path]) -> None:
    """Each old file is only moved aside, until the last new one is in place."""
    aside = {path: _beside(path, "old") for path in list(drafts)[:-1] if path.exists()}
    with ExitStack() as undo:
        for path, draft in drafts.items():
            target = path.resolve()
            if path in aside:
                target.replace(aside[path])
                undo.callback(aside[path].replace, target)
            draft.replace(target)
            undo.callback(target.unlink)
        undo.pop_all()
    for old in aside.values():
        old.unlink()
