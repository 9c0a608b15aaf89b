"""When run.py installs, and how it recovers. pip itself is stood in for; CI runs the real one."""

import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from types import SimpleNamespace

import pytest

import run

PROJECT = tomllib.loads((run.ROOT / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Records each step. `machine.pip` is pip's exit status, or what it raises."""
    machine = SimpleNamespace(steps=[], pip=0, uv=0, uv_environment=None)

    def make_venv(command, check):
        machine.steps.append("venv")
        run.shutil.rmtree(run.VENV, ignore_errors=True)
        run.VENV.mkdir()
        run.PYTHON.touch()
        (run.VENV / "pyvenv.cfg").write_text("home = somewhere\nversion = 3.13.2\n")

    def call(command, **options):
        if "install" not in command:
            return 0
        if command[0] == "uv":
            machine.steps.append("uv")
            machine.uv_environment = options["env"]
            return machine.uv
        machine.steps.append(command[-1])
        if machine.pip is KeyboardInterrupt:
            raise KeyboardInterrupt
        return machine.pip

    for name in ("constraints.txt", "pyproject.toml"):
        (tmp_path / name).write_text("one")
    monkeypatch.setattr(run.shutil, "which", {}.get)
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(run, "PYTHON", tmp_path / ".venv" / "python")
    monkeypatch.setattr(run, "subprocess", SimpleNamespace(run=make_venv, call=call, DEVNULL=None))
    return machine


def test_each_extra_is_installed_once(machine):
    for extra in ("test", "", "site", "test", "site"):
        run.install(extra)
    assert machine.steps == ["venv", ".[test]", ".[site]"]


def test_changed_requirements_are_installed_even_when_changed_back(machine):
    for text in ("one", "two", "one"):
        (run.ROOT / "constraints.txt").write_text(text)
        run.install("")
    assert machine.steps == ["venv", ".", ".", "."]


@pytest.mark.parametrize("ending", [KeyboardInterrupt, -9])
def test_an_interrupted_install_starts_afresh(machine, ending):
    machine.pip = ending
    with pytest.raises(SystemExit, match="try again"):
        run.main("lab")
    machine.pip = 0
    run.install("")
    assert machine.steps == ["venv", ".", "venv", "."]


def test_failing_to_add_an_extra_leaves_the_lessons_working(machine):
    run.install("")
    machine.pip = 1
    with pytest.raises(SystemExit, match="failed"):
        run.install("test")
    run.install("")
    assert machine.steps == ["venv", ".", ".[test]"]


@pytest.mark.skipif(sys.platform == "win32", reason="The lock is for Linux and macOS.")
def test_a_second_command_waits_for_an_install_and_does_not_wipe_it(machine):
    call, second = run.subprocess.call, []

    def start_another(command, **options):
        if not second:
            second.append(pool.submit(run.install, ""))
            wait(second, timeout=0.2)  # its chance to do harm
        return call(command, **options)

    run.subprocess.call = start_another
    with ThreadPoolExecutor() as pool:
        run.install("")
        second[0].result()
    assert machine.steps == ["venv", "."]


@pytest.mark.parametrize(
    "settings, status, steps",
    [({}, 0, ["uv"]), ({}, 1, ["uv", "."]), ({"no-index": "true"}, 0, ["."])],
)
def test_uv_installs_where_it_can_and_pip_elsewhere(machine, monkeypatch, settings, status, steps):
    monkeypatch.setattr(run.shutil, "which", {"uv": "uv"}.get)
    monkeypatch.setattr(run, "pip_settings", lambda: settings)
    machine.uv = status
    run.install("")
    assert machine.steps == ["venv", *steps]


@pytest.mark.slow
def test_uv_is_given_the_mirror_that_pip_would_use(tmp_path, monkeypatch):
    config = tmp_path / "pip.conf"
    config.write_text(
        "[install]\nindex-url = https://near.example/simple?a=b\n"
        "[global]\nindex-url = https://far.example\nproxy = http://proxy.example\n"
        "trusted-host =\n  one.example\n  two.example\n"
    )
    for name in "PIP_INDEX_URL", "UV_INDEX_URL", "UV_INSECURE_HOST":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(config))
    monkeypatch.setenv("HTTPS_PROXY", "http://mine.example")
    given = run.uv_environment(run.pip_settings())
    assert given["UV_INDEX_URL"] == "https://near.example/simple?a=b"
    assert given["UV_INSECURE_HOST"] == "one.example two.example"
    assert given["HTTPS_PROXY"] == "http://mine.example"
    monkeypatch.setenv("PIP_INDEX_URL", "https://nearest.example")
    assert run.uv_environment(run.pip_settings())["UV_INDEX_URL"] == "https://nearest.example"


def test_on_windows_a_deep_folder_keeps_its_libraries_elsewhere(monkeypatch):
    shallow, deep, other = Path("course"), Path("x" * 98), Path("y" * 98)
    monkeypatch.setenv("LOCALAPPDATA", "local")
    monkeypatch.setattr(run.platform, "system", lambda: "Windows")
    assert run.venv_folder(shallow) == shallow / ".venv"
    assert run.venv_folder(deep).is_relative_to("local")
    assert run.venv_folder(deep) != run.venv_folder(other)
    monkeypatch.setattr(run.platform, "system", lambda: "Linux")
    assert run.venv_folder(deep) == deep / ".venv"


def test_a_venv_of_an_unsupported_python_is_rebuilt(machine):
    run.install("")
    (run.VENV / "pyvenv.cfg").write_text("version = 3.11.7\n")
    run.install("")
    assert machine.steps == ["venv", ".", "venv", "."]


@pytest.mark.parametrize(
    "platform_tag, version, supported_range",
    [("linux-x86_64", "3.12", "3.13 to 3.15"), ("win-arm64", "3.15", "3.13 to 3.14")],
)
def test_an_unsuitable_python_looks_for_another(
    monkeypatch, platform_tag, version, supported_range
):
    monkeypatch.setattr(run.sysconfig, "get_platform", lambda: platform_tag)
    monkeypatch.setattr(run.platform, "python_version_tuple", lambda: version.split("."))
    monkeypatch.setattr(run.shutil, "which", {"python3.13": "found"}.get)
    assert run.find_base_python() == "found"
    monkeypatch.setattr(run.shutil, "which", {}.get)
    with pytest.raises(SystemExit, match=f"{supported_range}, and this is {version}"):
        run.find_base_python()


def test_it_agrees_with_the_project_and_with_binder():
    assert PROJECT["requires-python"] == f">={run.VERSIONS[-1]}"
    assert {extra for extra, _ in run.COMMANDS.values()} <= {"", *PROJECT["optional-dependencies"]}
    runtime = Path(run.ROOT, "binder", "runtime.txt").read_text()
    assert runtime.strip().removeprefix("python-") in run.VERSIONS
    assert (run.ROOT / ".python-version").read_text().strip() == run.VERSIONS[0]
