"""Unpacking a zip in memory, within limits."""

import zlib
from collections.abc import Iterator
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from backprop_tutor.errors import TutorError

MOST_FILES = 10_000
MOST_UNPACKED_MB = 256


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def unpacked(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    try:
        with ZipFile(BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            size = sum(member.file_size for member in members)
            if len(members) > MOST_FILES or size > MOST_UNPACKED_MB * 2**20:
                raise TutorError(
                    f"{name} unpacks to more than the limit of {MOST_FILES:,} files or "
                    f"{MOST_UNPACKED_MB} MB. Give only the answers."
                )
            for member in sorted(members, key=lambda member: member.filename):
                with archive.open(member) as file:
                    yield member.filename, file.read(member.file_size)
    except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error):
        raise TutorError(
            f"{name} is damaged or has a password. Download it again, or unpack it yourself."
        ) from None
