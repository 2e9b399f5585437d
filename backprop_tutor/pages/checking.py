"""From a page to its report: markup, statements, the graph, and then each link of each chain."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from backprop_tutor.errors import TutorError
from backprop_tutor.limits import LONGEST_PAGE, MOST_PAGE_LINES
from backprop_tutor.notation.formula import Num
from backprop_tutor.notation.numbers import as_decimal, tidy
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.pages.claims.blame import Blame
from backprop_tutor.pages.claims.findings import Finding
from backprop_tutor.pages.claims.judging import Judge
from backprop_tutor.pages.graph.ledger import MOST_WORK, Ledger, PageValue, TooMuch
from backprop_tutor.pages.graph.losses import is_named_as_a_loss
from backprop_tutor.pages.graph.reader import Reader
from backprop_tutor.pages.graph.setting_out import set_out, with_whole_labels
from backprop_tutor.pages.readings import Choices, kindest
from backprop_tutor.pages.report import CheckedLine, Numbers, PageReport
from backprop_tutor.pages.text.markup import plain_text
from backprop_tutor.pages.text.names import as_shown
from backprop_tutor.pages.text.splitting import statements_in
from backprop_tutor.questions.from_problem import problem_givens
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.lines import line_of
from backprop_tutor.solver.mistakes import BY_ID
from backprop_tutor.solver.problems import Problem
from backprop_tutor.solver.training import working_of

_MOST_EXPLAINED = 12
_LONGEST_LINE_SHOWN = 80
_MOST_ENTRIES_SHOWN = 40


def check_page(page: str, problem: Problem | None = None, *, setting: str = "") -> PageReport:
    """With a problem, or a `setting` of equations, the page need hold only results."""
    skipped = len(setting.splitlines())
    reader, findings = judged("\n".join([*setting.splitlines(), page]), _as_set(problem))
    findings = [finding for finding in findings if finding.statement.head.line > skipped]
    if not findings:
        raise TutorError("I found no working on this page. Write lines such as z = wx + b = 0.6.")
    lines = report_on(page, reader, findings).lines
    return PageReport(page, tuple(replace(line, line=line.line - skipped) for line in lines))


def report_on(page: str, reader: Reader, findings: Sequence[Finding]) -> PageReport:
    explained = [finding for finding in findings if finding.blame][:_MOST_EXPLAINED]
    in_order = sorted(findings, key=lambda one: one.statement.head.line)
    lines = ((one, _line(one, reader.ledger, one in explained)) for one in in_order)
    return PageReport(page, tuple(_quoted(line) if f.is_of_the_key else line for f, line in lines))


def _quoted(line: CheckedLine) -> CheckedLine:
    """A diagnosis speaks to whoever made the slip, and the student did not."""
    cause = BY_ID.get(line.mistakes[0]) if len(line.mistakes) == 1 else None
    says = f"Its writer would get that if they {cause.did}." if cause else "It does not follow."
    return replace(line, is_of_the_key=True, says=says if line.kind else line.says)


def _as_set(problem: Problem | None) -> Question | None:
    if not problem:
        return None
    working = working_of(problem)
    return Question("", (), working, tuple(problem_givens(problem, working)), problem=problem)


def judged(page: str, question: Question | None = None) -> tuple[Reader, list[Finding]]:
    if len(page) > LONGEST_PAGE or page.count("\n") > MOST_PAGE_LINES:
        limits = f"{MOST_PAGE_LINES:,} lines and {LONGEST_PAGE:,} characters"
        raise TutorError(f"A page may have {limits}. Check one problem at a time.")
    text = with_whole_labels(plain_text(page), question) if question else plain_text(page)
    found = statements_in(text)

    def read(choices: Choices) -> tuple[Reader, list[Finding]]:
        ledger = Ledger(question.working if question else None)
        # What looks like a key may be the problem itself, or all that there is to check.
        is_apart = any(one.is_quoted for one in found) and choices.pick("key", (True, False))
        own = [one for one in found if not (is_apart and one.is_quoted)]
        reader = Reader(text, own, ledger, choices)
        if question:
            set_out(question, reader)
        judge, quoted = Judge(reader), [one for one in found if is_apart and one.is_quoted]
        return reader, [*judge.findings(own), *judge.of_the_key(quoted)]

    try:
        return kindest(read, lambda result: _faults(result[1]))
    except (TooMuch, RecursionError):
        raise TutorError(
            f"This page takes over {MOST_WORK:,} operations to check, or is nested too deeply. "
            "Check one problem at a time, or use smaller arrays."
        ) from None


def _faults(findings: Sequence[Finding]) -> tuple[int, ...]:
    own = [one for one in findings if not one.is_of_the_key]
    if len(own) < len(findings) and all(one.verdict == "given" for one in own):
        return (len(findings) + 1,)
    wrong = [one.line for one in own if one.verdict == "wrong"]
    unchecked = sum(one.verdict == "unchecked" for one in own)
    arrays = (one.quantity for one in findings if one.quantity and one.quantity.cells.size > 1)
    array_losses = sum(is_named_as_a_loss(one.shown) for one in arrays if one.role == "node")
    return len(wrong) + unchecked, len(wrong), array_losses, -min(wrong, default=0)


def _line(finding: Finding, ledger: Ledger, is_explained: bool) -> CheckedLine:
    head, quantity = finding.statement.head, finding.quantity
    name, right = as_shown(head.text), None
    if quantity and finding.verdict != "unchecked":
        right = _numbers(quantity, ledger)
    if not finding.blame or not quantity:
        return CheckedLine(head.line, name, finding.verdict, right=right, says=finding.says)
    blame = Blame("rule", "")
    with suppress(TutorError, TooMuch):
        blame = finding.blame(is_explained)
    should_be = ledger.in_own_names(name + "".join(_stages(quantity, ledger)))
    says = ledger.in_own_names(blame.says) or f"It should be {should_be}."
    return CheckedLine(
        finding.line, name, "wrong", blame.kind, blame.mistakes, right, says, should_be
    )


def _numbers(quantity: PageValue, ledger: Ledger) -> "Numbers | None":
    values = np.array([float(as_decimal(ledger.working[name])) for name in quantity.ids])
    return values.reshape(quantity.cells.shape).tolist() if np.isfinite(values).all() else None


def _stages(quantity: PageValue, ledger: Ledger) -> Iterator[str]:
    ids, working = quantity.ids, ledger.working
    step = working.steps.get(ids[0])
    if step and len(ids) == 1 and step.formula.size <= _LONGEST_LINE_SHOWN:
        yield from (f" {sign} {text}" for sign, text in line_of(working, ids[0]).stages())
    elif len(ids) <= _MOST_ENTRIES_SHOWN:
        texts = [PLAIN.text(Num(tidy(working[name]))) for name in ids]
        width = quantity.cells.squeeze().shape[-1] if len(ids) > 1 else 1
        rows = [texts[start : start + width] for start in range(0, len(ids), width)]
        is_exact = all(tidy(working[name]) is working[name] for name in ids)
        yield f" {'=' if is_exact else '≈'} {PLAIN.array(rows) if len(ids) > 1 else texts[0]}"
