"""Tells glibc's allocator how the models use memory. With another C library, these do nothing."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # From malloc.h.


def share_heaps(count: int) -> None:
    """Otherwise each thread of each model keeps a heap of its own, as large as its largest batch."""
    _call("mallopt", _M_ARENA_MAX, count)


def return_freed_memory() -> None:
    _call("malloc_trim", 0)


def keep_freed_memory() -> None:
    """For training, where faulting each large tensor's pages in again takes a third of a step."""
    _call("mallopt", _M_MMAP_MAX, 0)
    _call("mallopt", _M_TRIM_THRESHOLD, 2**31 - 1)


def _call(function: str, *arguments: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        getattr(ctypes.CDLL(None), function)(*arguments)
