"""The PyTorch training loop: its lines, its bugs, and what they do to the numbers."""

from backprop_tutor.topics.pytorch_loop.loop_debugging import (
    find_the_bug,
    find_the_hidden_bug,
    predict_a_longer_run,
    predict_a_run,
)
from backprop_tutor.topics.pytorch_loop.loop_lines import (
    order_a_longer_loop,
    order_the_lines,
    what_a_line_does,
)
from backprop_tutor.topics.pytorch_loop.loop_numbers import (
    best_weights,
    broadcast_loss,
    final_weight,
    gradients_pile_up,
    second_softmax,
    trace_a_loop,
)
from backprop_tutor.topics.pytorch_loop.loop_targets import loss_and_shape, target_scaling

MAKERS = {
    1: (what_a_line_does, order_the_lines, gradients_pile_up, loss_and_shape),
    2: (
        trace_a_loop,
        find_the_bug,
        target_scaling,
        order_a_longer_loop,
        predict_a_run,
        best_weights,
    ),
    3: (find_the_hidden_bug, final_weight, broadcast_loss, predict_a_longer_run, second_softmax),
}
