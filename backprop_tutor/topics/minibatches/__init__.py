"""Minibatches: counting steps, averaging a batch's gradient, and noise against cost."""

from backprop_tutor.topics.minibatches import averages, counts, noise

MAKERS = {
    1: (counts.steps_in_an_epoch, averages.average_the_gradients, noise.read_the_noise),
    2: (counts.count_a_run, averages.step_on_a_batch, averages.loss_of_an_epoch),
    3: (counts.read_the_loader, averages.one_epoch_by_hand, noise.noise_against_cost),
}
