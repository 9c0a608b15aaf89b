"""Multi-armed bandits: the module that every lesson imports."""

from bandits import interrupts  # noqa: F401  (first, so that it protects the imports below)

# isort: split
from bandits import bounds
from bandits.agent import Agent, Decision
from bandits.bounds import kl, kl_upper
from bandits.choice import argmax, draw, softmax
from bandits.engine import compiled
from bandits.environments.changing import Adversary, Drifting, Switching
from bandits.environments.contextual import Labelled, Linear
from bandits.environments.distributions import Distributions
from bandits.environments.fixed import Bernoulli, Gaussian, RandomBernoulli, Scores, Testbed, feast
from bandits.ledger import Ledger
from bandits.logs import (
    CannotAnswer,
    Estimate,
    Log,
    Ranking,
    doubly_robust,
    ips,
    rank_arms,
    read_log,
    replay,
    simulate_from_totals,
)
from bandits.policies.best_arm import SequentialHalving, SuccessiveElimination
from bandits.policies.forgetting import ConstantStep, DiscountedUCB, SlidingWindowUCB
from bandits.policies.greedy import (
    DecayingEpsilon,
    EpsilonGreedy,
    ExploreThenCommit,
    Greedy,
    Optimistic,
    TakeTurns,
)
from bandits.policies.linear import LinearThompson, LinUCB
from bandits.policies.softmax import Exp3, GradientBandit
from bandits.policies.thompson import GaussianThompson, Thompson
from bandits.policies.ucb import KLUCB, MOSS, UCB
from bandits.protocols import Bandit, Policy
from bandits.results import Comparison, Result, Trace
from bandits.simulation import compare, simulate, trace

__all__ = [
    "Adversary",
    "Agent",
    "Bandit",
    "Bernoulli",
    "CannotAnswer",
    "Comparison",
    "ConstantStep",
    "DecayingEpsilon",
    "Decision",
    "DiscountedUCB",
    "Distributions",
    "Drifting",
    "EpsilonGreedy",
    "Estimate",
    "Exp3",
    "ExploreThenCommit",
    "Gaussian",
    "GaussianThompson",
    "GradientBandit",
    "Greedy",
    "KLUCB",
    "Labelled",
    "Ledger",
    "LinUCB",
    "Linear",
    "LinearThompson",
    "Log",
    "MOSS",
    "Optimistic",
    "Policy",
    "RandomBernoulli",
    "Ranking",
    "Result",
    "Scores",
    "SequentialHalving",
    "SlidingWindowUCB",
    "SuccessiveElimination",
    "Switching",
    "TakeTurns",
    "Testbed",
    "Thompson",
    "Trace",
    "UCB",
    "argmax",
    "bounds",
    "compare",
    "compiled",
    "doubly_robust",
    "draw",
    "feast",
    "ips",
    "kl",
    "kl_upper",
    "rank_arms",
    "read_log",
    "replay",
    "simulate",
    "simulate_from_totals",
    "softmax",
    "trace",
]
