import os

import pytest


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One JupyterLab for all the tests in a file."""
    missing = pytest.fail if os.environ.get("BANDITS_REQUIRE_BROWSER") == "1" else pytest.skip
    try:
        from tests.browser import driver
    except ModuleNotFoundError as error:
        missing(f"The browser tests need the package {error.name}.")
    if driver.find_browser() is None:
        missing("The browser tests need Chromium or Chrome on the PATH.")
    with driver.jupyterlab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def lab(server):
    yield server
    if server.server.poll() is None:
        server.close_all()


@pytest.fixture
def wait_until(lab):
    from tests.browser.driver import wait_until

    return wait_until
