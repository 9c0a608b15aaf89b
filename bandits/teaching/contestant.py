"""The side of a tournament that runs in the sandbox: it receives rewards, and returns arms."""

from typing import Any

import cloudpickle
import numpy as np

from bandits.checks import valid_arm
from bandits.ledger import Ledger, read_only
from bandits.protocols import as_policy

POLICY_NAME = "my_policy"  # as in lesson 08


class Contestant:
    """One policy in all the runs of one event, which advance together, a round at a time."""

    def __init__(
        self, namespace: dict[str, Any], arm_count: int, horizon: int, run_count: int
    ) -> None:
        if POLICY_NAME not in namespace:
            raise NameError(f"{POLICY_NAME} is not defined")
        serialized = cloudpickle.dumps(namespace[POLICY_NAME])  # each run has its own globals too
        self.policies = [as_policy(cloudpickle.loads(serialized)) for _ in range(run_count)]
        self.ledgers = [Ledger(arm_count, horizon) for _ in range(run_count)]
        self.ledger_views = [read_only(ledger) for ledger in self.ledgers]
        self.rngs = np.random.default_rng(0).spawn(run_count)
        self.last_arms: list[int] = []
        for policy in self.policies:
            if hasattr(policy, "start"):
                policy.start(arm_count)

    def play(self, rewards: list[float], contexts: list[list[float]]) -> list[int]:
        """Given the last round's rewards and this round's contexts, choose an arm in each run."""
        for policy, ledger, arm, reward in zip(
            self.policies, self.ledgers, self.last_arms, rewards, strict=False
        ):
            ledger.record(arm, reward)
            if hasattr(policy, "learn"):
                policy.learn(arm, reward)
        for ledger, context in zip(self.ledgers, contexts, strict=False):
            ledger.context = np.array(context)
        self.last_arms = [
            valid_arm(policy.choose(view, rng), view.arms)
            for policy, view, rng in zip(self.policies, self.ledger_views, self.rngs, strict=True)
        ]
        return self.last_arms
