"""XML written an element at a time, so that memory does not grow with the count."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from xml.etree.ElementTree import Element, tostring

from backprop_tutor.exports.prose import printable

DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'


def element(tag: str, /, *content: Element | str, **attributes: str) -> Element:
    made = Element(tag, {name: printable(value) for name, value in attributes.items()})
    for item in content:
        if isinstance(item, str):
            made.text = printable(item)
        else:
            made.append(item)
    return made


def serialised(whole: Element) -> bytes:
    return tostring(whole, "unicode").encode() + b"\n"


@contextmanager
def inside(file: IO[bytes], tag: str, /, **attributes: str) -> Iterator[None]:
    closing = f"</{tag}>"
    empty = tostring(element(tag, **attributes), "unicode", short_empty_elements=False)
    file.write(f"{empty.removesuffix(closing)}\n".encode())
    yield
    file.write(f"{closing}\n".encode())
