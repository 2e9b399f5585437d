"""Timing the command from outside, as a user meets it."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

import pexpect

TUTOR = str(Path(sys.executable).with_name("backprop-tutor"))

# A child starts with its parent's peak memory on record, so the parent has to be a small one.
_LAUNCHER = """
import resource, subprocess, sys, time
start, null = time.perf_counter(), subprocess.DEVNULL
code = subprocess.run(sys.argv[2:], stdin=null, stdout=null, stderr=null).returncode
assert code == int(sys.argv[1]), f"it exited with {code}"
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""

AT_A_PROMPT, _AT_A_PAUSE = "Type your answer", "Press Enter"
_VERDICTS = ("✓", "✗")
_SECONDS_TO_THINK = 0.15


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def cost(
    *command: object, repeats: int = 1, environment: Mapping[str, str] | None = None, code: int = 0
) -> Cost:
    """The median over whole processes. It fails unless the command exits with the code."""
    costs = []
    for _ in range(repeats):
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, (code, *command))]
        printed = subprocess.check_output(launch, env={**os.environ, **(environment or {})})
        costs.append(Cost(*map(float, printed.split())))
    return Cost(median(c.seconds for c in costs), max(c.megabytes for c in costs))


def percentile(seconds: Sequence[float], share: float = 0.99) -> float:
    return sorted(seconds)[int(share * (len(seconds) - 1))]


def on_a_terminal(*arguments: object) -> pexpect.spawn:
    tutor = pexpect.spawn(
        TUTOR,
        list(map(str, arguments)),
        dimensions=(24, 80),
        encoding="utf-8",
        env={**os.environ, "TERM": "xterm-256color"},
        maxread=1 << 16,
    )
    tutor.delaybeforesend = tutor.delayafterread = None
    return tutor


def to_first_question(*arguments: object, command: str = "practice") -> float:
    start = perf_counter()
    tutor = on_a_terminal(command, *arguments)
    if tutor.expect_exact(["Question 1", _AT_A_PAUSE]):
        tutor.send("\r")
        tutor.expect_exact("Question 1")
    seconds = perf_counter() - start
    tutor.close(force=True)
    return seconds


def to_verdicts(random: Random, count: int, *arguments: object) -> Iterator[float]:
    """From Enter to the verdict on screen. The answers are guesses, so most need a diagnosis."""
    tutor = on_a_terminal("practice", *arguments)
    tutor.expect_exact(AT_A_PROMPT)
    tutor.expect_exact(pexpect.TIMEOUT, timeout=1.5)
    refusals, replies = 0, [*_VERDICTS, "Shown", AT_A_PROMPT, _AT_A_PAUSE]
    while count:
        numbers = [str(random.randint(-20, 20) / 2) for _ in range(4)]
        guesses = [numbers[0], "a", *(", ".join(numbers[:n]) for n in (2, 3)), "show"]
        tutor.send(guesses[refusals])
        tutor.expect_exact(pexpect.TIMEOUT, timeout=_SECONDS_TO_THINK)
        tutor.expect("(?s).*")
        start = perf_counter()
        tutor.send("\r")
        reply = replies[tutor.expect_exact(replies)]
        if reply in _VERDICTS:
            yield perf_counter() - start
            count -= 1
        refusals = (refusals + 1) % len(guesses) if reply == AT_A_PROMPT else 0
        if reply == _AT_A_PAUSE:
            tutor.send("\r")
        while reply != AT_A_PROMPT and tutor.expect_exact([AT_A_PROMPT, _AT_A_PAUSE]):
            tutor.send("\r")
    tutor.close(force=True)
