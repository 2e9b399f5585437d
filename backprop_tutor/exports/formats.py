"""The formats, and the files that an export in each is made of. Listing them loads no maths."""

from dataclasses import dataclass
from pathlib import Path

from backprop_tutor.errors import TutorError, suggestion
from backprop_tutor.limits import MOST_QUESTIONS, MOST_QUESTIONS_IN_A_PDF


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    """Its `write` takes a paper and its files, and returns notes on what it could not express."""
    suffix: str
    is_text: bool = True
    has_key_file: bool = False
    needs_answers: bool = False
    holds_every_version: bool = False
    """If so, `write` takes all the papers at once."""
    most_questions: int = MOST_QUESTIONS
    has_numbers: bool = True

    def paths(self, output: Path, variants: int, with_answers: bool) -> list[list[Path]]:
        """The files for each call of `write`."""
        versions = [""] if self.holds_every_version else _version_endings(variants)
        endings = ["", "-key"] if self.has_key_file and with_answers else [""]
        return [
            [output.with_name(output.stem + version + end + output.suffix) for end in endings]
            for version in versions
        ]

    def check_size(self, questions: int) -> None:
        if questions > self.most_questions:
            raise TutorError(
                f"{questions:,} questions is over the limit of {self.most_questions:,} for "
                f"{self.name}. Lower --count."
            )

    @property
    def typesets(self) -> bool:
        return self.has_numbers and self.name != "yaml"

    def needs_a_set(self, with_answers: bool) -> bool:
        """Whether it hands out numbers in a form that `mark` cannot read."""
        return self.has_numbers and not (self.name == "yaml" and with_answers)


def _version_endings(variants: int) -> list[str]:
    numbered = [f"-v{at:0{len(str(variants))}}" for at in range(1, variants + 1)]
    return numbered if variants > 1 else [""]


def set_paths(output: Path, variants: int) -> list[Path]:
    """Named for the whole of the paper's name, so that no other paper's set is ever replaced."""
    endings = _version_endings(variants)
    return [output.with_name(f"{output.stem}{end}{output.suffix}.set.yaml") for end in endings]


FORMATS = {
    format.name: format
    for format in (
        Format("yaml", "yaml_set", ".yaml"),
        Format(
            "pdf",
            "pdf.worksheet",
            ".pdf",
            is_text=False,
            has_key_file=True,
            most_questions=MOST_QUESTIONS_IN_A_PDF,
        ),
        Format("moodle", "lms.moodle", ".xml", needs_answers=True, holds_every_version=True),
        Format(
            "canvas",
            "lms.canvas",
            ".zip",
            is_text=False,
            needs_answers=True,
            holds_every_version=True,
        ),
        Format("answer-sheet", "answer_sheet", ".csv", has_numbers=False),
    )
}


def chosen_format(name: str | None, output: Path | None) -> Format:
    if name is None:
        suffix = output.suffix.lower() if output else ""
        return next((f for f in FORMATS.values() if f.suffix == suffix), FORMATS["yaml"])
    if name.lower() not in FORMATS:
        raise TutorError(f"There is no format '{name}'. {suggestion(name, FORMATS)}")
    return FORMATS[name.lower()]
