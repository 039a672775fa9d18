"""Trains one network for each d on generated graphs, with no solved examples."""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy import sparse

from heurion.problems.kddsp import KdDSP
from heurion_fastcover.model import Array, Weights, arcs_of, predict, random_weights

DEPTHS = (1, 2, 3)
PRICE = 3.0
"""What a pick costs in the loss, in nodes reached."""
LEARNING_RATE = 0.01


def loss(chances: Array, reaches: sparse.csr_array) -> tuple[float, Array]:
    """Returns the expected nodes missed plus the picks' price, and its gradient in the logits."""
    missed = np.exp(reaches.T @ np.log1p(-np.minimum(chances, 1 - 1e-12)))
    slopes = chances * (PRICE * (1 - chances) - reaches @ missed)
    return float(missed.sum() + PRICE * chances.sum()), slopes


def train(d: int, graphs: int, nodes: int, steps: int, rng: np.random.Generator) -> Weights:
    """Returns the weights after this many steps of Adam, each on one of the graphs."""
    samples = []
    for _ in range(graphs):
        reaches = arcs = arcs_of(KdDSP(nodes=nodes, d=d).generate(rng).graph)
        for _ in range(d - 1):
            reaches = (reaches @ arcs).sign()
        samples.append((arcs, reaches))
    weights = random_weights(rng)
    moments = {name: np.zeros((2, *array.shape)) for name, array in weights.items()}
    for step in range(1, steps + 1):
        arcs, reaches = samples[rng.integers(graphs)]
        chances, gradient = predict(weights, arcs)
        for name, slopes in gradient(loss(chances, reaches)[1] / nodes).items():
            mean, square = moments[name]
            mean += 0.1 * (slopes - mean)
            square += 0.001 * (slopes**2 - square)
            direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
            weights[name] -= LEARNING_RATE * (1 - step / steps) * direction
    return weights


def main() -> None:
    """Writes the file that `advisor.weights` takes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    for name, default in {"graphs": 40, "nodes": 600, "steps": 2000, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    trained = [train(d, args.graphs, args.nodes, args.steps, rng) for d in DEPTHS]
    networks = [{name: w.round(4).tolist() for name, w in each.items()} for each in trained]
    args.out.write_text(json.dumps({"format": 1, "networks": networks}) + "\n")


if __name__ == "__main__":
    main()
