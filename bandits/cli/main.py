"""The `bandits` command: `lab` for learners, `assign` and `grade` for instructors."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version

from bandits.cli import lab
from bandits.teaching import CommandError, commands


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    parser = argparse.ArgumentParser(prog="bandits", description="A course on multi-armed bandits.")
    parser.add_argument("--version", action="version", version=version("bandits-course"))
    subparsers = parser.add_subparsers(title="commands", dest="command", required=True)
    lab.add_command(subparsers)
    commands.add_commands(subparsers)
    args, unknown = parser.parse_known_args(argv)
    if args.command == "lab":
        args.jupyter += unknown
    elif unknown:
        parser.error(f"unrecognised arguments: {' '.join(unknown)}")
    try:
        args.run(args)
    except (CommandError, ValueError, OSError) as error:
        print(f"bandits {args.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nInterrupted. Run the same command again to carry on.", file=sys.stderr)
        return 130
    return 0
