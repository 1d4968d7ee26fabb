#!/usr/bin/env python3
"""Compares macroc with real daemons. Runs the checks whose names contain an argument."""
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Callable

from branches import check_startd_branch, check_transforms
from deployed import check_deployment
from jobs import SCENARIOS, check_memory_guard, check_scenario
from layouts import check_layout
from loopback import Failure, enter_namespaces, get_release
from samples import SAMPLES, check_sample

WORKER_COUNT = 4  # pools mostly wait
LAYOUTS = 100

CHECKS: dict[str, Callable[[], str]] = {
    "branches: transforms": check_transforms,
    "branches: slots": check_startd_branch,
    "deployed: drop-in": partial(check_deployment, is_drop_in=True),
    "deployed: whole file": partial(check_deployment, is_drop_in=False),
    "jobs: MemoryGuard": check_memory_guard,
    **{f"jobs: {name}": partial(check_scenario, each) for name, each in SCENARIOS.items()},
    **{f"sample {name}": partial(check_sample, *each) for name, each in SAMPLES.items()},
    **{f"layout {seed}": partial(check_layout, seed) for seed in range(LAYOUTS)},
}


def run_check(name: str) -> bool:
    try:
        print(f"ok     {name} ({CHECKS[name]()})", flush=True)
    except Failure as failure:
        print(f"FAILED {name}: {failure}", flush=True)
        return False
    return True


def main() -> int:
    enter_namespaces()
    names = [name for name in CHECKS if any(part in name for part in sys.argv[1:] or [""])]
    with ThreadPoolExecutor(WORKER_COUNT) as workers:
        results = list(workers.map(run_check, names))
    print(f"HTCondor {get_release()}: {sum(results)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
