"""The topics in teaching order. Listing them loads no maths, so that it is instant."""

from dataclasses import dataclass

from backprop_tutor.errors import TutorError, suggestion

LEVELS = (1, 2, 3)


@dataclass(frozen=True)
class Topic:
    id: str
    title: str
    needs: tuple[str, ...] = ()


TOPICS = {
    topic.id: topic
    for topic in (
        Topic("forward", "From an input to a prediction and its loss"),
        Topic("backprop", "All seven gradients by the chain rule", ("forward",)),
        Topic("gd-step", "One step of gradient descent", ("backprop",)),
        Topic("dead-relu", "ReLU units that are off or dead", ("backprop",)),
        Topic("saturation", "Vanishing and exploding gradients", ("backprop",)),
        Topic("initialisation", "Why weights start small and random", ("gd-step",)),
        Topic("landscapes", "Valleys, flats, cliffs and kinks", ("gd-step",)),
        Topic("ridge", "The ridge penalty and weight decay", ("gd-step",)),
        Topic("overfitting", "Validation curves, early stopping and dropout", ("gd-step",)),
        Topic("minibatches", "Batches, steps and epochs", ("gd-step",)),
        Topic("pytorch-loop", "The PyTorch training loop and its bugs", ("minibatches",)),
        Topic("classification", "Cross-entropy with sigmoid and softmax", ("backprop",)),
        Topic("steepest-descent", "Ball, box and spectral steps", ("gd-step",)),
        Topic("momentum", "Descent with momentum", ("gd-step",)),
        Topic("adam", "Adam and its bias correction", ("momentum",)),
        Topic("clipping", "Clipping a gradient by norm and by value", ("gd-step",)),
        Topic("perturbation", "Trial moves and finite differences", ("gd-step",)),
        Topic("layers", "Backprop in matrix form", ("backprop",)),
        Topic("graphs", "Branches, merges and shared weights", ("backprop",)),
    )
}


def topic_id(typed: str) -> str:
    wanted = "-".join(typed.lower().replace("_", " ").split()).replace("ization", "isation")
    if wanted not in TOPICS:
        raise TutorError(f"There is no topic '{typed}'. {suggestion(wanted, TOPICS)}")
    return wanted
