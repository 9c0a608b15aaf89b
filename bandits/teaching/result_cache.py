"""The results of runs that are not committed yet, so that an interrupted batch can resume."""

import json
from pathlib import Path

import nbformat

from bandits.files import digest, write
from bandits.teaching.grading import GradingResult


class ResultCache:
    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def save(self, key: str, result: GradingResult) -> None:
        fields = vars(result) | {"review": sorted(result.review)}
        write(self._get_path(key), json.dumps(fields).encode())

    def load(self, key: str) -> GradingResult:
        fields = json.loads(self._get_path(key).read_bytes())
        notebook = nbformat.from_dict(fields["notebook"])
        return GradingResult(**fields | {"notebook": notebook, "review": set(fields["review"])})

    def __contains__(self, key: str) -> bool:
        return self._get_path(key).exists()

    def _get_path(self, key: str) -> Path:
        return self.directory / f"{digest(key.encode())[:32]}.json"
