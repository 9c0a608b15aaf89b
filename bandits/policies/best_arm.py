"""Policies that care only about naming the best arm at the end.

Both take turns among the arms that are still in the race. They differ in when an arm leaves it.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from bandits.checks import fail, number
from bandits.choice import argmax
from bandits.engine import compiled
from bandits.ledger import Ledger


class Race:
    """Laps of the arms that are still in. After each, `drop` may take some out."""

    def start(self, arms: int) -> None:
        self.racers, self.turn, self.phase = np.arange(arms), 0, 1

    def choose(self, ledger: Ledger, rng: Generator) -> int:
        if self.turn == len(self.racers):  # after a full lap the racers are level
            self.turn = 0
            if len(self.racers) > 1:
                self.drop(ledger, rng)
        self.turn += 1
        return int(self.racers[self.turn - 1])

    def drop(self, ledger: Ledger, rng: Generator) -> None:
        raise NotImplementedError

    def recommend(self, ledger: Ledger, rng: Generator) -> int:
        """The best average among the racers that have been tried."""
        means = np.where(ledger.counts[self.racers] > 0, ledger.means[self.racers], -math.inf)
        return int(self.racers[argmax(means, rng)])


@compiled
@dataclass
class SuccessiveElimination(Race):
    """Drop an arm once it is clearly behind. The best is dropped with probability at most `delta`.

    `sd` bounds the noise: a Gaussian's standard deviation, or half the range of bounded rewards.
    """

    delta: float = 0.05
    sd: float = 0.5

    def __post_init__(self) -> None:
        self.delta = number("delta", self.delta, 0, 1, above=True)
        self.sd = number("sd", self.sd, low=0, above=True)
        self.start(0)

    def radius(self, pulls: int, arms: int) -> float:
        """How far an average may stray from its true mean, allowing for every arm and look."""
        return self.sd * math.sqrt(2 * math.log(4.0 * arms * pulls * pulls / self.delta) / pulls)

    def drop(self, ledger: Ledger, rng: Generator) -> None:
        """Keep the arms whose intervals still overlap the leader's."""
        means, pulls = ledger.means[self.racers], int(ledger.counts[self.racers].min())
        if pulls > 0:  # with late rewards, a lap may end before any has come
            self.racers = self.racers[means >= means.max() - 2 * self.radius(pulls, ledger.arms)]


@compiled
@dataclass
class SequentialHalving(Race):
    """Split the horizon into log₂ K equal phases, and drop the worse half after each."""

    def __post_init__(self) -> None:
        self.start(0)

    def drop(self, ledger: Ledger, rng: Generator) -> None:
        """Once a phase's rewards are in, keep the better half, rounded up."""
        if ledger.horizon == 0:
            fail("SequentialHalving needs to know the horizon: Ledger(arms, horizon).")
        seen, phases = ledger.t - 1 - ledger.waiting, math.ceil(math.log2(ledger.arms))
        if seen * phases >= self.phase * ledger.horizon:
            racers = rng.permutation(self.racers)  # so that ties break at random
            means = ledger.totals[racers] / np.maximum(ledger.counts[racers], 1)
            ranking = np.argsort(-means, kind="mergesort")
            self.racers = racers[ranking[: (len(racers) + 1) // 2]]
            self.phase += 1
