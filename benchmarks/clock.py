"""Processor time, which a busy machine disturbs far less than it does the clock."""

from contextlib import suppress

import psutil


def cpu_seconds() -> float:
    """Of this process and all below it, the ended ones too."""
    total = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total
