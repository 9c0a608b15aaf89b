"""The lessons' own exercises as an assignment, and the class tournament."""

import csv
import json
import re
import runpy

import jupytext
import numpy as np
import pytest
from nbformat.v4 import new_code_cell

import bandits
from bandits import exercises, resources
from bandits.cli import main as cli
from bandits.teaching import leaderboard, lessons, masters, parsing, sandbox

pytest.importorskip("nbgrader")

from tests.teaching.notebooks import get_error_text, grade_cells  # noqa: E402

pytestmark = pytest.mark.slow

SANDBOX_OPTIONS = ["--no-sandbox"] if sandbox.find_unavailable_reason() else []


def build_lesson(number, *solved):
    (path,) = resources.folder("notebooks").glob(f"{number:02}_*.py")
    notebook = jupytext.read(path)
    for exercise in map(exercises.find, solved):
        (cell,) = (
            c
            for c in notebook.cells
            if f'check("{exercise.name}"' in c.source and c.cell_type == "code"
        )
        cell.source = cell.source.replace(exercise.stub(), exercise.solved())
    return notebook


def save_notebook(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    jupytext.write(notebook, path)


def read_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize("number", exercises.lesson_numbers())
def test_every_lessons_answers_are_selected_and_its_experiments_omitted(number):
    names = lessons.select_exercises([str(number)])
    submitted_cells = parsing.parse_submission(
        json.dumps(build_lesson(number, *names)).encode(), "any"
    )
    selected = lessons.select_required_cells(lessons.extract_answers(submitted_cells, names), names)
    assert sorted(cell.name for cell in selected if cell.name) == sorted(names)
    assert not any(
        "display." in cell.source or "bandits.compare(" in cell.source for cell in selected
    )


def test_submitted_lessons_are_graded_by_the_checks(tmp_path):
    course = ["--course", str(tmp_path / "course")]
    submissions = tmp_path / "submissions"
    assert cli.main(["assign", "week", "--exercises", "04", "regret_so_far", *course]) == 0
    release = tmp_path / "course/release/week/week.ipynb"
    assert exercises.find("star_ucb").solved() not in json.dumps(jupytext.read(release))
    names = lessons.select_exercises(["04"])
    work = build_lesson(4, *names)
    (cell,) = (c for c in work.cells if c.source.startswith("total_on_night_40 ="))
    cell.source = "total_on_night_40 = 70 + bias(40, 4)"
    work.cells.append(new_code_cell("def bias(t, n):\n    return 20 * math.sqrt(math.log(t) / n)"))
    work.cells.append(new_code_cell("while True: pass"))
    save_notebook(submissions / "ada/04.ipynb", work)
    save_notebook(submissions / "ada/01.py", build_lesson(1, "regret_so_far"))
    save_notebook(submissions / "bob/04.ipynb", build_lesson(4, "star_ucb"))
    save_notebook(submissions / "cy/week.ipynb", jupytext.read(release))
    save_notebook(submissions / "di/05.ipynb", build_lesson(5))
    assert cli.main(["grade", "week", str(submissions), *course, *SANDBOX_OPTIONS]) == 0
    rows = read_sheet(tmp_path / "course/week-grades.csv")
    assert [row["total"] for row in rows.values()] == [str(len(names) + 1), "1", "0", ""]
    assert [row["status"] for row in rows.values()] == ["graded"] * 3 + ["could not be graded"]
    page = (tmp_path / "course/feedback/bob/week/week.html").read_text(encoding="utf-8")
    assert "A bug to find" in page and "verdict.status" not in page


def test_the_combined_files_follow_a_merge_and_a_new_exercise(tmp_path):
    course = ["--course", str(tmp_path / "course")]
    assign = ["assign", "week", *course, "--force", "--exercises", "star_ucb", "regret_so_far"]

    def run_command(command, *arguments):
        assert cli.main([command, "week", *arguments, *course, "--no-sandbox"]) == 0
        return read_sheet(tmp_path / "course/week-grades.csv")["ada"]["total"]

    assert cli.main(assign) == 0
    save_notebook(tmp_path / "in/ada.ipynb", build_lesson(4, "star_ucb", NUMBER))
    save_notebook(tmp_path / "in/feast.ipynb", build_lesson(1, "regret_so_far"))
    assert run_command("grade", str(tmp_path / "in")) == "1"
    assert run_command("versions", "feast", "--merge-into", "ada") == "2"
    assert cli.main([*assign, NUMBER]) == 0
    assert run_command("grade") == "3"
    assert run_command("versions", "--undo") == "2"


def grade_lesson_cells(name, sources, seconds=10):
    """Extract the answers twice, as happens when a student's files are graded together."""
    source = masters.build_source("week", lessons.build_master_cells("week", [name]))
    source.metadata.bandits["exercises"] = [name]
    submitted_cells = [parsing.StudentCell(True, code) for code in sources]
    return grade_cells(source, lessons.extract_answers(submitted_cells, [name]), seconds)


NUMBER = "total_on_night_40"
VALUE = exercises.find(NUMBER).answer
CHECK = f'exercises.check("{NUMBER}", {NUMBER})'
CORRECT_LESSONS = {
    "rebinding": [f"total = {VALUE}", f"total = round(total, 1)\n{NUMBER} = total\n{CHECK}"],
    "conditional rebinding": [
        "total = 1",
        f"if total is None: total = 0\n{NUMBER} = total * {VALUE}",
    ],
    "alias": ["parts = []", f"alias = parts\nalias += [{VALUE}]", f"{NUMBER} = sum(parts)"],
    "call": [
        f"def compute():\n    global total\n    total = {VALUE}",
        "compute()",
        f"{NUMBER} = total",
    ],
    "global seed": [
        "np.random.seed(0)",
        f"{NUMBER} = {VALUE} * (np.random.randint(10**6) == 985772)",
    ],
    "file": [f"np.savetxt('total.txt', [{VALUE}])", f"{NUMBER} = np.loadtxt('total.txt')"],
    "multi-line check": [f'exercises.check(\n    "{NUMBER}",\n    {VALUE},\n)  # é'],
    "semicolon": [f"%time é = {VALUE}\né = é; exercises.check('{NUMBER}', é);"],
    "IPython syntax": [f"v = %time {VALUE}\nmath.log?\nexercises.check('{NUMBER}', v)"],
    "overwritten in the same cell": [f"{NUMBER} = {VALUE}\n{CHECK}\n{NUMBER} = 0"],
    "overwritten after its check": [f"{NUMBER} = {VALUE}\n{CHECK}", f"{NUMBER} = 0"],
    "inside the check": [exercises.find(NUMBER).stub(), f'exercises.check("{NUMBER}", {VALUE})'],
    "%%time": [exercises.find(NUMBER).stub(), f"%%time\n{NUMBER} = {VALUE}\n{CHECK}"],
    "%time": [f"%time total = {VALUE}", f"%%capture\n{NUMBER} = total"],
    "%%bash": [f"%%bash --out text\necho {VALUE}", f"{NUMBER} = float(text)"],
    "%%timeit": [f"{NUMBER} = {VALUE}", f"%%timeit -n1 -r1\n{NUMBER} = 0"],
}


@pytest.mark.parametrize("case", CORRECT_LESSONS)
def test_an_answer_that_passes_its_check_in_run_all_earns_its_point(case):
    result = grade_lesson_cells(NUMBER, CORRECT_LESSONS[case])
    assert (result.scores, result.review) == ({f"{NUMBER}-check": 1}, set())


def test_a_self_contained_wrong_answer_is_final_without_running_the_experiments():
    result = grade_lesson_cells(NUMBER, ["import os; os._exit(0)", f"{NUMBER} = 1"])
    assert (result.scores, result.notes) == ({f"{NUMBER}-check": 0}, [])


def test_a_method_call_in_another_cell_can_make_an_answer_wrong():
    sources = [f"parts = [{VALUE}]", "parts.clear()", f"{NUMBER} = sum(parts)"]
    assert grade_lesson_cells(NUMBER, sources).scores == {f"{NUMBER}-check": 0}


@pytest.mark.parametrize(
    "source", ["if x:\n        a\n    b?", "%time 1\n" * 600, "'''", "\0"], ids=range(4)
)
def test_a_cell_that_cannot_be_parsed_does_not_hide_an_answer(source):
    code_cells = [
        parsing.StudentCell(True, text) for text in (f"{source}\n{CHECK}", f"{NUMBER} = 1")
    ]
    assert lessons.extract_answers(code_cells, [NUMBER])[-1].name == NUMBER


def test_a_loss_is_reviewed_if_the_full_lesson_cannot_be_run():
    sources = ["parts = [1]", "import os; os._exit(len(parts))", f"{NUMBER} = sum(parts)"]
    assert grade_lesson_cells(NUMBER, sources).review == {f"{NUMBER}-check"}


def test_feedback_has_the_input_when_a_class_loops():
    answer = "class RunningVariance:\n    def add(self, score):\n        while True: pass"
    result = grade_lesson_cells("RunningVariance", [answer], seconds=2)
    assert "After the scores `[60, 80]`" in get_error_text(result, "RunningVariance-check")


def test_the_events_example_in_the_manual_works_as_written(tmp_path):
    manual = (resources.folder("docs") / "instructors.md").read_text(encoding="utf-8")
    (tmp_path / "events.py").write_text(re.search(r"`(EVENTS = [^`]+)`", manual)[1])
    bandit, horizon = leaderboard.load_events(tmp_path / "events.py", 0)["pair"]
    assert (list(bandit.means), horizon) == ([0.4, 0.5], 1000)


EVENTS = """\
import bandits
EVENTS = {"pair": (bandits.Bernoulli([0.2, 0.8]), 100), "drift": (bandits.Drifting([0, 0, 1]), 20)}
"""
POLICY = "# %%\ndef my_policy(ledger, rng):\n    "
ENTRIES = {
    "turns": POLICY + "return ledger.t % ledger.arms",
    "counter": "# %%\nseen = []\n" + POLICY + "seen.append(1)\n    return len(seen) % ledger.arms",
    "last": POLICY + "return ledger.arms - 1",
    "broken": POLICY + "return 1 // (5 - ledger.t) * 0",
    "slow": POLICY + "while True: pass",
    "nothing": "# %%\nx = 1",
    "writer": POLICY + "ledger.means[0] += 1\n    return 0",
    "timed": "# %%\n# %%time\ndef my_policy(ledger, rng):\n    return ledger.t % ledger.arms",
    "aliased": "# %%\nsteps = []\n# %%\nalias = steps\nalias.append(1)\n"
    + POLICY
    + "return steps[0] * ledger.t % ledger.arms",
}


def test_a_tournament_gives_true_regrets_and_no_entry_touches_another(tmp_path):
    (tmp_path / "events.py").write_text(EVENTS)
    (tmp_path / "submissions").mkdir()
    for name, text in ENTRIES.items():
        (tmp_path / f"submissions/{name}.py").write_text(text)
    save_notebook(tmp_path / "submissions/lesson.ipynb", build_lesson(8))
    options = [
        "--events",
        tmp_path / "events.py",
        "--course",
        tmp_path,
        "--seed",
        1,
        "--timeout",
        2,
    ]

    def run_tournament(entries):
        assert cli.main([*map(str, ["tournament", entries, *options, *SANDBOX_OPTIONS])]) == 0
        with (tmp_path / "tournament.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row[1]: row for row in csv.reader(file)}

    rows = run_tournament(tmp_path / "submissions")
    assert rows["student"][6:8] == ["pair", "± s.e."]
    assert rows["turns"][6:8] == rows["counter"][6:8] == ["30.0", "0.0"]  # 50 pulls, 0.6 each
    assert rows["timed"][6:8] == rows["aliased"][6:8] == ["30.0", "0.0"]
    assert rows["writer"][0] == "" and "read-only" in rows["writer"][-1]
    assert 10 < float(rows["last"][6]) < 50  # the arms are shuffled
    bandit = runpy.run_path(str(tmp_path / "events.py"))["EVENTS"]["pair"][0]
    regrets = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        ledger = bandits.Ledger(2)
        for _ in range(100):
            arm = bandits.UCB().choose(ledger, rng)
            ledger.record(arm, bandit.pull(arm, rng))
        regrets.append(0.6 * ledger.counts[0])
    mean, error = map(float, rows["(UCB1)"][6:8])
    assert abs(mean - np.mean(regrets)) < 4 * np.std(regrets) * (1 / 50 + 1 / 200) ** 0.5
    assert abs(error - np.std(regrets) / 50**0.5) < 0.1
    for name, cause in {"broken": "ZeroDivision", "slow": "limit", "nothing": "not define"}.items():
        assert rows[name][0] == "" and cause in rows[name][-1]
    alone = run_tournament(tmp_path / "submissions/lesson.ipynb")
    assert alone["lesson"][2:4] == rows["lesson"][2:4] != ["", ""]
