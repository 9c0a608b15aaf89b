"""Each student keeps one row, and with it the manual marks, from one export to the next."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bandits.teaching.student_keys import resolve_keys
from bandits.teaching.students import SubmitterIdentity, make_student_key
from bandits.teaching.submission_paths import identify_submitters

# For each export, the identities that release 0.2.0 stored in journal.json, and a later filename.
STORED_EXPORTS = [
    ({"शर्माराम_71_9001_quiz.ipynb": ("शर्माराम_71_9001",)}, "शर्माराम_LATE_71_9050_quiz-1.ipynb"),
    ({"มีนา_LATE_71_9001_my_work.ipynb": ("มีนา_LATE_71_9001_my_work",)}, "มีนา_71_9050_a.ipynb"),
    (
        {"i\u0307nce_71_9001_quiz (1).ipynb": ("i\u0307nce_71_9001_quiz",)},
        "i\u0307nce_71_9050_a.ipynb",
    ),
    (
        {
            "शर्माराम_71_9000_report.pdf": ("शर्माराम_71_9000_report",),
            "शर्माराम_71_9001_quiz.ipynb": ("शर्माराम_71_9001",),
        },
        "शर्माराम_71_9050_quiz.ipynb",
    ),
    ({"राम शर्मा.ipynb": ("राम शर्मा",)}, "शर्माराम_71_9050_quiz.ipynb"),
    (
        {"team_1_71_9001_quiz.ipynb": ("team", "1", "canvas", "", False, "team_1_71_")},
        "team_1_LATE_72_9050_quiz.ipynb",
    ),
    (
        {"team_01_71_9001_quiz.ipynb": ("team", "01", "canvas", "", False, "team_01_71_")},
        "team_01_72_9050_quiz.ipynb",
    ),
    ({"1_71_9001_quiz.ipynb": ("", "1", "canvas", "", False, "1_71_")}, "1_LATE_71_9050_a.ipynb"),
    (
        {
            "team_1_71_9001_a.ipynb": ("team_1_71_9001_a",),
            "team_1_71_9002_quiz.ipynb": ("team_1_71_9002",),
        },
        "team_1_71_9050_quiz.ipynb",
    ),
    (
        {"weili_7_9002_20260301_a.ipynb": ("weili", "7", "canvas", "", False, "weili_7_9002_")},
        "weili_7_9050_20260301_a.ipynb",
    ),
    (
        {"lab_1_2_4072_900002_a.ipynb": ("lab", "1", "canvas", "", False, "lab_1_2_")},
        "lab_1_2_LATE_4072_900050_a.ipynb",
    ),
    (
        {f"lab_1_{i}_407{i}_90000{i}_a.ipynb": (f"lab_1_{i}_407{i}_90000{i}_a",) for i in range(3)},
        "lab_1_2_4072_900050_a.ipynb",
    ),
]


def resolve_batch(filenames, known):
    """Return the submitter and the key of each file."""
    paths = [(filename,) for filename in filenames]
    notebook_paths = [parts for parts in paths if parts[0].endswith(".ipynb")]
    known_senders = [sender for sender, _ in known]
    senders = identify_submitters(paths, notebook_paths, "export", "quiz", known_senders)
    keys = resolve_keys(senders, known)
    return [(sender, keys[sender]) for sender in senders]


@pytest.mark.parametrize("stored, later_filename", STORED_EXPORTS)
def test_stored_rows_keep_their_students(stored, later_filename):
    senders = [SubmitterIdentity(*fields) for fields in stored.values()]
    known = [(sender, make_student_key(sender.label)) for sender in senders]
    repeated = resolve_batch(stored, known)
    assert [key for _, key in repeated] == [key for _, key in known]
    for history in (known, known + repeated):
        ((_, key),) = resolve_batch([later_filename], history)
        assert key == known[-1][1]


def test_the_key_of_a_name_with_combining_marks_is_stable():
    assert make_student_key("शर्माराम_71_9001") == "शर_म_र_म_71_9001-736928"


@pytest.mark.parametrize(
    "filenames",
    [
        ["hw_1_2026_al.ipynb", "hw_1_2026_bo.ipynb", "hw_1_2026_cy.ipynb"],
        ["hw_1_11_al.ipynb", "hw_1_12_bo.ipynb", "hw_1_13_cy.ipynb", "hw_1_14_di.ipynb"],
        ["hw_3_1_2026_al.ipynb", "hw_3_1_2027_bo.ipynb", "hw_3_2_2026_c.ipynb", "hw_3_1_9_d.ipynb"],
        [f"cs_101_2026000{index}_{name}.ipynb" for index, name in enumerate("abcd")],
        [f"cs_101_2026000{index}_quiz.ipynb" for index in range(4)],
        ["hw_1_2026_11_al.ipynb", "hw_1_2026_12_bo.ipynb", "cy.ipynb"],
        ["team_1_4071_900001_a.ipynb", "team_1_4073_900002_a.ipynb", "team_2_4074_900003_a.ipynb"],
        ["cs_4780_5780_1_4071_900001_a.ipynb", "cs_4780_5780_2_4072_900002_a.ipynb"],
        ["राम_71_9001_a.ipynb", "रमा.ipynb"],
    ],
)
def test_a_late_file_does_not_join_another_students_row(filenames):
    known = resolve_batch(filenames[:-1], [])
    keys = {key for _, key in known + resolve_batch(filenames[-1:], known)}
    assert len(keys) == len(filenames)


def test_two_groups_do_not_share_a_stored_row_whose_tag_starts_both_names():
    known = [(SubmitterIdentity("cs", "1", "canvas", tag="cs_1_2_"), "cs (1)")]
    batch = resolve_batch(["cs_1_2_a_4071_900001_a.ipynb", "cs_1_2_b_4072_900002_a.ipynb"], known)
    assert [key for _, key in batch] == ["cs_1_2_a (4071)", "cs_1_2_b (4072)"]


@pytest.mark.parametrize(
    "earlier, stems",
    [([], ["a", "a-1", "a-2"]), (["ng_4071_800001_a.ipynb", "oh_4072_800002_a.ipynb"], "abc")],
)
def test_an_export_of_one_students_notebooks_has_one_row(earlier, stems):
    filenames = [f"ng_4071_90000{index}_{stem}.ipynb" for index, stem in enumerate(stems)]
    batch = resolve_batch(filenames, resolve_batch(earlier, []))
    assert {key for _, key in batch} == {"ng (4071)"}


NAMES = ["weili", "weili", "शर्माराम", "team_1", "team_2", "team_a", ""]
NAMES += ["project_1_1", "project_1_2", "project_1_3", "cs_101_2026_1", "cs_101_2026_2"]


@given(
    st.lists(
        st.dictionaries(
            st.integers(0, len(NAMES) - 1),
            st.tuples(st.sampled_from(["", "LATE_"]), st.sampled_from(["a", "04_a", "2026_a"])),
            min_size=1,
        ),
        min_size=2,
        max_size=4,
    )
)
def test_users_and_rows_correspond_one_to_one_over_any_exports(exports):
    known = []
    pairs = set()
    for index, submissions in enumerate(exports):
        filenames = [
            f"{NAMES[user]}_{late}{500 + user}_{9000 + 10 * index + user}_{stem}.ipynb"
            for user, (late, stem) in submissions.items()
        ]
        batch = resolve_batch(filenames, known)
        known += batch
        pairs |= {(user, key) for user, (_, key) in zip(submissions, batch, strict=True)}
    assert len(pairs) == len({user for user, _ in pairs}) == len({key for _, key in pairs})
