"""What a student's own words ask for."""

import re

from backprop_tutor.banks.builtin.files import builtin_field
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.symbols import GREEK

_NOT = r"(?:do|does|did|can|could|ca)(?: ?n'?t| ?not)"
_SIGNS_OF_CONFUSION = (
    rf"why|how|explain|help|{_NOT} (?:really |even )?(?:get|understand|follow|see|know|do|remember)"
    r"|lost|confus\w*|stuck|no (?:idea|clue)"
    r"|(?:no|zero|any) sense|not sure|too (?:hard|difficult|fast|much)|forgot"
    r"|(?:did|do|go|went|what'?s|what is|it|that) wrong|my mistake"
    r"|gibberish|example|(?:do|should) i \w+|i thought|but"
    r"|break (?:\w+ )?down|walk me|step by step|smaller|simpler|slower|easier|huh|eh|wh?at$|wtf$"
    r"|where (?:do|does|did|to)|what (?:do|should|am|now|next|formula)|which \w+ do|come from|idk"
)
_SIGNS_OF_RELIEF = (
    "oh+|ah+|ok|okay|right|cool|thanks?|thank you|thx|i see|got it|i get it(?: now)?"
    "|(?:that )?makes sense|sure|alright|great"
)
_MEANT = r"(?:i meant|oops,?) (?:to (?:type|say|put) )?(?P<answer>[-−(\[.]*[0-9].*|[a-z])"
_COMMANDS_IN_WORDS = {
    "undo": rf"(?:wh)?oops.*|.*\b(?:undo|typo|mistyped|{_NOT} mean|finger|{_MEANT})\b.*"
    r"|.*\b(?:wrong (?:key|button)|(?:typed|pressed|hit|entered) (?:\w+ )?wrong)\b.*"
    r"|(?:go|take it|take that) back|.*\b(?:main|original|whole) (?:question|answer|matrix|thing)",
    "show": r"(?:i )?give up|(?:just )?(?:tell|show|give) me(?: the)?(?: answer| solution)?"
    r"|(?:what(?:'?s| is) )?(?:the )?(?:answer|solution)|reveal",
    "hint": rf"idk|dunno|(?:i )?{_NOT} know|(?:.* )?(?:hints?|a clue|a nudge|the formula)",
    "working": r".*\b(?:so far|(?:the|my) working|workings|recap|where (?:was i|am i|are we))\b.*",
    "learn": r".*\b(?:lesson|teach me|theory|the point of|are we (?:even )?doing)\b.*",
    "skip": r"next(?: one| question)?|.*\bskip\b.*|pass|move on"
    r"|.*\b(?:new|another|different) (?:one|question)",
    "quit": r"stop|.*\b(?:bye|goodbye|done for (?:today|now)|need a break)|i'?m done|i quit",
    "help": r"commands|menu|options|what can i (?:type|ask|say|do)|how do i (?:type|enter|write).*",
    "thanks": rf"(?:(?:{_SIGNS_OF_RELIEF})\b[ ,]*)+",
    "why": rf".*\b(?:{_SIGNS_OF_CONFUSION})\b.*|\?+",
}
_ASKING_ABOUT = re.compile(
    rf"(?i)(?:(?:but|so|and|wait|um+|ok|sorry|i|{_NOT}|know|get|understand|can you|tell me)[ ,]+)*"
    r"(?:(?P<asks>wh?at(?:'?s| is| are| does)?|wtf is|(?:which(?: one)?|where) is|explain|define"
    r"|meaning of|remind me of) )?"
    r"(?:(?:an?|the|this|that) )?(?P<subject>.{1,60}?)"
    r"(?: (?:is|are|means?|stands? for|for|do|symbol|thing|sign|here|again|to me|please))*"
)
_WHERE_FROM = re.compile(
    r"(?i)\b(?:where(?:'?s| did| does| is)|(?:how|where) did (?:you|we) get) (?:th\w+ )?"
    r"([-−]?[0-9]+(?:\.[0-9]+)?)\b"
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


def answer_meant(typed: str) -> str:
    """The −2.5 of "oops, I meant −2.5"."""
    found = re.search(f"(?i){_MEANT}$", _plain(typed[:_LONGEST_HEARD]))
    return found["answer"] if found else ""


def number_asked_about(typed: str) -> str:
    """The −2.5 of "where did -2.5 come from?"."""
    found = _WHERE_FROM.search(typed[:_LONGEST_HEARD])
    return found[1].replace("-", "−") if found else ""


def asks_for_a_reason(typed: str) -> bool:
    """And not for what to do next."""
    return not re.match(r"(?i)\W*(?:(?:how|what|where) )?(?:do|should|can) i\b", typed)


def looks_back(typed: str) -> bool:
    return bool(re.search(r"(?i)\b(?:wrong|last|previous|mistake)\b", typed))


def stock_reply(typed: str) -> str:
    words, replies = _plain(typed[:_LONGEST_HEARD]).lower(), builtin_field("replies", "replies")
    return next((reply for form, reply in replies.items() if re.search(form, words)), "")


def subject_of(typed: str) -> tuple[str, bool]:
    """The relu of "what's a relu?" or "i don't get relu", and whether it is asked what that is."""
    found = _ASKING_ABOUT.fullmatch(_plain(typed[:_LONGEST_HEARD]))
    return (found["subject"], bool(found["asks"])) if found else ("", False)


def is_words(typed: str) -> bool:
    """And not a try at maths, which the reader's own message would help with."""
    words = [
        word for word in re.findall(r"[^\W\d_]{2,}", typed.lower()) if word not in _MATHS_WORDS
    ]
    has_operators = re.search(r"[*/+^=]|\w[(\[]", typed)
    is_a_phrase = len(words) > 2 or (words and re.search(r"[A-Za-z']{2} [A-Za-z]{2}", typed))
    return bool(is_a_phrase) or not (has_operators or (re.search("[0-9]", typed) and not words))
