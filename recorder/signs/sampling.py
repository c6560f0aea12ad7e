"""Which pictures validate, and which ones an epoch shows."""

import numpy as np


def held_out(labels: np.ndarray, tracks: np.ndarray, share: float, seed: int) -> np.ndarray:
    """A mask of whole tracks: `share` of each class's, at least one, but never a class's only one."""
    generator = np.random.default_rng(seed)
    mask = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        own = np.unique(tracks[labels == label])
        count = min(max(round(share * len(own)), 1), len(own) - 1)
        mask |= (labels == label) & np.isin(tracks, generator.choice(own, count, replace=False))
    return mask


def epoch_order(labels: np.ndarray, balance: float, generator: np.random.Generator) -> np.ndarray:
    """One row for each label, shuffled. `balance` runs from 0, each row once, to 1, each class as often."""
    weights = np.bincount(labels)[labels] ** -float(balance)
    # Evenly spaced draws give every row its due, give or take one showing.
    edges = np.cumsum(weights * (len(labels) / weights.sum()))
    rows = np.searchsorted(edges, np.arange(len(labels)) + generator.random(), side="right")
    return generator.permutation(np.minimum(rows, len(labels) - 1))
