"""Compiling kernels and their helpers."""

import errno
import gc
import os

import numba
import pytest

from workbench.api.kernels import inline_kernel, kernel


@inline_kernel
def scaled(number, factor=3):
    return number * factor


@inline_kernel
def twice_scaled(number):
    return scaled(scaled(number), 2)


def test_a_helper_gives_the_same_in_a_kernel_as_in_python():
    compiled = numba.njit(lambda number: twice_scaled(number))
    assert compiled(7) == twice_scaled(7) == 42
    assert compiled(0.25) == 1.5


def test_compiling_leaves_the_garbage_collector_as_it_was():
    was_enabled = gc.isenabled()
    try:
        for switch, state in ((gc.disable, False), (gc.enable, True)):
            switch()
            assert numba.njit(lambda: 1)() == 1
            assert gc.isenabled() == state
    finally:
        (gc.enable if was_enabled else gc.disable)()


def doubled(number):
    return 2 * number


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_damaged_cache_is_compiled_again_and_mended(tmp_path, monkeypatch, suffix, share):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    kernel(doubled)(1)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    os.truncate(file, int(share * file.stat().st_size))
    assert kernel(doubled)(21) == 42
    again = kernel(doubled)
    assert again(21) == 42 and again.stats.cache_hits


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "file").touch()
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "file"))
    assert kernel(doubled)(21) == 42
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(os, "replace", full)
    assert kernel(doubled)(21) == 42
