"""Helpers for an assignment's test cells: the lessons' checks, as assertions.

Each failure shows the input that caused it, and then the hint.
"""

import contextlib
import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from bandits.exercises import judging
from bandits.exercises.cases import track_case
from bandits.exercises.judging import close, show
from bandits.ledger import Ledger, read_only

_RELATIVE_TOLERANCE = 1e-9


@contextlib.contextmanager
def report_case(case: str, hint: str = "") -> Iterator[None]:
    """Show `case`, a description of the input, if the block raises or the grader terminates it."""
    __tracebackhide__ = True  # so that Jupyter's traceback goes from the test to the answer
    description = f"{case}. {hint}".strip()
    try:
        with track_case(lambda: description):
            yield
    except judging.Mistake as mistake:
        raise AssertionError(str(mistake)) from None
    except (Exception, SystemExit) as error:
        error.__notes__ = [f"This came from {description}"]
        raise


def expect(
    function: Callable[..., Any], *arguments: Any, gives: Any, within: float = 1e-6, hint: str = ""
) -> None:
    """`function(*arguments)` must return `gives`, and must not modify its arguments."""
    __tracebackhide__ = True
    case = f"{judging.written(function, *arguments)}, which should give {show(gives)}"
    with report_case(case, hint):
        judging.expect(
            _protect_ledgers(function),
            *arguments,
            want=gives,
            otherwise=hint,
            tolerance=within,
            relative=_RELATIVE_TOLERANCE,
        )


def expect_value(what: str, value: Any, right: Any, within: float = 1e-6, hint: str = "") -> None:
    """`value` must be `right`: a number, or numbers in a list, a tuple or an array."""
    __tracebackhide__ = True
    if not close(value, right, within, _RELATIVE_TOLERANCE):
        raise AssertionError(
            f"{what} is {show(value)}, but should be {show(right)}. {hint}".strip()
        )


def expect_shares(
    policy: Callable[..., Any], ledger: Ledger, *more: Any, shares: Sequence[float], hint: str = ""
) -> None:
    """`policy(ledger, rng, *more)` must pull each arm with the probabilities `shares`.

    Only its frequencies are compared, so it may draw random numbers in any way. As in `simulate`,
    the ledger is read-only.
    """
    __tracebackhide__ = True
    ledger_view = read_only(copy.deepcopy(ledger))

    def choose_arm(_: Ledger, rng: np.random.Generator) -> Any:
        return policy(ledger_view, rng, *map(copy.copy, more))

    choose_arm.__name__ = show(policy)
    case = judging.written(policy, ledger, np.random.default_rng(0), *more)
    advice = f"The other arguments were {show(list(more))[1:-1]}. {hint}".strip() if more else hint
    draw_count = 200 if max(shares) == 1 else 3000
    with report_case(case, hint):
        judging.expect_shares(choose_arm, ledger, want=shares, otherwise=advice, draws=draw_count)


def ledger_with(counts: Any, totals: Any) -> Ledger:
    """Return a ledger whose arms have these pull counts and reward totals."""
    return judging.ledger_of(counts, np.divide(totals, np.maximum(counts, 1)))


def _protect_ledgers(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `function` so that it gets read-only ledgers, as in `simulate`."""

    def call_function(*arguments: Any) -> Any:
        __tracebackhide__ = True
        return function(
            *(read_only(value) if type(value) is Ledger else value for value in arguments)
        )

    call_function.__name__ = show(function)
    return call_function
