"""LaTeX as plain text. Subscripts and superscripts keep their braces, and lines their numbers."""

import re

from backprop_tutor.notation.markup.latex_symbols import LETTERS, OPERATIONS, RELATIONS
from backprop_tutor.notation.spelling import Rewrites, rewritten

_DEEPEST = 12
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_ARGUMENT = r"\s*(\{[^{}]*+\}|\\[A-Za-z]+|[^\s{}\\])"
_OPEN, _CLOSE = "⟅", "⟆"
"""The braces of a subscript or superscript, once nothing inside is left to do."""

_SIGNS = {
    **LETTERS,
    **OPERATIONS,
    **RELATIONS,
    **dict.fromkeys(("quad", "qquad", "hfill", "item", "par", "newline", "checkmark"), "   "),
    **{"lVert": "‖", "rVert": "‖", "lvert": "|", "rvert": "|", "mid": "|", "sum": "Σ"},
    **{"coloneqq": "=", "sim": "≈", "triangle": "Δ", "cdots": "…", "in": " in "},
}
"""A command is read as its sign would be if that were typed."""
_ACCENTS = {"hat": "hat", "widehat": "hat", "bar": "bar", "overline": "bar", "tilde": "tilde"}
_WRAPPERS = (
    r"math(?:bf|rm|it|cal|sf|tt|bb|scr|op)|text(?:bf|it|rm|tt|sf|normal)?|operatorname\*?"
    "|boldsymbol|bm|pmb|vec|boxed|fbox|mbox|emph|underline|underbrace|overbrace"
)
_WITHOUT_MEANING = (
    "left|right|[Bb]igg?[lr]?|(?:display|text|script)style|(?:no)?limits|nonumber|notag|noindent"
    "|hline|(?:top|mid|bottom)rule|centering|maketitle|(?:small|med|big)skip|bf|rm|it|cal"
)


def _lines_of(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _matrix(found: re.Match[str]) -> str:
    rows = re.sub(r"\\\\\s*$", _lines_of, found[2])
    return "[" + rows.replace("\\\\", ";").replace("&", ",") + "]"


def _table(found: re.Match[str]) -> str:
    return re.sub(r"(?m)^(.*&.*?)(?:\\\\.*)?$", r"|\1|", found[1]).replace("&", "|")


def _bare(argument: str) -> str:
    return argument.removeprefix("{").removesuffix("}")


def _fraction(found: re.Match[str]) -> str:
    top, bottom = (_bare(argument).strip() for argument in found.groups())
    if re.match(r"∂|[dδ](?! ?[_^0-9])", top) and re.match(r"∂|[dδ] ?[^\W\d_]", bottom):
        above = f"({top[1:].strip()})" if top[1:] else ""
        return f"∂{above}/∂({bottom[1:].strip()})"
    return f"(({top})/({bottom}))"


def _command(found: re.Match[str]) -> str:
    """One that takes no argument. Any that is unknown stays, so that its line is not misread."""
    if found[1] in _SIGNS:
        return _SIGNS[found[1]]
    is_function = re.fullmatch("ln|log|exp|max|min|(?:sin|cos|tan)h?", found[1])
    return f" {found[1]}" if is_function else found[0]


_LAYOUT: Rewrites = (
    (r"\\[\[\]()]|\\(?:begin|end)\{[A-Za-z]+\*?\}(?:\{[0-9lcr| ]*\})?", "$"),
    (r"\\\\(?:\[[0-9.]+[a-z]{2}\])?", "$"),
    (
        r"(?: *\\[,;:! ])+ *|(?<=\S)~(?=[^\s=])"
        r"|&(?= *[=+\\-]?(?:(?<=[=+-])|approx|simeq|gets|leftarrow))",
        " ",
    ),
    ("&", "   "),
    (r"\\\|", "‖"),
    (r"\\\{", "("),
    (r"\\\}", ")"),
    (r"\\([%_#])", r"\1"),
    (rf"\\(?:{_WITHOUT_MEANING})(?![A-Za-z])\.?|\\(?:text)?color\{{\w+\}}", ""),
    (rf"(\\underbrace{_GROUP})_{_GROUP}|(\\overbrace{_GROUP})\^{_GROUP}", r"\1\2"),
    (r"([_^])(\\[A-Za-z]+\{[^{}]*+\})", r"\1{\2}"),
    (r"\{,\}", ","),
)
_ASIDES = (
    r"\\(?:(?:sub)*section|paragraph|tag|label|title|author|date|usepackage|documentclass"
    rf"|[hv]space|caption|(?:eq)?ref)\*?(?:\[[^\]\n]*\])?{_GROUP}|\\item\[[^\]\n]*\]"
)


def without_latex(text: str) -> str:
    if "\\" in text:
        text = _with_own_commands(text)
        text = re.sub(_ASIDES, _lines_of, text)
        text = re.sub(r"(?s)\\begin\{tabular\}\{[^{}]*\}(.*?)\\end\{tabular\}", _table, text)
        matrix = r"(?s)\\begin\{(\w*matrix|array)\}(?:\{[lcr|]+\})?(.{0,20000}?)\\end\{\1\}"
        text = rewritten(re.sub(matrix, _matrix, text), _LAYOUT)
        text = re.sub(r"\\([A-Za-z]+)", _command, text)
    for _ in range(_DEEPEST):
        if text == (text := _innermost_done(text)):
            break
    return text.replace("{", "(").replace("}", ")").replace(_OPEN, "{").replace(_CLOSE, "}")


def _with_own_commands(text: str) -> str:
    """Such as \\newcommand{\\pd}[2]{\\frac{\\partial #1}{\\partial #2}}. Each is put in once."""
    definition = rf"\\(?:re)?newcommand\{{?\\([A-Za-z]+)\}}?(?:\[([1-3])\])?({_GROUP})"
    commands = {name: (int(n or 0), body[1:-1]) for name, n, body in re.findall(definition, text)}
    text = re.sub(definition, _lines_of, text)

    def written_out(use: re.Match[str]) -> str:
        pieces = re.split(f"#([0-{len(use.groups()) - 1}])", " ".join(commands[use[1]][1].split()))
        pieces[1::2] = [use[int(number) + 1][1:-1] for number in pieces[1::2]]
        return "".join(pieces)

    for count in range(4):
        names = [name for name, (n, body) in commands.items() if n == count and len(body) < 200]
        if names:
            use = rf"\\({'|'.join(names)})(?![A-Za-z])" + f"({_GROUP})" * count
            text = re.sub(use, written_out, text, count=2_000)
    return text


def _innermost_done(text: str) -> str:
    text = re.sub(rf"\\(?:{_WRAPPERS}){_ARGUMENT}", lambda found: _bare(found[1]), text)
    text = re.sub(
        rf"\\({'|'.join(_ACCENTS)}){_ARGUMENT}",
        lambda found: f"{_bare(found[2]).strip()}_{_OPEN}{_ACCENTS[found[1]]}{_CLOSE}",
        text,
    )
    text = re.sub(r"([_^]) ?\{ *([^{}\\]*?) *\}", rf"\1{_OPEN}\2{_CLOSE}", text)
    text = re.sub(rf"\\sqrt{_ARGUMENT}", lambda found: f" sqrt({_bare(found[1])})", text)
    text = re.sub(rf"\\[cdt]?frac{_ARGUMENT}{_ARGUMENT}", _fraction, text)
    return re.sub(r"(?<![A-Za-z}_^])(?<![A-Za-z}] )\{([^{}\\]*+)\}(?!\{)", r"(\1)", text)
