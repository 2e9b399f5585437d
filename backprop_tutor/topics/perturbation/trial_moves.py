"""Choosing a direction from small trial moves, with no gradient."""

from backprop_tutor.notation.numbers import show, sign
from backprop_tutor.notation.placeholders import written_early
from backprop_tutor.questions.figures import table
from backprop_tutor.questions.parts import Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.cells import entries
from backprop_tutor.topics.shared.descent import descent_steps

SKILL = "trial moves"
ESTIMATING = "finite differences"

CHANGE_FLIPPED = Mistake("change-flipped", "subtracted two losses the wrong way round")
NUDGE_OMITTED = Mistake("nudge-omitted", "did not divide by the size of the nudge")
LOSS_FOR_CHANGE = Mistake("loss-for-change", "used a loss in place of the change in loss")
NUDGE_SIZE_IGNORED = Mistake("nudge-size-ignored", "took a slope from one nudge to hold anywhere")
SMALLER_GAIN = Mistake("smaller-gain", "chose a move that helps less than another")

WEIGHTS = (-2, -1, 0.5, 1.5, 2, 3)
_SLOPES = (-6, -5, -4, -3, -2, 2, 3, 4, 5, 6)


def one_sided(name: str, nudged: str, meaning: str, skill: str) -> Step:
    """The slope from R, and the loss named, which is h further on."""
    return step(
        name,
        f"({nudged} - R) / h",
        meaning,
        "A slope is the change in the loss, divided by the nudge that caused it.",
        CHANGE_FLIPPED.slip(f"(R - {nudged}) / h", "Subtract the old loss, {R}, from the new one."),
        NUDGE_OMITTED.slip(f"{nudged} - R", "That is the change in loss. Divide it by {h=}."),
        LOSS_FOR_CHANGE.slip(f"{nudged} / h", "Subtract the loss before the nudge, {R}, first."),
        skill=skill,
    )


def best_trial(draw: Draw) -> Question:
    base, size = draw.number((2, 3, 4, 5, 8)), draw.number((0.1, 0.05))
    slopes = draw.numbers(2, _SLOPES)
    require(abs(slopes[0]) != abs(slopes[1]), "two trials tie")
    losses = {
        f"{{@w{at + 1}}} {word}": base + way * slope * size + draw.number((0.01, 0.02))
        for at, slope in enumerate(slopes)
        for word, way in (("up", 1), ("down", -1))
    }
    best = min(losses, key=losses.__getitem__)

    def wrong(move: str) -> Option:
        change = f"That takes the loss from {show(base)} to {show(losses[move])}"
        if losses[move] > base:
            return Option(f"Move {move}", mistakes.UPHILL, f"{change}, which is worse.")
        return Option(f"Move {move}", SMALLER_GAIN, f"{change}, but another trial does better.")

    part = draw.choice(
        "move",
        "Which one move is best to keep?",
        f"Move {best}",
        *(wrong(move) for move in losses if move != best),
        why=f"Moving {best} gives the lowest loss, {show(losses[best])}. No gradient was needed.",
        hint="A smaller loss is better.",
        skill=SKILL,
    )
    working = Working.of(
        {"R": base, "new_R": losses[best]},
        step(
            "change",
            "new_R - R",
            "the change in the loss",
            "A change is the new value minus the old one, so a fall is negative.",
            CHANGE_FLIPPED.slip("R - new_R", "The loss fell, so new minus old is negative."),
            LOSS_FOR_CHANGE.slip("new_R", "That is the new loss. Subtract the old one, {R}."),
            skill=SKILL,
        ),
    )
    text = (
        f"You can measure a loss, but not its gradient. The loss is now {show(base)}. You try "
        f"moving each of two weights by {show(size)}, and put it back after each trial."
    )
    change = ask("change", "What change in the loss does the best move make (new minus old)?")
    figure = table(["trial", *losses], ["loss", *map(show, losses.values())])
    return question(text, working, part, change, figures=[figure])


def slope_from_a_nudge(draw: Draw) -> Question:
    base, size = draw.number((2, 3, 4.5, 5, 7)), draw.number((0.1, 0.01, 0.02, 0.05))
    weight = draw.number(WEIGHTS, "weights")
    working = Working.of(
        {"R": base, "h": size, "new_R": base + size * draw.number((-8, -5, -3, -2, 2, 3, 4, 6))},
        one_sided("slope", "new_R", "the estimate of the slope", ESTIMATING),
    )
    rose = sign(working["slope"]) > 0
    way, other = ("smaller", "larger") if rose else ("larger", "smaller")
    seen = written_early("Making {@w} larger took the loss from {R} to {new_R}.")
    direction = draw.choice(
        "direction",
        "Going by this trial alone, how should {@w} change to lower the loss?",
        f"Make it a little {way}.",
        Option(f"Make it a little {other}.", mistakes.UPHILL, seen),
        Option(
            f"Make it very much {way}.",
            NUDGE_SIZE_IGNORED,
            "A nudge shows the slope only nearby. Further off, the loss may rise again.",
        ),
        why=f"{seen} Move against the slope, and not far, since it was measured only here.",
        hint="Did making {@w} larger raise the loss, or lower it?",
        skill=SKILL,
    )
    text = (
        f"At `{{@w}} = {show(weight)}` the loss is {{R}}. After a nudge of `{{h=}}`, to `{{@w}} = "
        f"{show(weight + size)}`, it is {{new_R}}."
    )
    slope = ask("slope", "Estimate the slope {@dR/dw} from these two losses.")
    return question(text, working, slope, direction)


def nudge_each_weight(draw: Draw) -> Question:
    base, size = draw.number((3, 4, 5, 6, 8)), draw.number((0.1, 0.01, 0.05))
    weights = {f"w{at}": draw.number(WEIGHTS, "weights") for at in (1, 2)}
    losses = {f"R{at}": base + size * draw.number(_SLOPES) for at in (1, 2)}
    require(losses["R1"] != losses["R2"])
    working = Working.of(
        {**weights, **losses, "R": base, "h": size, "eta": draw.number((0.2, 0.25, 0.5), "rate")},
        *(one_sided(f"g{at}", f"R{at}", f"the slope for {{@w{at}}}", SKILL) for at in (1, 2)),
        *(one for at in (1, 2) for one in descent_steps([f"w{at}"], SKILL, f"g{at}")),
    )
    first, second = weights.values()
    rows = (
        ("now", first, second, base),
        ("trial 1", first + size, second, losses["R1"]),
        ("trial 2", first, second + size, losses["R2"]),
    )
    text = (
        "You have no gradient, so you nudge each weight up in turn by `{h=}` and measure the loss. "
        "Estimate each slope {@g}. Then step from where you are now, using `new {@w} = {@w} − "
        "{@eta}·{@g}` with `{eta=}`."
    )
    figure = table(
        ["", "{@w1}", "{@w2}", "loss"], *([name, *map(show, row)] for name, *row in rows)
    )
    parts = ("g1", "g2", "new_w1", "new_w2")
    return question(text, working, *parts, figures=[figure])


def weigh_random_trials(draw: Draw) -> Question:
    base, size = draw.number((4, 5, 6, 8)), draw.number((0.1, 0.5))
    slopes = draw.numbers(2, (-3, -2, -1, 1, 2, 3))
    # At right angles, so that neither trial undoes the other's pull.
    moves = [draw.one_of((1, 1), (-1, -1)), draw.one_of((1, -1), (-1, 1))]
    draw.random.shuffle(moves)
    givens = {f"w{at}": draw.number(WEIGHTS, "weights") for at in (1, 2)}
    givens |= {"R": base, "h": size, "eta": draw.number((0.1, 0.2), "rate")}
    steps, rows = [], []
    for trial, (letter, move) in enumerate(zip("uv", moves, strict=True), 1):
        loss = base + size * (slopes[0] * move[0] + slopes[1] * move[1])
        require(sign(loss) > 0 and loss != base, "a trial changes nothing")
        givens |= {f"R{trial}": loss, f"{letter}1": move[0], f"{letter}2": move[1]}
        steps.append(one_sided(f"s{trial}", f"R{trial}", f"the slope along trial {trial}", SKILL))
        rows.append([str(trial), f"{{@{letter}}} = [{', '.join(map(show, move))}]", show(loss)])
    for at in (1, 2):
        total = f"s1 * u{at} + s2 * v{at}"
        estimate = step(
            f"g{at}",
            f"({total}) / 2",
            f"entry {at} of the estimate",
            "Weight each trial's direction by its slope, and take the mean.",
            mistakes.SUM_FOR_MEAN.slip(total, "That is the sum. Divide it by the 2 trials."),
            skill=SKILL,
        )
        steps += [estimate, *descent_steps([f"w{at}"], SKILL, f"g{at}")]
    working = Working.of(givens, *steps)
    require(sign(working["g1"]) and sign(working["g2"]), "an entry of the estimate is 0")
    require_friendly(working, "new_w1", "new_w2")
    text = (
        "The loss at {@w} is {@R}. With no gradient, you move all the weights at once, by {@h} "
        "times a random direction, and measure it again. Each trial gives a slope, `{@s} = "
        "(trial's loss − {@R})/{@h}`. Estimate the gradient as `{@g} = ({@s1}·{@u} + "
        "{@s2}·{@v})/2`, and step from {@w}, using `new {@w} = {@w} − {@eta}·{@g}`."
    )
    moral = (
        "The step moves towards trials that lowered the loss, and away from those that raised it."
    )
    return question(
        text,
        working,
        ask(entries("g", 2), "Find the estimate {@g}."),
        ask(entries("new_w", 2), "Find the new weights.", why=moral),
        given=[entries("w", 2), "R", "h", "eta"],
        figures=[table(["trial", "direction", "loss"], *rows)],
    )
