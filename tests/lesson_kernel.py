"""A pytest plugin that runs each lesson once, for both nbval and the lesson's own tests.

When a run selects a notebook and tests that use its variables, those tests move into the kernel in
which nbval has just run that notebook. They appear as its last item, `lesson_tests`.
"""

import re
from collections import defaultdict

import pytest

# Runs in the kernel. The `lesson` fixture finds the variables there with `get_ipython()`.
RUN_PYTEST = """
assert __import__("pytest").main({arguments!r}) == 0, "pytest's exit status is not 0"
"""
OPTIONS = [
    "--disable-plugin-autoload",
    "--override-ini=addopts=--import-mode=importlib",
    "--capture=sys",
    "--quiet",
    "-Wignore::pytest.PytestConfigWarning",  # about the options of the plugins that are left out
    "-pno:cacheprovider",
    "-pno:faulthandler",
]


class LessonTests(pytest.Item):
    """Runs `tests`, which are pytest items, in the kernel of the notebook that is its parent."""

    def __init__(self, *, tests, **options):
        super().__init__(**options)
        self.node_ids = [f"{self.config.rootpath}/{test.nodeid}" for test in tests]

    def runtest(self):
        lines = []
        reply = self.parent.kernel.kc.execute_interactive(
            RUN_PYTEST.format(arguments=[*OPTIONS, *self.node_ids]),
            output_hook=lambda message: lines.append(message["content"].get("text", "")),
            allow_stdin=False,
        )["content"]
        if reply["status"] != "ok":
            pytest.fail("".join([*lines, reply.get("evalue", "")]), pytrace=False)
        print(*lines, sep="")  # the count of passed and skipped tests, which `-rP` shows

    def reportinfo(self):
        return self.path, None, f"the tests of {self.path.stem}"


def get_lesson_number(item):
    """The lesson whose variables a test uses: its parameter `number`, or else its file's."""
    if "lesson" in getattr(item, "fixturenames", ()) and item.path.parent.name == "lessons":
        parameters = getattr(getattr(item, "callspec", None), "params", {})
        return parameters.get("number") or re.search(r"\d\d", item.path.name)[0]
    return None


@pytest.hookimpl(trylast=True)  # after -k and -m have deselected tests
def pytest_collection_modifyitems(items):
    selected_cells = defaultdict(list)
    tests_by_lesson = defaultdict(list)
    for item in items:
        if item.path.suffix == ".ipynb":
            selected_cells[item.parent].append(item)
        elif number := get_lesson_number(item):
            tests_by_lesson[number].append(item)

    for notebook, cells in selected_cells.items():
        cell_count = sum(cell.cell_type == "code" for cell in notebook.nb.cells)
        tests = tests_by_lesson[notebook.path.name[:2]]
        if tests and len(cells) == cell_count:
            lesson_tests = LessonTests.from_parent(notebook, name="lesson_tests", tests=tests)
            items.insert(items.index(cells[-1]) + 1, lesson_tests)
            for test in tests:
                items.remove(test)
