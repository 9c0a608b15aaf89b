"""Stand-ins for the few functions that numba lacks, or where it would hide Python's error."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, overload

from bandits import checks, choice, ledger
from bandits.engine.jit import objects

# `python` makes a division by zero an error, as it is there.
OPTIONS = {"boundscheck": True, "error_model": "python", "forceinline": True}
jit = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **OPTIONS)


def by_type(choose: Callable[..., Any]) -> Callable[..., Any]:
    """A function whose body `choose` picks, given the types of the arguments."""

    def stub(*arguments: Any) -> None: ...

    overload(stub, jit_options=OPTIONS, strict=False, prefer_literal=True)(choose)
    return stub


@jit
def fail(*details: Any) -> int:
    """The message would be slow to compile, and the replay in plain Python will give it."""
    if math.isfinite(0.0):  # so that it has a return type, which any caller can use
        raise ValueError("a check failed")
    return 0


@by_type
def is_integer(value: Any) -> Any:
    answer = isinstance(getattr(value, "type", value), types.Integer)  # also within an Optional
    return lambda value: answer


@by_type
def as_float(value: Any) -> Any:
    if isinstance(value, types.StringLiteral):  # float("inf")
        return lambda value: float(value)
    return None if isinstance(value, types.Array) else lambda value: np.float64(value * 1.0)


@intrinsic
def _larger(typing: Any, first: Any, second: Any) -> Any:
    """`max`, in the form that lets LLVM use SIMD instructions for a whole array."""

    def emit(context: Any, builder: Any, signature: Any, pair: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 2)
        maximum = builder.module.declare_intrinsic("llvm.maxnum", [ir.DoubleType()], kind)
        return builder.call(maximum, pair, fastmath=("nnan", "nsz"))

    return types.float64(types.float64, types.float64), emit


@jit
def largest(values: Any) -> float:
    best = -math.inf
    for place in range(len(values)):
        best = _larger(best, values[place])
    return best


@jit
def compute_outer_product(column: Any, row: Any) -> Any:
    """`np.outer` of two vectors. numba's general one adds seconds to each linear policy."""
    product = np.empty((len(column), len(row)))
    for i in range(len(column)):
        for j in range(len(row)):
            product[i, j] = column[i] * row[j]
    return product


def _strict(function: Callable[..., Any]) -> Any:
    """Python's `math` raises where numba's gives infinity or NaN."""

    @jit
    def checked(*numbers: Any) -> Any:
        answer = function(*numbers)
        if not math.isfinite(answer) and (answer != math.inf or numbers[0] != math.inf):
            raise ValueError("a function of `math` was out of range")
        return answer

    return checked


def _whole(function: Callable[..., Any]) -> Any:
    @jit
    def checked(number: Any, *digits: Any) -> Any:
        if len(digits) == 0 and not abs(number * 1.0) < 2.0**63:
            raise ValueError("a whole number needed more than 64 bits")
        return function(number, *digits)

    return checked


OURS: dict[Any, Any] = {
    checks.is_integer: is_integer,
    checks.as_float: as_float,
    checks.scalars: objects.borrow,
    choice.largest: largest,
    ledger.read_only: objects.read_only,
    hasattr: objects.has,
}
PACKAGE_ONLY: dict[Any, Any] = {np.outer: compute_outer_product}  # users may pass it other types
_MATHS = "exp expm1 log log1p log2 log10 sqrt pow sinh cosh asin acos atanh gamma lgamma"
USERS: dict[Any, Any] = {
    float: as_float,
    **{function: _whole(function) for function in (int, round, math.floor, math.ceil, math.trunc)},
    **{getattr(math, name): _strict(getattr(math, name)) for name in _MATHS.split()},
    np.argmax: jit(lambda values: np.argmax(np.asarray(values))),  # which may be a list
    np.argmin: jit(lambda values: np.argmin(np.asarray(values))),
}
AS_DTYPES: dict[Any, Any] = {int: np.int64, bool: np.bool_}
