"""The autograder's zip, unpacked and run in the directory layout that Gradescope documents."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from bandits import files
from bandits.teaching import autograder

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="runs bash")]

# Replaces the environment that setup.sh downloads, and imports the zip's own package.
PYTHON_SHIM = '#!/bin/sh\nPYTHONPATH="$PWD/source" exec {} "$@"\n'
# Passes scale-visible only, and appends each argument to a file that outlives the run.
RECORDING_ANSWER = """\
def scale(x):
    with open({path!r}, "a") as log:
        print(x, file=log)
    return FACTOR"""
REPORTING_ANSWER = "def negate(x):\n    raise ValueError(open({path!r}).read().split())"
UNUSED_UID = 61873


def unpack_autograder(classroom, *options):
    assert classroom.assign("--gradescope", *options) == 0
    root = classroom.root / "autograder"
    with zipfile.ZipFile(classroom.course / "quiz-gradescope.zip") as archive:
        archive.extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    classroom.submission_directory = root / "submission"
    classroom.submission_directory.mkdir()
    return root


@pytest.fixture(scope="module")
def template_classroom(new_classroom):
    classroom = new_classroom()
    data_path = classroom.course / "source/quiz/factor.txt"
    data_path.write_text("2")
    data_path.chmod(0o600)
    unpack_autograder(classroom)
    return classroom


@pytest.fixture
def root(template_classroom, classroom):
    root = shutil.copytree(template_classroom.root / "autograder", classroom.root / "autograder")
    classroom.submission_directory = root / "submission"
    return root


@pytest.fixture
def snapshots(monkeypatch):
    """Every version of results.json, in the order of writing."""
    versions = []
    write_file = files.write

    def record_write(path, content):
        write_file(path, content)
        if path.name == "results.json":
            versions.append(json.loads(path.read_bytes()))

    monkeypatch.setattr(files, "write", record_write)
    return versions


def read_results(root):
    return json.loads((root / "results/results.json").read_bytes())


def run_autograder(root, user_id=None):
    autograder.Autograder(root, user_id).grade_submission()
    return read_results(root)


def get_scores(results):
    return [test["score"] for test in results["tests"]]


def get_visible_content(results):
    visible_tests = [test for test in results["tests"] if test["visibility"] == "visible"]
    return results | {"tests": visible_tests}


def test_the_zip_has_the_scripts_the_data_and_the_package_without_masters(template_classroom):
    with zipfile.ZipFile(template_classroom.course / "quiz-gradescope.zip") as archive:
        modes = {info.filename: info.external_attr >> 16 & 0o777 for info in archive.infolist()}
        setup_script = archive.read("setup.sh")
        assert b"numpy==" in archive.read("requirements.txt")
    assert modes["run_autograder"] == 0o755
    assert modes["data/factor.txt"] == 0o644
    assert "bandits/display/widgets.js" in modes
    assert not [name for name in modes if "hw1" in name or "__pycache__" in name]
    assert b"uv venv --managed-python" in setup_script
    subprocess.run(["bash", "-n"], input=setup_script, check=True)


@pytest.mark.parametrize(
    "options, container, minutes, megabytes",
    [
        ([], "the default (0.5 CPU, 768 MB)", 10, 640),
        (["--memory", "1400", "--timeout", "15"], "at least 1528 MB", 20, 1400),
    ],
)
def test_the_settings_are_printed(classroom, capsys, options, container, minutes, megabytes):
    root = unpack_autograder(classroom, *options)
    output = " ".join(capsys.readouterr().out.split())
    assert "Autograder points: 7 " in output
    assert "why (3 points)" in output
    assert f"Container: {container}" in output
    assert f"Timeout: {minutes} minutes" in output
    assert json.loads((root / "source/settings.json").read_bytes())["megabytes"] == megabytes


@pytest.mark.skipif(sys.platform != "linux", reason="relies on RLIMIT_DATA")
def test_a_solution_that_exceeds_the_container_is_rejected(classroom, capsys):
    master = classroom.master.read_text()
    classroom.master.write_text(master.replace("return -x", "return -x + bytes(700 * 2**20)[0]"))
    assert classroom.assign("--gradescope", "--force") == 1
    assert "'negate-part': MemoryError" in capsys.readouterr().err
    assert not (classroom.course / "quiz-gradescope.zip").exists()


def test_run_autograder_writes_the_results(classroom, root):
    python_path = root / "venv/bin/python"
    python_path.parent.mkdir(parents=True)
    python_path.write_text(PYTHON_SHIM.format(sys.executable))
    python_path.chmod(0o755)
    script = root / "source/bandits/teaching/autograder.py"  # `nobody` cannot read tmp_path
    script.write_text(script.read_text().replace("Path.cwd(), NOBODY_UID", "Path.cwd(), None"))
    (root / "submission_metadata.json").write_text("{}")
    classroom.write_submission("mine.ipynb", scale="def scale(x):\n    return FACTOR")
    environment = os.environ | {"AUTOGRADER": str(root)}
    subprocess.run(["bash", root / "run_autograder"], env=environment, check=True)
    tests = read_results(root)["tests"]
    assert [(t["name"], t["score"], t["max_score"], t["visibility"]) for t in tests] == [
        ("scale-visible", 1, 1, "visible"),
        ("scale-hidden", 0, 2, "after_published"),
        ("negate-part", 4, 4, "visible"),
    ]
    assert "try larger numbers" in tests[1]["output"]
    for name in ("source", "results", "submission", "submission_metadata.json"):
        assert (root / name).stat().st_mode & 0o077 == 0


def test_submitted_code_cannot_read_the_private_files(classroom, root):
    probe_command = [sys.executable, "-c", "import bandits.teaching.runner"]
    try:
        subprocess.run(probe_command, user=UNUSED_UID, group=UNUSED_UID, check=True)
    except (PermissionError, subprocess.CalledProcessError):
        pytest.skip("needs root, and an installation that other users can read")
    with tempfile.TemporaryDirectory() as directory:  # other users cannot enter tmp_path
        public_root = shutil.copytree(root, Path(directory), dirs_exist_ok=True)
        (public_root / "venv").mkdir()
        names = ["venv/public", "submission_metadata.json", "source/source.ipynb"]
        for name in names[:2]:
            (public_root / name).write_text("{}")
        paths = [str(public_root / name) for name in names]
        classroom.submission_directory = public_root / "submission"
        answer = (
            f"import os\ndef negate(x):\n    assert 0, [os.access(p, os.R_OK) for p in {paths}]"
        )
        classroom.write_submission("mine.ipynb", negate=answer)
        autograder.restrict_permissions(public_root)
        results = run_autograder(public_root, UNUSED_UID)
    assert "[True, False, False]" in results["tests"][2]["output"]


def test_the_visible_content_is_final_before_a_hidden_input_is_used(classroom, root, monkeypatch):
    log_path = classroom.root / "arguments.log"
    log_path.touch()
    for filename in ("a.ipynb", "b.ipynb"):
        classroom.write_submission(
            filename,
            scale=RECORDING_ANSWER.format(path=str(log_path)),
            negate=REPORTING_ANSWER.format(path=str(log_path)),
        )
    versions_before_hidden_input = []
    write_file = files.write

    def record_write(path, content):
        write_file(path, content)
        if "31415" not in log_path.read_text():
            versions_before_hidden_input.append(json.loads(content))

    monkeypatch.setattr(files, "write", record_write)
    visible_content = get_visible_content(run_autograder(root))
    assert "31415" in log_path.read_text()
    assert "ValueError: ['1'" in visible_content["tests"][1]["output"]
    assert "31415" not in json.dumps(visible_content)
    assert visible_content == get_visible_content(versions_before_hidden_input[-1])


def test_hidden_scores_do_not_select_the_file(classroom, root):
    summaries = set()
    for correct_filename, wrong_filename in [("a.ipynb", "b.ipynb"), ("b.ipynb", "a.ipynb")]:
        classroom.write_submission(correct_filename)
        classroom.write_submission(wrong_filename, scale="def scale(x):\n    return FACTOR")
        summaries.add(run_autograder(root)["output"])
    (summary,) = summaries
    assert summary.startswith("Graded b.ipynb.\nNot graded: a.ipynb.")


def test_the_answered_file_is_preferred_to_a_blank_one_of_the_same_name(classroom, root):
    classroom.write_submission("answers/quiz.ipynb")
    shutil.copy(classroom.course / "release/quiz/quiz.ipynb", classroom.submission_directory)
    assert get_scores(run_autograder(root)) == [1, 2, 4]


def test_results_are_written_first_and_after_each_test(classroom, root, snapshots):
    classroom.write_submission("mine.ipynb")
    run_autograder(root)
    distinct_scores = list(dict.fromkeys(tuple(get_scores(results)) for results in snapshots))
    assert distinct_scores == [(0, 0, 0), (1, 0, 0), (1, 0, 4), (1, 2, 4)]
    assert snapshots[0]["output"] == autograder.NOT_RUN_MESSAGE


def test_the_deadline_keeps_earlier_scores_and_leaves_time_for_hidden_tests(classroom, root):
    settings_path = root / "source/settings.json"
    settings = json.loads(settings_path.read_bytes())
    settings_path.write_text(json.dumps(settings | {"timeout_seconds": 20}))
    classroom.write_submission(
        "mine.ipynb", negate="import time\ndef negate(x):\n    time.sleep(99)"
    )
    results = run_autograder(root)
    assert get_scores(results) == [1, 2, 0]
    assert results["tests"][2]["output"] == autograder.NOT_RUN_MESSAGE


def test_a_test_that_needs_a_hidden_variable_is_scored_by_the_hidden_run(classroom):
    master = classroom.master.read_text().replace("in (0, 5)", "in inputs")
    classroom.master.write_text(master.replace("assert scale(3", "inputs = 0, 5\nassert scale(3"))
    root = unpack_autograder(classroom, "--force")
    classroom.write_submission("mine.ipynb")
    results = run_autograder(root)
    assert get_scores(results) == [1, 2, 4]
    assert results["tests"][2]["visibility"] == "after_published"


def test_a_scratch_variable_does_not_replace_a_visible_tests_variable(classroom):
    master = classroom.master.read_text().replace("in (0, 5)", "in inputs")
    classroom.master.write_text(master.replace("assert scale(1", "inputs = 0, 5\nassert scale(1"))
    root = unpack_autograder(classroom, "--force")
    classroom.write_submission("mine.ipynb", negate="inputs = [0]\nnegate = lambda x: -x")
    assert get_scores(run_autograder(root)) == [1, 2, 4]


def test_a_symbolic_link_is_not_followed(classroom, root):
    (classroom.submission_directory / "mine.ipynb").symlink_to(root / "source/source.ipynb")
    assert run_autograder(root)["score"] == 0


def test_an_invalid_file_is_reported_with_its_error(classroom, root):
    (classroom.submission_directory / "mine.ipynb").write_text("")
    assert run_autograder(root) == {
        "score": 0,
        "output": "This could not be graded, because mine.ipynb: the file is empty.",
    }
