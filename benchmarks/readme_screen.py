"""Plays the tutor in a pseudo-terminal, and puts the screen that it ends on into the README."""

import re
from pathlib import Path

import pexpect
import pyte

from backprop_tutor.banks.builtin.deck import Deck
from benchmarks.timing import AT_A_PROMPT, on_a_terminal

README = Path(__file__).parents[1] / "README.md"
_SEED = 4


def screen() -> str:
    """The chain is walked rightly as far as the first-layer weight, whose input is forgotten."""
    question = Deck("backprop", 2, str(_SEED)).next()
    answers = [question.key(part) for part in question.parts[:-2]]
    tutor = on_a_terminal("practice", "-t", "backprop", "-l", 2, "--seed", _SEED, "--no-save")
    output = ""
    for answer in [*answers, answers[-1]]:
        tutor.expect_exact(AT_A_PROMPT)
        output += f"{tutor.before}{tutor.after}"
        tutor.send(f"{answer}\r")
    tutor.expect_exact(pexpect.TIMEOUT, timeout=1)
    shown = pyte.Screen(80, 24)
    pyte.Stream(shown).feed(f"{output}{tutor.before}")
    tutor.close(force=True)
    return "\n".join(line.rstrip() for line in shown.display).strip("\n")


def main() -> None:
    block = f"```text\n{screen()}\n```"
    readme = README.read_text("utf-8")
    README.write_text(
        re.sub("```text\n── Question.*?```", lambda _: block, readme, count=1, flags=re.S), "utf-8"
    )


if __name__ == "__main__":
    main()
