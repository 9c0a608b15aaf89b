"""Real Formgrader, in JupyterLab in Chromium, on a directory that `bandits grade` filled."""

import os

import pytest

pytestmark = pytest.mark.slow
PRESS = """path => fetch(`/formgrader/api/${path}`, {
    method: "POST", headers: {"X-XSRFToken": document.cookie.match(/_xsrf=([^;]*)/)[1]}
}).then(reply => reply.json())"""  # the request that one of Formgrader's buttons makes


def test_a_mark_typed_into_formgrader_reaches_the_sheet_and_survives_a_regrade(classroom):
    if os.environ.get("BANDITS_REQUIRE_BROWSER") != "1":
        pytest.importorskip("playwright")
    from tests.browser import driver

    if driver.find_browser() is None and os.environ.get("BANDITS_REQUIRE_BROWSER") != "1":
        pytest.skip("Formgrader's test needs Chromium or Chrome on the PATH.")
    essay = "Because <img src=x onerror=\"document.body.className = 'ran'\"> it mirrors."
    classroom.write_submission("王 Zoë.ipynb", why=essay)
    classroom.grade(classroom.submission_directory)
    with driver.jupyterlab(classroom.root) as lab:
        lab.page.get_by_role("menuitem", name="Nbgrader").click()
        lab.page.get_by_role("menuitem", name="Formgrader").click()
        form = lab.page.frame_locator("iframe[src*=formgrader]")
        work = classroom.course / "autograded/王 Zoë/quiz/quiz.ipynb"
        before = work.read_bytes(), classroom.read_feedback("王 Zoë")
        for button in ("submission/quiz/王 Zoë/autograde", "assignment/quiz/generate_feedback"):
            reply = lab.page.evaluate(PRESS, button)
            assert not reply["success"] and "Run `bandits grade" in reply["error"]
        assert (work.read_bytes(), classroom.read_feedback("王 Zoë")) == before
        release_path = classroom.course / "release/quiz/quiz.ipynb"
        release = release_path.read_bytes()
        reply = lab.page.evaluate(PRESS, "assignment/quiz/assign")
        assert not reply["success"] and "`bandits assign" in reply["error"]
        assert release_path.read_bytes() == release
        form.get_by_role("link", name="Manual Grading").click()
        form.locator("a[href$='gradebook/quiz']").click()
        form.locator("a[href$='gradebook/quiz/quiz']").click()
        form.get_by_role("link", name="Submission #1").click()
        form.get_by_text("Look for symmetry.").wait_for()
        form.get_by_text("it mirrors.").wait_for()
        assert form.locator("body.ran, img[src=x]").count() == 0
        form.locator("input#why.needs_manual_grade").wait_for()
        with lab.page.expect_response(
            lambda response: response.request.method == "PUT" and "/api/grade/" in response.url
        ):
            form.locator("input#why").fill("2")
            form.locator("input#why").blur()
    row = classroom.grade(classroom.submission_directory, "--force")["王 Zoë"]
    assert (row["status"], row["why"], row["total"]) == ("graded", "2", "9")
