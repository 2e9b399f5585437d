"""Cross-entropy, and its gradient through a sigmoid or a softmax."""

from backprop_tutor.topics.classification.sigmoid import (
    confidently_wrong,
    gradient_formula,
    hidden_layer,
    sigmoid_chain,
    sigmoid_output,
    the_long_way,
)
from backprop_tutor.topics.classification.softmax import (
    softmax_chain,
    softmax_layer,
    softmax_output,
    softmax_share,
)

MAKERS = {
    1: (sigmoid_output, softmax_share, softmax_output),
    2: (sigmoid_chain, the_long_way, softmax_chain),
    3: (gradient_formula, confidently_wrong, hidden_layer, softmax_layer),
}
