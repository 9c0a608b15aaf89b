"""Install the course into an environment like someone else's, and test it there.

    python tools/guest.py lowest            the lower bound of every dependency
    python tools/guest.py colab [NN ...]    the versions that Colab publishes
    python tools/guest.py hub [NN ...]      a hub with Notebook 7.4

It fails if pip replaces anything that was there. It needs the extra `test`, and a Python 3.13:
unless `python3.13` is on the PATH, name one with `--python`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

import run

PROJECT = tomllib.loads((run.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NEEDED = [
    r for r in map(Requirement, PROJECT["dependencies"]) if not r.marker or r.marker.evaluate()
]
LOWEST = [f"{r.name}=={s.version}" for r in NEEDED for s in r.specifier if s.operator == ">="]
HOSTS = {
    "lowest": " ".join(LOWEST),
    # From pip-freeze.txt in the repository googlecolab/backend-info, late in 2026.
    "colab": """
        numpy==2.4.6 numba==0.64.0 scipy==1.16.3 pandas==2.2.3 scikit-learn==1.6.1
        matplotlib==3.10.0 pillow==11.3.0 ipykernel==6.17.1 ipython==7.34.0 ipywidgets==7.7.1
        jupyter-client==7.4.9 jupyter-server==2.20.0 notebook==6.5.7 jupytext==1.19.6
        nbclient==0.10.4 traitlets==5.7.1 tornado==6.6 pyzmq==27.0.2 psutil==5.9.5
        cloudpickle==3.1.2 pygments==2.21.0 requests==2.32.4
    """,
    "hub": """
        notebook==7.4.5 jupyterlab==4.4.5 jupyter-server==2.16.0 jupyter-client==8.6.3
        ipykernel==6.29.5 ipywidgets==8.1.7
    """,
}
TESTERS = "pytest pytest-timeout pytest-xdist nbval hypothesis openpyxl distributed==2026.8.0"
# The rest need a browser, or the libraries of instructors and of the website.
FOLDERS = ["cli", "display", "engine", "exercises", "kernel", "logs", "policies", "subject"]


def install(host: str, base_python: str, venv: Path) -> Path:
    """Build the host's environment, add the course as a user would, and return its Python."""
    python = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    environment = run.uv_environment(run.pip_settings())

    def uv(*arguments: str | Path) -> str:
        command = [sys.executable, "-m", "uv", "pip", *arguments, f"--python={python}"]
        return subprocess.check_output(command, env=environment, text=True)

    subprocess.run([base_python, "-m", "venv", "--without-pip", venv], check=True)
    # The course replaces Pygments 3 on purpose, since it corrupts tracebacks.
    uv("install", "--quiet", "pip", "pygments<3", *HOSTS[host].split())
    before = set(uv("freeze").splitlines())
    pip = [str(python), "-m", "pip", "install", "--quiet", "--no-compile", str(run.ROOT)]
    subprocess.run(pip, check=True)
    uv("install", "--quiet", *TESTERS.split())
    if replaced := before - set(uv("freeze").splitlines()):
        sys.exit(f"Installing the course replaced {', '.join(sorted(replaced))}.")
    return python


def main() -> int:
    parser = argparse.ArgumentParser(description="Test the course in another's environment.")
    parser.add_argument("host", choices=HOSTS)
    parser.add_argument("numbers", nargs="*", metavar="NN", default=["04", "15"], help="lessons")
    parser.add_argument(
        "--python", default=f"python{run.VERSIONS[-1]}", help="default: %(default)s"
    )
    args = parser.parse_args()
    lessons = [path for nn in args.numbers for path in run.ROOT.glob(f"notebooks/{nn}_*.ipynb")]
    with tempfile.TemporaryDirectory() as venv:
        python = install(args.host, args.python, Path(venv))
        os.environ["PATH"] = os.pathsep.join([str(python.parent), *os.get_exec_path()])
        os.environ["NUMBA_CACHE_DIR"] = str(Path(venv, "cache"))  # or it would replace yours
        tests = [*lessons, *(run.ROOT / "tests" / folder for folder in FOLDERS)]
        pytest: list[str | Path] = [python, *run.COMMANDS["test"][1], "--quiet", *run.QUICK, *tests]
        return subprocess.call(pytest, cwd=run.ROOT)


if __name__ == "__main__":
    sys.exit(main())
