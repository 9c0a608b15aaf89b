"""Copies of policies and bandits, so that no run inherits another's state."""

import copy
import random
from collections import deque
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

CHANCE = (np.random.Generator, np.random.RandomState, random.Random)
CONTAINERS = (np.ndarray, list, dict, set, deque)


def fresh[Thing](thing: Thing) -> Thing:
    """A deep copy. Arrays, lists and objects that were written in the class body are copied too.

    Read-only arrays are shared, and so are sources of random numbers: copies would repeat them.
    """
    parts = list(reachable(thing, set()))
    memo = {id(part): part for part in parts if is_shared(part)}
    duplicate = copy.deepcopy(thing, memo)
    for part in parts:
        if (twin := memo.get(id(part), part)) is not part and hasattr(twin, "__dict__"):
            for name, value in _class_state(part).items():
                vars(twin)[name] = copy.deepcopy(value, memo)
    return duplicate


def reachable(thing: Any, seen: set[int]) -> Iterator[Any]:
    """The thing, and the arrays and objects that it holds, each once."""
    if id(thing) in seen or isinstance(thing, int | float | str | type | FunctionType):
        return
    seen.add(id(thing))
    yield thing
    if isinstance(thing, list | tuple | dict):
        parts = thing.values() if isinstance(thing, dict) else thing
    elif hasattr(thing, "__dict__") and not is_shared(thing):
        parts = [*vars(thing).values(), *_class_state(thing).values()]
    else:
        return
    for part in parts:
        yield from reachable(part, seen)


def is_shared(part: Any) -> bool:
    if isinstance(part, np.ndarray):
        return not part.flags.writeable
    return isinstance(part, (*CHANCE, ModuleType))


def members(kind: type) -> dict[str, Any]:
    return {name: x for base in kind.__mro__[-2::-1] for name, x in vars(base).items()}


def _class_state(thing: Any) -> dict[str, Any]:
    """What can be changed in place through `self`, though it belongs to the class."""
    return {
        name: value
        for name, value in members(type(thing)).items()
        if name not in vars(thing) and not name.startswith("__") and not hasattr(value, "__get__")
        if isinstance(value, CONTAINERS) or (hasattr(value, "__dict__") and not callable(value))
    }
