"""Time each command as a whole process, at a usual size and at ten times that."""
import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable, Optional

from inputs import (write_config_map, write_fact_cache, write_large_pool, write_pool,
                    write_pool_formats, write_site, write_template, write_tenfold)
from repository import write_repository

HOST = "--fact DETECTED_CPUS=32 --fact DETECTED_MEMORY=128000"
ON_A_SITE = [
    "compile site", "compile site --format json", "compile site --format yaml",
    "compile site --annotate", "compile site -o out", "get -c site START",
    "get -c site --match ^P1 --format json",
    *(f"lint site --format {name}" for name in ("text", "json", "sarif", "github", "gitlab")),
    "lint configmap.yaml",
    "lint site --fix --diff", "explain -c site START", "explain -c site START --format json",
    f"slots site {HOST} --job request_memory=2GB,count=64", f"slots site {HOST} --format json",
    *(f"diff site changed --format {name}" for name in ("text", "json", "markdown")),
    "compile site --probe cgroup --probe cpu --probe gpu --probe numa",
]
ON_A_POOL = [
    "compile site --pool pool.yaml -o out", "compile site --pool cache -o out",
    "get site START NUM_CPUS --pool pool.yaml", "get site --match ^P1 --pool pool.yaml",
    *(f"compile site --pool {name} -o out"
      for name in ("names.txt", "pool.csv", "inventory.json", "ads.json", "ads.txt")),
    "lint site --pool pool.yaml", "diff site changed --pool pool.yaml",
    "slots site --pool pool.yaml --job request_memory=2GB,count=100000",
]
WITH_ROLES = ["compile -o out", "lint", "get START", "slots", "init -o -"]
ROLES = """pool: ../pool.yaml
roles:
  low: {inputs: site, hosts: "*[0-4].example.org"}
  high: {inputs: changed, hosts: "*[5-9].example.org"}
"""
LAYOUTS = ["use FEATURE : PartitionableSlot", "use FEATURE : StaticSlots",
           "use FEATURE : StaticSlots; use MACROC : PackSmallJobs", "use MACROC : BigJobSlot"]
JOBS = ("--job request_memory=1GB,count=60000 --job request_memory=3GB,count=30000 "
        "--job request_cpus=8,request_memory=16GB,count=10000")
ALONE = ["facts", "rules", "release list"]
PATH_ONLY = {"PATH": os.environ["PATH"]}
Timer = Callable[[Path], float]


def measure_ms(argv: list[str], directory: Path, env: Optional[dict[str, str]] = None,
               statuses: tuple[int, ...] = (0, )) -> float:
    """Returns the median time of as many runs as fit in 50 ms, and at least three."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.05:
        if "out" in argv:
            subprocess.run(["rm", "-rf", "out"], cwd=directory, check=True)
        start = time.perf_counter()
        process = subprocess.run(argv, cwd=directory, env=env or {}, stdout=subprocess.DEVNULL,
                                 stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
        if process.returncode not in statuses:
            raise SystemExit(f"exit status {process.returncode}: {' '.join(argv)}")
    return 1000 * statistics.median(times)


def make_inputs(directory: Path, knobs: int, hosts: int, seed: int) -> Path:
    write_site(directory / "site", knobs, seed)
    write_config_map(directory / "site" / "config.d", directory / "configmap.yaml")
    shutil.copytree(directory / "site", directory / "changed")
    (directory / "changed" / "config.d" / "z.conf").write_text("P0_MEMORY = $(DETECTED_MEMORY)\n")
    if hosts:
        write_pool(directory / "pool.yaml", hosts, seed)
        write_pool_formats(directory, hosts, seed)
        write_fact_cache(directory / "cache", hosts, seed)
    return directory


def print_table(heading: list[str], rows: dict[str, Timer], directories: list[Path],
                only: str) -> None:
    rows = {name: timer for name, timer in rows.items() if only in name}
    if rows:
        print("\n| " + " | ".join(heading) + " |\n|---|" + "--:|" * len(directories))
    for name, timer in rows.items():
        cells = "".join(f" {timer(directory):.1f} |" for directory in directories)
        print(f"| `{name.replace(' ' + HOST, '')}` |{cells}", flush=True)


def time_reference_dump(tool: str, root: Path) -> float:
    return measure_ms([tool, "-dump", "-expanded"], root.parent, {"CONDOR_CONFIG": str(root)},
                      (0, 1))


def time_placing(macroc: str, scratch: Path, only: str) -> None:
    def create_timer(layout: str) -> Timer:
        def time_layout(directory: Path) -> float:
            (directory / "layout").write_text(layout.replace("; ", "\n") + "\n")
            return measure_ms([macroc, "slots", "layout", "--pool", "pool.yaml", *JOBS.split()],
                              directory)
        return time_layout

    directories = [scratch / "alike", scratch / "different"]
    for directory, all_differ in zip(directories, (False, True)):
        directory.mkdir()
        write_large_pool(directory / "pool.yaml", all_differ)
    print_table(["Layout, ms", "Three kinds of host", "Every host different"],
                {layout: create_timer(layout)
                 for layout in LAYOUTS}, directories, only)


def time_templates(macroc: str, scratch: Path, only: str) -> None:
    if only in "lint, of a template":
        templates = [write_template(scratch / f"t{count}.conf.j2", count) for count in (20, 200)]
        timers: dict[str, Timer] = {
            "lint": lambda path: measure_ms([macroc, "lint", path.name], path.parent)}
        print_table(["Jinja2, ms", "20 conditionals", "200"], timers, templates, "")


def time_discovery(macroc: str, scratch: Path, seed: int, only: str) -> None:
    timers: dict[str, Timer] = {
        "lint": lambda directory: measure_ms([macroc, "lint"], directory, PATH_ONLY),
        "git grep word": lambda directory: measure_ms(["git", "grep", "word"], directory,
                                                      PATH_ONLY, (0, 1))}
    if only in "lint, with discovery":
        repositories = [write_repository(scratch / f"r{count}", count, seed)
                        for count in (5000, 50000)]
        print_table(["Discovery, ms", "5,000 files", "50,000"], timers, repositories, "")


def make_project(directory: Path, hosts: int, seed: int) -> Path:
    """Returns a directory whose macroc.yaml divides `hosts` hosts between two roles."""
    project = make_inputs(directory / "project", 400, 0, seed)
    write_pool(directory / "pool.yaml", hosts, seed)
    (project / "macroc.yaml").write_text(ROLES)
    return project


def time_sites(macroc: str, sites: Path, scratch: Path, reference_tool: Optional[str]) -> None:
    roots = sorted(sites.resolve().glob("*/condor_config"))
    larger = [scratch / "tenfold" / root.parent.name / root.name for root in roots]
    for root, copy in zip(roots, larger):
        write_tenfold(root.parent, copy.parent)
    timers: dict[str, Timer] = {
        command: lambda root, command=command: measure_ms(  # type: ignore[misc]
            [macroc, *command.split(), str(root)], root.parent, statuses=(0, 1))
        for command in ("compile", "lint", "slots", "explain START -c")}
    if reference_tool:
        timers["condor_config_val -dump -expanded"] = lambda root: time_reference_dump(
            reference_tool, root)
    print(f"\n| {len(roots)} sites, ms | Median | Slowest | Tenfold: median | Slowest |\n"
          "|---|--:|--:|--:|--:|")
    for name, timer in timers.items():
        sizes = [[timer(root) for root in size] for size in (roots, larger)]
        cells = "".join(f" {statistics.median(times):.1f} | {max(times):.1f} |" for times in sizes)
        print(f"| `{name}` |{cells}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--macroc", type=os.path.abspath, required=True)
    parser.add_argument("--api", type=os.path.abspath, required=True)
    parser.add_argument("--sites", type=Path)
    parser.add_argument("--only", default="")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    reference_tool = os.environ.get("CONDOR_CONFIG_VAL")

    def create_timers(commands: list[str]) -> dict[str, Timer]:
        return {line: lambda directory, line=line: measure_ms(  # type: ignore[misc]
            [args.macroc, *line.split()], directory) for line in commands}

    on_a_site = create_timers(ON_A_SITE)
    on_a_site["C API: load, compile, get"] = lambda directory: measure_ms([args.api, "site"],
                                                                          directory)
    if reference_tool:
        on_a_site["condor_config_val -dump -expanded"] = (lambda directory: time_reference_dump(
            reference_tool, directory / "site" / "condor_config"))
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        scratch = Path(name)
        sites = [make_inputs(scratch / f"k{knobs}", knobs, 0, args.seed) for knobs in (400, 4000)]
        print_table(["One host, ms", "400 knobs", "4,000"], on_a_site, sites, args.only)
        print_table(["No configuration", "ms"], create_timers(["--version", *ALONE]), [scratch],
                    args.only)
        if any(args.only in line for line in ON_A_POOL):
            pools = [make_inputs(scratch / f"h{hosts}", 400, hosts, args.seed)
                     for hosts in (1000, 10000)]
            print_table(["400 knobs, ms", "1,000 hosts", "10,000"], create_timers(ON_A_POOL), pools,
                        args.only)
        if any(args.only in line for line in WITH_ROLES):
            projects = [make_project(scratch / f"roles{hosts}", hosts, args.seed)
                        for hosts in (1000, 10000)]
            print_table(["Two roles, ms", "1,000 hosts", "10,000"], create_timers(WITH_ROLES),
                        projects, args.only)
        time_placing(args.macroc, scratch, args.only)
        time_templates(args.macroc, scratch, args.only)
        time_discovery(args.macroc, scratch, args.seed, args.only)
        if args.sites:
            time_sites(args.macroc, args.sites, scratch, reference_tool)


if __name__ == "__main__":
    main()
