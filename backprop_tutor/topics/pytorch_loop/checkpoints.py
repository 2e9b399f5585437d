"""Which weights a run ends with, when its best are kept with or without a copy."""

from backprop_tutor.questions.figures import Code, table
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.pytorch_loop import bugs
from backprop_tutor.topics.pytorch_loop.bugs import DAMAGE
from backprop_tutor.topics.pytorch_loop.debugging import keeping_best
from backprop_tutor.topics.pytorch_loop.lines import indented
from backprop_tutor.topics.random_draws import Draw
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.cells import named, numbered

COPY_FOLLOWS = Mistake("copy-follows-model", "had a copy go on changing with the model")


def best_weights(draw: Draw) -> Question:
    epochs, best = 4, draw.one_of(2, 3)
    weights = sorted(draw.random.sample(range(5, 40), epochs), reverse=draw.one_of(True, False))
    lowest = draw.random.randint(20, 40)
    losses = [lowest + draw.random.randint(6, 9) * abs(k - best) for k in range(1, epochs + 1)]
    if copies := draw.one_for_all_tries(True, False, False):
        why = f"Epoch {best} has the lowest validation loss, and deepcopy keeps its weights safe."
        final = step("final_w", f"w{best}", "", why, COPY_FOLLOWS.slip(f"w{epochs}", why))
    else:
        bug = bugs.NO_COPY
        final = step("final_w", f"w{epochs}", "", bug.why, bug.missed.slip(f"w{best}", bug.why))
    epoch = keeping_best(["train_one_epoch(model)"], copies=copies)
    code = [
        *indented(f"for epoch in range(1, {epochs + 1}):", epoch),
        "model.load_state_dict(best)",
    ]
    hint = "Find the last epoch in which line 4 runs. Can best still change after that?"
    history = table(
        ("after epoch", *map(str, range(1, epochs + 1))),
        ("{@w}", *(str(tenths / 10) for tenths in weights)),
        ("validation loss", *(f"{loss / 100:.2f}" for loss in losses)),
    )
    return question(
        "This model has one weight, {@w}. The code may have a bug.",
        Working.of(named(numbered("w", epochs), [tenths / 10 for tenths in weights]), final),
        ask("final_w", "What is {@w} after the last line?", hint=hint, skill=DAMAGE),
        figures=[Code("\n".join(code)), history],
    )
