"""Numba compilation, cached on disk."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering lets sums use vector instructions; NaN and infinity keep their meaning.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def compiled(function: Function) -> Function:
    return _compile(function)


def inlined(function: Function) -> Function:
    """For the body of an inner loop, which must be inlined for the loop to be vectorised."""
    return _compile(function, inline="always")


def borrowing(function: Function) -> Function:
    """For code that makes no array. It then counts no references, which in short loops costs more than the maths."""
    return _compile(function, _nrt=False)


def lengthy(function: Function) -> Function:
    """For code that runs for milliseconds or more. It releases the GIL, so that threads can share the cores."""
    return _compile(function, nogil=True)


def _compile(function: Function, **options: Any) -> Function:
    # Numba's cache watches only the function's own file. The name keys the cache, so it carries the callees' sources.
    digest = hashlib.sha256()
    for callee in function.__globals__.values():
        if is_jitted(callee) and callee.__module__ != function.__module__:
            digest.update(callee.py_func.__qualname__.encode() + Path(inspect.getfile(callee.py_func)).read_bytes())
    function.__qualname__ += f"_{digest.hexdigest()[:8]}"
    return cast(Function, numba.njit(cache=True, fastmath=FAST_MATH, error_model="numpy", **options)(function))
