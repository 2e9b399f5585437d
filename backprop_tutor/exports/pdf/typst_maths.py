"""An author's LaTeX as Typst maths. Each sign goes as its code point, so none is read as code."""

from backprop_tutor.exports.prose import printable
from backprop_tutor.exports.typesetting import typst_string
from backprop_tutor.notation.markup.latex import Node

_FONTS = {
    **{"bold": "bold(upright(%s))", "bold-italic": "bold(%s)", "upright": "upright(%s)"},
    **{"italic": "italic(%s)", "sans": "sans(upright(%s))", "mono": "mono(%s)"},
    **{"script": "cal(%s)", "double-struck": "bb(%s)", "fraktur": "frak(%s)"},
}
_RULES = {"\u0305": "overline", "\u0332": "underline"}
_EMPTY = '""'


def _signs(text: str) -> str:
    return " ".join(f"\\u{{{ord(sign):x}}}" for sign in printable(text))


def _cells(row: Node, between: str) -> str:
    return between.join(map(typst_maths, row.parts))


def typst_maths(node: Node) -> str:
    return _written(node) or _EMPTY


def _written(node: Node) -> str:
    parts = node.parts
    match node.kind:
        case "row":
            return "".join(map(typst_maths, parts))  # A space beside words would be printed.
        case "number":
            return node.text if node.text.count(".") < 2 else typst_string(node.text)
        case "text":
            return f"#{typst_string(printable(node.text))};"
        case "function" | "limit":
            limits = str(node.kind == "limit").lower()
            return f"op({typst_string(printable(node.text))}, limits: #{limits})"
        case "space":
            return f"#h({node.text}em);"
        case "opening" | "closing":
            return node.text and f'class("{node.kind}", {_signs(node.text)})'
        case "relation" if len(node.text) > 1:
            return f'class("relation", cancel({_signs(node.text[0])}))'
        case "symbol" if node.text in "|‖":
            return f'class("normal", {_signs(node.text)})'
        case "scripts":
            return _scripted(*parts)
        case "fraction":
            fraction = f"frac({_cells(node, ', ')})"
            size = {"dfrac": "display", "tfrac": "inline"}.get(node.text)
            return f"{size}({fraction})" if size else fraction
        case "binomial":
            return f"binom({_cells(node, ', ')})"
        case "root":
            body, index = map(typst_maths, parts)
            return f"root({index}, {body})" if parts[1].parts else f"sqrt({body})"
        case "accent" if node.text not in _RULES:
            return f"accent({typst_maths(parts[0])}, {_signs(node.text)})"
        case "accent" | "underbrace" | "overbrace":
            return f"{_RULES.get(node.text, node.kind)}({typst_maths(parts[0])})"
        case "font":
            return _FONTS[node.text] % typst_maths(parts[0])
        case "colour":
            return f"#tinted({typst_string(node.text)}, ${typst_maths(parts[0])}$);"
        case "boxed":
            return f"#framed(${typst_maths(parts[0])}$);"
        case "stack":
            return f"limits({typst_maths(parts[0])})"
        case "fenced":
            left, inside, right = parts
            return f"lr({_signs(left.text)} {typst_maths(inside)} {_signs(right.text)})"
        case "matrix":
            rows = "; ".join(_cells(row, ", ") for row in parts)
            return f"mat(delim: #none, align: #center, {rows})"
        case "cases":
            return f"cases({', '.join(_cells(row, ' & quad ') for row in parts)})"
        case "lines":
            return " \\ ".join(_cells(row, " & ") for row in parts)
    return _signs(node.text)


def _scripted(base: Node, below: Node, above: Node) -> str:
    head = typst_maths(base)
    if base.kind in ("underbrace", "overbrace"):
        head = f"limits({head})"
    if above.parts and all(part.text == "′" for part in above.parts):
        scripts = [f"tr: primes(#{len(above.parts)})"]
    else:
        scripts = [f"t: {typst_maths(above)}"] * bool(above.parts)
    scripts += [f"b: {typst_maths(below)}"] * bool(below.parts)
    return f"attach({', '.join([head, *scripts])})"
