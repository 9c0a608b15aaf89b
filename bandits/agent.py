"""A policy that makes real decisions: named arms, late rewards, a log, and state that lasts."""

import bisect
import copy
import dataclasses
import itertools
import json
import secrets
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from bandits import files
from bandits.checks import number, valid_reward, whole
from bandits.delay import check_memory_of
from bandits.interrupts import uninterruptible
from bandits.ledger import Ledger, read_only
from bandits.logs import Log
from bandits.policies import best_arm, forgetting, greedy, linear, softmax, thompson, ucb
from bandits.protocols import as_policy, name_of
from bandits.splits import Splitter

if TYPE_CHECKING:
    import pandas as pd

FORMAT, MOST_LABELS = 1, 1000
_BUILT_IN = {
    name: kind
    for module in (forgetting, greedy, linear, softmax, thompson, ucb)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and hasattr(kind, "choose")
}
_SCHEDULES = greedy.ExploreThenCommit, best_arm.SuccessiveElimination, best_arm.SequentialHalving
_LOCK = threading.RLock()  # a web server calls from many threads
Label = str | int


class Decision(NamedTuple):
    """An arm to use now, the chance with which it was drawn, and the id to give with its reward."""

    id: str
    arm: Label
    propensity: float


class Agent:
    """Runs `policy` on the arms with these labels.

    Each decision is drawn from `split()`, so its propensity is exact even where the split is an
    estimate. No arm's share falls below `explore` / K, so the log can speak for every arm.
    """

    def __init__(
        self,
        policy: Any,
        arms: Iterable[Label],
        seed: int | None = None,
        *,
        explore: float = 0.01,
        horizon: int = 0,
    ) -> None:
        if isinstance(policy, _SCHEDULES):
            raise TypeError(
                f"An Agent cannot run {name_of(policy)}, which needs every reward on schedule. "
                "For an even test use TakeTurns(), and judge its history with rank_arms."
            )
        if isinstance(arms, str) or not isinstance(arms, Iterable):
            raise TypeError(f'arms must be a list of labels, as in ["old", "new"], not {arms!r}.')
        check_memory_of(as_policy(policy))
        self._given, self._rng = copy.deepcopy(policy), np.random.default_rng(seed)
        self._explore, self._horizon = (
            number("explore", explore, 0, 1),
            whole("horizon", horizon, 0),
        )
        # Such a policy weights each reward by its own chances, so nothing else may pick the arms.
        self._on_policy = hasattr(policy, "remember") and not isinstance(policy, linear.Regressions)
        self._contextual = isinstance(policy, linear.Regressions) or _described(policy)[1] is None
        self._opening: list[tuple[int, int, float]] = []  # from a log: arm, pulls, mean
        self._extremes: list[float] = []  # that log's lowest and highest reward
        # For each id: the arm, its share, the context, and what the policy wished to remember.
        self._made: dict[str, tuple[int, float, Sequence[float], Sequence[float] | None]] = {}
        self._rewards: dict[str, float] = {}  # in the order of their arrival
        self._suffix = ""  # of the ids
        self._context: tuple[float, ...] = ()  # the latest
        self._shares: list[float] = []  # empty when out of date
        self._start(list(arms))

    @classmethod
    def from_log(cls, policy: Any, log: Log, seed: int | None = None, **settings: Any) -> Self:
        """An agent that has already seen the rewards in `log`."""
        if not isinstance(log, Log):
            raise TypeError("from_log takes a policy and a log: use bandits.read_log(...) first.")
        agent = cls(policy, log.arms, seed, **settings)
        if hasattr(policy, "remember"):
            raise ValueError(f"{name_of(policy)} can learn only from decisions of its own.")
        rows: Iterable[Any] = zip(itertools.count(), log.counts, log.means)
        if hasattr(policy, "learn"):
            if log.pulls is None or log.rewards is None:
                raise ValueError(
                    f"{name_of(policy)} learns in order, but this log has only totals."
                )
            rows = zip(log.pulls, itertools.repeat(1), log.rewards)
        rewards = log.means[log.counts > 0] if log.rewards is None else log.rewards
        agent._extremes = [float(rewards.min()), float(rewards.max())]
        for reward in agent._extremes:
            agent._try_out(0, reward, (), None)
        agent._opening = [(int(arm), int(pulls), float(mean)) for arm, pulls, mean in rows if pulls]
        agent._start(agent.arms)
        return agent

    @property
    def arms(self) -> list[Label]:
        return list(self._arms)

    @property
    def pending(self) -> list[Decision]:
        """The decisions that have no reward yet, oldest first."""
        with _LOCK:
            made = self._made.items()
            return [Decision(i, self._arms[m[0]], m[1]) for i, m in made if i not in self._rewards]

    @uninterruptible
    def split(self, context: Sequence[float] | None = None) -> dict[Label, float]:
        """Each arm's chance of being chosen, until the next reward is recorded."""
        with _LOCK:
            self._prepare(context if self._contextual else self._context)
            return dict(zip(self._arms, self._shares, strict=True))

    @uninterruptible
    def choose(self, context: Sequence[float] | None = None) -> Decision:
        """Draw an arm from the split."""
        with _LOCK:
            self._prepare(context)
            arm = bisect.bisect(self._edges, self._rng.random() * self._edges[-1])
            memory = None
            if hasattr(self._policy, "remember"):  # which reads what `choose` leaves behind
                self._policy.choose(read_only(self._page()), self._rng)
                memory = np.ravel(self._policy.remember(arm)).tolist()
            decision_id, share = f"d{len(self._made) + 1}{self._suffix}", self._shares[arm]
            self._made[decision_id] = arm, share, self._context, memory
            return Decision(decision_id, self._arms[arm], share)

    @uninterruptible
    def record(self, decision_id: str, reward: float) -> None:
        """Take in a decision's reward, at any later time. After an error, nothing has changed."""
        with _LOCK:
            if decision_id not in self._made:
                raise ValueError(
                    f"{decision_id!r} is an unknown decision. Give the `.id` of one that this "
                    "agent made; after a restart, it knows only those made before the save."
                )
            if decision_id in self._rewards:
                raise ValueError(
                    f"Decision {decision_id!r} already has a reward, {self._rewards[decision_id]}."
                )
            (arm, _, context, memory), reward = self._made[decision_id], valid_reward(reward)
            if not self._ledger.lowest <= reward <= self._ledger.highest:
                self._try_out(arm, reward, context, memory)
            _learn(self._policy, self._ledger, arm, reward, memory)
            self._rewards[decision_id], self._shares = reward, []

    @uninterruptible
    def add_arm(self, label: Label) -> None:
        """Add an untried arm. The others keep all that they have earned."""
        if self._on_policy:
            raise ValueError(f"{name_of(self._given)} cannot take a new arm: start a new agent.")
        with _LOCK:
            self._start([*self._arms, label])

    def history(self) -> "pd.DataFrame":
        """The decisions that have their rewards, in the order made: a table for `read_log`."""
        import pandas as pd  # which `import bandits` must not wait for

        with _LOCK:
            rows = [
                (i, self._arms[arm], self._rewards[i], share, *context)
                for i, (arm, share, context, _) in self._made.items()
                if i in self._rewards
            ]
        features = [f"x{j}" for j in range(len(self._context))]
        return pd.DataFrame(rows, columns=["id", "arm", "reward", "propensity", *features])

    def save(self, path: str | Path) -> None:
        """Write everything as JSON. A crash on the way leaves the earlier file whole."""
        with _LOCK:
            state = {
                "format": FORMAT,
                "policy": _described(self._given),
                "settings": {
                    "arms": self._arms,
                    "explore": self._explore,
                    "horizon": self._horizon,
                },
                "opening": [self._opening, self._extremes],
                "decisions": self._made,
                "rewards": self._rewards,
                "split": [self._context, self._shares if self._splitter.lasting else []],
                "rng": self._rng.bit_generator.state,
            }
            files.write(Path(path), json.dumps(state).encode())
            self._splitter.forget()  # so as to go on exactly as a loaded copy would

    @classmethod
    def load(cls, path: str | Path, policy: Any = None) -> Self:
        """The agent that was saved. A file holds no code, so pass a `policy` of your own again."""
        try:
            state = json.loads(Path(path).read_bytes())
            version, (name, settings) = state["format"], state["policy"]
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"{path} is not a file that Agent.save wrote.") from None
        if version != FORMAT:
            raise ValueError(f"{path} was saved by a newer version of the course. Update yours.")
        if policy is None and settings is None:
            raise ValueError(f"{path} needs your policy {name}: use Agent.load(path, policy).")
        if policy is not None and _described(policy) != [name, settings]:
            raise ValueError(f"{path} was saved with another policy: {name} {settings or ''}")
        agent = cls(_BUILT_IN[name](**settings) if policy is None else policy, **state["settings"])
        (agent._opening, agent._extremes), agent._made = state["opening"], state["decisions"]
        agent._rewards, agent._rng.bit_generator.state = state["rewards"], state["rng"]
        # Decisions made after the save are lost. Their ids must not be given out a second time.
        agent._suffix = f"-{secrets.token_hex(4)}"
        agent._start(agent.arms)
        agent._context, agent._shares = tuple(state["split"][0]), state["split"][1]
        agent._edges = list(itertools.accumulate(agent._shares))
        return agent

    def _start(self, labels: list[Any]) -> None:
        """Teach a fresh copy of the policy every reward so far, in the order that they came."""
        labels = [label.item() if isinstance(label, np.generic) else label for label in labels]
        whole("The number of arms", len(labels), high=MOST_LABELS)
        if not all(isinstance(label, Label) and str(label).strip() for label in labels):
            raise TypeError(f"Label each arm with a word or a whole number, not {labels!r:.80}.")
        if len({str(label).strip().casefold() for label in labels}) < len(labels):
            raise ValueError(f"Each arm needs a label of its own, but they are {labels!r:.200}.")
        policy, ledger = as_policy(copy.deepcopy(self._given)), Ledger(len(labels), self._horizon)
        if hasattr(policy, "start"):
            policy.start(len(labels))
        for arm, pulls, mean in self._opening:
            _learn(policy, ledger, arm, mean, None)
            ledger.counts[arm] += pulls - 1
            ledger.totals[arm] += (pulls - 1) * mean
        if self._extremes:
            ledger.lowest, ledger.highest = self._extremes
        self._first_round = int(ledger.counts.sum()) + 1
        for decision_id, reward in self._rewards.items():
            arm, _, _, memory = self._made[decision_id]
            _learn(policy, ledger, arm, reward, memory)
        self._arms, self._policy, self._ledger = labels, policy, ledger
        self._splitter, self._shares = Splitter(policy, self._rng), []

    def _page(self) -> Ledger:
        """The ledger for the next decision."""
        self._ledger.t = self._first_round + len(self._made)
        self._ledger.waiting = len(self._made) - len(self._rewards)
        self._ledger.context = np.array(self._context)
        return self._ledger

    def _prepare(self, given: Sequence[float] | None) -> None:
        """Bring the split up to date, if anything that it rests on has changed."""
        context = () if given is None else tuple(number("A context's entry", x) for x in given)
        if context != self._context:
            if self._made and len(context) != len(self._context):
                raise ValueError(f"Each context needs {len(self._context)} numbers: {given!r:.80}")
            self._context, self._shares = context, [] if self._contextual else self._shares
        if self._shares and self._splitter.lasting:
            return
        shares = self._splitter.chances(self._page()).tolist()
        least = min(shares) * len(shares)
        if least < self._explore and not self._on_policy:  # mix in just enough of an even split
            even = (self._explore - least) / (1 - least)
            shares = [(1 - even) * share + even / len(shares) for share in shares]
        self._shares, self._edges = shares, list(itertools.accumulate(shares))

    def _try_out(self, arm: int, reward: float, context: Any, memory: Any) -> None:
        """Let a copy of the policy object to a reward, which would break every later choice."""
        policy, ledger = copy.deepcopy((self._policy, self._page()))
        ledger.context = np.array(context)
        _learn(policy, ledger, arm, reward, memory)
        policy.choose(ledger, np.random.default_rng(0))


def _learn(policy: Any, ledger: Ledger, arm: int, reward: float, memory: Any) -> None:
    if memory is not None:
        policy.recall(arm, np.array(memory))
    if hasattr(policy, "learn"):
        policy.learn(arm, reward)
    ledger.record(arm, reward)


def _described(policy: Any) -> list[Any]:
    """A policy's name and, if it is one of the module's, its settings."""
    name = type(policy).__name__
    if not dataclasses.is_dataclass(policy) or type(policy) not in _BUILT_IN.values():
        return [getattr(policy, "__name__", name), None]
    fields = [field.name for field in dataclasses.fields(policy)]
    return [name, {field: np.asarray(getattr(policy, field)).tolist() for field in fields}]
