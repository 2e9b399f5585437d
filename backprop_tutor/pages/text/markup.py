"""Stage 1: a page as plain text, with one spelling for each sign. Every line keeps its number.

A $ is left wherever maths starts or stops.
"""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from backprop_tutor.notation.grammar import NUMBER
from backprop_tutor.notation.spelling import DASHES, Rewrites, rewritten
from backprop_tutor.pages.text.latex import without_latex
from backprop_tutor.pages.text.quotes import A_KEY

_SIGNS = str.maketrans(
    dict.fromkeys(DASHES.replace("─", "").replace("—", ""), "-")
    | dict.fromkeys("×⋅∙•∗✕", "·")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("≈≃≅≊≡≐≜", "=")
    | dict.fromkeys("′’‘", "'")
    | dict.fromkeys("⇒⟹⟶➔➜↦∴", "→")
    | dict.fromkeys("∘○◦", "⊙")
    | dict.fromkeys('`✓✔✗✘☑✅❌—"“”', "$")
    | dict.fromkeys("⟵⇐≔", "←")
    | {"≤": "<=", "≥": ">=", "≠": "!=", "∑": "Σ", "∆": "Δ", "∥": "‖", "ß": "β"}
    | {"\t": "   ", "⊤": "T", "⊺": "T"}
)
_RAISED = "⁰¹²³⁴-⁼ⁿⁱᵃᵇᶜᵈᵉᶠᵍʰʲᵏˡᵐᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴸ"
_UNICODE: Rewrites = (
    (f"⁽[^⁾\n]{{1,9}}⁾|[{_RAISED}]++(?!⁄)|ᵀ", r"^{\g<0>}"),
    ("[₀-₎ₐ-ₜᵢ-ᵥⱼ]+", r"_{\g<0>}"),
    ("[¼-¾⅐-⅞]", r"(\g<0>)"),
    (r"(?<=[\w)\]}])(?<!\^)[⊤⊺]", "^T"),
    ("(?m)^[^=≈\n┤]*+┤[^=≈\n]*+$", ""),
    ("[─-◿⠀-⣿]+", "$"),
)
_ACCENTS: Rewrites = (
    ("\u0302", "_{hat}"),
    ("[\u0304\u0305]", "_{bar}"),
    ("\u0303", "_{tilde}"),
    ("[\u20d7\u200b-\u200f\u2060-\u2064\ufeff\ufe0f]", ""),
)
_MARKDOWN: Rewrites = (
    (r"(?m)^ *(?:```|~~~).*|^[-=_* ]{3,}$", ""),
    (r"(?<![\w)\]}])(\*\*|__)(?=\S)([^\n]{1,300}?)(?<=\S)\1", r"\2"),
    (r"(?<![\w)\]}*])\*(?=[A-Za-z])([^*\n]{1,300})(?<=[\w.:])\*(?![\w(\[])", r"\1"),
    (r"<sub>([^<\n]*)</sub>", r"_{\1}"),
    (r"<sup>([^<\n]*)</sup>", r"^{\1}"),
    (r"</?(?:br|p|li|ul|ol|b|i|em|strong|code|pre|h[1-6]) ?/?>", " "),
    (
        r"(?m)^( *)(?:>+|In ?\[[0-9 ]*\]:|\(?(?:[0-9]{1,2}|[a-h]|[ivx]{2,4})[.)]"
        r"(?= +(?![-−] )[^\s=≈+×·/)]| *$))",
        r"\1",
    ),
)
_CODE: Rewrites = (
    (r"(?m)^ *(?:import|from \S+ import|def|for \w+ in|with torch|assert)\b.*", ""),
    (r", ?(?:requires_grad|dtype|grad_fn|device) ?= ?[\w.<>]+", ""),
    (r"\.(?:item|detach|clone|copy|float|double|numpy|tolist|requires_grad_)\(\)", ""),
    (r"\.astype\([\w.]+\)|(?<=\w)\.data\b", ""),
    (r"\b(?:np|numpy|torch|jnp|math|F|nn|self)\.(?:(?:linalg|functional)\.)?(?=[A-Za-z])", ""),
    (r"\b(?:(?:as)?array|[tT]ensor|Value|Parameter|float)(?=\()", ""),
    (r"(?m)^ *print\(([\w.]+)\)", r"\1"),
    (r"(?<==) ?True\b", "1"),
    (r"(?<==) ?False\b", "0"),
    (r"\.\*\*|\.\^|\*\*", "^"),
    (r"\.\*", "⊙"),
    (r"\./", "/"),
)
_RESULT = rf"(?:[-\[( ]|\.\.\.)*{NUMBER}(?:[-+*/·=\[\](),; ]|{NUMBER})*?"
_COMMENTS: Rewrites = (
    (r"(?m)^ *(?:#+|%+|//)", "$"),
    (r"(?m) +(?:#|%|//) *(?:shape:? *)?\(? ?[0-9]+(?: ?[,x·] ?[0-9]*)+ ?\)? *$", ""),
    (
        rf"(?m);? +(?:#|%|//) *(?:→|=|ans =|gives|so)? *({_RESULT})"
        r"(?= *$|,? +[^\w\s\[(*/·+=-]|, | \([a-z])",
        r" ⇉ \1",
    ),
    (r" +(?:#|%(?= )|//)", " $"),
)
_EQUALS_AND_ARROWS: Rewrites = (
    (r"~=|=~|==(?!>)|~(?= ?-?[0-9.])", "="),
    (r"= *(?:=|(?:approx(?:imately|\.)?|about|roughly) )", "="),
    (r"[-=]+>", "→"),
    (r"\b(?:del|partial) (\S+) ?/ ?(?:del|partial) ", r"∂\1/∂"),
    (r"(?<=[\w}])\*(?= +=)", "^{*}"),
    (r":=|<-+(?= )", "←"),
    (r"√ ?([0-9.]+|\w+(?:_\{\w+\})*(?:\[[^\]\n]*\])?)", r"√(\1)"),
    ("√", " sqrt"),
    (r"(?:‖|\|\|)([^‖|\n]+)(?:‖|\|\|)(?:_\{?[F2]\}?)?", r" norm(\1)"),
    (r"\|([^|\n]+)\|", r" abs(\1)"),
    (r"(?<=[0-9])(?:\.\.\.|…)", ""),
    (r"(?i),? ?\(?(?:to )?\b[0-9] ?(?:s\.? ?f|d\.? ?p|sig\.? fig\w*|decimals?)\b\.?\)?", " "),
    # An equation's number, or a matrix's size.
    (r"(?m)(?<=[\w)\]}$.,]) {2,}\([0-9]{1,2}[a-z]?\) *$", ""),
    (r"(?m)(?<=[\w)\]}$]) +\([0-9] ?[x·] ?[0-9]\)(?= *[,;.$]| *$)", ""),
    ("is-largest", "is_largest"),
)
_NUMBER_ALONE = re.compile(rf"[-\s$]*{NUMBER}[\s$]*")


def plain_text(page: str) -> str:
    text = rewritten("\n".join(page.splitlines()), _MARKDOWN)
    text = re.sub(r"&\w+;", lambda entity: html.unescape(entity[0]), text)
    text = rewritten(without_latex(text), _UNICODE)
    text = rewritten(unicodedata.normalize("NFKD", text), _ACCENTS)
    text = unicodedata.normalize("NFC", text).translate(_SIGNS)
    text = "\n".join(_without_tables(text.split("\n")))
    text = rewritten(rewritten(rewritten(text, _CODE), _EQUALS_AND_ARROWS), _COMMENTS)
    if not re.search(r"[0-9]\.[0-9]", text) and re.search(r"= *-?[0-9]+,[0-9]", text):
        text = re.sub("(?<=[0-9]),(?=[0-9])", ".", text)
    return text


def _without_tables(lines: Sequence[str]) -> Iterator[str]:
    for is_table, group in groupby(lines, lambda line: bool(re.match(r" *\|.*\|.*\|", line))):
        rows = list(group)
        if not is_table:
            yield from rows
            continue
        head, *body = [[cell.strip(" $") for cell in row.strip(" |").split("|")] for row in rows]
        filled = [row for row in body if re.search(r"\w", "".join(row))]
        if filled and all(_NUMBER_ALONE.fullmatch(cell) for row in filled for cell in row):
            columns = (", ".join(column) for column in zip(*filled, strict=False))
            pairs = zip(head, columns, strict=False)
            statements = " $ ".join(f"{name} = [{values}]" for name, values in pairs)
            yield from ["", *(statements if row is filled[0] else "" for row in body)]
        else:
            yield from (_row(head, row) for row in (head, *body))


def _row(head: Sequence[str], cells: Sequence[str]) -> str:
    """As in | w1 | 0.5 | 0.2 | 0.48 |, under | weight | old | gradient | new |."""
    name, *others = cells
    if "=" in name or _NUMBER_ALONE.fullmatch(name) or cells is head:
        return " $ ".join(cells)
    chains: dict[str, list[str]] = {}
    asides, quoted = [], []
    for title, cell in zip(head[1:], others, strict=False):
        if re.match(r"[^=]*[^\W\d][^=]*=", cell) or not re.search(r"[0-9(+*/·]", cell):
            asides.append(cell)
        elif re.search(rf"(?i)\b(?:{A_KEY})\b", title):
            quoted.append(f"the key says {name} = {cell}")
        elif re.search(r"(?i)grad|∂|d\w+/d", title) and not re.search("/|grad", name):
            chains.setdefault(f"gradient of {name}", []).append(cell)
        elif re.search("(?i)new|updated|after", title):
            chains.setdefault(f"new {name}", []).append(cell)
        else:
            chains.setdefault(name, []).append(cell)
    own = ("I get " * bool(quoted) + " = ".join([key, *links]) for key, links in chains.items())
    return " $ ".join([*own, *asides, *quoted])
