"""What a student's code can reach, tried on files and a listener that these tests set up."""

import contextlib
import os
import socket

import pytest

from bandits import resources
from bandits.teaching import sandbox
from bandits.teaching.messages import Request
from bandits.teaching.session import Session, SessionTerminatedError

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("bubblewrap")]


def open_session(**options):
    return contextlib.closing(
        Session(sandbox.ExecutionContext(sandbox.Limits(60, 1024), **options))
    )


def run_cell(session, source):
    return session.run(Request("extra", source))


@pytest.fixture(scope="module")
def host_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("instructor")
    (directory / "marks.txt").write_text("private")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INSTRUCTORS_NOTE", "private")
        patch.setenv("NUMBA_CACHE_DIR", str(directory))
        yield directory


@pytest.fixture(scope="module")
def run_in_sandbox(host_directory):
    with open_session() as session:
        yield lambda code: run_cell(session, f"import os, socket\n{code}")


def test_the_instructors_files_and_environment_are_not_visible(run_in_sandbox, host_directory):
    assert (
        "FileNotFoundError" in run_in_sandbox(f"open({str(host_directory / 'marks.txt')!r})").error
    )
    output = run_in_sandbox("print(os.environ, open('/proc/1/environ').read())").text
    assert (
        "MPLCONFIGDIR" in output and "private" not in output and str(host_directory) not in output
    )


def test_the_package_is_there_but_not_the_masters_or_the_checkout(run_in_sandbox):
    master = next(resources.folder("assignments").glob("*.py"))
    paths = [resources.PACKAGE / "ledger.py", master, resources.PACKAGE.parent / ".git", __file__]
    output = run_in_sandbox(f"print(*map(os.path.exists, {[str(path) for path in paths]}))").text
    assert output.split() == ["True", "False", "False", "False"]


def test_the_package_is_read_only_and_the_scratch_directory_is_not(run_in_sandbox):
    code = f"print(os.access({str(resources.PACKAGE)!r}, os.W_OK), os.access('.', os.W_OK))"
    assert run_in_sandbox(code).text.split() == ["False", "True"]


def test_there_is_no_network(run_in_sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        socket.create_connection(listener.getsockname()).close()
        reply = run_in_sandbox(f"socket.create_connection({listener.getsockname()}, timeout=5)")
    assert "ConnectionRefusedError" in reply.error


def test_one_students_files_are_gone_for_the_next(run_in_sandbox):
    assert run_in_sandbox("open('/tmp/note', 'w').close(); open('note', 'w').close()").error is None
    with open_session() as other:
        code = "import os; print(os.path.exists('/tmp/note'), os.path.exists('note'))"
        assert run_cell(other, code).text.split() == ["False", "False"]


def test_masters_and_courses_inside_an_installed_package_are_hidden(tmp_path, monkeypatch):
    package = tmp_path / "site" / "bandits"
    for name in ("assignments/hw.py", "course/gradebook.db", "private.py", "module.py"):
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(name)
    visible = sandbox._list_visible_paths()
    monkeypatch.setattr(sandbox, "_list_visible_paths", lambda: [*visible, package.parent])
    monkeypatch.setattr(resources, "folder", lambda name: package / name)
    with open_session(secrets=[package / "course", package / "private.py"]) as session:
        code = f"from pathlib import Path\nfiles = Path({str(package)!r}).rglob('*')\n"
        reply = run_cell(session, code + "print(*(f.read_text() for f in files if f.is_file()))")
    assert reply.text.split() == ["module.py"]


@pytest.mark.parametrize(
    "code, cause",
    [
        ("for _ in range(40): subprocess.Popen(['sleep', '60'])", "more than 32 processes"),
        (
            "m = mmap.mmap(-1, 1200 * 2**20)\nfor _ in range(1200): m.write(bytes(2**20))",
            "more than 1024 MB",
        ),
    ],
)
def test_limits_that_only_the_session_enforces(code, cause):
    with open_session() as session, pytest.raises(SessionTerminatedError, match=cause):
        run_cell(session, f"import mmap, subprocess, time\n{code}\ntime.sleep(60)")


def test_the_simulator_works_inside_and_leaves_the_instructors_cache_alone(
    run_in_sandbox, host_directory
):
    code = "import bandits\nbandits.simulate(bandits.UCB(), bandits.Bernoulli([0.1, 0.9]), 20, 2)"
    assert run_in_sandbox(code).error is None
    assert os.listdir(host_directory) == ["marks.txt"]
