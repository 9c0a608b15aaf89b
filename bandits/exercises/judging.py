"""Judging one input: call the learner's code, compare what it does, and say what happened."""

import copy
import numbers
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bandits.exercises.cases import track_case
from bandits.ledger import Ledger

_LOG_ODDS = 25.0  # a right answer's share of an arm is rejected with a chance below 2 exp(-25)


class Mistake(AssertionError):
    """Raised by a judge. `evidence` is the input and what came of it; `advice` names the cause."""

    def __init__(self, evidence: str, advice: str = "") -> None:
        super().__init__(f"{evidence} {advice}".strip())
        self.evidence = evidence
        self.advice = advice


def ledger_of(counts: ArrayLike, means: ArrayLike, horizon: int = 0) -> Ledger:
    """A ledger with these counts and means, about to decide round `sum(counts) + 1`."""
    ledger = Ledger(np.size(counts), horizon)
    ledger.counts[:] = counts
    tried = ledger.counts > 0
    ledger.means[:] = np.where(tried, means, 0)
    ledger.totals[:] = np.round(ledger.counts * ledger.means, 10)  # so that wins are whole
    ledger.t, ledger.untried = int(ledger.counts.sum()) + 1, int((~tried).sum())
    ledger.lowest = float(ledger.means.min(where=tried, initial=np.inf))
    ledger.highest = float(ledger.means.max(where=tried, initial=-np.inf))
    return ledger


def is_number(value: object) -> bool:
    """Is this one real number, of Python's or NumPy's?"""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    return isinstance(value, numbers.Real | Decimal)


def show(value: Any) -> str:
    """A value as a message should give it: short, rounded, and free of addresses."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Ledger):
        return f"a ledger with counts {show(value.counts)} and means {show(value.means)}"
    if isinstance(value, list | tuple):
        items = ", ".join([show(item) for item in value[:16]] + ["..."] * (len(value) > 16))
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{show(k)}: {show(value[k])}" for k in list(value)[:16]) + "}"
    if isinstance(value, float):
        return f"{value:.7g}" if abs(value) < 1e7 else f"{value:.15g}"
    if value is None or isinstance(value, numbers.Number | str):
        return repr(value)[:200]
    if isinstance(value, np.random.Generator):
        return "rng"
    return str(getattr(value, "__name__", f"<{type(value).__name__}>"))


def written(function: Any, *args: Any) -> str:
    """A call as a message should give it, such as `mean([1, 0])`."""
    return f"`{show(function)}({', '.join(show(arg) for arg in args)})`"


def close(got: Any, want: Any, tolerance: float = 1e-6, relative: float | None = None) -> bool:
    """Has `got` the shape of `want`, and its numbers to within `tolerance`?

    The tolerance is both absolute and relative, unless `relative` is given. A tuple or a dictionary
    is compared part by part, and text must be equal.
    """
    relative = tolerance if relative is None else relative
    try:
        if isinstance(want, dict):
            same_keys = isinstance(got, Mapping) and set(got) == set(want)
            return same_keys and all(close(got[k], want[k], tolerance, relative) for k in want)
        if isinstance(want, tuple):
            return (isinstance(got, Sequence) or np.ndim(got) > 0) and all(
                close(*parts, tolerance, relative) for parts in zip(got, want, strict=True)
            )
        values, wanted = np.asarray(got), np.asarray(want)
        if wanted.dtype.kind == "U":
            return bool(values.dtype.kind == "U" and values.tolist() == wanted.tolist())
        if values.dtype.kind in "USc" or values.shape != wanted.shape or got is None:
            return got is None and want is None
        # As floats, so that no object can claim to equal everything.
        return np.allclose(values.astype(float), wanted.astype(float), relative, tolerance, True)
    except (TypeError, ValueError, OverflowError):
        return False


def _contents(value: Any) -> Any:
    if isinstance(value, Ledger):
        return [_contents(part) for part in (value.counts, value.totals, value.means)]
    if isinstance(value, np.ndarray):
        return value.tobytes()
    return repr(value) if isinstance(value, list | dict) else None


def call(function: Any, *args: Any, returns: bool = True, mutates: bool = False) -> Any:
    """Call the learner's function, class or method, and return what it returns.

    Returning None is a mistake unless `returns` is False. The function gets copies of lists, arrays
    and ledgers, and changing them is a mistake; with `mutates` it gets the originals to change.
    """
    __tracebackhide__ = True  # so that Jupyter's traceback goes from a test to the answer
    before = [None if mutates else _contents(arg) for arg in args]
    given = [
        arg if old is None else copy.deepcopy(arg) for arg, old in zip(args, before, strict=True)
    ]
    try:
        with track_case(lambda: written(function, *args)):
            got = function(*given)
    except Exception as error:
        error.add_note(f"{written(function, *args)} raised")
        raise
    for arg, old in zip(given, before, strict=True):
        if old is not None and _contents(arg) != old:
            raise Mistake(
                f"{written(function, *args)} changed its input into `{show(arg)}`.",
                "The caller still needs what it handed you. Work on a copy, or build a new value.",
            )
    if returns and got is None:
        raise Mistake(
            f"{written(function, *args)} returned nothing.",
            "Is a `return` missing? Printing a value does not return it.",
        )
    return got


def other_value(what: str, got: Any, want: Any) -> str:
    """The evidence that the call `what` gave the wrong value."""
    return f"{what} gave `{show(got)}`, and should give `{show(want)}`."


def expect(
    function: Any,
    *args: Any,
    want: Any,
    wrong: Mapping[str, Any] | None = None,
    otherwise: str = "",
    tolerance: float = 1e-6,
    relative: float | None = None,
) -> None:
    """Require `function(*args)` to be `want`. `wrong` maps advice to the value that earns it."""
    __tracebackhide__ = True
    got = call(function, *args)
    if not close(got, want, tolerance, relative):
        named = (text for text, value in (wrong or {}).items() if close(got, value, tolerance))
        raise Mistake(other_value(written(function, *args), got, want), next(named, otherwise))


def choice(policy: Any, ledger: Ledger, rng: np.random.Generator) -> int:
    """The arm that `policy(ledger, rng)` chooses. Anything but an arm is a mistake."""
    return _arm(call(policy, ledger, rng), ledger)


def _arm(got: Any, ledger: Ledger) -> int:
    if isinstance(got, bool) or not isinstance(got, int | np.integer) or not 0 <= got < ledger.arms:
        shown = repr(float(got)) if isinstance(got, float) else show(got)
        raise Mistake(
            f"Given {show(ledger)}, you returned `{shown}`, which is not an arm.",
            f"Return the number of an arm: an integer from 0 to {ledger.arms - 1}.",
        )
    return int(got)


def choices(policy: Any, ledger: Ledger, draws: int, seed: int = 0) -> list[int]:
    """The arms that `policy(ledger, rng)` chooses, asked `draws` times about one ledger."""
    rng = np.random.default_rng(seed)

    def ask(theirs: Ledger, rng: np.random.Generator) -> list[int]:
        return [policy(theirs, rng) for _ in range(draws)]

    ask.__name__ = show(policy)
    arms = call(ask, ledger, rng)
    if arms[0] is None:
        call(policy, ledger, rng)  # which says that it returned nothing
    return [_arm(arm, ledger) for arm in arms]


def shares(policy: Any, ledger: Ledger, draws: int = 3000) -> NDArray[np.float64]:
    """How often `policy(ledger, rng)` chooses each arm, asked `draws` times about one ledger."""
    return np.bincount(choices(policy, ledger, draws), minlength=ledger.arms) / draws


def plausible(seen: ArrayLike, chances: ArrayLike, draws: int) -> bool:
    """Could `draws` independent draws with these `chances` give the shares `seen`?

    This is Bernstein's inequality, arm by arm. Chances of 0 and 1 must be met exactly.
    """
    p = np.ravel(chances).astype(float)
    miss, variance = np.abs(np.ravel(seen) - p), p * (1 - p)
    allowed = 2 * _LOG_ODDS * (variance + miss / 3) * (variance != 0)
    return bool(np.all(draws * miss**2 <= allowed))


def other_shares(ledger: Ledger, seen: ArrayLike, want: ArrayLike) -> str:
    """The evidence that a policy chose the arms with the wrong chances."""
    return (
        f"Given {show(ledger)} (round {ledger.t}), you chose {_habit(seen)}. "
        f"The right choice is {_habit(want)}."
    )


def _habit(chances: ArrayLike) -> str:
    if np.asarray(chances).max() == 1:
        return f"arm {np.argmax(chances)} every time"
    first, *rest = (f"{p:.0%}" if p == 0 or p > 0.01 else f"{p:.2%}" for p in np.ravel(chances))
    others = [f"arm {arm} in {chance}" for arm, chance in enumerate(rest, start=1)]
    return ", ".join([f"arm 0 in {first} of tries", *others])


def expect_shares(
    policy: Any,
    ledger: Ledger,
    *,
    want: ArrayLike,
    wrong: Mapping[str, Any] | None = None,
    otherwise: str = "",
    draws: int = 3000,
) -> None:
    """Require `policy` to choose the arms with chances `want`. `wrong` is as in `expect`."""
    seen = shares(policy, ledger, draws)
    if not plausible(seen, want, draws):
        named = (text for text, p in (wrong or {}).items() if plausible(seen, p, draws))
        raise Mistake(other_shares(ledger, seen, want), next(named, otherwise))
