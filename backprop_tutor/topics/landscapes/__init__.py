"""Loss landscapes: valleys that trap descent, and the flats, cliffs and kinks between them."""

from backprop_tutor.topics.landscapes.rough_ground import (
    across_a_kink,
    flat_and_cliff,
    name_the_spot,
)
from backprop_tutor.topics.landscapes.valleys import one_step_down, trapped, two_starts, two_steps

MAKERS = {
    1: (name_the_spot, one_step_down),
    2: (two_starts, flat_and_cliff, across_a_kink),
    3: (two_steps, trapped),
}
