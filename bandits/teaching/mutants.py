"""Wrong answers that run, derived from a model solution inside its kernel.

A mutation replaces each name that the answer cells bound. Data is altered directly. A function or
any other object is wrapped, so that the values obtained from it are altered.
"""

import contextlib
import copy
import functools
import inspect
import itertools
import math
import numbers
import operator
import re
from collections.abc import Awaitable, Callable, Iterator
from enum import StrEnum, auto
from typing import Any

import numpy as np

CONSTANT_VALUE = 1 / 1021  # a test's score equals this only if it is the answer's own value
SCALE_FACTOR = 10**6
REPEAT_COUNT = 100
IPYTHON_HISTORY_NAME = re.compile(r"_+|_i*\d*")


class Mutation(StrEnum):
    """The kinds of wrong answer. Each comment names assertions that reject it."""

    OFFSET = auto()  # equality, determinism, exceptions; types and shapes are preserved
    CONSTANT = auto()  # uniqueness, integrality
    LARGE = auto()  # upper bounds on a value or a length
    NEGATIVE = auto()  # lower bounds, order
    NAN = auto()  # finiteness
    EMPTY = auto()  # truthiness, membership
    NONE = auto()  # types, side effects, calls of a helper; no function body runs
    PLACEHOLDER = auto()  # attributes, base classes
    MODIFIED_ARGUMENTS = auto()  # purity


class Mutator:
    """Switches the answers in `namespace` between the model solution and its mutants."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._snapshot: dict[str, Any] = {}
        self._answer_names: set[str] = set()
        self._replacements: dict[str, tuple[Any, Any]] = {}  # name: (original, mutant)
        self._offsets = itertools.cycle(range(1, 8))
        self._mutation: Mutation | None = None

    def start_answer(self) -> None:
        """Restore the model solution before an answer cell runs."""
        self.select_mutation(None)
        self._snapshot = dict(self._namespace)

    def finish_answer(self) -> None:
        """Record the names that the answer cell bound."""
        for name, value in self._namespace.items():
            is_rebound = name not in self._snapshot or self._snapshot[name] is not value
            if is_rebound and not IPYTHON_HISTORY_NAME.fullmatch(name):
                self._answer_names.add(name)

    def select_mutation(self, mutation: str | None) -> None:
        """Undo the current mutation, then apply `mutation` unless it is None."""
        for name, (original, mutant) in self._replacements.items():
            if name in self._namespace and self._namespace[name] is mutant:
                self._namespace[name] = original
        self._replacements = {}
        self._mutation = None if mutation is None else Mutation(mutation)
        for name in sorted(self._answer_names & self._namespace.keys()):
            original = self._namespace[name]
            self._namespace[name] = self.mutate_value(original)
            self._replacements[name] = original, self._namespace[name]

    def mutate_value(self, value: Any) -> Any:
        """Return a wrong counterpart of `value`, which is not modified."""
        if self._mutation is None or inspect.ismodule(value) or isinstance(value, Proxy):
            return value
        if inspect.isroutine(value):
            return self._wrap_function(value)
        if self._mutation is Mutation.PLACEHOLDER:
            return type("Placeholder", (), {}) if isinstance(value, type) else object()
        if inspect.iscoroutine(value):
            return self._mutate_awaitable(value)
        if self._mutation is Mutation.NONE:
            return Proxy(value, self) if callable(value) else None
        match value:
            case None:
                return 1 if self._mutation is Mutation.OFFSET else None
            case bool() | np.bool_():
                return not value
            case numbers.Number():
                return self._mutate_number(value)
            case np.ndarray():
                return self._mutate_array(value)
            case str():
                return self._mutate_text(value)
            case dict():  # the key None takes an added element
                return dict(zip([*value, None], self._mutate_list([*value.values()]), strict=False))
            case tuple() if hasattr(value, "_make"):
                return value._make(map(self.mutate_value, value))
            case _ if type(value) in (list, tuple, set, frozenset):
                return type(value)(self._mutate_list(list(value)))
        return Proxy(value, self)

    def call_function(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Call `function` as a wrong answer that never raises, and return its mutated result."""
        mutation = self._mutation
        if mutation is None:
            return function(*args, **kwargs)
        is_constructor = isinstance(function, type)
        if mutation is Mutation.NONE and not is_constructor:
            return None
        try:
            with self.suspend_mutation():
                result = function(*args, **kwargs)
        except Exception:
            return None
        if mutation is Mutation.MODIFIED_ARGUMENTS:
            for argument in (*args, *kwargs.values()):
                _modify_in_place(argument)
        return Proxy(result, self) if is_constructor else self.mutate_value(result)

    @contextlib.contextmanager
    def suspend_mutation(self) -> Iterator[None]:
        """Make wrappers transparent, so that calls between answers receive correct values."""
        mutation = self._mutation
        self._mutation = None
        try:
            yield
        finally:
            self._mutation = mutation

    def _wrap_function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call_mutant(*args: Any, **kwargs: Any) -> Any:
            return self.call_function(function, *args, **kwargs)

        if self._mutation is Mutation.NONE:  # this mutant also lacks the docstring and signature
            return call_mutant
        return functools.wraps(function)(call_mutant)

    async def _mutate_awaitable(self, awaitable: Awaitable[Any]) -> Any:
        return self.mutate_value(await awaitable)

    def _mutate_number(self, number: Any) -> Any:
        match self._mutation:
            case Mutation.OFFSET:
                return number + next(self._offsets) if abs(number) < math.inf else 1.0
            case Mutation.CONSTANT:
                return CONSTANT_VALUE
            case Mutation.LARGE:
                return (abs(number) + 1) * SCALE_FACTOR + 1
            case Mutation.NEGATIVE:
                return -(abs(number) + 1) * SCALE_FACTOR
            case Mutation.NAN:
                return math.nan
            case Mutation.EMPTY:
                return 0
        return number

    def _mutate_array(self, array: np.ndarray[Any, Any]) -> Any:
        if self._mutation is Mutation.EMPTY:
            return np.array([], dtype=object)
        if array.dtype == bool:
            return ~array
        if not np.issubdtype(array.dtype, np.number):
            return np.array(self.mutate_value(array.tolist()), dtype=object)
        if self._mutation is Mutation.OFFSET:
            return np.nan_to_num(array, posinf=0, neginf=0) + next(self._offsets)
        return np.full(array.shape, self._mutate_number(array.real.astype(float)))

    def _mutate_text(self, text: str) -> str:
        match self._mutation:
            case Mutation.LARGE:
                return f"{text} " * REPEAT_COUNT
            case Mutation.EMPTY:
                return ""
        return f"?{text.swapcase()}{next(self._offsets)}"

    def _mutate_list(self, items: list[Any]) -> list[Any]:
        if self._mutation is Mutation.EMPTY:
            return []
        if self._mutation is Mutation.LARGE:
            items = [*items, *items[:1]]
        return [self.mutate_value(item) for item in items] or [1]


def _modify_in_place(value: Any) -> None:
    if isinstance(value, list):
        value.append(0)
    elif isinstance(value, set):
        value.add(object())
    elif isinstance(value, dict):
        value[object()] = 0
    elif isinstance(value, np.ndarray) and value.flags.writeable:
        value[...] = value == 0


class Proxy:
    """Forwards every operation to `target`, and mutates the result."""

    def __init__(self, target: Any, mutator: Mutator) -> None:
        object.__setattr__(self, "_proxy_state", (target, mutator))

    def __getattribute__(self, name: str) -> Any:
        if name in ("__deepcopy__", "__mro_entries__"):  # looked up on the instance
            return object.__getattribute__(self, name)
        target, mutator = _get_proxy_state(self)
        value = getattr(target, name)
        # Special attributes such as __class__ stay correct, so that isinstance accepts the proxy.
        if name.startswith("__") and name != "__array__":
            return value
        return mutator.mutate_value(value)

    def __setattr__(self, name: str, value: Any) -> None:
        target, _ = _get_proxy_state(self)
        setattr(target, name, value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        target, mutator = _get_proxy_state(self)
        return mutator.call_function(target, *args, **kwargs)

    def __iter__(self) -> Iterator[Any]:
        target, mutator = _get_proxy_state(self)
        return map(mutator.mutate_value, target)

    def __enter__(self) -> Any:
        target, mutator = _get_proxy_state(self)
        return mutator.mutate_value(target.__enter__())

    def __exit__(self, *exc_info: Any) -> Any:
        target, _ = _get_proxy_state(self)
        return target.__exit__(*exc_info)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Proxy":
        target, mutator = _get_proxy_state(self)
        return Proxy(copy.deepcopy(target, memo), mutator)

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[type]:
        """Give a subclass that a test defines a base class whose public methods are mutated."""
        target, mutator = _get_proxy_state(self)
        methods = {
            name: mutator.mutate_value(member)
            for name, member in vars(target).items()
            if inspect.isfunction(member) and not name.startswith("_")
        }
        return (type(target.__name__, (target,), methods),)

    def __hash__(self) -> int:
        target, _ = _get_proxy_state(self)
        return hash(target)

    def __instancecheck__(self, instance: Any) -> bool:
        target, _ = _get_proxy_state(self)
        return isinstance(instance, target)


def _get_proxy_state(proxy: Proxy) -> tuple[Any, Mutator]:
    state: tuple[Any, Mutator] = object.__getattribute__(proxy, "_proxy_state")
    return state


def _forward_operation(
    operation: Callable[..., Any], is_reflected: bool = False
) -> Callable[..., Any]:
    def apply_operation(proxy: Proxy, *args: Any) -> Any:
        target, mutator = _get_proxy_state(proxy)
        operands = (*args, target) if is_reflected else (target, *args)
        return mutator.call_function(lambda: operation(*operands))

    return apply_operation


# Python looks up special methods on the type, so __getattribute__ does not forward them.
ARITHMETIC_OPERATIONS = (
    operator.add,
    operator.sub,
    operator.mul,
    operator.truediv,
    operator.matmul,
)
for _operation in (
    *ARITHMETIC_OPERATIONS,
    *(len, bool, str, repr, int, float, abs, next),
    *(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
    *(operator.neg, operator.getitem, operator.setitem, operator.contains),
):
    setattr(Proxy, f"__{_operation.__name__}__", _forward_operation(_operation))
for _operation in ARITHMETIC_OPERATIONS:
    setattr(Proxy, f"__r{_operation.__name__}__", _forward_operation(_operation, is_reflected=True))
