"""Where everything is printed. No text is ever read as markup or as a terminal command."""

import io
import re
import sys
from functools import cache, partial

from rich.console import Console
from rich.text import Text
from rich.theme import Theme

WIDEST = 100
_NOTEBOOK_WIDTH = 88

# Mid-tones, which can be read on both light and dark backgrounds.
THEME = Theme(
    {
        "heading": "bold color(32)",
        "value": "color(32)",
        "gradient": "color(133)",
        "right": "bold color(28)",
        "wrong": "bold color(167)",
        "notice": "color(166)",
        "aside": "color(244)",
    }
)

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(words: str) -> str:
    return _CONTROLS.sub("", words)


def text(words: str, style: str = "") -> Text:
    return Text(safe(words), style)


def is_in_a_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@cache
def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors="replace")
    plain = partial(Console, stderr=stderr, theme=THEME, markup=False, highlight=False, emoji=False)
    if not is_in_a_notebook():
        return plain()
    # As one stream of coloured text, which keeps its order with the prompts of input().
    return plain(
        force_jupyter=False, color_system="256", legacy_windows=False, width=_NOTEBOOK_WIDTH
    )


def report(message: str, style: str = "") -> None:
    """To standard error, unwrapped, so that FILE:LINE stays in one piece."""
    console(stderr=True).print(text(message, style), soft_wrap=True)
