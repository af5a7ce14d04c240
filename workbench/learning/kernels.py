"""Compiling hot loops with Numba."""

import gc
import hashlib
import inspect
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.core.caching
import numba.core.event
import numba.extending
from platformdirs import user_cache_path

from workbench.learning.inlining import INLINE_FUNCTIONS, register_inline

Function = TypeVar("Function", bound=Callable[..., Any])

_setting_lock = threading.Lock()


class _CollectorPause(numba.core.event.Listener):  # type: ignore[misc]
    """Compiling makes so many objects that searching them for garbage takes a seventh of it."""

    def __init__(self) -> None:
        self._was_enabled: list[bool] = []  # Numba compiles on one thread at a time, but nests

    def on_start(self, event: object) -> None:
        self._was_enabled.append(gc.isenabled())
        gc.disable()

    def on_end(self, event: object) -> None:
        if self._was_enabled and self._was_enabled.pop():
            gc.enable()


numba.core.event.register("numba:compile", _CollectorPause())


class _Cache(numba.core.caching.FunctionCache):  # type: ignore[misc]
    """A cache only saves time. If it is damaged, full or read-only, kernels are compiled again."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: Function) -> Function:
    """Compile a function on first use and cache it on disk. It runs without the GIL."""
    return _compiled(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates no arrays, and so can skip the reference counting that otherwise
    dominates short calls."""
    return _compiled(function, _nrt=False)


def inline_kernel(function: Function) -> Function:
    """A lean helper that is copied into the kernels that call it. It compiles sooner than a kernel
    because it has no entry from Python, where it runs as a plain function."""
    register_inline(function)
    return function


def _pick(context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return if_true(numba.boolean, if_true, if_true), generate


# In a kernel, pick(condition, a, b) is "a if condition else b" without a jump, for integers. It is
# about twice as fast where the processor cannot foresee the condition.
pick: Callable[[Any, Any, Any], Any] = numba.extending.intrinsic(_pick)


def _ones_in(context: Any, word: Any) -> Any:
    return numba.int64(word), lambda target, builder, signature, values: builder.ctpop(values[0])


# In a kernel, the number of bits that are set in a 64-bit word.
ones_in: Callable[[Any], int] = numba.extending.intrinsic(_ones_in)


def _compiled(function: Function, **options: bool) -> Function:
    root = Path(os.environ.get("WORKBENCH_CACHE") or user_cache_path("mining-workbench", False))
    folder = str(root / "kernels" / _fingerprint(function.__module__))
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    # Numba takes the folder from a global setting, and kernels can be declared on any thread.
    with _setting_lock:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
        try:
            with suppress(OSError, RuntimeError):  # no folder can be written to
                if (own := _Cache(function)).cache_path.startswith(folder):
                    compiled._cache = own
        finally:
            numba.config.CACHE_DIR = usual
    compiled.compile = partial(_with_stack_room, compiled.compile)
    return cast(Function, compiled)


def _with_stack_room(function: Callable[..., Any], *arguments: Any) -> Any:
    """CPython keeps frames in small chunks, and maps a new one each time that a call crosses a
    chunk's end. Numba's deep calls can lose a second so. A huge frame gets a chunk with room."""
    return function(*arguments)


_with_stack_room.__code__ = _with_stack_room.__code__.replace(co_stacksize=2**15)


@cache
def _fingerprint(module_name: str) -> str:
    """Covers the modules whose kernels this one uses: Numba's own cache overlooks changes there."""
    module = sys.modules[module_name]
    helpers = set()
    for value in vars(module).values():
        members = vars(value).values() if _is_host_module(value) else [value]
        helpers |= {member.__module__ for member in members if _is_kernel(member)}
    digest = hashlib.sha256(Path(inspect.getfile(module)).read_bytes())
    for helper in sorted(helpers - {module_name}):
        digest.update(_fingerprint(helper).encode())
    return digest.hexdigest()[:16]


def _is_kernel(value: object) -> bool:
    is_inline = inspect.isfunction(value) and value in INLINE_FUNCTIONS
    return is_inline or isinstance(value, numba.core.dispatcher.Dispatcher)


def _is_host_module(value: object) -> bool:
    return inspect.ismodule(value) and value.__name__.startswith("workbench")
