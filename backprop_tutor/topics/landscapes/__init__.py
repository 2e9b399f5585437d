"""Loss landscapes: valleys that trap descent, and the flats, cliffs and kinks between them."""

from backprop_tutor.topics.landscapes import rough_ground, valleys

MAKERS = {
    1: (rough_ground.name_the_spot, valleys.one_step_down),
    2: (valleys.two_starts, rough_ground.flat_and_cliff, rough_ground.across_a_kink),
    3: (valleys.two_steps, valleys.trapped),
}
