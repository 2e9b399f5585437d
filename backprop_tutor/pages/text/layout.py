"""Ways of laying statements out, rewritten as plain chains: lists, grids and wrapped lines."""

import re

from backprop_tutor.notation.grammar import NUMBER
from backprop_tutor.notation.spelling import Rewrites, rewritten
from backprop_tutor.pages.text.names import SYMBOL
from backprop_tutor.pages.text.tokens import CARRIED_ON, OPERATORS, is_only_a_word

_SIGNED = rf"-? ?(?>{NUMBER})"
_NUMBERS = rf"{_SIGNED}(?:, ?{_SIGNED})++"
_ROW = rf" *+-?(?>{NUMBER})(?: ++-?(?>{NUMBER}))++ *+$"
_SEVERAL_AT_ONCE = (
    rf"(?<![\w(])\(?((?>{SYMBOL})(?:, ?(?>{SYMBOL})){{1,30}})\)? *= *[(\[]?({_NUMBERS})[)\]]?"
)
_AS_CHAINS: Rewrites = (
    (rf"(?m)(?<==) *({_NUMBERS})(?= *$|[.;$])", r" [\1]"),
    (rf"(?m)(?<==)( *\n?)({_ROW}(?:\n{_ROW})*)", r"\1[\2]"),
    (rf"(?i)\b(?:learning[ -]rate|step[ -]size)(?: of| is| ?[:=])? *\$?(?={NUMBER})", "$ rate = "),
    (rf"(?m)(?<=[a-z)]), which (?:is|comes to)(?: about)? (?={_SIGNED} *(?:[.,;](?!\S)|$))", " = "),
    (r"(?i)\bw\.r\.t\.?|with respect to", "wrt"),
    (r"(?i)\b(?:step|part|question|problem) [0-9]+(?:\.[0-9]+)?[a-z]?\b(?! *=)", "$"),
)
_ENDS_IN_A_RESULT = re.compile(rf"= *{_SIGNED}[ $.,]*$|[.:]$")
_STARTS_AFRESH = re.compile(rf"[^=]*?[a-z]{{4}} |\W+[∂∇]?(?>{SYMBOL})(?:/∂?(?>{SYMBOL}))?\W*=")
_WORD = "[A-Za-z][A-Za-z0-9]{0,20}+"
_HEAD = rf"(?m)(?:^|[$,;:]|  ) ?(?:new )?({_WORD}(?: {_WORD})?) ?="
_IN_A_FORMULA = rf"(?:[-+*/·=] ?|∂|(?<=\S)\(|(?<=[-+*/·=] )\()({_WORD} {_WORD})"
_DEEPEST_BULLET = 5
_LONGEST_REMEMBERED = 2_000


def laid_out(text: str) -> str:
    """It starts with a line break, so that the first line is line 1."""
    text = rewritten(re.sub(_SEVERAL_AT_ONCE, _listed_apart, text), _AS_CHAINS)
    return _joined(_with_whole_names(text))


def _with_whole_names(text: str) -> str:
    """As "net h1" and "data loss" are, once they are both defined and used in a formula."""
    heads = set(re.findall(_HEAD, text))
    products = {h for h in heads if heads.issuperset(h.split()) and min(map(len, h.split())) < 3}
    phrases = (head for head in heads - products if " " in head)
    used = set(re.findall(_IN_A_FORMULA, text))
    names = {one for one in phrases if one in used and not is_only_a_word(one.split()[0])}
    if not names:
        return text
    pattern = "|".join(sorted(names, key=len, reverse=True))
    return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", lambda name: name[0].replace(" ", "_"), text)


def _listed_apart(found: re.Match[str]) -> str:
    """w1, w2 = 0.5, 0.3."""
    names, values = (re.split(", ?", side) for side in found.groups())
    pairs = zip(names, values, strict=False)
    return ", ".join(map(" = ".join, pairs)) if len(names) == len(values) else found[0]


def _joined(text: str) -> str:
    """A line that starts with a sign carries on the one before, unless that sign is a bullet."""
    lines, last = [], ""
    for line in text.split("\n"):
        start, is_open = re.match(r" *([-+*·/⊙]) ", line), last.count("(") > last.count(")")
        if start and _carries_on(last, line, start, is_open=is_open):
            lines.append(CARRIED_ON + line)
        else:
            lines.append("\n" + line[start.end() if start else 0 :])
        sign = last.rstrip().removesuffix(" new")[-1:]
        if lines[-1][0] == CARRIED_ON or is_open or sign in OPERATORS:
            last = last + line if len(last) < _LONGEST_REMEMBERED else f"= {line}"
        elif line.strip(" $"):
            last = line
    return "".join(lines)


def _carries_on(last: str, line: str, start: re.Match[str], *, is_open: bool) -> bool:
    if "=" not in last or _ENDS_IN_A_RESULT.search(last) or last.lstrip().startswith(start[1]):
        return False
    is_too_deep_for_a_bullet = start[1] not in "-*" and start.end() > _DEEPEST_BULLET
    return is_open or is_too_deep_for_a_bullet or not _STARTS_AFRESH.match(line)
