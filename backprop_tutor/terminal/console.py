"""Where everything is printed. No text is ever read as markup or as a terminal command."""

import codecs
import io
import re
import sys
import unicodedata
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
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀᵗⁿ"
_ASCII = {
    **dict(zip("−–—×·∂≈′‘’“”✓✗•▸►◄●○█░▏", "---**d~'''\"\"+x*>><*o#.|", strict=True)),
    **dict(zip("─━│┃┌┐└┘├┤┬┴┼╭╮╰╯╱╲╳", "--||+++++++++++++/\\X", strict=True)),
    **dict(zip("▁▂▃▄▅▆▇", "_.-:=+*", strict=True)),
    **{"→": "->", "←": "<-", "↑": "^", "↓": "v", "≤": "<=", "≥": ">=", "≠": "!=", "±": "+/-"},
    **{"√": "sqrt", "½": "(1/2)", "‖": "||", "…": "...", "∞": "inf", "∇": "grad ", "⊙": "*"},
    **{"Σ": "sum ", "σ": "sigmoid", "λ": "lambda", "\N{COMBINING CIRCUMFLEX ACCENT}": "hat"},
}


def _spelled_out(error: UnicodeError) -> tuple[str, int]:
    """A codec error handler: ∂R/∂β₁ comes out as dR/dbeta1."""
    assert isinstance(error, UnicodeEncodeError)
    letter, before = error.object[error.start], error.object[: error.start][-1:]
    name = unicodedata.name(letter, "")
    if letter in _ASCII:
        spelled = _ASCII[letter]
    elif name.startswith("GREEK"):
        spelled = name.split()[-1].lower()
    elif name.startswith("BRAILLE"):
        spelled = " " if name.endswith("BLANK") else "*"
    else:
        plain = unicodedata.normalize("NFKD", letter).replace("−", "-")
        spelled = plain.encode("ascii", "ignore").decode() or "?"
        if letter in _SUPERSCRIPTS and not (before and before in _SUPERSCRIPTS + "⁽"):
            spelled = f"^{spelled}"
    return spelled, error.start + 1


codecs.register_error("spelled-out", _spelled_out)


def safe(words: str) -> str:
    """Without control characters, and in letters that the output can carry."""
    encoding = sys.stdout.encoding or "utf-8"
    return _CONTROLS.sub("", words).encode(encoding, "spelled-out").decode(encoding)


def text(words: str, style: str = "") -> Text:
    return Text(safe(words), style)


def is_in_a_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@cache
def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="spelled-out")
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
