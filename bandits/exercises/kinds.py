"""The three kinds of exercise: code to write, a planted bug to find, a number to work out."""

import contextlib
import inspect
import sys
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bandits.exercises import source
from bandits.exercises.feedback import FirstOutput, Verdict, at_learners_line
from bandits.exercises.judging import Mistake, is_number, show


@dataclass(kw_only=True)
class Exercise(ABC):
    """What all kinds share. The hints, gentlest first, and the explanation are Markdown."""

    name: str
    hints: Sequence[str]
    explanation: str

    @abstractmethod
    def stub(self) -> str:
        """The code that the learner starts from."""

    @abstractmethod
    def solved(self) -> str:
        """Code that passes the check."""

    @abstractmethod
    def verdict(self, answer: Any) -> Verdict:
        """Judge `answer`. Only an interrupt is raised."""

    def cell(self) -> str:
        """The lesson's cell: the stub, then its check."""
        gap = "\n\n\n" if "\n" in self.stub() else "\n"
        return f'{self.stub()}{gap}exercises.check("{self.name}", {self.name})'

    def worked_solution(self) -> str:
        """The solution and its explanation, as Markdown."""
        return f"```python\n{self.solved()}\n```\n\n{inspect.cleandoc(self.explanation)}"

    def _unsolved(self, task: str) -> Verdict:
        advice = f'{task}, then run the cell again. For help: `exercises.hint("{self.name}")`'
        return Verdict(self.name, "unsolved", advice=advice)


@dataclass
class Code(Exercise):
    """A function or class to write. `judge(answer)` raises a Mistake unless it behaves."""

    solution: Callable[..., object]
    judge: Callable[[Any], None]
    name: str = field(init=False)

    def __post_init__(self) -> None:
        self.name = self.solution.__name__

    def stub(self) -> str:
        return source.blanked(self.solution)

    def solved(self) -> str:
        return source.with_imports(source.solved(self.solution))

    def verdict(self, answer: Any) -> Verdict:
        if not callable(answer):
            advice = f"Hand over `{self.name}` itself, with no brackets after it."
            return Verdict(self.name, "wrong", f"The check was given `{show(answer)}`.", advice)
        try:
            # NumPy's warnings print file paths, and a right answer may divide by zero on purpose.
            with warnings.catch_warnings(action="ignore"):  # noqa: SIM117
                with contextlib.redirect_stdout(FirstOutput(sys.stdout)):
                    self.judge(answer)
        except Mistake as mistake:
            advice = f'Follow that input through by hand, or try `exercises.hint("{self.name}")`'
            return Verdict(self.name, "wrong", mistake.evidence, mistake.advice or advice)
        except NotImplementedError:
            return self._unsolved("Replace `raise NotImplementedError` with your code")
        except (Exception, SystemExit) as error:
            where = at_learners_line(error, answer)
            cause = " ".join([*getattr(error, "__notes__", []), f"{type(error).__name__}: {error}"])
            advice = "Keep the stub's names and arguments, and return what it asks for."
            if type(error) is NameError:
                advice = "Check its spelling. If a cell above defines it, run the cells above."
            elif where:
                advice = ""
            return Verdict(self.name, "error", cause[:1000], advice, where)
        return Verdict(self.name, "correct")


@dataclass(kw_only=True)
class Bug(Code):
    """A bug to find: the learner gets the solution with the text `right` replaced by `wrong`."""

    right: str
    wrong: str

    def stub(self) -> str:
        return source.replaced(self.solution, self.right, self.wrong)

    def verdict(self, answer: Any) -> Verdict:
        verdict = super().verdict(answer)
        planted = source.edited(self.solution, self.right, self.wrong)
        if verdict.status == "wrong" and verdict == super().verdict(planted):
            # Naming the planted mistake would solve the exercise, so only its symptom is shown.
            advice = self._unsolved("Mend the code").advice
            return Verdict(self.name, "planted", verdict.evidence, advice)
        return verdict


class Range(NamedTuple):
    """The verdict on the numbers from `low` to `high`, both included."""

    low: float
    high: float
    correct: bool
    advice: str


@dataclass(kw_only=True)
class Number(Exercise):
    """A number to work out. `wrong` maps the advice for a typical mistake to the number it gives.

    An int must be met exactly. A float may be 0.5% out, or rounded to two significant figures.
    `tolerance`, an absolute error, replaces both rules.
    """

    answer: float
    wrong: Mapping[str, float]
    tolerance: float | None = None

    def stub(self) -> str:
        return f"{self.name} = None  # Replace None with your number, or with arithmetic."

    def solved(self) -> str:
        return f"{self.name} = {show(self.answer)}"

    def _ways_to_write(self, value: float) -> list[tuple[float, float]]:
        """The ranges of the numbers that fairly stand for `value`."""
        if self.tolerance is not None or isinstance(self.answer, int):
            slack = (self.tolerance or 0) + 1e-9 * abs(value)
            return [(value - slack, value + slack)]
        # A value that ends in 5 may fairly be rounded either way.
        rounded = {float(f"{value * nudge:.2g}") for nudge in (1 - 1e-9, 1 + 1e-9)}
        slack = 0.005 * abs(value) + 1e-12
        return [(value - slack, value + slack), *((r, r) for r in sorted(rounded))]

    def ranges(self) -> list[Range]:
        """The whole check, as data. The first range that holds a number gives its verdict."""
        slips = {
            **self.wrong,
            "That is 100 times too large. Is it a percentage?": 100 * self.answer,
        }
        slack = 0.05 * abs(self.answer)
        near = "That is close. Check your working, and round only at the very end."
        return [
            *(Range(*ends, True, "") for ends in self._ways_to_write(self.answer)),
            *(
                Range(*ends, False, advice)
                for advice, value in slips.items()
                for ends in self._ways_to_write(value)
            ),
            Range(self.answer - slack, self.answer + slack, False, near),
        ]

    def verdict(self, answer: Any) -> Verdict:
        if answer is None or answer is ...:
            return self._unsolved("Replace `None` with your answer")
        evidence = f"You answered `{show(answer)}`."
        if not is_number(answer):
            advice = "Give one number, such as `12.5`: no quotes, and a point rather than a comma."
            return Verdict(self.name, "wrong", evidence, advice)
        given = float(max(-1e300, min(answer, 1e300)))
        for low, high, correct, advice in self.ranges():
            if low <= given <= high and correct:
                return Verdict(self.name, "correct")
            if low <= given <= high:
                return Verdict(self.name, "wrong", evidence, advice)
        advice = f'Go through your working again, or try `exercises.hint("{self.name}")`'
        return Verdict(self.name, "wrong", evidence, advice)
