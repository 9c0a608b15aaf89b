"""The instructor's command line. Heavy imports wait for a command."""

from __future__ import annotations

import argparse
import importlib.util
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bandits.teaching import CommandError

SUMMARIES = {
    "assign": "list the graded assignments, or write one out for a class",
    "grade": "grade a class's notebooks, and write the grade sheet and the feedback",
    "versions": "see what students handed in, choose among it, or undo",
    "tournament": "play the class's policies on bandits that only you know",
}


def add_commands(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Add the commands. Each sets `run`, which takes the parsed arguments."""
    parsers = {n: subparsers.add_parser(n, help=s, description=s) for n, s in SUMMARIES.items()}
    add = parsers["assign"].add_argument
    add(
        "name", nargs="?", metavar="NAME", help="a name from the list, lesson04, or a master's file"
    )
    add("--exercises", nargs="+", metavar="WHICH", help="make NAME from these lessons or exercises")
    add(
        "--seed",
        type=_make_int_parser(0),
        metavar="N",
        help="picks the numbers (default: as before, or 0)",
    )
    add("--force", action="store_true", help="replace a version that was written out before")
    add("--gradescope", action="store_true", help="also write an autograder's zip")

    add = parsers["grade"].add_argument
    add("name", metavar="NAME", help="the assignment")
    add(
        "submissions",
        nargs="?",
        type=Path,
        help="a directory, a zip or one file, to add to the rest",
    )
    add("--roster", type=Path, metavar="FILE", help="Canvas's or Moodle's sheet, or a class list")
    add("--column", metavar="TITLE", help="the roster's column for the marks")
    add("--force", action="store_true", help="run unchanged notebooks again too")

    add = parsers["versions"].add_argument
    add("name", metavar="NAME", help="the assignment")
    add("student", nargs="?", metavar="STUDENT", help="as in the sheet (default: list everyone)")
    add = parsers["versions"].add_mutually_exclusive_group().add_argument
    add(
        "--choose",
        type=_make_int_parser(1),
        metavar="N",
        help="grade this version of the student's",
    )
    add("--remove", action="store_true", help="take the student's row out of the sheet")
    add("--merge-into", metavar="OTHER", help="the student's files are really this one's")
    add("--undo", action="store_true", help="take back the last batch, choice, removal or merge")

    add = parsers["tournament"].add_argument
    add("submissions", type=Path, help="a directory or a zip of files that define my_policy")
    add("--events", type=Path, metavar="FILE", help="a script that sets EVENTS (default: random)")
    add(
        "--runs",
        type=_make_int_parser(2),
        default=50,
        metavar="N",
        help="of each event (default: 50)",
    )
    add(
        "--seed",
        type=_make_int_parser(0),
        metavar="N",
        help="repeats a tournament (default: a new secret)",
    )

    for name, parser in parsers.items():
        parser.set_defaults(run=partial(_run_command, name))
        add, each = parser.add_argument, "event" if name == "tournament" else "cell"
        where = "the course directory, which holds the answers and the marks"
        add("--course", type=Path, metavar="DIR", required=name != "assign", help=where)
        seconds = f"processor time for each {each} (default: %(default)s)"
        add(
            "--timeout",
            type=_make_int_parser(1),
            default=10 if each == "cell" else 60,
            help=seconds,
        )
        memory = "memory for each notebook (default: 2048, or 640 on Gradescope)"
        add("--memory", type=_make_int_parser(512), metavar="MB", help=memory)
        if name != "assign":
            add(
                "--jobs",
                type=_make_int_parser(1),
                metavar="N",
                help="at a time (default: one per core)",
            )
            add("--no-sandbox", action="store_true", help="run students' code with all your rights")
        if name in ("grade", "tournament"):
            add("--encoding", default="utf-8", help="of the names in a zip made on Windows, as gbk")


def _make_int_parser(minimum: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {minimum} or more")
        return int(text)

    return parse


def _run_command(command: str, args: argparse.Namespace) -> None:
    if command == "assign" and args.name is None:
        from bandits.teaching import masters

        print(masters.format_listing())
        return
    if not all(map(importlib.util.find_spec, ("nbgrader", "filelock", "latex2mathml", "nh3"))):
        raise CommandError(
            "this command needs nbgrader and the rest of the extra `teach`. "
            "In a clone of the course, `python run.py assign` installs it. In an environment of "
            'your own, install the course again with that extra, as in: pip install ".[teach]"'
        )
    from bandits.teaching import actions

    getattr(actions, f"run_{command}")(args)
