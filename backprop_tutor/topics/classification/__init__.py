"""Cross-entropy, and its gradient through a sigmoid or a softmax."""

from backprop_tutor.topics.classification import sigmoid, softmax

MAKERS = {
    1: (sigmoid.sigmoid_output, softmax.softmax_share, softmax.softmax_output),
    2: (sigmoid.sigmoid_chain, sigmoid.the_long_way, softmax.softmax_chain),
    3: (
        sigmoid.gradient_formula,
        sigmoid.confidently_wrong,
        sigmoid.hidden_layer,
        softmax.softmax_layer,
    ),
}
