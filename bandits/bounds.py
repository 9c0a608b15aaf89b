"""What theorems say about regret. `horizon` may be one number or an array of them."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bandits.checks import Floats, fail, number, table, whole

_EXTRA_PULLS = 1 + math.pi**2 / 3  # of each worse arm, beyond its allowance


def kl(p: float, q: float) -> float:
    """The Kullback-Leibler divergence from a coin with chance p to a coin with chance q."""
    if not (0 <= p <= 1 and 0 <= q <= 1):
        fail("kl compares two probabilities in [0, 1], but got {} and {}.", p, q)
    if (q == 0 and p > 0) or (q == 1 and p < 1):
        return math.inf
    wins = p * math.log(p / q) if p > 0 else 0.0
    losses = (1 - p) * math.log((1 - p) / (1 - q)) if p < 1 else 0.0
    return max(wins + losses, 0.0)


def kl_upper(p: Any, level: Any) -> Any:
    """The largest q with kl(p, q) <= level, to eight decimals. Takes numbers or arrays."""
    if not np.all((p >= 0) & (p <= 1) & (level >= 0)):
        raise ValueError(f"kl_upper needs p in [0, 1] and level >= 0, but got {p} and {level}.")
    return np.vectorize(kl_root, otypes=[float])(p, level)[()]


def kl_root(p: float, level: float) -> float:
    """Solve kl(p, q) = level by Newton's method. kl curves upwards, so it descends from above."""
    if p == 1:
        return 1.0
    # Both guesses are above the answer. `near` treats kl as a parabola, which suits a small level,
    # and `far` takes ln q as 0, which suits a large one.
    variance = p * (1 - p) if p >= 0.5 else min(p + 2 * level + math.sqrt(2 * p * level), 0.25)
    near = p + math.sqrt(2 * variance * level)
    far = 1 - (1 - p) * math.exp(((p * math.log(p) if p else 0.0) - level) / (1 - p))
    q = min(near, far)
    while p + 1e-8 < q < 1:
        step = (kl(p, q) - level) * q * (1 - q) / (q - p)  # the excess, divided by the slope
        q -= step
        if step < 1e-5 * min(q - p, 1 - q) or step < 1e-15:
            break
    return q


def gaps(means: ArrayLike, low: float = -math.inf, high: float = math.inf) -> Floats:
    """How far each arm that is not a best one falls short of the best."""
    values = table("means", means, low, high)
    return values.max() - values[values < values.max()]


def ucb1(means: ArrayLike, horizon: ArrayLike, c: float = math.sqrt(2)) -> Any:
    """The regret of UCB(c) is at most this, for c ≥ √2 and rewards in [0, 1].

    Auer, Cesa-Bianchi and Fischer (2002), Theorem 1, is the case c = √2, where 4c² = 8.
    Lesson 06 proves it, and extends it to larger c.
    """
    gap = gaps(means, 0, 1)
    return _allowance(horizon, c) * (1 / gap).sum() + _EXTRA_PULLS * gap.sum()


def ucb1_worst_case(arms: int, horizon: ArrayLike, c: float = math.sqrt(2)) -> Any:
    """The corollary of `ucb1` that holds whatever the gaps: 4c√(KT ln T) + (1 + π²/3)K."""
    arms = whole("arms", arms)
    return 2 * np.sqrt(arms * _rounds(horizon) * _allowance(horizon, c)) + _EXTRA_PULLS * arms


def lai_robbins(means: ArrayLike, horizon: ArrayLike) -> Any:
    """Lai and Robbins' (1985) rate for Bernoulli arms: ln T × Σ gap / kl(mean, best).

    It is a limit as T grows, and no floor at any given T.
    """
    values = table("means", means, 0, 1)
    best = values.max()
    constant = sum(
        # kl is at least 2 gap² (Pinsker), but rounds to 0 for means that all but tie.
        (best - mean) / max(kl(mean, best), 2 * (best - mean) ** 2)
        for mean in values[values < best]
    )
    return constant * np.log(_rounds(horizon))


def explore_then_commit(means: ArrayLike, horizon: ArrayLike, tastes: int, sd: float = 1.0) -> Any:
    """Explore-then-commit's regret is at most this, for sd-subgaussian rewards and T ≥ tastes × K.

    Rewards in [0, 1] have sd = 1/2. Lattimore and Szepesvári, Bandit Algorithms, Theorem 6.1.
    """
    gap, tastes = gaps(means), whole("tastes", tastes)
    sd = number("sd", sd, low=0, above=True)
    committed = np.maximum(_rounds(horizon) - tastes * np.size(means), 0)
    return tastes * gap.sum() + committed * (gap * np.exp(-tastes * gap**2 / (4 * sd**2))).sum()


def moss(means: ArrayLike, horizon: ArrayLike, sd: float = 1.0) -> Any:
    """The regret of MOSS(c=2 sd), tuned to this horizon, is at most this (ibid., Theorem 9.1)."""
    sd = number("sd", sd, low=0, above=True)
    return 39 * sd * np.sqrt(np.size(means) * _rounds(horizon)) + gaps(means).sum()


def exp3(arms: int, horizon: ArrayLike) -> Any:
    """The regret of Exp3, tuned to this horizon, is at most this (ibid., Theorem 11.2)."""
    return np.sqrt(2 * _rounds(horizon) * whole("arms", arms) * math.log(arms))


def minimax_lower(arms: int, horizon: ArrayLike) -> Any:
    """Every policy has this much regret on some Gaussian bandit with sd 1, if T ≥ K - 1.

    It is no floor for a given bandit (ibid., Theorem 15.2). Shorter horizons give NaN.
    """
    rivals, rounds = whole("arms", arms) - 1, _rounds(horizon)
    return np.sqrt(rivals * np.where(rounds >= rivals, rounds, np.nan)) / 27


def _allowance(horizon: ArrayLike, c: float) -> Any:
    """The pulls that bring UCB's bias down to half of a gap of 1."""
    if number("c", c) < math.sqrt(2) - 1e-12:
        raise ValueError(f"This bound is proved for c of at least √2, but c is {c}.")
    return 4 * c**2 * np.log(_rounds(horizon))


def _rounds(horizon: ArrayLike) -> Floats:
    rounds = np.asarray(horizon, dtype=float)
    if not (rounds >= 1).all():
        raise ValueError(f"horizon must be at least 1, but it is {rounds.min()}.")
    return rounds
