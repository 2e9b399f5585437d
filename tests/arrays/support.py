"""Graphs of one operation, each written twice: for the tutor, and in Python for PyTorch."""

import re
from random import Random

import backprop_tutor as tutor

SHAPES = {"A": (2, 3), "B": (3, 2), "C": (2, 3), "S": (2, 2), "R": (2, 2), "X": (4, 4), "s": ()}
SHAPES |= {"u": (2,), "v": (3,), "w": (3,), "x": (6,), "c": (2, 1), "r": (1, 3), "k": (3, 1)}

WITH_A_FORM = {
    "A @ B": "A @ B",
    "S @ R": "S @ R",
    "S @ S": "S @ S",
    "S @ R^T": "S @ R.T",
    "S^T @ R @ S": "S.T @ R @ S",
    "(A @ B)^T": "(A @ B).T",
    "A @ v + u": "A @ v + u",
    "u @ A": "u @ A",
    "u @ S": "u @ S",
    "u^T @ S @ u": "u @ S @ u",
    "A @ k + c": "A @ k + c",
    "A @ k + u": "A @ k + u[:, None]",
    "(u ⊙ c) / S": "u * c[:, 0] / S",
    "r @ B": "r @ B",
    "c @ r": "c @ r",
    "r @ k": "r @ k",
    "v @ w": "v @ w",
    "v^T @ w": "v @ w",
    "u @ v^T": "torch.outer(u, v)",
    "outer(v, w)": "torch.outer(v, w)",
    "A ⊙ C - A": "A * C - A",
    "v * w": "v * w",
    "s * A / 2": "s * A / 2",
    "A + s": "A + s",
    "A + v": "A + v",
    "A ⊙ r": "A * r",
    "A - c": "A - c",
    "S ⊙ u": "S * u",
    "S / c": "S / c",
    "A / u": "A / u[:, None]",
    "sigmoid(A @ v)": "torch.sigmoid(A @ v)",
    "relu(A) + exp(-C)": "torch.relu(A) + torch.exp(-C)",
    "abs(v)^3": "v.abs() ** 3",
    "max(0, A)": "A.clamp(min=0)",
    "sum(A)": "A.sum()",
    "sum(S, axis=0)": "S.sum(0)",
    "sum(S, axis=1)": "S.sum(1)",
    "sum(S ⊙ u, axis=1)": "(S * u).sum(1)",
    "sum(S @ R, axis=1, keepdims=True)": "(S @ R).sum(1, keepdim=True)",
    "mean(A + s)": "(A + s).mean()",
    "mean(A^2, axis=1)": "(A**2).mean(1)",
    "var(v)": "v.var(unbiased=False)",
    "var(B, axis=0)": "B.var(0, unbiased=False)",
    "var(A, axis=1)": "A.var(1, unbiased=False)",
    "norm(A)": "A.norm()",
    "norm(S, axis=1)": "S.norm(dim=1)",
    "norm(v - w)^2": "(v - w).norm() ** 2",
    "v / norm(v)": "v / v.norm()",
    "exp(S) / sum(exp(S), axis=1)": "S.softmax(1)",
    "exp(S) / sum(exp(S), axis=0)": "S.softmax(0)",
    "(S - mean(S, axis=1)) / sqrt(var(S, axis=-1) + 1)": "F.layer_norm(S, (2,), eps=1)",
    "1 / norm(S, axis=1) ⊙ S": "F.normalize(S, dim=1)",
    "u + sum(S, axis=1) + R": "(u + S.sum(1))[:, None] + R",
    "S^T / sum(S, axis=1)": "(S / S.sum(1, keepdim=True)).T",
    "S^T / sum(S, axis=0)": "(S / S.sum(0)).T",
    "S - S @ u": "S - (S @ u)[:, None]",
    "R + S @ u": "R + S @ u",
    "softmax(v)": "v.softmax(0)",
    "softmax(k)": "k.softmax(0)",
    "softmax(S)": "S.softmax(1)",
    "softmax(S, axis=0)": "S.softmax(0)",
    "log_softmax(A)": "A.log_softmax(1)",
    "-ln(softmax(v)[2])": "-v.softmax(0)[1].log()",
    "flatten(A)": "A.flatten()",
    "reshape(x, 2, 3)": "x.reshape(2, 3)",
    "reshape(A^T, 2, 3)": "A.T.reshape(2, 3)",
    "conv(x, v)": "F.conv1d(x[None], v[None, None])[0]",
    "conv(X, S)": "F.conv2d(X[None], S[None, None])[0]",
    "conv(X, S, padding=1)": "F.conv2d(X[None], S[None, None], padding=1)[0]",
    "conv(S, R)": "(S * R).sum()",
    "maxpool(X, 2)": "F.max_pool2d(X[None], 2)[0]",
    "maxpool(x, 3, stride=1)": "F.max_pool1d(x[None], 3, 1)[0]",
}
CELL_BY_CELL = {
    "conv(X, S, stride=2)": "F.conv2d(X[None], S[None, None], stride=2)[0]",
    "max(v)": "v.max()",
    "S - max(S, axis=1)": "S - S.amax(1, keepdim=True)",
    "S / S[:, 1]": "S / S[:, :1]",
    "A[1, :]": "A[0]",
    "diag(S)": "S.diag()",
}
OPERATIONS = WITH_A_FORM | CELL_BY_CELL


def graph_of(formula, seed=0):
    """The sine gives each entry of Z its own gradient. No two numbers tie, and none is 0."""
    pool = [n / 20 for n in range(-30, 31) if n]
    Random(seed).shuffle(pool)

    def drawn(shape):
        return [drawn(shape[1:]) for _ in range(shape[0])] if shape else pool.pop()

    used = [name for name in SHAPES if re.search(rf"\b{name}\b", formula)]
    inputs = {name: drawn(SHAPES[name]) for name in used}
    return {"kind": "graph", "inputs": inputs, "nodes": {"Z": formula, "L": "sum(sin(Z))"}}


def working_of(problem):
    return {step["name"]: step for step in tutor.solve(problem).as_dict()["working"]}
