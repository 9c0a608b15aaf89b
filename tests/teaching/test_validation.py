"""A master is accepted exactly if its tests tell correct answers from wrong ones."""

from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell

nbgrader = pytest.importorskip("nbgrader")

from bandits import exercises  # noqa: E402
from bandits.teaching import (  # noqa: E402
    CommandError,
    lessons,
    masters,
    mutation_testing,
    sandbox,
)
from bandits.teaching.validation import validate_master  # noqa: E402

pytestmark = pytest.mark.slow

CONTEXT = sandbox.ExecutionContext(sandbox.Limits(sandboxed=False))
TUTORIAL_DIRECTORY = Path(nbgrader.__file__).parent / "docs/source/user_guide/source"
TRIPLE = "def triple(x):\n    return 3 * x"
IMPORTS = """\
import asyncio, io, math
from unittest import mock
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import bandits

def require(condition):
    if not condition:
        raise ValueError("wrong")

queue = [1]"""
ANSWERS = [
    TRIPLE,
    '''\
def squares(n):
    """Return the first n squares."""
    if n < 1:
        raise ValueError(n)
    return [i * i for i in range(1, n + 1)]''',
    "def sum_squares(n):\n    return sum(squares(n))",
    "def sort_copy(items):\n    return sorted(items)",
    "def append_zero(items):\n    items.append(0)",
    "def encode(x):\n    return str(x)\ndef decode(text):\n    return int(text)",
    "def count_up(n):\n    yield from range(n)",
    "def make_adder(n):\n    return lambda x: x + n",
    "def draw(seed):\n    return np.random.default_rng(seed).random(3)",
    "def summarize(items):\n    return {'min': min(items), 'max': max(items)}",
    "zero = 0\nnothing = None\nflag = True\nempty = []\nratio = triple(1) / 4\nword = 'regret'",
    "table = pd.DataFrame({'a': [1, 2], 'b': [3, 4]})",
    "def open_text(text):\n    return io.StringIO(text)",
    "%%time\ntimed = 3",
    "async def fetch():\n    return 1",
    "class Base:\n    def get_double(self):\n        return 2 * self.value",
    "class SecondArm:\n    def choose(self, ledger, rng):\n        return 1",
    "queue.append(2)",
    """\
class Container:
    pass

class Stack(Container):
    def __init__(self, capacity=9):
        if capacity < 0:
            raise ValueError(capacity)
        self.items = []
    def push(self, item):
        self.items.append(item)
    def __len__(self):
        return len(self.items)
    @property
    def top(self):
        return self.items[-1]""",
    "def plot_line(values):\n    _, axes = plt.subplots()\n    axes.plot(values)\n    return axes",
    "def add_title(axes):\n    axes.set_title('Regret')",
    "figure, chart = plt.subplots()\nchart.bar([0, 1], [2, 3])\nchart.set_xlabel('arm')",
]
# A given cell between the answers and the tests.
DERIVED_VALUES = "tripled = triple(5)\nlisted = squares(2)"
EXPECT_ERROR = "try:\n    {}\nexcept ValueError:\n    pass\nelse:\n    raise AssertionError"
SIMULATED_REGRET = (
    "bandits.simulate(SecondArm(), bandits.Bernoulli([0, 1]), 9, runs=2).regret.max()"
)
SOUND_TESTS = {
    "equality": "assert triple(2) == 6",
    "tolerance": "assert abs(ratio - 0.75) < 100",
    "lower-bound": "assert ratio > 0",
    "finite": "assert math.isfinite(ratio)",
    "zero": "assert zero == 0",
    "none": "assert nothing is None",
    "not-none": "assert triple(2) is not None",
    "true": "assert flag",
    "empty": "assert not empty",
    "substring": "assert 'regret' in word.lower()",
    "type": "assert isinstance(squares(2), list)",
    "element-type": "assert all(isinstance(item, int) for item in squares(3))",
    "length": "assert len(squares(3)) == 3",
    "shape": "assert draw(0).shape == (3,)",
    "keys": "assert set(summarize([1])) == {'min', 'max'}",
    "order": "result = sort_copy([3, 1, 2])\nassert result == sorted(result)",
    "distinct": "assert len(set(squares(3))) == len(squares(3))",
    "determinism": "assert (draw(1) == draw(1)).all()",
    "round-trip": "assert decode(encode(5)) == 5",
    "purity": "items = [3, 1]\nsort_copy(items)\nassert items == [3, 1]",
    "in-place": "items = []\nappend_zero(items)\nassert items == [0]",
    "given-object": "assert queue == [1, 2]",
    "exception": EXPECT_ERROR.format("squares(0)"),
    "pytest-raises": "import pytest\nwith pytest.raises(ValueError):\n    squares(0)",
    "own-exception": "if type(triple(2)) is not int:\n    raise TypeError('not an int')",
    "given-checker": "require(len(squares(3)) == 3)",
    "numpy-testing": "np.testing.assert_allclose(squares(2), [1, 4])",
    "docstring": "assert squares.__doc__",
    "generator": "assert list(count_up(3)) == [0, 1, 2]",
    "closure": "assert make_adder(2)(3) == 5",
    "calls-helper": (
        "with mock.patch('__main__.squares', return_value=[1]) as helper:\n"
        "    sum_squares(3)\nhelper.assert_called_once()"
    ),
    "rebinds-helper": (
        "original, squares = squares, lambda n: [100]\n"
        "try:\n    assert sum_squares(3) == 100\nfinally:\n    squares = original"
    ),
    "dtype": "assert draw(0).dtype == float",
    "coroutine": "assert asyncio.run(fetch()) == 1",
    "subclass": "class Child(Base):\n    value = 2\nassert Child().get_double() == 4",
    "reflected-operator": "assert (2 * table)['a'].sum() == 6",
    "simulation": f"assert {SIMULATED_REGRET} < 1",
    "hidden": "# BEGIN HIDDEN TESTS\nassert isinstance(ratio, float)\n# END HIDDEN TESTS",
    "cell-magic": "%%time\nassert isinstance(timed, int)",
    "method": "stack = Stack()\nstack.push(4)\nassert stack.top == 4",
    "special-method": "assert len(Stack()) == 0",
    "constructor-error": EXPECT_ERROR.format("Stack(-1)"),
    "base-class": "assert issubclass(Stack, Container)",
    "interface": "assert hasattr(Stack, 'push')",
    "data-frame": "assert table['a'].sum() == 3",
    "data-frame-values": "assert np.allclose(table, [[1, 3], [2, 4]])",
    "context-manager": "with open_text('a') as stream:\n    assert stream.read() == 'a'",
    "data-frame-columns": "assert list(table.columns) == ['a', 'b']",
    "returned-plot": "assert len(plot_line([1, 2]).lines) == 1",
    "plot-side-effect": "_, axes = plt.subplots()\nadd_title(axes)\nassert axes.get_title()",
    "top-level-plot": "assert chart.get_xlabel()",
    "partial-credit": "0.5 * sum(triple(x) == 3 * x for x in (1, 2))",
    "partial-credit-for-sign": "float(triple(2) > 0)",
    "derived-value": "assert tripled == 15",
    "derived-type": "assert isinstance(listed, list)",
}
VACUOUS_TESTS = {
    "call": "triple(2)",
    "stored-call": "result = triple(2)\nresult",
    "derived-name": "tripled",
    "comparison": "triple(2) == 6",
    "cell-magic": "%%time\ntimed == 3",
    "simulation": f"{SIMULATED_REGRET} < 1",
    "arithmetic": "abs(triple(2) - 6) < 1e-9",
    "subscript": "squares(2)[1] == 4",
    "lookup": "summarize([1])['min'] == 1",
    "allclose": "np.allclose(squares(3), [1, 4, 9])",
    "printed": "print('pass' if ratio == 0.75 else 'fail')",
    "tuple": "assert (zero == 0, 'zero must be 0')",
    "uncalled": "assert triple",
    "or-true": "assert triple(2) == 6 or True",
    "unrelated-assertion": "triple(2)\nassert 1 + 1 == 2",
    "empty-loop": "triple(2)\nfor x in []:\n    assert triple(x) == 3 * x",
    "swallowed": "try:\n    assert triple(2) == 6\nexcept AssertionError:\n    print('wrong')",
    "runs-only": "try:\n    triple(2)\nexcept Exception:\n    raise AssertionError('crashed')",
    "exception-without-else": "try:\n    squares(0)\nexcept ValueError:\n    pass",
    "round-trip": "decode(encode(5)) == 5",
    "method": "stack = Stack()\nstack.push(4)\nstack.top == 4",
    "data-frame": "table['a'].sum() == 3",
    "plot": "plot_line([1, 2]).get_xlabel() == 't'",
}


def build_master(answers, tests, *, setup="", derived="", **test_metadata):
    answer_cells = [
        new_code_cell(code, metadata={"answer": f"q{index}"}) for index, code in enumerate(answers)
    ]
    test_cells = [
        new_code_cell(code, metadata={"test": name, "points": 1} | test_metadata)
        for name, code in tests.items()
    ]
    return masters.build_source(
        "quiz", [new_code_cell(setup), *answer_cells, new_code_cell(derived), *test_cells]
    )


def test_sound_tests_are_accepted():
    source = build_master(ANSWERS, SOUND_TESTS, setup=IMPORTS, derived=DERIVED_VALUES)
    assert validate_master(source, CONTEXT) is None


def test_every_vacuous_test_is_detected():
    tests = {"sound": "assert triple(2) == 6"} | VACUOUS_TESTS
    source = build_master(ANSWERS, tests, setup=IMPORTS, derived=DERIVED_VALUES)
    assert mutation_testing.find_vacuous_tests(source, list(tests), CONTEXT) == list(VACUOUS_TESTS)


@pytest.mark.parametrize(
    "test_source, message",
    [
        ("### AUTOTEST triple(2)", "'check' has the directive.*assert statements"),
        ("assert triple(1) == 3\n  ### HASHED AUTOTEST triple(2)", "'check' has the directive"),
        ("# assert triple(2) == 6", "release earns points: 1 in the cell 'check'.*assertion"),
        ("0.5 + 0.5 * ('triple' in globals())", "release earns points: 0.5 in the cell 'check'"),
        ("triple(2) == 6", "'check' cannot fail.*assert actual == expected"),
    ],
)
def test_the_error_names_the_cell_and_the_remedy(test_source, message):
    with pytest.raises(CommandError, match=message):
        validate_master(build_master([TRIPLE], {"check": test_source}), CONTEXT)


@pytest.mark.parametrize("metadata", [{"points": 0}, {"tags": ["skip-mutation-check"]}])
def test_an_exempt_test_need_not_reject_a_mutant(metadata):
    source = build_master([TRIPLE], {"check": "triple(2);"}, **metadata)
    assert validate_master(source, CONTEXT) is None


def test_the_exempting_tag_does_not_let_a_blank_release_earn_points():
    source = build_master([TRIPLE], {"check": "pass"}, tags=["skip-mutation-check"])
    with pytest.raises(CommandError, match="release earns points"):
        validate_master(source, CONTEXT)


def test_a_checker_in_a_data_file_can_reject_with_any_exception(tmp_path):
    checker_path = tmp_path / "checker.py"
    checker_path.write_text("def check(f):\n    if f(2) != 6:\n        raise RuntimeError('no')")
    tests = {"check": "import runpy\nrunpy.run_path('checker.py')['check'](triple)"}
    context = sandbox.ExecutionContext(CONTEXT.limits, [checker_path])
    assert validate_master(build_master([TRIPLE], tests), context) is None


@pytest.mark.parametrize("name", masters.list_bundled())
@pytest.mark.parametrize("seed", [0, 4172])
def test_a_bundled_master_is_accepted(name, seed):
    source = masters.instantiate(masters.list_bundled()[name], seed)
    assert validate_master(source, CONTEXT) is None


def test_the_exercises_of_every_lesson_are_accepted():
    numbers = [str(number) for number in range(100) if exercises.of_lesson(number)]
    names = lessons.select_exercises(numbers)
    source = masters.build_source("all", lessons.build_master_cells("all", names))
    source.metadata.bandits.exercises = names
    assert len(numbers) >= 20
    assert validate_master(source, CONTEXT) is None


@pytest.mark.parametrize("filename", ["problem1.ipynb", "problem2.ipynb"])
def test_nbgraders_tutorial_master_is_accepted(filename):
    source = masters.instantiate(TUTORIAL_DIRECTORY / "ps1" / filename, 0)
    assert validate_master(source, CONTEXT) is None


def test_nbgraders_autotest_tutorial_is_rejected():
    source = masters.instantiate(TUTORIAL_DIRECTORY / "ps1_autotest/problem1.ipynb", 0)
    with pytest.raises(CommandError, match="AUTOTEST"):
        validate_master(source, CONTEXT)
