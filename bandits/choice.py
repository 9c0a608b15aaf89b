"""Ways to turn one number per arm into a choice of arm."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from bandits.checks import Floats, fail, scalars
from bandits.ledger import Ledger

# Values this close to the best count as equal to it: they differ only by rounding.
RELATIVE_TIE, ABSOLUTE_TIE = 1e-12, 1e-15


def argmax(values: Sequence[float] | np.ndarray[Any, Any], rng: Generator) -> int:
    """The position of the largest value. Ties break uniformly at random."""
    scores = scalars(values)
    bar = tie_bar(largest(scores))
    tied = winner = 0
    for arm in range(len(scores)):
        if not scores[arm] < bar:
            tied, winner = tied + 1, winner + arm
    if tied == 1 and scores[winner] >= bar:
        return winner
    return _break_tie(scores, bar, tied, rng)


def _break_tie(scores: Sequence[float], bar: float, tied: int, rng: Generator) -> int:
    if tied == 0:
        fail("argmax needs at least one value.")
    winner, skip = 0, int(rng.random() * tied)
    for arm in range(len(scores)):
        if scores[arm] != scores[arm]:
            fail("argmax was given NaN for arm {}, as 0/0 for an untried arm gives.", arm)
        if scores[arm] >= bar:
            winner, skip = arm if skip == 0 else winner, skip - 1
    return winner


def largest(values: Sequence[float] | Floats) -> float:
    """The largest value, if none is NaN."""
    return max(scalars(values), default=-math.inf) * 1.0


def tie_bar(best: float) -> float:
    """The lowest value that ties with `best`."""
    return best * (1 - RELATIVE_TIE if best > 0 else 1 + RELATIVE_TIE) - ABSOLUTE_TIE


def draw(probabilities: Sequence[float] | Floats, rng: Generator) -> int:
    """A random position, each with its own probability."""
    ticket, chances = rng.random(), scalars(probabilities)
    total, arm = 0.0, 0
    for chance in chances:  # lay them end to end, and count those short of the ticket
        if not chance >= 0:
            fail("A probability must be 0 or more, but one is {}.", chance)
        total += chance
        if total <= ticket:
            arm += 1
    if abs(total - 1) > 1e-6:
        fail("Probabilities must add up to 1, but these add up to {}.", total)
    while arm == len(chances) or chances[arm] == 0:  # rounding has left the total short of 1
        arm -= 1
    return arm


def softmax(preferences: Sequence[float] | Floats) -> Floats:
    """Probabilities in proportion to exp(preference)."""
    values = np.asarray(preferences)
    weights: Floats = np.exp(values - largest(values))  # the shift cancels, and stops overflow
    return weights / weights.sum()


def untried_first(scores: Floats, ledger: Ledger) -> Floats:
    """Make the score of each untried arm infinite."""
    if ledger.untried:
        for arm in range(ledger.arms):
            if ledger.counts[arm] == 0:
                scores[arm] = math.inf
    return scores
