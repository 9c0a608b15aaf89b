"""The loop over runs as machine code, and the comparison of what it does with plain Python."""

import contextlib
import ctypes
import functools
import logging
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit, typeof, types
from numba.core.errors import NumbaWarning

from bandits.engine.bytecode import digest
from bandits.engine.jit.objects import Object, allocate, release
from bandits.engine.jit.sampling import STREAM
from bandits.engine.jit.translation import argument_types, dispatcher
from bandits.engine.snapshot import CannotCompile, Snapshot
from bandits.interrupts import uninterruptible

# Each argument is built from `values`. The last two, shared object and progress, outlast the runs.
DRIVER = """
def drive(values, generator, state, seeds, current):
    rng = allocate(STREAM); rng.generator = generator
    {lasting}
    for run in range(len(seeds)):
        current[0], state[4] = run, 0  # SFC64 keeps half a word back, after its four
        for word in range(4):
            state[word] = seeds[run, word]
        {fresh}
        going = function({arguments}, rng)
        end = ({ends},)
        if not going:
            break
    end = end + ({last}, release(rng))
    return {answer}
"""


class Machine:
    """One version of the code, compiled. It serves any arguments with the same types."""

    def __init__(self, start: Snapshot, ends: Sequence[Snapshot], arguments: Sequence[Any]) -> None:
        self.snapshot = start
        self.harmless: set[str] = set()  # floating-point events that plain Python got through
        self.kinds, fields = argument_types(start, ends)
        given = [path for path, value in start.data.items() if value is not None]
        self.inputs = {path: fields[path].bare for path in given if not fields[path].late}
        try:
            signature = tuple(map(typeof, self._inputs(arguments, np.zeros((1, 4), np.uint64))))
            with warnings.catch_warnings(action="ignore", category=NumbaWarning):
                self.drive = self._compile(signature)
        except Exception as error:  # numba raises many kinds
            logging.getLogger("bandits").debug("numba's report:", exc_info=True)
            raise self._explain(str(error)) from error

    def _compile(self, signature: tuple[Any, ...]) -> Any:
        scope: dict[str, Any] = {f"Kind{place}": kind for place, kind in enumerate(self.kinds)}
        scope |= {"STREAM": STREAM, "allocate": allocate, "release": release, "__name__": __name__}
        scope["function"] = dispatcher(self.snapshot.entry)
        exec(compile(self._source(), __file__, "exec"), scope)
        drive = scope["drive"]
        # numba names the cache's file after the function, so each version has a file to itself.
        sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
        drive.__qualname__ += digest([self.snapshot.digest, self.kinds, sources, np.__version__])
        if not self.snapshot.users:
            with contextlib.suppress(Exception):  # no folder can be written, or a file is damaged
                return njit(signature, nogil=True, no_cfunc_wrapper=True, cache=True)(drive)
        return njit(signature, nogil=True, no_cfunc_wrapper=True)(drive)

    def _source(self) -> str:
        names = [f"argument{place}" for place in range(len(self.kinds))]
        builds = [f"{name} = allocate(Kind{place})" for place, name in enumerate(names)]
        for number, ((place, *attributes), kind) in enumerate(self.inputs.items()):
            value = f"values[{number}]"
            if isinstance(kind, types.List):
                value = f"list({value})"
            elif isinstance(kind, types.Array) and kind.mutable and place < len(names) - 2:
                value += ".copy()"
            builds[place] += f"; {'.'.join([names[place], *attributes])} = {value}"
        releases = [f"release({name})" for name in names]
        return DRIVER.format(
            lasting="; ".join(builds[-2:]),
            fresh="; ".join(builds[:-2]),
            arguments=", ".join(names),
            ends=", ".join(releases[:-2]),
            last=", ".join(releases[-2:]),
            answer="end[:-2]" if self.snapshot.users else "None",
        )

    def _inputs(self, arguments: Sequence[Any], seeds: Any) -> tuple[Any, ...]:
        values = []
        for (place, *attributes), kind in self.inputs.items():
            value = functools.reduce(getattr, attributes, arguments[place])
            is_array = isinstance(value, list | np.ndarray)
            values.append(np.ascontiguousarray(value, str(kind.dtype)) if is_array else value)
        generator = np.random.Generator(np.random.SFC64(0))
        words = (ctypes.c_uint64 * 5).from_address(generator.bit_generator.ctypes.state_address)
        state = np.ctypeslib.as_array(words)
        return tuple(values), generator, state, np.array(seeds), np.zeros(1, np.int64)

    @uninterruptible  # numba turns an interrupt while it converts the inputs into another error
    def _watch(self, inputs: tuple[Any, ...]) -> tuple[Any, set[str]]:
        """Run, and note any overflow, division by zero or NaN, as NumPy does around a ufunc."""
        answers, events = [], set()
        try:
            with np.errstate(all="call", under="ignore", call=lambda event, _: events.add(event)):
                np.frompyfunc(lambda _: answers.append(self.drive(*inputs)), 1, 1)(0)
        except Exception as error:
            raise self.snapshot.blame(f"stops when compiled, with {error!r:.80}") from None
        return answers[0], events

    def play(self, arguments: Sequence[Any], seeds: Any) -> tuple[int, CannotCompile] | None:
        """Play the runs. If plain Python has to take over, say in which run, and why."""
        inputs = self._inputs(arguments, seeds)
        try:
            events = self._watch(inputs)[1] - self.harmless
        except CannotCompile as obstacle:
            return int(inputs[-1][0]), obstacle
        if events and self.snapshot.users:  # where numba goes on, Python's floats may raise
            return 0, self.snapshot.blame(f"meets a floating-point error ({min(events)})")
        return None

    def compare(self, arguments: Sequence[Any], seeds: Any, plain: Sequence[Any]) -> None:
        """Play what plain Python has played, and insist on the same results and last state."""
        inputs = self._inputs(arguments, seeds)
        end, events = self._watch(inputs)
        rubbish = any("empty" in path[-1] for user in self.snapshot.users for path in user.scope)
        for place in [len(end) - 1] if rubbish else range(len(end)):  # as np.empty leaves
            self._match(self.kinds[place], end[place], plain[place])
        if not np.array_equal(inputs[2][:4], plain[-1].bit_generator.state["state"]["state"]):
            raise self.snapshot.blame("draws other numbers when compiled")
        self.harmless |= events

    def _match(self, kind: Object, contents: Any, plain: Any) -> None:
        for (name, field), got in zip(kind.fields.items(), contents, strict=True):
            wanted = getattr(plain, name, None)
            if isinstance(field.type, Object):
                self._match(field.type, got, wanted)
            elif not _agree(got, wanted):
                raise self.snapshot.blame("gives other numbers when compiled", name)

    def _explain(self, message: str) -> CannotCompile:
        """Find the user's line in numba's report, in which the innermost call comes first."""
        reason = [*re.findall("«(.*?)»", message), "is more than numba can compile"][0]
        for file, line in re.findall(r'(?:File "| at )(.+?)(?:", line | \()(\d+)', message):
            for function in self.snapshot.users:
                code = function.code.__code__
                here = Path(file).name == Path(code.co_filename).name
                if here and int(line) in {number for *_, number in code.co_lines()}:
                    return function.blame(reason, int(line))
        return self.snapshot.blame(reason)


def _agree(got: Any, wanted: Any) -> bool:
    """The same, but for the last bits, which libraries round differently."""
    if got is None or wanted is None or isinstance(wanted, str | tuple):
        return bool(np.all(got == wanted))
    return np.shape(got) == np.shape(wanted) and np.allclose(got, wanted, 1e-7, 1e-9, True)
