"""A QTI 1.2 package for Canvas, with one quiz for each version."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import BinaryIO
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from backprop_tutor.exports.lms.canvas_items import items, metadata, text_item
from backprop_tutor.exports.lms.tasks import glossary_notes, preamble
from backprop_tutor.exports.lms.xml_tree import DECLARATION, element, inside, serialised
from backprop_tutor.exports.notes import Notes
from backprop_tutor.exports.paper import Paper
from backprop_tutor.exports.pictures.svg import Picture
from backprop_tutor.notation.markup.plain import plain

_NOT_CARRIED = (
    "Canvas takes one number to a question, so each is asked alone, with no follow-through marks "
    "and no hints. It cannot name the mistake in a typed answer, and shows the working instead."
)
_QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_PACKAGE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"


def write(papers: Sequence[Paper], file: BinaryIO) -> list[str]:
    notes = Notes()
    with ZipFile(file, "w") as archive:
        package = _Package(archive)
        for paper in papers:
            package.add_quiz(paper, notes)
        package.add_manifest()
    return [_NOT_CARRIED, *glossary_notes(papers[0]), *notes.texts()]


def _entry(path: str) -> ZipInfo:
    """Undated, so that the same seed gives the same bytes."""
    entry = ZipInfo(path)
    entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o644 << 16
    return entry


class _Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._resources: dict[str, Element] = {}

    def _list(self, path: str, identifier: str, kind: str) -> None:
        self._resources[path] = element(
            "resource", element("file", href=path), identifier=identifier, type=kind, href=path
        )

    def _attach(self, picture: Picture) -> str:
        path = f"images/{picture.file_name}"
        if path not in self._resources:
            self._archive.writestr(_entry(path), picture.svg)
            self._list(path, f"image_{picture.file_name.removesuffix('.svg')}", "webcontent")
        return f"%24IMS-CC-FILEBASE%24/{path}"

    def _items(self, paper: Paper, notes: Notes) -> Iterator[Element]:
        if words := preamble(paper):
            yield text_item(words)
        for number, question in enumerate(paper.questions, 1):
            yield from items(question, number, self._attach, notes)

    def add_quiz(self, paper: Paper, notes: Notes) -> None:
        # Canvas may overwrite whatever has the same identifier, so it comes from the content.
        digest = sha256(paper.full_title.encode())
        with TemporaryFile() as body:
            for item in self._items(paper, notes):
                unnamed = serialised(item)
                digest.update(unnamed)
                name = f'<item ident="item_{digest.hexdigest()[:32]}"'
                body.write(name.encode() + unnamed.removeprefix(b"<item"))
            identifier = f"quiz_{digest.hexdigest()[:32]}"
            path = f"{identifier}/{identifier}.xml"
            entry = _entry(path)
            entry.file_size = body.tell()
            body.seek(0)
            with self._archive.open(entry, "w") as file:
                file.write(DECLARATION)
                with (
                    inside(file, "questestinterop", xmlns=_QTI),
                    inside(file, "assessment", ident=identifier, title=plain(paper.full_title)),
                ):
                    if minutes := paper.details.minutes:
                        file.write(serialised(metadata(qmd_timelimit=str(minutes))))
                    with inside(file, "section", ident="root_section"):
                        copyfileobj(body, file)
        self._list(path, identifier, "imsqti_xmlv1p2")

    def add_manifest(self) -> None:
        manifest = element(
            "manifest",
            element(
                "metadata", element("schema", "IMS Content"), element("schemaversion", "1.1.3")
            ),
            element("organizations"),
            element("resources", *self._resources.values()),
            identifier=f"package_{sha256(str(list(self._resources)).encode()).hexdigest()[:32]}",
            xmlns=_PACKAGE,
        )
        self._archive.writestr(_entry("imsmanifest.xml"), DECLARATION + serialised(manifest))
