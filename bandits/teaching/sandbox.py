"""The command that starts Python for a student: inside bubblewrap, with no other files visible."""

import functools
import os
import shutil
import site
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bandits import resources

HOME = "/home/student"
SCRATCH_BYTES = 128 * 2**20  # for each of the three writable directories, which are in memory
SYSTEM_PATHS = ["bin", "lib", "lib64", "usr/bin", "usr/lib", "usr/lib64", "usr/share/zoneinfo"]
APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
APPARMOR_REMEDY = """\
AppArmor denies bubblewrap a user namespace, as it does by default from Ubuntu 24.04. To allow it:

  echo 'abi <abi/4.0>, profile bwrap {} flags=(unconfined) {{ userns, }}' \\
    | sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser --replace /etc/apparmor.d/bwrap
"""


@dataclass(frozen=True)
class Limits:
    seconds: int = 10  # of processor time, for each cell
    megabytes: int = 2048
    sandboxed: bool = True
    user: int | None = None  # with no sandbox, root can run the code under this id instead


@dataclass(frozen=True)
class ExecutionContext:
    """The conditions that a notebook runs under."""

    limits: Limits
    files: Sequence[Path] = ()  # put in the working directory
    secrets: Sequence[Path] = ()  # hidden even if they lie inside Python's own directories
    stop: threading.Event = field(default_factory=threading.Event)  # set to abandon the run


@functools.cache
def find_unavailable_reason() -> str | None:
    """Return why there is no sandbox on this machine, or None if there is one."""
    if sys.platform != "linux":
        return "bubblewrap runs on Linux only"
    if shutil.which("bwrap") is None:
        return "bubblewrap is not installed (Debian and Ubuntu: sudo apt install bubblewrap)"
    probe = subprocess.run(
        [*build_bwrap_command(ExecutionContext(Limits())), sys.executable, "-c", "pass"],
        env=build_environment(HOME),
        capture_output=True,
        text=True,
    )
    if not probe.returncode:
        return None
    if APPARMOR.exists() and APPARMOR.read_text().strip() == "1":
        return APPARMOR_REMEDY.format(os.path.realpath(str(shutil.which("bwrap"))))
    return f"bubblewrap does not work here ({probe.stderr.strip()})"


def build_environment(home: str) -> dict[str, str]:
    """Return the environment of a student's code, with its caches under `home`."""
    thread_variables = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    home_variables = ("HOME", "USERPROFILE", "IPYTHONDIR", "MPLCONFIGDIR", "TMPDIR", "TEMP")
    inherited_variables = ("SYSTEMROOT", "LD_LIBRARY_PATH")  # Python needs these on some systems
    return {
        **{name: os.environ[name] for name in inherited_variables if name in os.environ},
        **dict.fromkeys(thread_variables, "1"),
        **dict.fromkeys(home_variables, home),
        "PATH": os.defpath,
        "USER": "student",
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(
            map(str, [resources.PACKAGE.parent, *_list_site_directories()])
        ),
        "PYTHONHASHSEED": "0",
        "PYTHONDONTWRITEBYTECODE": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "BANDITS_PROGRESS": "0",
        "NBGRADER_EXECUTION": "autograde",
    }


def build_bwrap_command(context: ExecutionContext) -> list[str]:
    """Return the bwrap command, to put before Python's."""
    bwrap = str(shutil.which("bwrap"))
    command = [bwrap, "--unshare-all", "--unshare-user", "--uid", "65534", "--gid", "65534"]
    command += ["--cap-drop", "ALL", "--die-with-parent", "--new-session", "--hostname", "sandbox"]
    if "--disable-userns" in _read_help(bwrap):
        command.append("--disable-userns")
    command += ["--proc", "/proc", "--dev", "/dev"]
    size = ["--size", str(SCRATCH_BYTES)] if "--size" in _read_help(bwrap) else []
    for directory in ("/tmp", "/dev/shm", HOME):
        command += [*size, "--tmpfs", directory]
    visible_paths = _list_visible_paths()
    for path in visible_paths:
        command += ["--ro-bind", str(path), str(path)]
    installed_masters = [
        directory / "bandits" / "assignments" for directory in _list_site_directories()
    ]
    secrets = [resources.folder("assignments"), *installed_masters, *context.secrets]
    for secret in _remove_nested_paths([path.resolve() for path in secrets if path.exists()]):
        for path in visible_paths:
            if secret.is_relative_to(path.resolve()):
                mount_point = str(path / secret.relative_to(path.resolve()))
                if secret.is_dir():
                    command += ["--tmpfs", mount_point, "--remount-ro", mount_point]
                else:
                    command += ["--ro-bind", os.devnull, mount_point]
    for path in context.files:
        command += ["--ro-bind", str(path), f"{HOME}/{path.name}"]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", HOME, "--"]


def _list_visible_paths() -> list[Path]:
    """Return the system's programs and libraries, Python, and the package without its checkout."""
    paths = [Path("/", name) for name in (*SYSTEM_PATHS, "etc/ld.so.cache", "etc/alternatives")]
    prefixes = [Path(sys.prefix), Path(sys.base_prefix), Path(sys.executable).resolve().parents[1]]
    for prefix in prefixes:
        paths += [prefix / name for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    paths += [*_list_site_directories(), resources.PACKAGE]
    return _remove_nested_paths([path for path in paths if path.exists()])


def _list_site_directories() -> list[Path]:
    directories = [*site.getsitepackages(), site.getusersitepackages()]
    return [Path(entry) for entry in sys.path if entry in directories]


def _remove_nested_paths(paths: Sequence[Path]) -> list[Path]:
    return sorted({path for path in paths if set(path.parents).isdisjoint(paths)})


@functools.cache
def _read_help(bwrap: str) -> str:
    return subprocess.run([bwrap, "--help"], capture_output=True, text=True).stdout
