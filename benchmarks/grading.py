"""Time `bandits grade` on one class, beside plain `nbgrader autograde` on the same notebooks.

    python benchmarks/grading.py [--students 40] [--assignment hw2]
    python benchmarks/grading.py --scaling

Each student answers a random three quarters of the questions. Both graders run with their default
settings, start-up included, and must give the same marks. `bandits grade` also sandboxes each
notebook and writes the feedback and the grade sheet; nbgrader is timed without those.
With --scaling, `bandits grade` alone takes the class and then one ten times its size.
"""

import argparse
import copy
import csv
import os
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

import psutil

from bandits.files import write
from bandits.teaching import cells, masters
from bandits.teaching.configuration import BASE_CONFIG, CONFIG_FILENAME, open_gradebook
from bandits.teaching.course import Assignment, read_notebook, serialize_notebook


def measure_command(*arguments, directory):
    """Seconds by the clock, and the most megabytes that the command's own process held."""
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        command = psutil.Popen(
            [sys.executable, "-m", *arguments], cwd=directory, stdout=log, stderr=log
        )
        while command.poll() is None:
            peak = max(peak, command.memory_info().rss)
            time.sleep(0.05)
        if command.returncode:
            log.seek(0)
            sys.exit(log.read().decode())
    return time.perf_counter() - began, peak / 2**20


def write_submissions(assignment, students):
    source = read_notebook(assignment.source_path)
    release = read_notebook(assignment.release_path)
    rng = random.Random(0)
    for student in range(students):
        notebook = copy.deepcopy(release)
        for cell, model in zip(notebook.cells, source.cells, strict=False):
            if cells.get_role(cell) == "answer" and rng.random() < 0.75:
                cell.source = model.source
        notebook.cells.pop()  # the student's own preview of the grading
        write(
            assignment.get_path("submitted", f"student{student:02}"), serialize_notebook(notebook)
        )


def grade_class(name, students, directory):
    """Return the cost of grading, the graded assignment, and a copy of it for nbgrader."""
    measure_command("bandits", "assign", name, "--course", "course", directory=directory)
    shutil.copytree(Path(directory, "course"), Path(directory, "plain"))
    assignment, baseline_assignment = (
        Assignment(Path(directory, course), name) for course in ("course", "plain")
    )
    # This configuration permits nbgrader's autograder.
    (baseline_assignment.root / CONFIG_FILENAME).write_text(BASE_CONFIG)
    write_submissions(baseline_assignment, students)
    grade = "bandits", "grade", name, "plain/submitted", "--course", "course"
    return measure_command(*grade, directory=directory), assignment, baseline_assignment


def compare_with_nbgrader(name, students):
    with tempfile.TemporaryDirectory() as directory:
        (taken, _), assignment, baseline_assignment = grade_class(name, students, directory)
        baseline, _ = measure_command(
            "nbgrader", "autograde", name, directory=baseline_assignment.root
        )
        sheet_path = assignment.root / f"{name}-grades.csv"
        with (
            sheet_path.open(encoding="utf-8-sig") as sheet,
            open_gradebook(baseline_assignment.root) as gradebook,
        ):
            totals = {row["student"]: float(row["total"]) for row in csv.DictReader(sheet)}
            baseline_totals = {
                s.student.id: s.score for s in gradebook.assignment_submissions(name)
            }
    assert totals == baseline_totals, (totals, baseline_totals)
    print(f"{name}, {students} students, {os.cpu_count()} cores. The marks agree.\n")
    print("| Grader | Seconds | Notebooks a minute | Throughput |\n|---|---|---|---|")
    for grader, seconds in {"bandits grade": taken, "nbgrader autograde": baseline}.items():
        rate = 60 * students / seconds
        print(f"| `{grader}` | {seconds:.1f} | {rate:.0f} | {baseline / seconds:.1f}× |")


def measure_scaling(name, students):
    print("| Students | Seconds | Ratio | The grader's own MB |\n|---|---|---|---|")
    times = []
    for size in (students, 10 * students):
        with tempfile.TemporaryDirectory() as directory:
            (seconds, megabytes), _, _ = grade_class(name, size, directory)
        times.append(seconds)
        print(f"| {size} | {seconds:.1f} | {seconds / times[0]:.1f} | {megabytes:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--assignment", default="hw2")
    parser.add_argument("--scaling", action="store_true")
    args = parser.parse_args()
    (measure_scaling if args.scaling else compare_with_nbgrader)(
        masters.find_master(args.assignment).stem, args.students
    )


if __name__ == "__main__":
    main()
