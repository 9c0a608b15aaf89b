"""Deciding which of a student's versions counts, and running only those that need it."""

import operator
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from bandits.files import digest
from bandits.teaching import SubmissionError, cells, grading, sandbox
from bandits.teaching.grading import GradingResult
from bandits.teaching.importing import NOT_A_NOTEBOOK, SubmissionImporter
from bandits.teaching.journal import Student, Version
from bandits.teaching.records import Record
from bandits.teaching.result_cache import ResultCache

BLACKBOARD_RECEIPT = re.compile(r"_attempt_[\d-]+\.txt$")  # it holds no answers


class RankingKey(NamedTuple):
    max_points: float = 0  # with full marks for each written answer that is not blank
    test_points: float = 0
    has_answers: float = False


@dataclass
class Outcome:
    record: Record
    version: Version | None = None  # None if the gradebook needs no change
    cache_key: str = ""  # of that version's result
    run_count: int = 0


@dataclass
class VersionSelector:
    """It changes nothing but the cache, so several students can be processed at once."""

    importer: SubmissionImporter
    context: sandbox.ExecutionContext
    cache: ResultCache
    source_digest: str
    entered_keys: set[str]  # the students whom Formgrader can show
    force: bool

    def select_version(self, student: Student, previous: Record) -> Outcome:
        outcome = Outcome(replace(previous, cause="", merits=dict(previous.merits)))
        try:
            self._update_outcome(outcome, student)
        except SubmissionError as error:
            return Outcome(replace(previous, cause=str(error)))
        except Exception as error:  # no single file may stop the batch
            return Outcome(replace(previous, cause=f"the grader failed on it: {error!r}"))
        return outcome

    def _update_outcome(self, outcome: Outcome, student: Student) -> None:
        record = outcome.record
        versions = student.gradable_versions
        if not versions:
            raise SubmissionError(_describe_failure(student.versions))
        inputs_digest = self.source_digest
        for version in _list_other_files(student):
            inputs_digest = digest(f"{inputs_digest}/{version.digest}".encode())
        has_higher_limit = any(map(operator.gt, self._limits, record.stopped_by))
        is_stale = self.force or has_higher_limit or record.terms != inputs_digest
        if is_stale:
            record.merits = {}
            record.stopped_by = []
            record.terms = inputs_digest

        if student.chosen is None and len({version.id for version in versions}) > 1:
            for version in versions:
                if version.id not in record.merits:
                    self._grade_version(outcome, student, version)
        # The best version counts, and of equal ones the latest.
        best = student.chosen or max(reversed(versions), key=lambda v: record.merits.get(v.id, []))
        is_entered = student.key in self.entered_keys and record.version == best.id
        if is_stale or not is_entered or record.work != best.digest:
            outcome.cache_key = self._grade_version(outcome, student, best)
            outcome.version = best
            record.work = best.digest
            record.version = best.id

    def _grade_version(self, outcome: Outcome, student: Student, version: Version) -> str:
        """Run a version unless its result is cached, rank it, and return its key in the cache."""
        merged = self.importer.merge_version(version)
        complete_key = f"{version.id}/{outcome.record.terms}"
        limited_key = f"{complete_key}/{self._limits}"  # for a result that depends on the limits
        cached_key = next((key for key in (complete_key, limited_key) if key in self.cache), None)
        if cached_key:
            result = self.cache.load(cached_key)
        else:
            result = grading.grade_notebook(merged.notebook, self.context)
            result.notes[:0] = merged.notes
            if merged.stray_text or _list_other_files(student):
                _flag_blank_answers(result)
            cached_key = limited_key if result.exceeded_limit else complete_key
            self.cache.save(cached_key, result)
            outcome.run_count += 1
        outcome.record.merits[version.id] = list(_compute_ranking_key(result, merged.answered))
        if result.exceeded_limit:
            outcome.record.stopped_by = self._limits
        return cached_key

    @property
    def _limits(self) -> list[int]:
        return [self.context.limits.seconds, self.context.limits.megabytes]


def _list_other_files(student: Student) -> list[Version]:
    """Return the files that cannot be graded, but may hold a written answer."""
    return [v for v in student.versions if v.cause and not BLACKBOARD_RECEIPT.search(v.file)]


def _flag_blank_answers(result: GradingResult) -> None:
    for name, cell in cells.index_by_name(result.notebook).items():
        if cells.is_written(cell) and cells.has_tag(cell, "unanswered"):
            result.review.add(name)
            result.notes.append(f"{name} is blank, but its answer may be somewhere else")


def _compute_ranking_key(result: GradingResult, has_answers: bool) -> RankingKey:
    test_points = sum(result.scores.values())
    written_points = sum(
        cells.get_points(cell)
        for cell in result.notebook.cells
        if cells.is_written(cell) and not cells.has_tag(cell, "unanswered")
    )
    return RankingKey(test_points + written_points, test_points, has_answers)


def _describe_failure(versions: list[Version]) -> str:
    if causes := [version.cause for version in versions if version.cause != NOT_A_NOTEBOOK]:
        return causes[-1]
    filenames = list(dict.fromkeys(version.file for version in versions))
    return f"no notebook, only {', '.join(filenames[:5])}"
