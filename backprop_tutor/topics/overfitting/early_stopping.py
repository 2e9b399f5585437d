"""Training and validation curves, and the two rules that are both called early stopping."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from backprop_tutor.notation.formula import number
from backprop_tutor.questions.figures import Plot, Table, series, table
from backprop_tutor.questions.parts import Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake, Slip, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw
from backprop_tutor.topics.shared.asking import question

EPOCHS = 12
READING = "reading loss curves"
STOPPING = "early stopping"

BEST_BY_TRAINING = Mistake("best-by-training-loss", "judged by the training loss")
STOPPING_EPOCH_KEPT = Mistake("stopping-epoch-kept", "kept the epoch at which training stopped")
PATIENCE_NEVER_RESET = Mistake("patience-never-reset", "did not reset the count at a new best")
PATIENCE_MISCOUNTED = Mistake("patience-miscounted", "counted the patience one epoch out")
FIRST_RISE_FOR_BEST = Mistake("first-rise-for-best", "went by the first rise, not the best epoch")
RISE_NOT_SEEN = Mistake("rise-not-seen", "stopped before the rise could be seen")
UNSEEN_EPOCH_KEPT = Mistake("unseen-epoch-kept", "kept an epoch that the run never reached")
CURVES_MISREAD = Mistake("curves-misread", "misread which way the validation loss was going")

_PATIENCE_RULE = (
    "stop once {patience} epochs in a row bring no new lowest validation loss, and keep the best "
    "epoch so far"
)


@dataclass(frozen=True)
class Run:
    """Losses after each epoch. The validation loss rises for a while, then reaches a new best."""

    validation: tuple[int, ...]
    training: tuple[int, ...]
    first_rise: int
    best: int
    patience: int

    @property
    def figures(self) -> list[Plot | Table]:
        rows = (
            ("epoch", range(1, EPOCHS + 1)),
            ("validation", self.validation),
            ("training", self.training),
        )
        numbers = table(*([name, *map(str, row)] for name, row in rows))
        return [_plot(self.validation, self.training), numbers]


def _plot(validation: Sequence[float], training: Sequence[float]) -> Plot:
    curves = (("validation", validation), ("training", training))
    return Plot("epoch", "loss", tuple(series(name, enumerate(ys, 1)) for name, ys in curves))


def _draw_run(draw: Draw, *, dips_late: bool = False) -> Run:
    between = draw.random.randint
    patience = draw.one_of(2, 3, 3)
    rises = between(1, patience - 1)
    first_rise = between(3, 4 if dips_late else 5)
    best = first_rise + rises + between(0, 1)
    falls = (-between(9, 13) for _ in range(first_rise - 2))
    losses = list(accumulate(falls, initial=between(80, 90)))
    low = losses[-1]
    losses += [low + between(3, 7) for _ in range(rises)]
    while len(losses) < best:
        low -= between(3, 6)
        losses.append(low)
    while len(losses) < EPOCHS:
        losses.append(low + 4 * (len(losses) + 1 - best) + between(-2, 3))
    if dips_late:
        late = between(best + patience + 1, EPOCHS - 1)
        losses[late - 1 :] = (low - 2 + 5 * after for after in range(EPOCHS + 1 - late))
    first, pace = losses[0] - between(12, 18), draw.one_of(0.62, 0.66, 0.7)
    training = (round((first - 14) * pace**done) + 14 - done for done in range(EPOCHS))
    return Run(tuple(losses), tuple(training), first_rise, best, patience)


def _first_rise_step(run: Run, *slips: Slip) -> Step:
    return step(
        "first_rise",
        number(run.first_rise),
        "the first epoch whose validation loss is above the one before",
        "Read along the validation row until a loss is higher than the one before it.",
        *slips,
        skill=STOPPING,
    )


def _best_step(run: Run, why: str, skill: str, *slips: Slip) -> Step:
    return step(
        "best_epoch",
        number(run.best),
        "the epoch to keep",
        why,
        BEST_BY_TRAINING.slip(
            number(EPOCHS),
            "The training loss falls even while a network overfits. Go by the validation loss.",
        ),
        FIRST_RISE_FOR_BEST.slip(
            number(run.first_rise - 1), "The validation loss rises after that, but then goes lower."
        ),
        *slips,
        skill=skill,
    )


def _patience_steps(run: Run, *slips: Slip) -> tuple[Step, Step]:
    lowest = run.validation[run.first_rise - 2]
    setbacks = sum(loss > lowest for loss in run.validation[run.first_rise - 1 : run.best])
    count = "Stop as soon as {patience} epochs in a row have brought no new best."
    best = _best_step(
        run,
        "Read along the validation row. Note each new lowest loss, until the patience runs out.",
        STOPPING,
        STOPPING_EPOCH_KEPT.slip(
            number(run.best + run.patience),
            "Training stops there because it has got worse. Go back to the lowest validation loss.",
        ),
        *slips,
    )
    last = step(
        "last_epoch",
        "best_epoch + patience",
        "the last epoch that is run",
        "Count the epochs since the lowest loss so far. Each new best puts the count back to 0.",
        PATIENCE_NEVER_RESET.slip(
            f"best_epoch + patience - {setbacks}",
            "A new best puts the count back to 0, so the epochs before it no longer count.",
        ),
        FIRST_RISE_FOR_BEST.slip(
            number(run.first_rise), "It takes {patience} epochs in a row with no new best."
        ),
        PATIENCE_MISCOUNTED.slip("best_epoch + patience + 1", count),
        skill=STOPPING,
    )
    return best, last


def _patience_story(run: Run) -> str:
    return (
        f"The rise at epoch {run.first_rise} ends before the patience runs out. Epoch {run.best} "
        f"reaches {run.validation[run.best - 1]}, and none of the next {run.patience} beats it."
    )


def best_epoch(draw: Draw) -> Question:
    run = _draw_run(draw)
    why = "The validation loss stands in for new data, so keep the epoch where it is lowest."
    found = f"The validation loss is lowest, at {min(run.validation)}, after epoch {run.best}."
    return question(
        "A network trained for 12 epochs, and its weights were saved after each one.",
        Working.of({}, _best_step(run, why, READING)),
        ask("best_epoch", "Which epoch's weights should you keep?", is_count=True, why=found),
        figures=run.figures,
    )


def read_the_curves(draw: Draw) -> Question:
    epochs, top = draw.one_of(20, 30, 40, 50), draw.one_of(60, 70, 80, 90)
    shape = draw.one_of("rising", "rising", "falling", "level")
    pace = {"rising": 6, "falling": 0.9, "level": 12}[shape]
    times = [done / (epochs - 1) for done in range(epochs)]
    training = [top * (0.1 + 0.9 * 2.7 ** (-pace * time)) for time in times]
    climb = draw.one_of(0.6, 0.8) if shape == "rising" else 0
    validation = [
        loss + top * (0.15 + climb * time**2) for loss, time in zip(training, times, strict=True)
    ]
    cures = {
        "rising": ("Going back to an earlier epoch", "has turned upwards: that is overfitting"),
        "falling": ("Training for more epochs", "is still falling: training stopped too soon"),
        "level": ("Neither going back nor training on", "has levelled off, and was never lower"),
    }
    facts = f"At the end, the validation loss {cures[shape][1]}."

    def mistake(guess: str) -> Mistake:
        return BEST_BY_TRAINING if (shape, guess) == ("rising", "falling") else CURVES_MISREAD

    part = draw.choice(
        "cure",
        "What is likely to bring the validation loss clearly below its last value?",
        cures[shape][0],
        *(Option(cure, mistake(key), facts) for key, (cure, _) in cures.items() if key != shape),
        why=facts,
        hint="Look only at the upper curve. Where is it lowest, and which way is it heading?",
        skill=READING,
    )
    text = "The upper curve is the validation loss, and the lower is the training loss."
    return Question(text, (part,), figures=(_plot(validation, training),))


def stop_with_patience(draw: Draw) -> Question:
    run = _draw_run(draw)
    says = "The loss was still falling then. Give the epoch that rose."
    rise = _first_rise_step(run, RISE_NOT_SEEN.slip(number(run.first_rise - 1), says))
    return question(
        f"Here early stopping means: {_PATIENCE_RULE}.",
        Working.of({"patience": run.patience}, rise, *_patience_steps(run)),
        ask("first_rise", "At which epoch does the validation loss first rise?", is_count=True),
        ask("best_epoch", "Which epoch is kept?", is_count=True, why=_patience_story(run)),
        ask("last_epoch", "After which epoch does training stop?", is_count=True),
        figures=run.figures,
    )


def two_stopping_rules(draw: Draw) -> Question:
    run = _draw_run(draw, dips_late=True)
    late = run.validation.index(min(run.validation)) + 1
    unseen = UNSEEN_EPOCH_KEPT.slip(
        number(late), "That is the lowest in the table, but rule 2 has stopped before it."
    )
    before_rise = step(
        "kept_epoch",
        "first_rise - 1",
        "the epoch that rule 1 keeps",
        "The epoch that rose is worse than the one before it, so go back one.",
        STOPPING_EPOCH_KEPT.slip("first_rise", "That epoch rose. Keep the one before it."),
        skill=STOPPING,
    )
    steps = (_first_rise_step(run), before_rise, *_patience_steps(run, unseen))
    text = (
        "Early stopping has two meanings. The table shows a run that was never stopped.\n"
        "Rule 1: stop at the first rise in validation loss, and go back one epoch.\n"
        f"Rule 2: {_PATIENCE_RULE}."
    )
    return question(
        text,
        Working.of({"patience": run.patience}, *steps),
        ask("kept_epoch", "Which epoch does rule 1 keep?", is_count=True),
        ask("best_epoch", "Which epoch does rule 2 keep?", is_count=True, why=_patience_story(run)),
        ask("last_epoch", "After which epoch does rule 2 stop?", is_count=True),
        figures=run.figures[1:],
    )
