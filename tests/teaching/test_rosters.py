"""From a platform's roster and the reports to the file that the platform imports."""

import csv
import io
import re
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("nbgrader")

from bandits.teaching import CommandError, export, submission_paths  # noqa: E402
from bandits.teaching.roster_table import format_number, parse_maximum  # noqa: E402
from bandits.teaching.student_report import FAILED, GRADED, MISSING, WAITING, Report  # noqa: E402
from bandits.teaching.students import SubmitterIdentity  # noqa: E402

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),Quiz (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"Adams, Eve",105,s1,eadams,A,4.00,,80
"Wei, Li",1,s2,liwei,A,3.00,,60
"Wei, Li",8,s3,liwei2,B,,EX,
"Ng, Ada",71,s4,ang,B,5.00,3.00,100
"Oh, Cy",72,s5,cyoh,B,,1.00,
"Student, Test",99,,0123456789abcdef0123456789abcdef01234567,A and B,,,
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (grade),Feedback comments
Participant 71,Ada Ng,ada@example.org,Submitted for grading - 2 hours late,,"100,00",Yes,-,old
Participant 72,Cy Oh,cy@example.org,Draft (not submitted),,"100,00",Yes,-,
Participant 73,Eve Adams,eve@example.org,No submission,,"100,00",Yes,-,
Participant 74,Li Wei,li@example.org,Submitted for grading,,"100,00",Yes,-,
"""
MOODLE_GRADEBOOK = """\
First name,Last name,ID number,Email address,Assignment: Essay (Real),Assignment: Quiz (Real),\
Assignment: Quiz (Percentage),Course total (Real),Last downloaded from this course
Ada,Ng,001,ada@example.org,-,-,-,-,1790000000
Cy,Oh,002,cy@example.org,4.00,-,-,4.00,1790000000
"""
BLACKBOARD = """\
Last Name,First Name,Username,Student ID,Last Access,Essay [Total Pts: 5 Score] |1,\
Quiz [Total Pts: 20 Score] |2
Ng,Ada,ang,001,2026-03-01 10:00:00,4.00,
Oh,Cy,cyoh,002,2026-03-01 10:00:00,,Needs Grading
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:12.5 Weight:10>,\
Essay Points Grade <Numeric MaxPoints:5>,End-of-Line Indicator
#001,#ang,Ng,Ada,,4,#
#002,#cyoh,Oh,Cy,,,#
"""
CLASS_LIST = "First name,Surname,ID number,Essay\nAda,Ng,1,4\nCy,Oh,2,\n"
ROSTERS = [CANVAS, WORKSHEET, MOODLE_GRADEBOOK, BLACKBOARD, BRIGHTSPACE, CLASS_LIST]
ADA_ON_MOODLE = "Ada Ng_71_assignsubmission_file/quiz.ipynb"


def parse_csv(text):
    return list(csv.reader(io.StringIO(text)))


def format_csv(rows, **options):
    stream = io.StringIO()
    csv.writer(stream, **options).writerows(rows)
    return stream.getvalue()


def build_versions(*files):
    paths = [submission_paths.split_path(file) for file in files]
    notebook_paths = [parts for parts in paths if not parts[-1].endswith(".pdf")] or paths
    senders = submission_paths.identify_submitters(paths, notebook_paths, "export", "quiz", [])
    return [SimpleNamespace(file=file, sender=s) for file, s in zip(files, senders, strict=True)]


def build_report(versions, file, score):
    """Return a report with `score` out of 10. A score of None means that grading failed."""
    sender = versions[-1].sender
    status = FAILED if score is None else GRADED
    return Report(sender.label, status, sender.label, sender, versions, file, total=score)


@dataclass
class Result:
    rows: list[list[str]]
    summary: str
    reports: dict[str, Report]

    def list_students(self, status):
        return [name for name, report in self.reports.items() if report.status == status]

    def get_remarks(self, student):
        return "; ".join(self.reports[student].remarks)


@pytest.fixture(scope="module")
def run_export(tmp_path_factory):
    """Return a function that applies a roster to scores out of 10, given by submitted file."""
    path = tmp_path_factory.mktemp("rosters") / "roster.csv"

    def run(content, scores, column=None):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        export.validate_roster(path, column, "quiz")
        reports = [build_report([v], v.file, scores[v.file]) for v in build_versions(*scores)]
        output, lines = export.apply_roster(path, column, "quiz", reports, 10)
        by_student = {report.student: report for report in reports}
        return Result(parse_csv(output.decode("utf-8-sig")), "\n".join(lines), by_student)

    return run


def import_into_canvas(rows):
    """Model Canvas's importer: check the header, and return the grade posted for each user id."""
    header, points_row, *student_rows = rows
    assert header[:-1] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    assert "Points Possible" in points_row[0]
    assert {len(row) for row in rows} == {len(header)}
    assert all(re.fullmatch(r"\d+(\.\d\d?)?", row[-1]) for row in rows[1:])
    return {int(row[1]): float(row[-1]) for row in student_rows}


class TestCanvas:
    def test_only_identity_columns_and_final_marks_are_written(self, run_export):
        scores = {"adamseve_105_9001_quiz.ipynb": 9.5, "ngada_71_9002_quiz.ipynb": None}
        result = run_export(CANVAS, scores)
        assert result.rows == [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (12)"],
            ["Points Possible", "", "", "", "", "20"],
            ["Adams, Eve", "105", "s1", "eadams", "A", "19"],
        ]

    def test_split_names_and_a_new_column_are_importable(self, run_export):
        roster = "lastname,firstname,id,section\nPoints Possible\nNg,Ada,71,A\n"
        result = run_export(roster, {"ngada_71_9002_quiz.ipynb": 7})
        assert import_into_canvas(result.rows) == {71: 7}
        assert [row[-1] for row in result.rows[:2]] == ["quiz", "10"]

    @pytest.mark.parametrize("cell, remark", [("EX", "excused"), ("N/A", "not assigned")])
    def test_an_exempt_student_is_not_overwritten(self, run_export, cell, remark):
        result = run_export(CANVAS.replace("EX", cell), {"weili_8_9003_quiz.ipynb": 5})
        assert import_into_canvas(result.rows) == {}
        assert remark in result.get_remarks("weili (8)")

    @pytest.mark.parametrize("name", ["Student, Test", "Testteilnehmer"])
    def test_the_test_student_is_not_missing(self, run_export, name):
        result = run_export(CANVAS.replace("Student, Test", name), {"ohcy_72_9003_a.ipynb": 5})
        assert result.list_students(MISSING) == [
            "Adams, Eve (105)",
            "Wei, Li (1)",
            "Wei, Li (8)",
            "Ng, Ada (71)",
        ]
        assert "final marks for 1 of 5" in result.summary

    @pytest.mark.parametrize(
        "maximum",
        ["1,000.00", "1.000,00", "1 000,00", "1\u00a0000,00", "1\u202f000,00", "1'000.00", "1000"],
    )
    def test_a_maximum_is_read_in_each_locale(self, run_export, maximum):
        roster = CANVAS.replace("20.00", f'"{maximum}"')
        result = run_export(roster, {"ngada_71_9002_quiz.ipynb": 9.999})
        assert import_into_canvas(result.rows) == {71: 999.9}

    @pytest.mark.parametrize("group", ["teama", "team_a", "team_1", "team_01", "1", "टीम_1"])
    def test_a_group_has_one_row_and_no_missing_teammates(self, run_export, group):
        result = run_export(CANVAS, {f"{group}_71_9001_quiz.ipynb": 8})
        assert import_into_canvas(result.rows) == {71: 16}
        group_report, *others = result.reports.values()
        assert group_report.student == f"{group} (71)"
        assert [report.status for report in others] == ["missing or in a group"] * 4

    def test_a_stored_row_with_two_groups_is_not_exported(self, tmp_path):
        (tmp_path / "roster.csv").write_text(CANVAS, encoding="utf-8")
        versions = build_versions("lab_1_1_71_900001_a.ipynb", "lab_1_2_72_900002_a.ipynb")
        for version in versions:
            version.sender = SubmitterIdentity("lab", "1", "canvas", tag="lab_1_")
        report = build_report(versions, versions[0].file, 5)
        export.apply_roster(tmp_path / "roster.csv", None, "quiz", [report], 10)
        assert report.status == "needs marking" and "several groups" in report.remarks[0]

    def test_a_series_of_groups_is_recognized_whatever_the_ids(self, run_export):
        result = run_export(CANVAS, {"lab_105_71_50_a.ipynb": 8, "lab_106_72_51_a.ipynb": 4})
        assert import_into_canvas(result.rows) == {71: 16, 72: 8}

    def test_the_roster_decides_between_a_group_and_a_numbered_filename(self, run_export):
        result = run_export(CANVAS, {"weili_1_72_20260301_quiz.ipynb": 8})
        assert import_into_canvas(result.rows) == {1: 16}

    @pytest.mark.parametrize("group_count", [1, 2, 3])
    @pytest.mark.parametrize("prefix", ["project_1_", "team_10", "cs_4780_5780_", "lab_1_2_team_"])
    @pytest.mark.parametrize("first_id", [4071, 123456])
    def test_numbered_groups_get_their_own_marks(self, run_export, group_count, prefix, first_id):
        expected = {first_id + index: index for index in range(group_count)}
        roster = [["Student", "ID", "SIS User ID"], *(["Ada Ng", user, ""] for user in expected)]
        scores = {
            f"{prefix}{index}_{user}_{9000000 + index}_quiz.ipynb": index
            for user, index in expected.items()
        }
        assert import_into_canvas(run_export(format_csv(roster), scores).rows) == expected

    def test_a_filename_with_the_ids_of_two_students_matches_neither(self, run_export):
        roster = CANVAS.replace(",71,", ",123456,")
        result = run_export(roster, {"team_105_123456_9000001_quiz.ipynb": 8})
        assert import_into_canvas(result.rows) == {}
        assert "matches no one" in result.get_remarks("team (105)")

    def test_rows_named_after_one_students_files_need_a_review(self, run_export):
        files = [f"adamseve_105_90000{index}_{stem}.ipynb" for index, stem in enumerate("abc")]
        result = run_export(CANVAS, dict.fromkeys(files, 8))
        assert import_into_canvas(result.rows) == {}
        assert len(result.list_students(WAITING)) == 3

    def test_an_attachment_id_is_not_taken_for_a_classmate(self, run_export):
        result = run_export(CANVAS, {"leeann_501_72_2026_quiz.ipynb": 8})
        assert import_into_canvas(result.rows) == {}
        assert "matches no one" in result.get_remarks("leeann (501)")

    def test_two_rows_of_one_group_need_a_review(self, run_export):
        result = run_export(CANVAS, {"teama_71_9001_a.ipynb": 8, "teama_72_9002_a.ipynb": 4})
        assert import_into_canvas(result.rows) == {}
        assert result.list_students(WAITING) == ["teama (71)", "teama (72)"]

    def test_a_row_that_failed_does_not_block_the_export(self, run_export):
        result = run_export(CANVAS, {"ngada_71_9001_a.ipynb": 8, "Ada Ng.ipynb": None})
        assert import_into_canvas(result.rows) == {71: 16}
        assert "merge or remove" in result.get_remarks("Ada Ng")

    @pytest.mark.parametrize(
        "files, graded_file, expected",
        [
            (["ng_71_5_a.ipynb", "ng_71_6_a.pdf"], "ng_71_5_a.ipynb", "ng_71_5_feedback.ipynb"),
            (["ng_71_5_a.ipynb", "ng_71_6_a.ipynb"], "ng_71_5_a.ipynb", "ng_71_5_feedback.ipynb"),
            (["ng_71_5_a.ipynb", "ng_71_6_a.pdf"], "", "ng_71_5_feedback.ipynb"),
            (["team_101_71_5_a.ipynb"], "team_101_71_5_a.ipynb", "team_101_71_5_feedback.ipynb"),
            (["ng_71_6_a.pdf"], "", "ng (71).html"),
        ],
    )
    def test_feedback_has_the_id_of_the_notebook(self, files, graded_file, expected):
        report = build_report(build_versions(*files), graded_file, 5)
        assert export.get_feedback_filename(report, "quiz") == expected

    @given(
        st.lists(
            st.text(st.characters(categories=["Ll", "Lo", "Mn", "Mc"]), min_size=1, max_size=8),
            min_size=1,
            max_size=4,
        ),
        st.sampled_from(["", "_1", "_07"]),
        st.sampled_from(["", "LATE_"]),
        st.sampled_from(["quiz", "04_ucb", "2026_hw", "20260301_hw"]),
    )
    def test_each_mark_reaches_its_user(self, run_export, names, suffix, late, stem):
        roster = [["Student", "ID", "Section", "quiz (1)"], ["Points Possible", "", "", "10"]]
        scores = {}
        for index, name in enumerate(names):
            roster.append([name, 500 + index, "A", ""])
            prefix = f"{name}{index}{suffix}" if suffix else name
            scores[f"{prefix}_{late}{500 + index}_{9000 + index}_{stem}.ipynb"] = index
        result = run_export(format_csv(roster), scores)
        assert import_into_canvas(result.rows) == {500 + i: i for i in range(len(names))}


class TestMoodle:
    def test_the_worksheet_has_no_cell_that_could_be_stale(self, run_export):
        result = run_export(WORKSHEET, {ADA_ON_MOODLE: 7.25})
        assert result.rows == [
            ["Identifier", "Full name", "Grade", "Last modified (grade)"],
            ["Participant 71", "Ada Ng", "72.5", "-"],
        ]
        assert result.reports["Ada Ng (71)"].late
        assert "Moodle lists a submission" in result.get_remarks("Li Wei (74)")

    @pytest.mark.parametrize("status", ["Draft (not submitted)", "Reopened", "No submission"])
    def test_work_that_is_not_submitted_is_not_final(self, run_export, status):
        roster = WORKSHEET.replace("Submitted for grading - 2 hours late", status)
        result = run_export(roster, {ADA_ON_MOODLE: 7})
        assert result.rows[1:] == []
        assert result.list_students(WAITING) == ["Ada Ng (71)"]
        assert status in result.get_remarks("Ada Ng (71)")

    def test_a_file_from_outside_moodle_is_final(self, run_export):
        result = run_export(WORKSHEET, {"Eve Adams.ipynb": 7})
        assert result.rows[1:] == [["Participant 73", "Eve Adams", "70", "-"]]

    @pytest.mark.parametrize(
        "score, can_change, cause",
        [(0, "Yes", "a mark of 0"), (11, "Yes", "above the maximum"), (5, "No", "locked")],
    )
    def test_marks_that_moodle_ignores_are_listed(self, run_export, score, can_change, cause):
        roster = WORKSHEET.replace("Yes,-,old", f"{can_change},-,old")
        scores = {ADA_ON_MOODLE: score, "Li Wei_74_assignsubmission_file/quiz.ipynb": 1}
        last_line = run_export(roster, scores).summary.splitlines()[-1]
        assert cause in last_line
        assert last_line.endswith("Enter these in Moodle: Ada Ng (71)")

    @pytest.mark.parametrize(
        "prefix, expected",
        [("Red_3", ["Ada", "Bo"]), ("Green_3", []), ("Blue-Cy_3", ["Cy"]), ("Team 12_1", ["Di"])],
    )
    def test_a_group_id_is_not_taken_for_a_participant(self, run_export, prefix, expected):
        groups = {"Ada": "Red", "Bo": "Red", "Cy": "Blue", "Di": "Team 12", "Ed": "Team 1.2"}
        roster = [["Identifier", "Full name", "Group", "Grade"]]
        roster += [[f"Participant {i}", *pair, ""] for i, pair in enumerate(groups.items(), 1)]
        result = run_export(format_csv(roster), {f"{prefix}_assignsubmission_file/a.ipynb": 7})
        assert [row[1] for row in result.rows[1:]] == expected

    def test_the_gradebook_export_is_importable(self, run_export):
        result = run_export(MOODLE_GRADEBOOK, {ADA_ON_MOODLE: 7.5})
        header = parse_csv(MOODLE_GRADEBOOK)[0]
        assert result.rows == [
            [*header[:4], "Assignment: Quiz (Real)", "Last downloaded from this course"],
            ["Ada", "Ng", "001", "ada@example.org", "7.5", "1790000000"],
        ]
        assert "states no maximum" in result.summary
        assert "includes drafts" in result.summary

    def test_an_added_column_states_the_gradebooks_maximum(self, run_export):
        roster = "First name,Last name,Assignment: Quiz (Real),Maximum grade\nAda,Ng,-,100\n"
        assert run_export(roster, {ADA_ON_MOODLE: 7.5}).rows[1] == ["Ada", "Ng", "75"]


@pytest.mark.parametrize("column", [None, "quiz", "Quiz [Total Pts: 20 Score] |2"])
def test_blackboard_is_scaled_to_its_heading(run_export, column):
    result = run_export(BLACKBOARD, {"Quiz_ang_attempt_2026-03-01-10-00-00_a.ipynb": 7}, column)
    assert result.rows == [
        ["Last Name", "First Name", "Username", "Student ID", "Quiz [Total Pts: 20 Score] |2"],
        ["Ng", "Ada", "ang", "001", "14"],
    ]


@pytest.mark.parametrize(
    "details, expected", [("10", "7"), ("2,000 Score", "1400"), ("100 Percentage", "70")]
)
def test_blackboard_states_its_maximum_in_several_forms(run_export, details, expected):
    roster = f'Username,"Quiz [Total Pts: {details}] |2"\nang,\n'
    assert run_export(roster, {"ang.ipynb": 7}).rows[1] == ["ang", expected]


@pytest.mark.parametrize("file", ["1-5 - Ada Ng - Oct 9, 2025 922 AM/a.ipynb", "ang.ipynb"])
def test_brightspace_is_scaled_and_ends_with_its_indicator(run_export, file):
    heading = "Quiz Points Grade <Numeric MaxPoints:12.5 Weight:10>"
    assert run_export(BRIGHTSPACE, {file: 8}).rows == [
        ["OrgDefinedId", "Username", heading, "End-of-Line Indicator"],
        ["#001", "#ang", "10", "#"],
    ]


@pytest.mark.parametrize("roster", ROSTERS)
def test_no_other_assignment_is_written(run_export, roster):
    rows = run_export(roster, {"Ada Ng.ipynb": 8}).rows
    assert not re.search("Essay|Current Score|Course total|Feedback", "".join(rows[0]))


@pytest.mark.parametrize(
    "roster",
    [
        "Last Name,First Name,ID,Section\nNg,Ada,A0012345,01",
        "Student,ID,Section\nAda Ng,0012345,01",
        "Student,ID,Section\nAda Ng,12345,01",
        "Student,ID,Section,Essay (10)\nAda Ng,0012345,01,7",
        "NetID,Email,Section\nada123,ada.ng@example.org,01",
        "Account,Email,Section,Year,Tutor\nada123,ada.ng@example.org,01,1,-\ncyo456,cy@b.org,01,1,-",
        "Account,Email,Section,Year,Tutor\nstu123,ada.ng@example.org,01,1,Bo",
        "Name,Identifier,Grade\nAda Ng,ang,",
        "Name,Identifier,Grade\nAda Ng,s123,",
        "Name,Essay (real)\nAda Ng,3",
        "Name,Total Points Grade\nAda Ng,3",
    ],
)
def test_a_class_list_is_not_taken_for_a_platforms_export(run_export, roster):
    file = "ada.ng.ipynb" if "Email" in roster else "Ada Ng.ipynb"
    header, row, *_ = run_export(roster, {file: 8}).rows
    original = dict(zip(*parse_csv(roster)[:2], strict=True))
    assert row == [*(original[heading] for heading in header[:-1]), "8"]
    assert header[-1] == "quiz"


def test_a_netid_identifies_a_student(run_export):
    rows = run_export("NetID,Section\nada123,01", {"ada123.ipynb": 8}).rows
    assert rows == [["NetID", "quiz"], ["ada123", "8"]]


@pytest.mark.parametrize("header", ["", "Name\n"])
def test_a_list_of_names_keeps_every_student(run_export, header):
    scores = {"Eve Adams.ipynb": 7, "ada ng.ipynb": 1, "Ng Ada.ipynb": 2}
    result = run_export(f"{header}Adams, Eve\nAda Ng\n", scores)
    assert result.rows[1:] == [["Adams, Eve", "7"], ["Ada Ng", ""]]
    assert "merge or remove" in result.get_remarks("Ng Ada")


@pytest.mark.parametrize("name, other_name", [("राम", "रमा"), ("かとう", "がとう"), ("มีนา", "มินา")])
def test_names_that_differ_in_a_combining_mark_are_different_students(run_export, name, other_name):
    result = run_export(f"Name\n{other_name}\n{name}\n", {f"{name}.ipynb": 7})
    assert result.rows[1:] == [[other_name, ""], [name, "7"]]


@given(st.sampled_from(ROSTERS), st.text("=+-@", min_size=1, max_size=3))
def test_no_name_becomes_a_formula(run_export, roster, prefix):
    roster = re.sub(r"\b(Ada|Ng)\b", rf"{prefix}\1", roster)
    rows = run_export(roster, {"Ada Ng.ipynb": 8}).rows
    assert len(rows) > 1
    assert not [cell for row in rows for cell in row if re.match(r"[=+@-].", cell)]


@given(
    st.sampled_from(ROSTERS),
    st.sampled_from(",;\t"),
    st.sampled_from(["", "\ufeff", "Class list, autumn\n\n", "sep=;\n"]),
    st.sampled_from([str, str.upper, str.lower]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([[], ["Total", "12"]]),
)
def test_the_result_does_not_depend_on_how_the_roster_was_saved(
    run_export, roster, delimiter, preamble, convert_case, quoting, footer
):
    header, *body = parse_csv(roster)
    rows = [map(convert_case, header), [""] * 3, *body, footer]
    saved = preamble + format_csv(rows, delimiter=delimiter, quoting=quoting)
    expected, actual = (run_export(text, {"Ada Ng.ipynb": 8}) for text in (roster, saved))
    assert actual.reports == expected.reports
    assert actual.summary.casefold() == expected.summary.casefold()
    assert format_csv(actual.rows[1:]).replace(delimiter, ",") == format_csv(expected.rows[1:])


@pytest.mark.parametrize(
    "content, column, cause",
    [
        ("name\nZoë".encode("cp1252"), None, "CSV UTF-8"),
        ("name\nAda".encode("utf-16"), None, "CSV UTF-8"),
        ("", None, "no students"),
        ('Name,ID\n"Ng, Ada,1\nCy Oh,2\n', None, "line 2: invalid CSV"),
        ("Name,ID\nNg, Ada,1\n", None, "line 2: the row has more cells"),
        ("Identifiant,Nom complet,Statut,Note\nParticipant1,Ada,-,", None, "English"),
        ('ID,"Vollständiger Name",Status,Wert,Datum\nTeilnehmer/in71,Ada,,,-', None, "English"),
        ("ID,フルネーム,ステータス,評点,最大評点\n参加者71,Ada,下書き,,100.00", None, "English"),
        ("Identificativo,Nome,Email,Voto,Data\nPartecipante 71,Ada,a@b.it,,-", None, "English"),
        ("Student,ID,Section,Quiz (12)\nAda Ng,71,A,", None, "no Points Possible row"),
        ("Student,ID,Section,Week 1 (12)\nAda Ng,71,A,", None, "--column: Week 1 (12)"),
        (WORKSHEET.replace("Maximum grade", "Scale"), None, "not a scale"),
        (WORKSHEET.replace('"100,00"', "", 1), None, "line 2: the maximum must be a number"),
        (CANVAS.replace("Quiz", "Week 1"), None, "--column: Essay (11); Week 1 (12)"),
        (CANVAS.replace("Essay", "quiz"), None, "--column: quiz (11); Quiz (12)"),
        (CANVAS, "Current Score", "not '(read only)'"),
        (CANVAS.replace("20.00", '"1,000"'), None, "thousands separator or a decimal"),
        (CANVAS.replace("Points Possible", ""), None, "no Points Possible row"),
        (CANVAS.replace(",105,", ",1.05E+13,"), None, "line 4: '1.05E+13' is not a Canvas id"),
        (MOODLE_GRADEBOOK, "Assignment: Quiz (Percentage)", "choose (Real)"),
        (BLACKBOARD.replace("20 Score", "20 Letter"), None, "displayed as Score"),
        (BLACKBOARD.replace("20 Score", "up to 20 Score"), None, "not calculated"),
        (BLACKBOARD.replace("Quiz", "Week 1"), None, "--column: Essay"),
        (BRIGHTSPACE.replace("Points Grade", "Weighted Grade"), None, "no column of points"),
        (BRIGHTSPACE.replace("OrgDefinedId,Username", "A,B"), None, "needs a Username"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_an_unusable_roster_is_rejected_with_the_cause(run_export, content, column, cause):
    with pytest.raises(CommandError, match=re.escape(cause)):
        run_export(content, {"Ada Ng.ipynb": 8}, column)


@given(st.integers(0, 10**9), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_number_survives_formatting_and_parsing(hundredths, separators):
    value = hundredths / 100
    localized = f"{value:,.2f}".translate(str.maketrans(",.", separators))
    assert parse_maximum(localized, "line 1") == value
    assert parse_maximum(format_number(value), "line 1") == value
