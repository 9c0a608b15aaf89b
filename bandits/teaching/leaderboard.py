"""A class tournament. The bandits run outside the sandbox, so no entry can read or alter them."""

import contextlib
import copy
import csv
import io
import json
import runpy
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import bandits
from bandits.checks import Floats, whole
from bandits.teaching import CommandError, SubmissionError, analysis, parsing, sandbox, sanitise
from bandits.teaching.contestant import POLICY_NAME
from bandits.teaching.messages import Request
from bandits.teaching.session import Session, SessionTerminatedError
from bandits.teaching.students import SubmitterIdentity
from bandits.teaching.submissions import SubmittedFile

Events = dict[str, tuple[Any, int]]  # a bandit and a horizon
BASELINES = {"(UCB1)": "UCB()", "(Thompson)": "Thompson()"}
WALL_TIME_FACTOR = 10  # times the CPU limit, so that a busy machine disqualifies no entry
MAX_NOTE_LENGTH = 300


class PolicyError(Exception):
    """An entry's policy is undefined, raised an exception, or returned no arms."""


@dataclass
class Entry:
    student: str
    sources: list[str] = field(default_factory=list)  # of its code cells
    note: str = ""
    regrets: list[Floats] = field(default_factory=list)  # by event and run; empty if it failed
    score: Floats = field(default_factory=lambda: np.zeros(0))  # by run


def load_events(script: Path | None, seed: int) -> Events:
    """Return the events of `script`, or else three kinds of bandit with means drawn from `seed`."""
    if script is None:
        rng = np.random.default_rng([seed, 0])
        return {
            "rare wins": (bandits.Bernoulli(rng.uniform(0.01, 0.15, 5)), 500),
            "crowded field": (bandits.Bernoulli(rng.uniform(0.05, 0.95, 30)), 500),
            "close race": (
                bandits.Bernoulli(rng.uniform(0.3, 0.6) + np.array([0, 0.05, 0.1])),
                1000,
            ),
        }
    try:
        definitions = runpy.run_path(str(script), init_globals={"bandits": bandits})["EVENTS"]
        custom_events = {
            str(name): (bandit, whole("horizon", horizon))
            for name, (bandit, horizon) in definitions.items()
        }
        if not custom_events or not all(
            len(bandit.means) > 1 and bandit.pull for bandit, _ in custom_events.values()
        ):
            raise ValueError("there must be an event, and two arms in each")
    except Exception as error:
        form = 'EVENTS = {"name": (bandit, horizon)}'
        raise CommandError(f"{script} must set {form}, but it gave {error!r}") from error
    return custom_events


def select_entries(files: list[tuple[SubmitterIdentity, SubmittedFile]]) -> list[Entry]:
    """Return each student's latest file that defines the policy, and then the baselines."""
    entries_by_student: dict[str, list[Entry]] = defaultdict(list)
    for submitter, file in sorted(files, key=lambda pair: pair[0].when):
        student_entries = entries_by_student[submitter.label.casefold()]
        entry = _read_entry(submitter.label, file)
        if entry.sources and student_entries:
            entry.note = f"played {file}"
        student_entries.append(entry)
    latest_entries = [
        max(reversed(student_entries), key=lambda entry: bool(entry.sources))
        for student_entries in entries_by_student.values()
    ]
    baselines = [
        Entry(name, [f"import bandits\n{POLICY_NAME} = bandits.{constructor}"])
        for name, constructor in BASELINES.items()
    ]
    return latest_entries + baselines


def _read_entry(student: str, file: SubmittedFile) -> Entry:
    try:
        cells = parsing.parse_submission(file.read(), None, str(file)) if file.is_notebook else []
    except SubmissionError as error:
        return Entry(student, note=str(error))
    sources = [cell.source for cell in cells if cell.code]
    if any(POLICY_NAME in analysis.find_global_names(source).bound for source in sources):
        return Entry(student, sources)
    return Entry(student, note=f"{file} does not define {POLICY_NAME}")


@dataclass
class Referee:
    """Plays one entry, in its own sandbox. Nothing in its score depends on any other entry."""

    events: Events
    runs: int
    seed: int
    context: sandbox.ExecutionContext

    def __call__(self, entry: Entry) -> Entry:
        """Run the cells that the policy depends on and, if the policy then fails, all the cells."""
        if not entry.sources:
            return entry
        indices = analysis.select_dependencies(entry.sources, [POLICY_NAME])
        attempts = [[entry.sources[index] for index in indices]]
        if not analysis.is_isolated(entry.sources, POLICY_NAME):
            attempts.append(entry.sources)
        failures = []
        for sources in attempts:
            cell_errors: list[str] = []
            try:
                self._score_entry(entry, sources, cell_errors)
                return entry
            except (PolicyError, SessionTerminatedError, SubmissionError) as error:
                failures.append(f"it {error} {next(iter(cell_errors), '')}")
                if not isinstance(error, PolicyError):
                    break
        entry.note = " ".join(failures[0].split())[:MAX_NOTE_LENGTH]
        return entry

    def _score_entry(self, entry: Entry, sources: list[str], cell_errors: list[str]) -> None:
        """Set the entry's regrets and score. The cells' errors are appended to `cell_errors`."""
        with contextlib.closing(Session(self.context)) as session:
            for source in sources:
                if error := session.run(Request("extra", source)).error:
                    cell_errors.append(error)
            results = [
                self._play_event(session, event_number, bandit, horizon)
                for event_number, (bandit, horizon) in enumerate(self.events.values(), 1)
            ]
        entry.regrets = [regret for regret, _ in results]
        percentages = [100 * regret / (random.mean() or 1) for regret, random in results]
        entry.score = np.mean(percentages, axis=0)

    def _play_event(
        self, session: Session, event_number: int, bandit: Any, horizon: int
    ) -> tuple[Floats, Floats]:
        """Return each run's regret, and the regret of choosing uniformly at random."""
        seconds = self.context.limits.seconds
        arm_count = len(bandit.means)
        environments = [copy.deepcopy(bandit) for _ in range(self.runs)]
        environment_rngs = np.random.default_rng([self.seed, event_number, 1]).spawn(self.runs)
        reward_rngs = np.random.default_rng([self.seed, event_number, 2]).spawn(self.runs)
        permutations = [rng.permutation(arm_count) for rng in environment_rngs]
        for environment, rng in zip(environments, environment_rngs, strict=True):
            if hasattr(environment, "start"):
                environment.start(rng)
        regret = np.zeros(self.runs)
        random_regret = np.zeros(self.runs)
        rewards: list[float] = []
        cpu_deadline = session.measure_usage().cpu_seconds + seconds
        wall_deadline = time.monotonic() + WALL_TIME_FACTOR * seconds
        _call_contestant(session, "enter", [arm_count, horizon, self.runs])
        for t in range(1, horizon + 1):
            contexts = []
            for environment, rng in zip(environments, environment_rngs, strict=True):
                if hasattr(environment, "step"):
                    environment.step(t, rng)
                if hasattr(environment, "context"):
                    contexts.append(np.asarray(environment.context).tolist())
            arms = _decode_arms(
                _call_contestant(session, "play", [rewards, contexts]), permutations
            )
            means = np.array([environment.means for environment in environments], dtype=float)
            best_means = means.max(axis=1)
            if hasattr(bandit, "yardstick"):
                best_means = np.array([environment.yardstick() for environment in environments])
            regret = regret + best_means - means[range(self.runs), arms]
            random_regret = random_regret + best_means - means.mean(axis=1)
            rewards = [
                float(environment.pull(arm, rng))
                for environment, arm, rng in zip(environments, arms, reward_rngs, strict=True)
            ]
            exceeds_cpu_limit = t % 100 == 0 and session.measure_usage().cpu_seconds > cpu_deadline
            if exceeds_cpu_limit or time.monotonic() > wall_deadline:
                raise SessionTerminatedError(f"ran past the limit of {seconds} s")
        return regret, random_regret


def _call_contestant(session: Session, role: str, arguments: list[Any]) -> str:
    reply = session.run(Request(role, json.dumps(arguments)))
    if reply.error is not None:
        raise PolicyError(f"raised {reply.error}")
    return reply.text


def _decode_arms(text: str, permutations: list[Any]) -> list[int]:
    """Return each run's arm. The entry sees the arms permuted, so an index reveals nothing."""
    try:
        return [
            int(permutation[arm])
            for permutation, arm in zip(permutations, json.loads(text), strict=True)
        ]
    except (ValueError, TypeError, IndexError) as error:
        raise PolicyError("did not answer with arms") from error


def build_table(played_entries: list[Entry], events: Events) -> list[list[str]]:
    """Return the rows, best first. A score is the mean percentage of random play's regret."""
    ranked_entries = sorted(
        (entry for entry in played_entries if entry.regrets),
        key=lambda entry: (entry.score.mean(), entry.student),
    )
    titles = [title for name in ("score", "behind first", *events) for title in (name, "± s.e.")]
    rows = [["place", "student", *titles, "notes"]]
    for entry in ranked_entries:
        rank = 1 + sum(other.score.mean() < entry.score.mean() for other in ranked_entries)
        values = []
        for sample in (entry.score, entry.score - ranked_entries[0].score, *entry.regrets):
            standard_error = sample.std(ddof=1) / len(sample) ** 0.5
            values += [f"{sample.mean():.1f}", f"{standard_error:.1f}"]
        rows.append([str(rank), entry.student, *values, entry.note])
    for entry in sorted(played_entries, key=lambda entry: entry.student):
        if not entry.regrets and entry.student not in BASELINES:
            rows.append(["", entry.student, *[""] * len(titles), entry.note])
    return rows


def format_csv(rows: list[list[str]]) -> bytes:
    stream = io.StringIO()
    for rank, student, *values, note in rows:
        safe_student = sanitise.spreadsheet(sanitise.text(student))
        safe_note = sanitise.spreadsheet(sanitise.text(note))
        csv.writer(stream).writerow([rank, safe_student, *values, safe_note])
    return stream.getvalue().encode("utf-8-sig")


def format_text(rows: list[list[str]]) -> str:
    summary_rows = [
        [sanitise.remove_unprintable(cell) for cell in (*row[:6], row[-1])] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*summary_rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in summary_rows)
