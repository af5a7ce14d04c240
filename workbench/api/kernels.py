"""Decorators that compile a plugin's hot loops, and helpers for flat arrays."""

from workbench.learning.kernels import inline_kernel, kernel, lean_kernel, ones_in, pick
from workbench.learning.ragged import ranges, starts_of

__all__ = ["inline_kernel", "kernel", "lean_kernel", "ones_in", "pick", "ranges", "starts_of"]
