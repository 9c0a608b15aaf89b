"""The helpers that an assignment's tests are written with."""

import traceback

import numpy as np
import pandas as pd
import pytest

import bandits
from bandits.teaching.testing import expect, expect_shares, expect_value, ledger_with, report_case


def mean(scores):
    return sum(scores) / len(scores)


def choose_best_arm(ledger, rng, arms):
    return max(arms, key=ledger.means.__getitem__)


def capture_failure(error_type, helper, *args, **options):
    with pytest.raises(error_type) as caught:
        helper(*args, hint="A hint.", **options)
    assert caught.type is error_type
    return "".join(traceback.format_exception_only(caught.value))


def test_a_wrong_value_shows_the_input_and_the_hint():
    text = capture_failure(AssertionError, expect, mean, [1, 2], gives=2)
    assert "`mean([1, 2])` gave `1.5`, and should give `2`. A hint." in text


def test_the_students_own_error_shows_them_too():
    text = capture_failure(ZeroDivisionError, expect, mean, [], gives=0)
    assert "`mean([])`, which should give 0. A hint." in text
    text = capture_failure(
        ValueError, expect_shares, choose_best_arm, ledger_with([1, 2], [1, 1]), [], shares=[1, 0]
    )
    assert "counts [1, 2] and means [1, 0.5], rng, [])`. A hint." in text


def test_wrong_shares_show_every_argument():
    ledger = ledger_with([1, 2], [1, 1])
    text = capture_failure(
        AssertionError, expect_shares, choose_best_arm, ledger, [1], shares=[0.5, 0.5]
    )
    assert "means [1, 0.5]" in text and "arguments were [1]. A hint." in text


def write_to_ledger(ledger, rng):
    ledger.means[0] += 1
    ledger.means[0] -= 1
    return 0


def set_round(ledger, rng):
    ledger.t += 1
    return 0


@pytest.mark.parametrize(
    "policy, error_type", [(write_to_ledger, ValueError), (set_round, AttributeError)]
)
def test_a_policy_that_writes_to_its_ledger_raises_as_in_simulate(policy, error_type):
    with pytest.raises(error_type) as caught:
        bandits.simulate(policy, bandits.Bernoulli([0.4, 0.5]), 5, 1)
    message = str(caught.value)
    ledger = ledger_with([1, 2], [1, 1])
    assert message in capture_failure(error_type, expect_shares, policy, ledger, shares=[1, 0])
    assert message in capture_failure(error_type, expect, policy, ledger, None, gives=0)


def test_report_case_adds_the_input_to_an_error():
    with pytest.raises(ZeroDivisionError) as caught, report_case("no scores", "A hint."):
        mean([])
    assert caught.value.__notes__ == ["This came from no scores. A hint."]


def test_an_argument_may_not_be_changed():
    assert "changed its input" in capture_failure(AssertionError, expect, list.pop, [1, 2], gives=2)


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series])
@pytest.mark.parametrize("expected", [(1, 2), [1, 2], np.array([1, 2])])
def test_numbers_may_come_in_any_sequence(container, expected):
    expect_value("x", container([1, 2]), expected)
    assert "but should be" in capture_failure(
        AssertionError, expect_value, "x", container([1, 3]), expected
    )


def test_the_tolerance_is_absolute():
    expect_value("x", 1000.09, 1000, within=0.1)
    capture_failure(AssertionError, expect_value, "x", 1000.2, 1000, within=0.1)
