"""constraints.txt pins every package that the course installs, on every supported platform."""

import importlib.metadata
import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run

PYPROJECT = tomllib.loads((run.ROOT / "pyproject.toml").read_text("utf-8"))
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
DIRECT_REQUIREMENTS = [
    *PYPROJECT["project"]["dependencies"],
    *(line for lines in EXTRAS.values() for line in lines if not line.startswith("bandits-course")),
    *PYPROJECT["build-system"]["requires"],
]
LOCK_TEXT = (run.ROOT / "constraints.txt").read_text("utf-8")
LOCK_LINES = [line for line in LOCK_TEXT.splitlines() if not line.startswith("#")]


def select_requirements(lines, environment):
    requirements = map(Requirement, lines)
    return [each for each in requirements if not each.marker or each.marker.evaluate(environment)]


def get_pinned_versions(environment):
    pins = select_requirements(LOCK_LINES, environment)
    versions = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
    assert len(versions) == len(pins), "a package is pinned twice"
    return versions


def test_the_lock_holds_exact_versions_and_no_url():
    assert "://" not in LOCK_TEXT
    assert [line for line in LOCK_LINES if not re.fullmatch(r"[\w-]+==[\w.]+( ;.+)?", line)] == []


@pytest.mark.parametrize("version", run.VERSIONS)
@pytest.mark.parametrize(
    "system, processor, versions_without_numba",
    [
        ("linux", "x86_64", ()),
        ("linux", "aarch64", ()),
        ("darwin", "arm64", ()),
        ("darwin", "x86_64", run.VERSIONS),
        ("win32", "AMD64", ()),
        ("win32", "ARM64", ("3.15",)),
    ],
)
def test_each_direct_requirement_is_pinned_once_within_its_range(
    system, processor, versions_without_numba, version
):
    environment = {
        "sys_platform": system,
        "platform_machine": processor,
        "python_version": version,
        "python_full_version": f"{version}.0",
    }
    pinned_versions = get_pinned_versions(environment)
    requirements = select_requirements(DIRECT_REQUIREMENTS, environment)
    for requirement in requirements:
        assert pinned_versions[canonicalize_name(requirement.name)] in requirement.specifier
    has_numba = version not in versions_without_numba
    assert ("numba" in pinned_versions) == has_numba
    assert ("numba" in {requirement.name for requirement in requirements}) == has_numba


def test_the_requirements_of_each_locked_package_are_locked():
    pinned_versions = get_pinned_versions({})
    installed = [
        distribution
        for distribution in importlib.metadata.distributions()
        if pinned_versions.get(canonicalize_name(distribution.name)) == distribution.version
    ]
    assert installed
    for distribution in installed:
        for requirement in select_requirements(distribution.requires or [], {"extra": ""}):
            assert canonicalize_name(requirement.name) in pinned_versions, distribution.name


def test_the_wheel_excludes_the_pygments_that_corrupts_tracebacks():
    requirements = map(Requirement, PYPROJECT["project"]["dependencies"])
    (pygments,) = (each for each in requirements if each.name == "pygments")
    assert "3.0.0" not in pygments.specifier
