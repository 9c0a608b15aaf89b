"""Write constraints.txt, which pins every package, and check it for each supported platform.

    python tools/lock.py              follow pyproject.toml, and keep the pins that still fit
    python tools/lock.py --upgrade    move every pin to the latest release that fits

Arguments go to `uv pip compile`. It needs the extra `test`.
"""

import os
import subprocess
import sys

import run

PLATFORMS = {  # sysconfig's tag: uv's name
    "linux-x86_64": "x86_64-manylinux_2_28",
    "linux-aarch64": "aarch64-manylinux_2_28",
    "macosx-arm64": "aarch64-apple-darwin",
    "macosx-x86_64": "x86_64-apple-darwin",
    "win-amd64": "x86_64-pc-windows-msvc",
    "win-arm64": "aarch64-pc-windows-msvc",
}


def resolve_requirements(*options: str) -> bool:
    """Run `uv pip compile` on pyproject.toml, and return whether it found a solution."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--quiet"]
    command += ["--no-python-downloads", *options]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    return subprocess.call(command, cwd=run.ROOT, env=environment, stdout=subprocess.DEVNULL) == 0


def write_lock(options: list[str]) -> bool:
    return resolve_requirements(
        "--all-extras",
        "--group=installer",
        "--universal",
        f"--python-version={run.VERSIONS[-1]}",
        "--no-annotate",
        "--custom-compile-command=python tools/lock.py",
        "--output-file=constraints.txt",
        *options,
    )


def has_wheels(platform_name: str, version: str) -> bool:
    """Whether everything that `run.py` installs there has a wheel, and so needs no compiler."""
    print(f"Checking Python {version} on {platform_name}", flush=True)
    return resolve_requirements(
        "--extra=test",
        "--constraint=constraints.txt",
        "--only-binary=:all:",
        f"--python-platform={platform_name}",
        f"--python-version={version}",
    )


def main() -> int:
    if not write_lock(sys.argv[1:]):
        return 1
    results = [
        has_wheels(platform_name, version)
        for platform_tag, platform_name in PLATFORMS.items()
        for version in run.get_supported_versions(platform_tag)
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
