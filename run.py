"""Set the course up in .venv, the first time, and run one of its commands.

python run.py lab [DIR]        open your own copy of the lessons in JupyterLab
python run.py test [--quick]   run every test, or the quick ones in about a minute
python run.py assign ...       make an assignment for a class
python run.py grade ...        mark what the class handed in
python run.py versions ...     see and choose among what students handed in
python run.py tournament ...   play a class's policies against each other
python run.py refresh [NN ...] run lessons and store their outputs
python run.py site [DIR]       build the course as a website, slides and a PDF

Further arguments are passed on: try `python run.py lab --help`.
"""

import ast
import contextlib
import hashlib
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VERSIONS = ("3.15", "3.14", "3.13")
QUICK = ["-m", "not slow", "--override-ini=testpaths=tests"]
UV_NAMES = {  # pip's settings, which uv does not read, and uv's variable for each
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "proxy": "HTTPS_PROXY",
}
COMMANDS = {  # name: (the extra that it needs, Python's arguments)
    "lab": ("", ["-m", "bandits", "lab"]),
    "test": ("test", ["-m", "pytest", "--numprocesses=logical", "--maxprocesses=4"]),
    "assign": ("teach", ["-m", "bandits", "assign"]),
    "grade": ("teach", ["-m", "bandits", "grade"]),
    "versions": ("teach", ["-m", "bandits", "versions"]),
    "tournament": ("teach", ["-m", "bandits", "tournament"]),
    "refresh": ("", [str(ROOT / "tools" / "refresh.py")]),
    "site": ("site", ["-m", "tools.website.build"]),
}


def venv_folder(root: Path) -> Path:
    """`.venv`, unless the libraries' paths, of up to 170 characters, would pass Windows' 259."""
    if platform.system() != "Windows" or len(str(root)) < 90:
        return root / ".venv"
    name = hashlib.sha256(bytes(root)).hexdigest()[:8]
    return Path(os.environ["LOCALAPPDATA"], "bandits-course", name)


VENV = venv_folder(ROOT)
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def get_supported_versions(platform_tag: str) -> tuple[str, ...]:
    """The Python versions for which every locked library has a wheel on that platform."""
    if platform_tag == "win-arm64":
        return tuple(version for version in VERSIONS if version != "3.15")
    return VERSIONS


def find_base_python() -> str:
    """A Python on which the locked libraries install: this one, or another on the PATH."""
    supported = get_supported_versions(sysconfig.get_platform())
    version = ".".join(platform.python_version_tuple()[:2])
    if version in supported:
        return sys.executable
    for other in supported:
        if found := shutil.which(f"python{other}"):
            return found
    sys.exit(f"The course needs Python {supported[-1]} to {supported[0]}, and this is {version}.")


def has_supported_venv() -> bool:
    """Whether .venv exists, and was made with a Python version that the course still supports."""
    config_path = VENV / "pyvenv.cfg"
    if not (PYTHON.exists() and config_path.exists()):
        return False
    match = re.search(rb"^version\w* = (\d+\.\d+)", config_path.read_bytes(), re.MULTILINE)
    return match is not None and match[1].decode() in VERSIONS


def pip_settings() -> dict[str, str]:
    """What `pip install` is set to do, by its files and its variables."""
    ask = [sys.executable, "-m", "pip", "config", "list"]
    lines = subprocess.run(ask, capture_output=True, text=True).stdout.splitlines()
    listed = [line.partition("=") for line in lines]
    return {
        name.removeprefix(section): " ".join(ast.literal_eval(value).split())
        for section in ("global.", "install.", ":env:.")  # the last wins
        for name, _, value in listed
        if name.startswith(section)
    }


def uv_environment(settings: dict[str, str]) -> dict[str, str]:
    """The variables that send uv to pip's mirror. uv's own variables win."""
    taken = {UV_NAMES[name]: value for name, value in settings.items() if name in UV_NAMES}
    return {"UV_INDEX_STRATEGY": "unsafe-best-match", **taken, **os.environ}  # pip's strategy


def install_packages(project: str) -> int:
    """Install with uv, which is several times as fast, or else with pip. Returns the status."""
    arguments = ["--quiet", "--constraint", "constraints.txt", "--editable", project]
    if (uv := shutil.which("uv")) and "no-index" not in (settings := pip_settings()):
        command = [uv, "pip", "install", f"--python={PYTHON}", "pip", *arguments]
        command.append("--build-constraint=constraints.txt")
        if (status := subprocess.call(command, cwd=ROOT, env=uv_environment(settings))) <= 0:
            return status
        print("uv could not install them. Trying pip.", flush=True)
    if subprocess.call([PYTHON, "-m", "ensurepip", "--default-pip"], stdout=subprocess.DEVNULL):
        sys.exit("This Python comes without pip. On Debian or Ubuntu, install python3-venv.")
    # pip before 25.3 would reject the option --build-constraint, but ignores the variable.
    environment = {**os.environ, "PIP_BUILD_CONSTRAINT": "constraints.txt"}
    command = [str(PYTHON), "-m", "pip", "install", "--no-compile", *arguments]
    return subprocess.call(command, cwd=ROOT, env=environment)


def compile_bytecode() -> None:
    """Cache the libraries' bytecode. Some ship files that do not compile, which is no failure."""
    command = [str(PYTHON), "-m", "compileall", "-qq", "-j0", str(VENV), str(ROOT / "bandits")]
    subprocess.call(command, stderr=subprocess.DEVNULL)


@contextlib.contextmanager
def one_at_a_time() -> Iterator[None]:
    """Wait for an install in another terminal, which we would otherwise take for a broken one."""
    with open(__file__, "rb") as lock:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):  # some network drives have no locks
                fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@one_at_a_time()
def install(extra: str) -> None:
    """Bring .venv up to date. It takes no time when nothing has changed."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("constraints.txt", "pyproject.toml"))
    digest = hashlib.sha256(bytes(ROOT) + recipe).hexdigest()[:16]
    stamp = f"ready-{digest}-{extra}"
    unfinished = VENV / "unfinished"
    broken = unfinished.exists() or not has_supported_venv()
    if not broken and any(VENV.glob(f"{stamp}*")):  # with no extra, any stamp will do
        return
    print(f"Installing the course's libraries in {VENV}. This is needed only once.", flush=True)
    if broken:
        python = find_base_python()
        subprocess.run([python, "-m", "venv", "--clear", "--without-pip", VENV], check=True)
    unfinished.touch()
    for stale in set(VENV.glob("ready-*")) - set(VENV.glob(f"ready-{digest}-*")):
        stale.unlink()
    status = install_packages(f".[{extra}]" if extra else ".")
    # Python caches bytecode on first import, but not in the grader's sandbox or when told not to.
    if status == 0 and (extra in ("teach", "test") or sys.dont_write_bytecode):
        compile_bytecode()
    if status >= 0:  # the installer ended by itself, so it left no library half written
        unfinished.unlink()
    if status:
        sys.exit("The install failed, for the reason above. Run the same command to try again.")
    (VENV / stamp).touch()


def main(name: str = "--help", *arguments: str) -> int:
    if name not in COMMANDS:
        print(__doc__)
        return 0 if name in ("-h", "--help") else 2
    extra, start = COMMANDS[name]
    try:
        install(extra)
    except KeyboardInterrupt:
        sys.exit("\nThe install was interrupted. Run the same command to try again.")
    if name == "test":
        os.chdir(ROOT)
        if "--quick" in arguments:
            arguments = (*QUICK, *(word for word in arguments if word != "--quick"))
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
    command = [str(PYTHON), *start, *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the command to answer
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
