"""Pearson's test, which asks whether a pattern in a log is more than chance."""

import numpy as np

from bandits.checks import Integers

FEWEST_EXPECTED = 5  # in a cell, for the chi-square distribution to hold


def chance_of(statistic: float, freedom: float) -> float:
    """How often chance alone gives so large a chi-square statistic."""
    from scipy.special import chdtrc  # slow to import, so only when it is needed

    return float(chdtrc(freedom, statistic)) if freedom > 0 else 1.0


def dependence(pulls: Integers, groups: Integers) -> tuple[float, int]:
    """The statistic and degrees of freedom for "every group of rows has the same split of arms"."""
    if not len(pulls):
        return 0.0, 0
    counts = np.bincount(pulls)
    tested = np.flatnonzero(counts >= 4 * FEWEST_EXPECTED)
    if len(tested) < 2:
        return 0.0, 0
    # Neighbouring groups are merged until even the rarest arm is expected often enough in each.
    sizes, least = np.bincount(groups), FEWEST_EXPECTED * len(pulls) / counts[tested].min()
    large = sizes >= least
    batches = np.cumsum(sizes * ~large) // least
    batches = np.minimum(batches, max(0, batches[-1] - 1))
    _, merged = np.unique(np.where(large, -1 - np.arange(len(sizes)), batches), return_inverse=True)
    cells = np.bincount(
        merged[groups] * len(counts) + pulls, None, (merged.max() + 1) * len(counts)
    )
    table = cells.reshape(-1, len(counts))[:, tested]
    table = table[table.sum(axis=1) >= max(1, least * table.sum() / len(pulls) / 5)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / max(int(table.sum()), 1)
    return float(((table - expected) ** 2 / np.maximum(expected, 1)).sum()), table[1:, 1:].size
