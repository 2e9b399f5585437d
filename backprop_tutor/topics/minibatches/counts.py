"""Counting the steps, epochs and last batch of a training run."""

from backprop_tutor.questions.figures import Code
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw
from backprop_tutor.topics.shared.asking import question

SKILL = "counting steps"

SHORT_BATCH_FORGOTTEN = Mistake("short-batch-forgotten", "forgot the short last batch")
EMPTY_BATCH_COUNTED = Mistake("empty-batch-counted", "added a last batch when nothing was left")
DROPPED_BATCH_COUNTED = Mistake("dropped-batch-counted", "counted a batch that drop_last skips")
FULL_BATCH_DROPPED = Mistake("full-batch-dropped", "dropped a last batch that was full")
STEPS_NOT_WHOLE = Mistake("steps-not-whole", "counted a fraction of a step")
LAST_BATCH_FULL = Mistake("last-batch-full", "took the last batch to be a full one")
SHORTFALL_FOR_REMAINDER = Mistake("shortfall-for-remainder", "counted a batch's empty places")
ONE_UPDATE_PER_EPOCH = Mistake("one-update-per-epoch", "counted one update per epoch")
ONE_UPDATE_PER_EXAMPLE = Mistake("one-update-per-example", "counted one update per example")

BATCH_SIZES = (8, 16, 20, 25, 32, 50, 64, 100)
EPOCHS = (3, 4, 5, 6, 10, 30)

_SETTING = "There are {n} training examples, in minibatches of {B}."
_KEEPS_LAST = "Any that are left over make a smaller last batch."


def _sizes(draw: Draw, *, divides: bool) -> dict[str, int]:
    size = draw.one_of(*BATCH_SIZES)
    full = draw.random.randint(4, 12 if size in (16, 32, 64) else 30)
    left_over = 0 if divides else draw.random.randint(2, size - 2)
    return {"n": full * size + left_over, "B": size}


def _steps(*, divides: bool = False, drops_last: bool = False) -> Step:
    not_whole = STEPS_NOT_WHOLE.slip("n / B", "A batch is one whole step or none, however small.")
    if drops_last:
        formula, why = "floor(n / B)", "Only full batches count, so round down (floor)."
        says = "With drop_last=True, the examples left over make no step."
        slips = [DROPPED_BATCH_COUNTED.slip("ceil(n / B)", says), not_whole]
    elif divides:
        formula, why = "n / B", "Each batch is one step. See whether any examples are left over."
        says = "{B} goes into {n} exactly, so no examples are left for another batch."
        slips = [EMPTY_BATCH_COUNTED.slip("n / B + 1", says)]
    else:
        formula, why = "ceil(n / B)", "Each batch is one step, even a short one: round up (ceil)."
        says = "{B} does not go into {n} exactly. The examples left over make one more step."
        slips = [SHORT_BATCH_FORGOTTEN.slip("floor(n / B)", says), not_whole]
    once = "The weights move after every batch, and not just once in an epoch."
    slips.append(ONE_UPDATE_PER_EPOCH.slip("1", once))
    return step("steps", formula, "the steps in one epoch", why, *slips, skill=SKILL)


def _last_batch(*, divides: bool) -> Step:
    slips = (
        LAST_BATCH_FULL.slip("B", "{B} does not go into {n} exactly, so the last batch is short."),
        SHORTFALL_FOR_REMAINDER.slip(
            "steps * B - n", "That is how many the last batch lacks. Count those that it has."
        ),
    )
    empty = EMPTY_BATCH_COUNTED.slip("0", "Nothing is left over, so the last batch is a full one.")
    return step(
        "last_batch",
        "n - (steps - 1) * B",
        "the examples in the last batch",
        "Every batch before the last is full, and the last takes what is left.",
        *([empty] if divides else slips),
        skill=SKILL,
    )


_UPDATES = step(
    "updates",
    "epochs * steps",
    "the updates in the whole run",
    "Every step updates the weights once, and every epoch has the same count of steps.",
    ONE_UPDATE_PER_EPOCH.slip("epochs", "The weights move after every batch of every epoch."),
    ONE_UPDATE_PER_EXAMPLE.slip("epochs * n", "A whole batch of {B} makes just one update."),
    skill=SKILL,
)

_ASK_STEPS = ask("steps", "How many steps are there in one epoch?", is_count=True)
_ASK_LAST = ask("last_batch", "How many examples are in the last batch?", is_count=True)


def steps_in_an_epoch(draw: Draw) -> Question:
    divides = draw.one_for_all_tries(False, False, True)
    working = Working.of(
        _sizes(draw, divides=divides), _steps(divides=divides), _last_batch(divides=divides)
    )
    return question(f"{_SETTING} {_KEEPS_LAST}", working, _ASK_STEPS, _ASK_LAST)


def count_a_run(draw: Draw) -> Question:
    divides = draw.one_for_all_tries(False, False, False, True)
    extra = "drop_last=True skips only a short last batch, and here every batch is full."
    skipped = "Each epoch now skips its short last batch of {last_batch}."
    working = Working.of(
        {**_sizes(draw, divides=divides), "epochs": draw.one_of(*EPOCHS)},
        _steps(divides=divides),
        _last_batch(divides=divides),
        _UPDATES,
        step(
            "full_updates",
            "epochs * floor(n / B)",
            "the updates from full batches alone",
            "With drop_last=True only full batches count, so round down (floor) in each epoch.",
            FULL_BATCH_DROPPED.slip("epochs * (n / B - 1)", extra)
            if divides
            else DROPPED_BATCH_COUNTED.slip("updates", skipped),
            skill=SKILL,
        ),
    )
    dropping = "How many updates would there be with drop_last=True, which skips a short batch?"
    return question(
        f"{_SETTING} {_KEEPS_LAST} Training runs for {{epochs}} epochs.",
        working,
        _ASK_STEPS,
        _ASK_LAST,
        ask("updates", "How many times are the weights updated in all?", is_count=True),
        ask("full_updates", dropping, is_count=True),
    )


def read_the_loader(draw: Draw) -> Question:
    drops_last, divides = draw.one_for_all_tries(
        (True, False), (True, False), (False, False), (False, True)
    )
    sizes = _sizes(draw, divides=divides)
    all_used = DROPPED_BATCH_COUNTED.slip("n", "drop_last=True skips the examples left over.")
    padded = LAST_BATCH_FULL.slip("steps * B", "The last batch is short. It is not filled up.")
    working = Working.of(
        {**sizes, "epochs": draw.one_of(*EPOCHS)},
        _steps(divides=divides, drops_last=drops_last),
        _UPDATES,
        step(
            "used",
            "steps * B" if drops_last else "n",
            "the examples used in one epoch",
            "drop_last=True uses full batches only. Otherwise every example is used once.",
            *([] if divides else [all_used if drops_last else padded]),
            skill=SKILL,
        ),
    )
    option = ", drop_last=True" if drops_last else ""
    code = (
        f"loader = DataLoader(data, batch_size={sizes['B']}, shuffle=True{option})\n"
        f"for epoch in range({working['epochs']}):\n"
        "    for x, y in loader:\n"
        "        optimiser.zero_grad()\n"
        "        loss_fn(model(x), y).backward()\n"
        "        optimiser.step()"
    )
    return question(
        "In this PyTorch code, the data set has {n} examples. A DataLoader keeps a short last "
        "batch unless it is given drop_last=True.",
        working,
        ask("updates", "How many times does optimiser.step() run?", is_count=True),
        ask("used", "How many examples does the model see in one epoch?", is_count=True),
        figures=[Code(code)],
    )
