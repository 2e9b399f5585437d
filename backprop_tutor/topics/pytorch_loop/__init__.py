"""The PyTorch training loop: its lines, its bugs, and what they do to the numbers."""

from backprop_tutor.topics.pytorch_loop import (
    checkpoints,
    debugging,
    lines,
    losses_and_targets,
    one_weight,
    wrong_losses,
)

MAKERS = {
    1: (
        lines.what_a_line_does,
        lines.order_the_lines,
        one_weight.gradients_pile_up,
        losses_and_targets.loss_and_shape,
    ),
    2: (
        one_weight.trace_a_loop,
        debugging.find_the_bug,
        losses_and_targets.target_scaling,
        lines.order_a_longer_loop,
        debugging.predict_a_run,
        checkpoints.best_weights,
    ),
    3: (
        debugging.find_the_hidden_bug,
        one_weight.final_weight,
        wrong_losses.broadcast_loss,
        debugging.predict_a_longer_run,
        wrong_losses.second_softmax,
    ),
}
