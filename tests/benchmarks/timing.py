"""Timing rivals side by side."""

import time


def best_times(contenders, repeats=3):
    """The least seconds of each callable, taking turns so that drift affects all alike."""
    seconds = dict.fromkeys(contenders, float("inf"))
    for _ in range(repeats):
        for name, run in contenders.items():
            started = time.perf_counter()
            run()
            seconds[name] = min(seconds[name], time.perf_counter() - started)
    return seconds


def report(title, seconds, peer):
    print(title)
    for name, taken in seconds.items():
        ratio = "" if name == peer else f"  {seconds[peer] / taken:6.1f}× {peer}"
        print(f"  {name:<44}{taken:9.3f} s{ratio}")
