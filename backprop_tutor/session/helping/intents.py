"""What a student's own words ask for."""

import re

from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.symbols import GREEK

_NOT = r"(?:do|does|did|can|could|ca)(?: ?n'?t| ?not)"
_SIGNS_OF_CONFUSION = (
    rf"why|how|explain|help|{_NOT} (?:really |even )?(?:get|understand|follow|see|know|do|remember)"
    r"|lost|confus\w*|stuck|no (?:idea|clue|sense)|not sure|too (?:hard|difficult|fast|much)|forgot"
    r"|break (?:\w+ )?down|walk me|step by step|smaller|simpler|slower|easier|huh|eh|wh?at$|wtf$"
    r"|where (?:do|does|did|to)|what (?:do|should|am|now|next|formula)|which \w+ do|come from|idk"
)
_SIGNS_OF_RELIEF = (
    "oh+|ah+|ok|okay|right|cool|thanks?|thank you|thx|i see|got it|i get it(?: now)?"
    "|(?:that )?makes sense|sure|alright|great"
)
_COMMANDS_IN_WORDS = {
    "undo": r"(?:wh)?oops.*|.*\b(?:typo|i meant|mistyped)\b.*|(?:go|take it|take that) back",
    "show": r"(?:i )?give up|(?:just )?(?:tell|show|give) me(?: the)?(?: answer| solution)?"
    r"|(?:what(?:'?s| is) )?(?:the )?(?:answer|solution)|reveal",
    "hint": rf"idk|dunno|(?:i )?{_NOT} know|(?:.* )?(?:hints?|a clue|a nudge)",
    "working": r".*\b(?:so far|(?:the|my) working|workings|recap|where (?:was i|am i|are we))\b.*",
    "learn": r".*\b(?:lesson|teach me|theory)\b.*",
    "skip": r"next(?: one| question)?|skip .*|(?:a )?(?:new|another|different) (?:one|question)",
    "quit": r"stop|bye|goodbye|i'?m done|i quit",
    "help": r"commands|menu|options|what can i (?:type|ask|say|do)|how do i (?:type|enter|write).*",
    "thanks": rf"(?:(?:{_SIGNS_OF_RELIEF})\b[ ,]*)+",
    "why": rf".*\b(?:{_SIGNS_OF_CONFUSION})\b.*|\?+",
}
_ASKING_ABOUT = re.compile(
    rf"(?i)(?:(?:but|so|and|wait|um+|ok|sorry|i|{_NOT}|know|get|understand|can you|tell me)[ ,]+)*"
    r"(?:(?P<asks>wh?at(?:'?s| is| are| does)?|wtf is|explain|define|meaning of|remind me of) )?"
    r"(?:(?:an?|the|this|that) )?(?P<subject>.{1,60}?)"
    r"(?: (?:is|are|means?|stands? for|for|do|symbol|thing|sign|here|again|to me|please))*"
)
_MATHS_WORDS = frozenset((*FUNCTIONS, *GREEK, "log", "new", "old"))
_LONGEST_HEARD = 200


def _plain(typed: str) -> str:
    return " ".join(typed.replace("’", "'").split()).rstrip(" .!?") or typed.strip()


def command_meant(typed: str) -> str:
    """The command that some words stand for, or an empty string."""
    words = _plain(typed[:_LONGEST_HEARD]).lower().removeprefix("please ").removesuffix(" please")
    found = (name for name, form in _COMMANDS_IN_WORDS.items() if re.fullmatch(form, words))
    return next(found, "")


def subject_of(typed: str) -> tuple[str, bool]:
    """The relu of "what's a relu?" or "i don't get relu", and whether it is asked what that is."""
    found = _ASKING_ABOUT.fullmatch(_plain(typed[:_LONGEST_HEARD]))
    return (found["subject"], bool(found["asks"])) if found else ("", False)


def is_words(typed: str) -> bool:
    """And not a try at maths, which the reader's own message would help with."""
    words = [
        word for word in re.findall(r"[^\W\d_]{2,}", typed.lower()) if word not in _MATHS_WORDS
    ]
    has_maths = re.search(r"[0-9*/+^=]|\w[(\[]", typed)
    return (
        len(words) > 2
        or not has_maths
        or bool(re.search(r"[A-Za-z']{2} [A-Za-z]{2}", typed) and words)
    )
