"""A graph network in which the nodes that point at a node compete for it.

In each layer a node divides its state among itself and its predecessors, in proportion to their
attention. So a node learns of what it covers, and less of what others cover as well.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from heurion.problems.kddsp import Graph

Array = NDArray[np.float64]
Weights = dict[str, Array]
LAYERS, WIDTH, INPUTS = 3, 12, 3
MOST_ATTENTION = 6
"""The largest exponent of a node's attention, in either direction."""


def random_weights(rng: np.random.Generator) -> Weights:
    """Returns the weights that training starts from."""
    weights = {"output": rng.normal(0, 0.1, WIDTH), "bias": np.array([-2.0])}
    for layer, inputs in enumerate([INPUTS] + [WIDTH] * (LAYERS - 1)):
        weights[f"attention{layer}"] = np.zeros(inputs)
        weights[f"mixing{layer}"] = rng.normal(0, (2 * inputs) ** -0.5, (2 * inputs, WIDTH))
    return weights


def arcs_of(graph: Graph) -> sparse.csr_array:
    """Returns the adjacency matrix, with an arc from each node to itself."""
    lists, shape = graph.successors, (len(graph), len(graph))
    arcs = sparse.csr_array((np.ones(graph.arcs), lists.targets, lists.offsets), shape)
    return sparse.csr_array(arcs + sparse.identity(len(graph))).sign()


def predict(weights: Weights, arcs: sparse.csr_array) -> tuple[Array, Callable[[Array], Weights]]:
    """Returns each node's chance of being picked, and a function for the backward pass.

    That function turns a loss's gradient in the chances' logits into its gradient in the weights.
    """
    ones = np.ones(arcs.shape[0])
    state = np.column_stack([ones, np.log(arcs @ ones), np.log(arcs.T @ ones)])
    passes = []
    for layer in range(LAYERS):
        state, backward = _layer(
            state, arcs, weights[f"attention{layer}"], weights[f"mixing{layer}"]
        )
        passes.append(backward)

    def gradient(slopes: Array) -> Weights:
        found = {"output": slopes @ state, "bias": slopes.sum(keepdims=True)}
        slopes = np.outer(slopes, weights["output"])
        for layer in reversed(range(LAYERS)):
            slopes, found[f"attention{layer}"], found[f"mixing{layer}"] = passes[layer](slopes)
        return found

    return special.expit(state @ weights["output"] + weights["bias"]), gradient


def _layer(
    state: Array, arcs: sparse.csr_array, attention: Array, mixing: Array
) -> tuple[Array, Callable[[Array], tuple[Array, Array, Array]]]:
    tilt = np.tanh(state @ attention / MOST_ATTENTION)
    pull = np.exp(MOST_ATTENTION * tilt)[:, None]
    contest = arcs.T @ pull
    offered = state / contest
    received = pull * (arcs @ offered)
    inputs = np.hstack([state, np.log1p(received)])
    output = np.maximum(inputs @ mixing, 0)

    def backward(slopes: Array) -> tuple[Array, Array, Array]:
        """Returns the gradients in the state, the attention and the mixing."""
        slopes = slopes * (output > 0)
        of_state, of_logarithm = np.hsplit(slopes @ mixing.T, 2)
        of_received = of_logarithm / (1 + received)
        of_offered = arcs.T @ (pull * of_received)
        of_contest = -(of_offered * offered).sum(axis=1, keepdims=True) / contest
        of_exponent = (of_received * received).sum(axis=1) + (pull * (arcs @ of_contest))[:, 0]
        of_score = of_exponent * (1 - tilt**2)
        of_state = of_state + of_offered / contest + np.outer(of_score, attention)
        return of_state, of_score @ state, inputs.T @ slopes

    return output, backward
