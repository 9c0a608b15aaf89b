"""Finding the files of a batch and their submitters, within the limits."""

import io
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("nbgrader")

from bandits.teaching import (  # noqa: E402
    CommandError,
    SubmissionError,
    sanitise,
    students,
    submissions,
    submitted_files,
)
from bandits.teaching.course import Assignment  # noqa: E402

NOTEBOOK = '{"cells": []}'
BLACKBOARD = [("john_smith", "_a.ipynb"), ("jane_smith", "_a.ipynb"), ("al", ".txt")]
LAYOUTS = [
    (["ada.ipynb", "bob.IPYNB", "cy.ipynb.txt", "index.html"], ["ada", "bob", "cy"]),
    (["ada/any name.ipynb", "bob/deep/quiz.ipynb", "bob/data.csv"], ["ada", "bob"]),
    (["Week 3/ada.ipynb", "Week 3/bob.ipynb"], ["ada", "bob"]),
    (["Week 3/ada/quiz.ipynb", "Week 3/bob/quiz.ipynb"], ["ada", "bob"]),
    (["ada/quiz.ipynb", "ada/draft.ipynb"], ["ada"]),
    (["ada/mine.ipynb"], ["ada"]),
    (["quiz.ipynb"], ["export"]),
    (["ada/quiz_2026_03_01.ipynb", "bob/quiz.ipynb"], ["ada", "bob"]),
    (["submissions/liwei_71_9_a.ipynb", "submissions/ng_72_10_a.ipynb"], ["liwei (71)", "ng (72)"]),
    (["submissions/ada.ipynb"], ["ada"]),
    (["ada.ipynb", "Ada (1).ipynb", "ada - Copy.ipynb"], ["ada"]),
    (["ada.ipynb", "__MACOSX/._ada.ipynb", ".ipynb_checkpoints/a-checkpoint.ipynb"], ["ada"]),
    (
        ["Li Wei_71_assignsubmission_file_/a.ipynb", "Li Wei_72_assignsubmission_file/a.ipynb"],
        ["Li Wei (71)", "Li Wei (72)"],
    ),
    (
        ["liwei_71_90001_quiz.ipynb", "ngada_LATE_72_90002_my_quiz-1.ipynb"],
        ["liwei (71)", "ngada (72)"],
    ),
    (["Quiz_lw71_attempt_2026-03-01-10-00-00_quiz.ipynb"], ["lw71"]),
    (
        [f"HW_1_{user}_attempt_2026-03-01-10-00-00{end}" for user, end in BLACKBOARD],
        ["al", "jane_smith", "john_smith"],
    ),
    (
        ["anon_aB3dE_9001_quiz.ipynb", "LATE_7_2_a.ipynb", "team_a_8_3_a.ipynb", "cy_9_text.html"],
        ["(7)", "(anon_aB3dE)", "cy (9)", "team_a (8)"],
    ),
    (
        [f"10001-500001 - Ada Ng - Oct {day}, 2025 922 AM/quiz.ipynb" for day in (9, 10)],
        ["Ada Ng (10001)"],
    ),
    (["Default group_assignsubmission_file/a.ipynb"], ["Default group"]),
    (["all/Li Wei_71_assignsubmission_file_a.ipynb"], ["Li Wei (71)"]),
    (["ada+quiz+2026-03-01 10:00:00.1 UTC+AbC/quiz.ipynb"], ["ada"]),
    (["Homework 1/quiz - Ann Lee.ipynb", "Homework 1/quiz - Bo.ipynb"], ["Ann Lee", "Bo"]),
    (["hw_1_2026_al.ipynb", "hw_1_2026_bo.ipynb"], ["hw_1_2026_al", "hw_1_2026_bo"]),
    (
        ["ada.ipynb", "bob.txt", "README.txt", "Eve Adams (105).ipynb"],
        ["ada", "bob", "Eve Adams (105)"],
    ),
    ([unicodedata.normalize("NFD", "Zoë.ipynb"), "王小明.ipynb"], ["Zoë", "王小明"]),
    (["शर्माराम_71_9001_a.ipynb", "มีนา_LATE_72_9002_a.ipynb"], ["शर्माराम (71)", "มีนา (72)"]),
    (["team_1_71_9001_a.ipynb", "team_1_71_9002_b.ipynb"], ["team_1 (71)"]),
    (["team_1_71_9001_a.ipynb", "team_2_72_text.html"], ["team_1 (71)", "team_2 (72)"]),
    (["ng_71_9001_04_ucb.ipynb", "oh_72_9002_2026_hw.ipynb"], ["ng (71)", "oh (72)"]),
    (["project_1_2_4072_900002_a.ipynb"], ["project_1_2 (4072)"]),
    (["project_1_2_LATE_4072_900002_a.ipynb"], ["project_1_2 (4072)"]),
    (["team_101_4071_900001_a.ipynb"], ["team_101 (4071)"]),
    (["ng_4071_900001_cs_101_20260001_a.ipynb"], ["ng (4071)"]),
    (
        ["liwei_4071_900001_20231111_a.ipynb", "liwei_4072_900002_20232222_a.ipynb"],
        ["liwei (4071)", "liwei (4072)"],
    ),
]


def build_zip(members, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def write_export(directory, members, method=zipfile.ZIP_DEFLATED):
    path = directory / "export.zip"
    path.write_bytes(build_zip(members, method))
    return path


def open_batch(path, *encoding):
    return submissions.open_submissions(
        path, Assignment(path.parent / "course", "quiz"), [], *encoding
    )


@pytest.mark.parametrize("paths, names", LAYOUTS)
def test_a_zip_and_its_directory_name_the_same_students(tmp_path, paths, names):
    archive = write_export(tmp_path, {path: NOTEBOOK * ("ipynb" in path.lower()) for path in paths})
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(tmp_path / "export")
    for origin in (archive, tmp_path / "export"):
        with open_batch(origin) as batch:
            assert {sender.label.casefold() for sender, _ in batch} == {*map(str.casefold, names)}
            assert all(file.read() == NOTEBOOK.encode() for _, file in batch if file.is_notebook)


def test_names_from_windows_need_an_explicit_encoding(tmp_path):
    archive = write_export(tmp_path, {"ABCDEF.ipynb": NOTEBOOK})
    archive.write_bytes(archive.read_bytes().replace(b"ABCDEF", "王小明".encode("gbk")))
    with pytest.raises(CommandError, match="--encoding gbk"), open_batch(archive):
        pass
    with open_batch(archive, "gbk") as ((sender, _),):
        assert sender.label == "王小明"


@pytest.mark.slow
def test_a_zips_paths_are_never_written_to(classroom):
    members = ["../../ada.ipynb", str(classroom.root / "bob.ipynb"), "..\\cy.ipynb"]
    archive = write_export(classroom.root, dict.fromkeys(members, ""))
    before = set(classroom.root.parent.glob("*.*")) | set(classroom.root.glob("*"))
    assert len(classroom.grade(archive)) == 3
    assert set(classroom.root.parent.glob("*.*")) | set(classroom.root.glob("*")) == before


def test_a_member_that_expands_too_far_fails_alone(tmp_path):
    members = {"ada.ipynb": NOTEBOOK, "bob.ipynb": bytes(submitted_files.MAX_FILE_BYTES + 1)}
    with open_batch(write_export(tmp_path, members)) as (ada, bob):
        assert ada[1].read()
        with pytest.raises(SubmissionError, match="larger than 50 MB"):
            bob[1].read()


def test_a_compression_with_no_bound_is_not_read(tmp_path):
    archive = write_export(tmp_path, {"ada.ipynb": NOTEBOOK}, zipfile.ZIP_BZIP2)
    with open_batch(archive) as (ada,), pytest.raises(SubmissionError, match="unzip it first"):
        ada[1].read()


@pytest.mark.parametrize("limit", ["MAX_BATCH_FILE_COUNT", "MAX_BATCH_BYTES"])
def test_too_large_a_batch_is_rejected(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(submissions, limit, 1)
    archive = write_export(tmp_path, {"ada.ipynb": NOTEBOOK, "bob.ipynb": NOTEBOOK})
    with pytest.raises(CommandError, match="in parts"), open_batch(archive):
        pass


def test_a_truncated_zip_is_rejected(tmp_path):
    archive = write_export(tmp_path, {"ada.ipynb": NOTEBOOK})
    archive.write_bytes(archive.read_bytes()[:40])
    with pytest.raises(CommandError, match="complete zip"), open_batch(archive):
        pass


@pytest.mark.parametrize(
    "path, label",
    [
        ("Quiz_ang_attempt_2026-03-01-10-00-00_hw.zip", "ang"),
        ("10001-500001 - Ada Ng - Oct 9, 2025 922 AM/hw.ZIP", "Ada Ng (10001)"),
        ("Ada Ng_71_assignsubmission_file/hw.zip", "Ada Ng (71)"),
        ("ngada_71_9001_hw.zip", "ngada (71)"),
        ("ada.zip", "ada"),
    ],
)
def test_every_file_in_a_students_zip_belongs_to_that_student(tmp_path, path, label):
    members = {
        "Bo_72_assignsubmission_file/a.ipynb": NOTEBOOK,
        "__MACOSX/._a.ipynb": "",
        "inner.zip": build_zip({"b.ipynb": NOTEBOOK}),
    }
    with open_batch(write_export(tmp_path, {path: build_zip(members)})) as batch:
        assert [(sender.label, str(file), file.read().decode()) for sender, file in batch] == [
            (label, f"{path}/Bo_72_assignsubmission_file/a.ipynb", NOTEBOOK),
            (label, f"{path}/inner.zip/b.ipynb", NOTEBOOK),
        ]


@pytest.mark.parametrize(
    "content, cause",
    [
        (build_zip({"a.ipynb": NOTEBOOK})[:40], "the zip cannot be read"),
        (build_zip({f"{index}.py": "" for index in range(6)}), "more than 5 files"),
        (build_zip({"a.zip": build_zip({"a.ipynb": bytes(2**20 + 1)})}), "expands to over 1 MB"),
        (build_zip({"a.zip": build_zip({"b.zip": build_zip({})})}), "nested more than 2 deep"),
        (build_zip({"al_1_5_a.ipynb": "", "bo_2_6_a.ipynb": ""}), "a platform's export"),
    ],
    ids=["truncated", "file count", "size", "depth", "export"],
)
def test_an_unusable_student_zip_fails_alone(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(submitted_files, "MAX_ZIP_FILE_COUNT", 5)
    monkeypatch.setattr(submitted_files, "MAX_ZIP_EXPANDED_BYTES", 2**20)
    archive = write_export(tmp_path, {"ada.ipynb": NOTEBOOK, "bob.zip": content})
    with open_batch(archive) as ((_, good_file), (sender, bad_file)):
        assert good_file.read() == NOTEBOOK.encode()
        assert sender.label == "bob" and bad_file.is_notebook
        with pytest.raises(SubmissionError, match=cause):
            bad_file.read()


def test_students_zips_count_towards_the_batch_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_BATCH_FILE_COUNT", 2)
    archive = write_export(tmp_path, {"ada.zip": build_zip({"a.ipynb": "", "b.ipynb": ""})})
    with pytest.raises(CommandError, match="more than 2 files"), open_batch(archive):
        pass


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "answers.ipynb").write_text(NOTEBOOK)
    (tmp_path / "in/ada.ipynb").symlink_to(tmp_path / "answers.ipynb")
    with open_batch(tmp_path / "in") as (ada,), pytest.raises(SubmissionError, match="link"):
        ada[1].read()


@given(st.text(min_size=1), st.text(min_size=1))
def test_keys_are_safe_and_unique(name, other_name):
    key = students.make_student_key(name)
    assert key.strip(". ") == key and len(key.encode()) < 240
    assert set(key).isdisjoint("/\\<>\"'&*?[]#%\0\n")
    assert name.casefold() == other_name.casefold() or key != students.make_student_key(other_name)


@given(st.text("=+-@ \tab"))
def test_no_text_becomes_a_formula(text):
    cell = sanitise.spreadsheet(text)
    assert cell.endswith(text) and not cell.lstrip().startswith(tuple("=+-@"))
