"""Judging an answer as a whole: compare it with the solution on many seeded, varied inputs.

The teaching examples come first, and then the generated inputs, smallest first. The first to fail
is reported. A mistake is named only if the answer behaves like it on every one of the inputs.
"""

import copy
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bandits.choice import tie_bar
from bandits.exercises import judging, source
from bandits.exercises.cases import track_case
from bandits.exercises.judging import Mistake, call, close, ledger_of, plausible, show, written
from bandits.ledger import Ledger

Function = Callable[..., Any]
Variant = Function | tuple[str, str]  # a function, or (text in the solution, its replacement)
Inputs = Callable[[np.random.Generator, int], Any]
SIZES = 8
USE_RNG = (
    "Take every random number from the `rng` that you are handed, not from `np.random` "
    "or `random`. Otherwise a seed cannot repeat an experiment."
)


@functools.lru_cache(maxsize=4)
def _generated(inputs: Inputs, count: int) -> list[Any]:
    """`count` inputs with sizes from 1 to SIZES, less the repeats and those declined with None."""
    rng = np.random.default_rng(0)
    made = (inputs(rng, 1 + i * SIZES // count) for i in range(count))
    cases = {show(case): case for case in made if case is not None}
    return [cases[text] for text in sorted(cases, key=len)]


def _function(variant: Variant, solution: Function) -> Function:
    return source.edited(solution, *variant) if isinstance(variant, tuple) else variant


def _outcome(function: Function, *args: Any) -> Any:
    """What the call returns, or else the exception that it raises."""
    try:
        return function(*args)
    except NotImplementedError:
        raise
    except Exception as error:
        return error


def _named(mistakes: Mapping[str, Variant] | None, fits: Callable[[Variant], bool]) -> str:
    """The advice for the mistake that fits, if just one does."""
    named = [advice for advice, mistake in (mistakes or {}).items() if fits(mistake)]
    return named[0] if len(named) == 1 else ""


def _breaks_down(outcome: Any) -> bool:
    """Python raises where NumPy gives NaN or infinity, and the mistake behind both is the same."""
    if isinstance(outcome, Exception):
        return isinstance(outcome, ArithmeticError | ValueError)
    return _outcome(lambda: bool(np.isfinite(outcome).all())) is False


def _alike(got: Any, other: Any, *tolerances: Any) -> bool:
    if isinstance(got, Exception) or isinstance(other, Exception):
        return type(got) is type(other) or (_breaks_down(got) and _breaks_down(other))
    return close(got, other, *tolerances)


def _shape_advice(got: Any, want: Any) -> str:
    if isinstance(got, tuple | list) and isinstance(want, tuple) and len(got) == len(want):
        return max((_shape_advice(*p) for p in zip(got, want, strict=True)), default="")
    if _outcome(lambda: np.shape(got) != np.shape(want)) is True and close(
        np.ravel(got), np.ravel(want)
    ):
        return f"You have the right numbers in the shape {np.shape(got)}, not {np.shape(want)}."
    return ""


def compare_values(
    answer: Function,
    solution: Function,
    *,
    examples: Sequence[tuple[Any, ...]],
    inputs: Inputs,
    mistakes: Mapping[str, Variant] | None = None,
    also_right: Sequence[Variant] = (),
    explain: Callable[..., str] | None = None,
    special: Callable[..., bool] = lambda *_: False,
    count: int = 160,
    tolerance: float = 1e-6,
    relative: float | None = None,
    arrays: bool = True,
    through: Function | None = None,
    describe: Callable[..., str] | None = None,
) -> None:
    """Require `answer` to give what `solution` gives, or what one of `also_right` gives.

    `inputs(rng, size)` makes a tuple of arguments, and `mistakes` maps advice to the code that
    earns it. Where no mistake fits, `explain(*args)` may say something about the right answer.
    `special(*args)` marks a case that needs its own rule, such as an empty list. Those come last,
    so that forgetting one does not hide a mistake in the ordinary cases.

    With `arrays`, an answer may take all of its lists as arrays instead. For a class or the like,
    `through(code, *args)` gives the value to compare, and `describe(*args)` says what it is.
    """
    cases = sorted([*examples, *_generated(inputs, count)], key=lambda case: special(*case))
    ordinary = sum(not special(*case) for case in cases)

    def describe_case(i: int) -> str:
        return describe(*cases[i]) if describe else written(answer, *cases[i])

    def run(function: Function, i: int, as_arrays: bool = False) -> Any:
        args = [np.array(a) if as_arrays and isinstance(a, list) else a for a in cases[i]]
        if through:
            with track_case(lambda: describe_case(i)):
                return _outcome(through, function, *copy.deepcopy(args))
        return _outcome(call, function, *args)

    answered = functools.cache(functools.partial(run, answer))

    def first_difference(variant: Variant, as_arrays: bool, same: Function = close) -> int:
        other = _function(variant, solution)
        for i in range(len(cases)):
            if not same(answered(i, as_arrays), run(other, i), tolerance, relative):
                return i
        return len(cases)

    failures = []
    has_lists = any(isinstance(arg, list) for arg in cases[0])
    for as_arrays in [False, True] if arrays and has_lists else [False]:
        for right in solution, *also_right:
            if (i := first_difference(right, as_arrays)) == len(cases):
                return
            failures.append((i, right, as_arrays))
        if any(isinstance(answered(i, form), ArithmeticError) for i, _, form in failures):
            break  # arrays would only hide a division by zero

    def merit(failure: tuple[int, Variant, bool]) -> tuple[int, bool]:
        return failure[0], not isinstance(answered(failure[0], failure[2]), Exception)

    i, right, as_arrays = max(failures, key=merit)  # the reading of the task that got furthest
    got, want = answered(i, as_arrays), run(_function(right, solution), i)
    if isinstance(got, Mistake):
        raise got
    enough = ordinary if i < ordinary else len(cases)
    advice = _named(mistakes, lambda m: first_difference(m, as_arrays, _alike) >= enough)
    what = describe_case(i)
    if isinstance(got, Exception):
        if advice:
            raise Mistake(f"{what} raised {type(got).__name__}: {got}", advice)
        got.__notes__ = [f"{what} raised"]
        raise got
    advice = advice or _shape_advice(got, want)
    advice = advice or (explain(*cases[i]) if explain else "")
    raise Mistake(judging.other_value(what, got, want), advice)


def compare_choices(
    answer: Function,
    chances: Callable[[Ledger], ArrayLike],
    *,
    examples: Sequence[Ledger],
    inputs: Inputs,
    mistakes: Mapping[str, Variant] | None = None,
    explain: Callable[[Ledger], str] | None = None,
    count: int = 160,
    draws: int = 4000,
) -> None:
    """Require the policy `answer(ledger, rng)` to pull each arm as often as `chances(ledger)` says.

    `inputs(rng, size)` makes a ledger, and the mistakes are variants of `chances`. Where the choice
    is random, an example gets `draws` tries and a generated ledger a tenth as many.
    """
    ledgers = [*examples, *_generated(inputs, count)]

    @functools.cache
    def tries(i: int) -> tuple[NDArray[np.float64], int]:
        ledger = ledgers[i]
        most = 100 if np.asarray(chances(ledger)).max() == 1 else draws
        n = most if i < len(examples) else most // 10
        arms = judging.choices(answer, ledger, n, seed=i)
        if judging.choices(answer, ledger, min(n // 5, 40), seed=i) != arms[: min(n // 5, 40)]:
            raise Mistake(
                f"Given {show(ledger)} twice, and `rng` in the same state, you chose differently.",
                USE_RNG,
            )
        return np.bincount(arms, minlength=ledger.arms) / n, n

    def differs(variant: Variant, i: int) -> bool:
        seen, n = tries(i)
        return not plausible(seen, _function(variant, chances)(ledgers[i]), n)

    def fits(variant: Variant) -> bool:
        return _outcome(any, (differs(variant, i) for i in range(len(ledgers)))) is False

    for i, ledger in enumerate(ledgers):
        if differs(chances, i):
            evidence = judging.other_shares(ledger, tries(i)[0], chances(ledger))
            raise Mistake(evidence, _named(mistakes, fits) or (explain(ledger) if explain else ""))


def leaders(values: ArrayLike) -> NDArray[np.float64]:
    """The chance that `bandits.argmax` picks each position."""
    scores = np.asarray(values, dtype=float)
    tied = scores >= tie_bar(scores.max())
    return np.asarray(tied / tied.sum())


def first_leader(values: ArrayLike) -> NDArray[np.float64]:
    """The chance that `np.argmax` picks each position."""
    return np.asarray(np.arange(np.size(values)) == np.argmax(values), dtype=float)


def numbers(rng: np.random.Generator, low: float, high: float, shape: Any = None) -> Any:
    """A number, or lists of this shape, from `low` to `high`, that print briefly and exactly.

    They are whole in a range of 10 or more, and otherwise have two decimals.
    """
    if high - low >= 10:
        return np.asarray(rng.integers(int(low), int(high) + 1, shape)).tolist()
    return np.round(rng.uniform(low, high, shape), 2).tolist()


def arms_for(rng: np.random.Generator, size: int) -> int:
    """A number of arms that suits an input of this size: from 2 to 6."""
    return int(rng.integers(2, 3 + size // 2))


def pulls(rng: np.random.Generator, arms: int, rounds: int) -> list[int]:
    """The arm pulled in each round."""
    return [int(arm) for arm in rng.integers(arms, size=rounds)]


def any_ledger(
    rng: np.random.Generator, size: int, low: float, high: float, fewest: int = 0
) -> Ledger:
    """A ledger with means from `low` to `high`, at least `fewest` pulls an arm, and a few ties."""
    arms = arms_for(rng, size)
    means = numbers(rng, low, high, arms)
    if rng.random() < 0.1:
        means[rng.integers(arms)] = max(means)
    return ledger_of(rng.integers(fewest, fewest + 2 + size**2, arms), means)
