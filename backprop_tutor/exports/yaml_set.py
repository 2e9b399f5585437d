"""A set as YAML, which reads back as a bank."""

from typing import BinaryIO

from backprop_tutor.banks.sets.set_file import set_entry, set_opening
from backprop_tutor.exports.paper import Paper


def write(paper: Paper, file: BinaryIO) -> list[str]:
    # The seed would let a student draw the keys again.
    seed = paper.seed if paper.with_answers else None
    file.write(set_opening(paper.full_title, seed, paper.glossary, paper.details, paper.notation))
    for question in paper.questions:
        file.write(set_entry(question, paper.notation, with_answers=paper.with_answers))
    return []
