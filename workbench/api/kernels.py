"""Decorators that compile a plugin's hot loops, and helpers for flat arrays."""

from workbench.learning.kernels import kernel, lean_kernel
from workbench.learning.ragged import ranges, starts_of

__all__ = ["kernel", "lean_kernel", "ranges", "starts_of"]
