"""The file of answers that `exam` writes for a handout, and `mark` reads."""

from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from backprop_tutor.banks.reading.text_files import as_text
from backprop_tutor.errors import TutorError

_KIND = "backprop-tutor hand-in"
_HAND_IN_FORMAT = 1
_LONGEST_PREAMBLE = 200


class HandedInQuestion(BaseModel):
    fingerprint: str
    answers: list[str]
    """For its parts in order, as far as the student got."""


class HandIn(BaseModel):
    kind: Literal["backprop-tutor hand-in"] = "backprop-tutor hand-in"
    format: int = _HAND_IN_FORMAT
    title: str
    student: str = Field(min_length=1)
    time: str
    is_finished: bool
    seconds_left: float | None = Field(ge=0, allow_inf_nan=False)
    questions: list[HandedInQuestion]

    def as_bytes(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"


def is_a_hand_in(data: bytes) -> bool:
    """Whatever it is called, and whether or not it is whole."""
    return _KIND.encode() in data[:_LONGEST_PREAMBLE].replace(b"\0", b"")


def read_hand_in(name: str, data: bytes) -> HandIn:
    try:
        hand_in = HandIn.model_validate_json(as_text(data, name))
    except ValidationError:
        raise TutorError(f"{name} is damaged. Ask for the file as 'exam' wrote it.") from None
    if hand_in.format > _HAND_IN_FORMAT:
        raise TutorError(f"{name} is from a newer backprop-tutor. Upgrade to open it.")
    return hand_in
