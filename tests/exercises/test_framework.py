import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bandits
from bandits import exercises
from bandits.exercises.judging import Mistake, call, choice, close, ledger_of, plausible
from bandits.exercises.kinds import Code, Number


def verdict(name, answer):
    return exercises.find(name).verdict(answer)


def number(answer, **options):
    return Number(name="x", answer=answer, wrong={}, hints=[], explanation="", **options)


def test_an_exception_is_shown_at_the_learners_line_with_its_input_and_no_path():
    def regret_so_far(means, pulled):
        return np.cumsum(means, axis=3)

    text = repr(verdict("regret_so_far", regret_so_far))
    assert "`regret_so_far([50, 80, 70], [0, 1, 2, 0])` raised AxisError" in text
    assert "in regret_so_far:  return np.cumsum(means, axis=3)" in text
    assert ".py" not in text and text.count("line ") == 1


def recurse(means, pulled):
    return recurse(means, pulled)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda means, pulled: None, "`return` missing"),
        (lambda means, pulled: means.sort(), "changed its input"),
        (lambda means: 0, "Keep the stub's names and arguments"),
        (lambda means, pulled: sys.exit(), "SystemExit"),
        (lambda means, pulled: (m for m in means), "<genexpr>"),
        (lambda means, pulled: [[1], [2, 3]], "should give"),
        (lambda means, pulled: ["30", "30", "40", "70"], "should give"),
        (lambda means, pulled: [1, 2, 3, 4], 'exercises.hint("regret_so_far")'),
        (lambda means, pulled: eval("undefined_name"), "run the cells above"),
        (recurse, "RecursionError"),
        ([30, 30], "no brackets"),
    ],
)
def test_a_broken_answer_is_explained_and_never_raised(answer, words):
    text = repr(verdict("regret_so_far", answer))
    assert words in text and len(text) < 500


def test_a_policy_may_not_write_in_the_ledger():
    def policy(ledger, rng):
        ledger.counts[0] += 1
        return 0

    ledger = ledger_of([1, 2], [0.5, 0.25])
    with pytest.raises(Mistake, match="changed its input"):
        call(policy, ledger, None)
    assert list(ledger.counts) == [1, 2]


@pytest.mark.parametrize("arm", [-1, 2, 1.0, True, "0", [0], np.array([0, 1])])
def test_only_an_arm_is_a_choice(arm):
    with pytest.raises(Mistake, match="integer from 0 to 1"):
        choice(lambda ledger, rng: arm, bandits.Ledger(2), None)


@pytest.mark.slow
def test_an_endless_loop_can_be_interrupted_and_its_printing_is_cut_short():
    script = """
import _thread
from bandits import exercises

def regret_so_far(means, pulled):
    turns = 0
    while True:
        print("again")
        turns += 1
        if turns == 100_000:
            _thread.interrupt_main()

import signal; signal.signal(signal.SIGINT, signal.default_int_handler)
exercises.check("regret_so_far", regret_so_far)
print([name for name in __import__("sys").modules if ".lessons." in name])
"""
    run = subprocess.run([sys.executable, "-X", "utf8", "-c", script], capture_output=True)
    out = run.stdout.decode()
    assert "Interrupted" in out and "in regret_so_far" in out and len(out) < 2500
    assert "['bandits.exercises.lessons.lesson01']" in out  # no other lesson was loaded


def test_learners_text_stays_text():
    def shout(means, pulled):
        raise ValueError("<script>`<b>`")

    page = verdict("regret_so_far", shout)._repr_html_()
    assert "<script>" not in page and "<b>" not in page and "&lt;script&gt;" in page


def test_a_planted_bug_shows_its_symptom_but_not_its_cause():
    exercise, namespace = exercises.find("arm_averages"), {}
    exec(exercise.stub(), namespace)
    text = repr(exercise.verdict(namespace["arm_averages"]))
    assert "gave `[80, 30]`, and should give `[80, 60]`" in text and "own count" not in text


def test_hints_come_one_more_at_a_time(capsys, monkeypatch):
    monkeypatch.setitem(exercises._hints_given, "regret_so_far", 0)
    counts = []
    for _ in range(3):
        exercises.hint("regret_so_far")
        counts.append(capsys.readouterr().out.count("**Hint"))
    assert counts == [1, 2, 2]
    exercises.solution("regret_so_far")
    assert "def regret_so_far(means, pulled):" in capsys.readouterr().out


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'regret_so_far'"):
        exercises.hint("regret_sofar")


class Counter:
    def __init__(
        self,
        start: int = 0,
    ) -> None:
        # where it starts
        self.seen: list[int] = [start]

    def last(self) -> int:
        """The last."""
        return self.seen[-1]


def test_stub_and_solution_come_from_one_source_without_annotations():
    exercise = Code(Counter, print, hints=[], explanation="")
    head = "class Counter:\n    def __init__(self, start=0):\n"
    last = '\n    def last(self):\n        """The last."""\n'
    blank = (
        "        # Your code here, in place of the next line.\n        raise NotImplementedError"
    )
    start = "        # where it starts\n        self.seen = [start]\n"
    assert exercise.solved() == f"{head}{start}{last}        return self.seen[-1]"
    assert exercise.stub() == f"{head}{blank}\n{last}{blank}"


@given(st.floats(1e-6, 1e6), st.integers(2, 8), st.sampled_from([1, -1]))
def test_a_float_may_be_rounded_but_not_a_tenth_out(size, figures, sign):
    exercise = number(sign * size)
    assert exercise.verdict(float(f"{sign * size:.{figures}g}")).status == "correct"
    assert exercise.verdict(sign * size * 1.1).status == "wrong"


@pytest.mark.parametrize("answer", [737, "738", [738], np.nan, np.inf, 10**400, 738j, print])
def test_a_whole_number_must_be_exact(answer):
    assert number(738).verdict(answer).status == "wrong"
    assert number(738).verdict(np.array(738.0)).status == "correct"


@given(st.integers(0, 2**32), st.integers(2, 10), st.integers(1, 5000))
def test_true_frequencies_are_plausible(seed, arms, draws):
    rng = np.random.default_rng(seed)
    chances = rng.dirichlet(np.ones(arms))
    assert plausible(rng.multinomial(draws, chances) / draws, chances, draws)


@given(st.floats(0, 0.93))
def test_a_share_seven_points_out_is_noticed(p):
    assert not plausible([p + 0.07], [p], 3000)


@given(st.lists(st.tuples(st.integers(1, 20), st.floats(-100, 100)), min_size=2, max_size=5))
def test_a_ledger_is_built_to_order(rows):
    counts, means = zip(*rows, strict=True)
    ledger = ledger_of(counts, means)
    assert close(ledger.counts, counts) and close(ledger.means, means)
    assert ledger.t == sum(counts) + 1
