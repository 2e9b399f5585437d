"""Minibatches: counting steps, averaging a batch's gradient, and noise against cost."""

from backprop_tutor.topics.minibatches.batch_counts import (
    count_a_run,
    read_the_loader,
    steps_in_an_epoch,
)
from backprop_tutor.topics.minibatches.batch_gradients import (
    average_the_gradients,
    loss_of_an_epoch,
    one_epoch_by_hand,
    step_on_a_batch,
)
from backprop_tutor.topics.minibatches.batch_noise import noise_against_cost, read_the_noise

MAKERS = {
    1: (steps_in_an_epoch, average_the_gradients, read_the_noise),
    2: (count_a_run, step_on_a_batch, loss_of_an_epoch),
    3: (read_the_loader, one_epoch_by_hand, noise_against_cost),
}
