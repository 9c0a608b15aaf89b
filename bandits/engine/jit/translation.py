"""Hand a snapshot to numba: its functions as copies that see only frozen values, and its objects
as types. An attribute's type comes from its values at the start and at the end of a few runs.
"""

import functools
import inspect
from collections.abc import Sequence
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import from_dtype, typeof, types
from numba.extending import overload_attribute, overload_method

from bandits.engine.jit.library import AS_DTYPES, OPTIONS, OURS, PACKAGE_ONLY, USERS, fail, jit
from bandits.engine.jit.objects import Field, Object, object_type
from bandits.engine.snapshot import Function, Path, Snapshot

_dispatchers: dict[str, Any] = {}


def dispatcher(function: Function) -> Any:
    """numba's version of the function. Every program that has it shares one compilation."""
    if function.digest not in _dispatchers:
        known = fail if function.only_raises else OURS.get(function.code)
        _dispatchers[function.digest] = known or jit(_frozen(function))
    return _dispatchers[function.digest]


def _frozen(function: Function) -> FunctionType:
    original, root = function.code, ModuleType(function.code.__module__ or "__main__")
    for path, value in function.scope.items():
        holder = root
        for name in path[:-1]:  # a module or a class becomes a module of the members in use
            holder = vars(holder).setdefault(name, ModuleType(name))
        if isinstance(value, Function):
            value = dispatcher(value)
        elif callable(value):
            called = len(path) > 1 or path[0] not in function.usage.uncalled
            stand_ins = OURS | (PACKAGE_ONLY if function.ours else USERS if called else AS_DTYPES)
            value = stand_ins.get(value, value)
        vars(holder)[path[-1]] = value
    cells = tuple(CellType(vars(root).get(name)) for name in original.__code__.co_freevars)
    defaults = tuple(value for path, value in function.scope.items() if path[0] == "<default>")
    copy = FunctionType(original.__code__, vars(root), original.__name__, defaults, cells)
    copy.__qualname__ = f"{original.__name__}_{function.digest}"  # it names the machine code
    return copy


def _register(name: str, kind: str, function: Function | None, subclass: type) -> None:
    """Make the function a method or a property of this numba type."""
    if function is None:  # a call under `if hasattr(...)` must compile. Reached, it fails.
        body: Any = lambda self, first=0, second=0: fail()  # noqa: E731
    else:
        body = _frozen(function)
    if function and kind == "function":  # kept in an attribute, so it takes no `self`
        names, defaults = ", ".join(inspect.signature(body).parameters), body.__defaults__
        body = eval(f"lambda _self, {names}: call({names})", {"call": dispatcher(function)})
        body.__defaults__ = defaults
    extend = overload_attribute if kind == "property" else overload_method
    choose = functools.wraps(body)(lambda *arguments, **options: body)
    extend(subclass, name, jit_options=OPTIONS, strict=False)(choose)


def argument_types(start: Snapshot, ends: Sequence[Snapshot]) -> tuple[list[Object], Any]:
    """The type of each argument, and the field of each attribute within them."""
    functions = ends[-1].functions.values()
    stored = {name for function in functions for name in function.usage.stores}
    optional = {text for function in functions for text in function.usage.texts} & start.names
    paths = dict.fromkeys(path for snapshot in (start, *ends) for path in snapshot.data)
    data = {x: _field(x, start, ends)._replace(fixed=x[-1] not in stored) for x in paths}

    def build(here: Path) -> Object:
        fields = {path[-1]: field for path, field in data.items() if path[:-1] == here}
        fields |= {path[-1]: Field(build(path)) for path in start.objects if path[:-1] == here}
        fields.setdefault("context", Field(types.float64[::1], late=True))  # a bandit may lack it
        methods: dict[str, Any] = dict.fromkeys(sorted(optional - fields.keys()), ("absent", None))
        methods |= {path[-1]: method for path, method in start.methods.items() if path[:-1] == here}
        return object_type(fields, methods, _register)

    return [build(path) for path in start.objects if len(path) == 1], data


def _field(path: Path, start: Snapshot, ends: Sequence[Snapshot]) -> Field:
    values = [snapshot.data[path] for snapshot in (start, *ends) if path in snapshot.data]
    known = [value for value in values if value is not None]
    filled = [x for x in known if np.size(x)]  # an empty array or list only holds the place
    kinds = list(map(_type, filled or known)) or [types.float64]
    kind = kinds[-1]
    for widest, family in (types.float64, types.Number), (types.List(types.float64), types.List):
        if widest in kinds and all(isinstance(other, family) for other in kinds):
            kind = widest  # a total that starts at 0, and not at 0.0
            break
    else:
        if len({_essence(other) for other in kinds}) > 1:
            raise start.blame(f"gives `{path[-1]}` values of different types", path[-1])
    first = start.data.get(path)
    misfit = isinstance(first, np.ndarray) and _essence(_type(first)) != _essence(kind)
    late = path not in start.data or misfit
    return Field(types.Optional(kind) if len(known) < len(values) else kind, late)


def _essence(kind: Any) -> Any:
    return (kind.dtype, kind.ndim) if isinstance(kind, types.Array) else kind


def _type(value: Any) -> Any:
    if isinstance(value, list):
        return types.List(from_dtype(np.array(value).dtype))
    kind = typeof(value)
    return kind.copy(layout="A") if getattr(kind, "layout", "C") == "F" else kind
