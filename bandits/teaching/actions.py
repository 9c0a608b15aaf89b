"""The implementation of each of the instructor's commands."""

import contextlib
import secrets
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from bandits.files import write
from bandits.teaching import (
    CommandError,
    assigning,
    gradescope,
    leaderboard,
    lessons,
    masters,
    reports,
    sandbox,
    sanitise,
    submissions,
)
from bandits.teaching.batch import GradebookUpdater
from bandits.teaching.course import Assignment, find_assignment, read_notebook
from bandits.teaching.importing import SubmissionImporter
from bandits.teaching.journal import Journal, Student
from bandits.teaching.parallel import map_concurrently
from bandits.teaching.records import load_records
from bandits.teaching.transaction import begin_transaction, lock_course
from bandits.teaching.version_selection import RankingKey


def run_assign(args: Namespace) -> None:
    lesson = None if Path(args.name).is_file() else lessons.LESSON.fullmatch(args.name)
    master_path = None if lesson or args.exercises else masters.find_master(args.name)
    name = f"lesson{int(lesson[1]):02}" if lesson else args.name
    name = masters.validate_name(master_path.stem if master_path else name)
    if args.course is None:
        raise CommandError("say where to write the assignment: add --course DIR")
    assignment = Assignment(args.course, name)
    with lock_course(assignment.root):
        seed = assigning.read_seed(assignment) if args.seed is None else args.seed
        if master_path is None:
            exercise_names = lessons.select_exercises(args.exercises or [args.name])
            master_cells = lessons.build_master_cells(name, exercise_names)
            source = masters.build_source(name, master_cells, seed)
            source.metadata.bandits.exercises = exercise_names
        elif master_path.resolve() == assignment.source_path:
            source = masters.read_source(master_path)
        else:
            source = masters.instantiate(master_path, seed)
            source.metadata.bandits.master = str(master_path.resolve())  # the sandbox hides it
        limits = _build_limits(args, sandboxed=not args.gradescope)
        assigning.assign_source(source, assignment, limits, force=args.force)
        if args.gradescope:
            zip_path = assignment.root / f"{name}-gradescope.zip"
            releases = assignment.read_releases()
            data_paths = assignment.list_data_paths()
            gradescope.write_zip(zip_path, assignment.source_path, releases, data_paths, limits)
            print(f"Upload to Gradescope:  {zip_path}")


def run_grade(args: Namespace) -> None:
    with _lock_assignment(args) as assignment, _update_grades(args, assignment) as importer:
        reports.save_roster(importer.transaction, assignment, args.roster, args.column)
        if args.submissions:
            importer.import_batch(args.submissions, args.encoding)
        elif not importer.journal.entries:
            raise CommandError("nothing is graded yet: name a directory or a zip of submissions")


def run_versions(args: Namespace) -> None:
    with _lock_assignment(args) as assignment:
        if args.undo:
            with _update_grades(args, assignment) as importer:
                description = importer.journal.undo()
            print(f"Undid {description}.")
        elif args.choose or args.remove or args.merge_into:
            with _update_grades(args, assignment) as importer:
                _append_decision(args, importer.journal)
        else:
            with begin_transaction(assignment.root) as transaction:
                importer = SubmissionImporter(assignment, transaction)
                importer.import_submitted_directory()
                print(_format_versions(assignment, importer.journal, args.student))


def run_tournament(args: Namespace) -> None:
    assignment = Assignment(args.course, "tournament")
    context = _build_context(args, assignment)
    seed = secrets.randbits(48) if args.seed is None else args.seed
    events = leaderboard.load_events(args.events, seed)
    with submissions.open_submissions(args.submissions, assignment, [], args.encoding) as files:
        entries = leaderboard.select_entries(files)
    referee = leaderboard.Referee(events, args.runs, seed, context)
    table = leaderboard.build_table(map_concurrently(referee, entries, context, args.jobs), events)
    path = assignment.root / "tournament.csv"
    write(path, leaderboard.format_csv(table))
    print(leaderboard.format_text(table))
    print(f"Leaderboard: {path}\nTo repeat it: --seed {seed}")


@contextlib.contextmanager
def _lock_assignment(args: Namespace) -> Iterator[Assignment]:
    root = args.course.resolve()
    if not (root / "records").exists():
        find_assignment(root, args.name)  # so that a mistyped directory gets no lock file
    with lock_course(root) as was_interrupted:
        if was_interrupted and vars(args).get("undo"):
            raise CommandError("nothing more was undone: check the grade sheet first")
        yield find_assignment(root, args.name)


@contextlib.contextmanager
def _update_grades(args: Namespace, assignment: Assignment) -> Iterator[SubmissionImporter]:
    """Commit the block's changes to the journal together with the resulting grades and reports."""
    context = _build_context(args, assignment)
    force = vars(args).get("force", False)
    is_report_only = args.command == "grade" and not (args.submissions or force)
    assigning.reassign_if_edited(assignment, context.limits, is_report_only=is_report_only)
    with begin_transaction(assignment.root) as transaction:
        importer = SubmissionImporter(assignment, transaction)
        importer.import_submitted_directory()
        yield importer
        importer.combine_lesson_files()
        records = GradebookUpdater(importer).update(context, args.jobs, force)
        summary = reports.write_reports(importer, records)
    print(summary)


def _build_context(args: Namespace, assignment: Assignment) -> sandbox.ExecutionContext:
    if args.no_sandbox:
        print("No sandbox: students' code runs with all your rights.", file=sys.stderr)
    elif reason := sandbox.find_unavailable_reason():
        raise CommandError(
            f"there is no sandbox, because {reason}\ndocs/instructors.md gives routes for Mac and "
            "Windows. To run students' code with all your own rights, add --no-sandbox."
        )
    hidden_paths = [assignment.root, vars(args).get("submissions"), vars(args).get("events")]
    if assignment.source_path.exists():
        metadata = read_notebook(assignment.source_path).metadata
        hidden_paths.append(metadata.get("bandits", {}).get("master"))
    limits = _build_limits(args, sandboxed=not args.no_sandbox)
    return sandbox.ExecutionContext(
        limits, assignment.list_data_paths(), [Path(path) for path in hidden_paths if path]
    )


def _build_limits(args: Namespace, sandboxed: bool) -> sandbox.Limits:
    default_megabytes = sandbox.Limits().megabytes
    if vars(args).get("gradescope"):
        default_megabytes = gradescope.DEFAULT_NOTEBOOK_MEGABYTES
    return sandbox.Limits(args.timeout, args.memory or default_megabytes, sandboxed)


def _append_decision(args: Namespace, journal: Journal) -> None:
    if not args.student:
        raise CommandError("name the student, as the sheet does")
    student = journal.find_student(args.student)
    if args.remove:
        journal.append(f"removing {student.label}", key=student.key, remove=True)
    elif args.merge_into:
        owner = journal.find_student(args.merge_into)
        if student.key == owner.key or owner.removed:
            raise CommandError("merge a row into another one that is in the sheet")
        description = f"merging {student.label} into {owner.label}"
        journal.append(description, key=student.key, merge=owner.key)
    else:
        if args.choose > len(student.versions) or student.versions[args.choose - 1].cause:
            raise CommandError(f"version {args.choose} of {student.label} cannot be graded")
        version = student.versions[args.choose - 1]
        journal.append(f"choosing {version.file}", key=student.key, choose=version.id)


def _format_versions(assignment: Assignment, journal: Journal, query: str | None) -> str:
    students: list[Student] = (
        [journal.find_student(query)] if query else list(journal.build_students().values())
    )
    records = load_records(assignment)
    lines = []
    for student in sorted(students, key=lambda student: student.label.casefold()):
        record = records.get(student.key)
        lines.append(f"{student.label} (removed)" if student.removed else student.label)
        for number, version in enumerate(student.versions, 1):
            details = [version.file, version.cause, version.sender.when]
            if version.sender.late:
                details.append("late")
            if record and version.id in record.merits:
                points = RankingKey(*record.merits[version.id]).test_points
                details.append(f"{points:g} points from the tests")
            marker = "*" if record and record.work == version.digest else " "
            lines.append(f" {marker}{number}  {', '.join(filter(None, details))}")
            if len(students) == 1 and not version.cause:
                lines.append(f"       {journal.get_content_path(version.digest)}")
    lines.append("* marks the version that counts.")
    if journal.entries:
        lines.append(f"The last step was {journal.entries[-1]['what']}.")
    return "\n".join(sanitise.remove_unprintable(line) for line in lines)
