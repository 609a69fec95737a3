"""Counting cores as `joblib.cpu_count` does, without the tenth of a second that importing joblib takes."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")


@cache
def usable_cores() -> int:
    """The fewest that the process's affinity, its container's quota and `LOKY_MAX_CPU_COUNT` allow."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]:  # Versions 2 and 1 of cgroups.
        with suppress(OSError, ValueError):  # With no limit, the files are missing, or the quota is "max" or -1.
            quota, period = (int(word) for name in files for word in (_CGROUP / name).read_text().split())
            if quota > 0:
                cores = min(cores, math.ceil(quota / period))
    return max(1, min(cores, int(os.environ.get("LOKY_MAX_CPU_COUNT", cores))))
