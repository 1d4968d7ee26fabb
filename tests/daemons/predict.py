"""Runs macroc on a configuration and compares its predictions with a real pool."""
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loopback import Ad, Failure, Pool, get_host_path, get_release, wait_until

MACROC = os.path.abspath(os.environ.get("MACROC", "build/macroc"))
COMPARED = ("SlotID SlotType SlotTypeID Cpus Memory Disk BackfillSlot SlotBrokenCode TotalCpus "
            "TotalMemory GPUs Tapes Fpga AssignedGPUs AssignedFpga").split()


@dataclass(frozen=True)
class Host:
    name: str
    cpus: int
    memory: int

    def build_options(self) -> list[str]:
        return ["--any-host", "--fact", f"DETECTED_CPUS={self.cpus}",
                "--fact", f"DETECTED_MEMORY={self.memory}"]

    def format_hardware(self) -> str:
        """Returns settings that simulate the hardware, for a file that uses no detected macro."""
        return f"NUM_CPUS = {self.cpus}\nMEMORY = {self.memory}\n"


def run_macroc(*argv: object, statuses: tuple[int, ...] = (0,)) -> str:
    target = [] if "--release" in argv else ["--release", get_release()]
    process = subprocess.run([MACROC, *map(str, argv), *target], capture_output=True, text=True)
    if process.returncode not in statuses:
        raise Failure(f"macroc {argv[0]} exits with {process.returncode}: {process.stderr}")
    return process.stdout


def predict_slots(*argv: object) -> dict[str, Any]:
    return json.loads(run_macroc("slots", "--format", "json", *argv, statuses=(0, 1)))


def write_file(pool: Pool, name: str, text: str) -> Path:
    path = get_host_path(pool.directory / name)
    path.write_text(text)
    return path


def assert_equal(description: str, actual: object, predicted: object) -> None:
    if actual != predicted:
        raise Failure(f"{description}: the daemons have {actual}, and macroc says {predicted}")


def select_attributes(ad: Ad, names: list[str]) -> Ad:
    """Returns `names` from `ad`, with reals rounded because daemons print one digit fewer."""
    return {name: round(ad[name], 9) if isinstance(ad[name], float) else ad[name]
            for name in names if name in ad}


def assert_slots_equal(pool: Pool, predicted: list[Ad]) -> None:
    """Compares the slots of the only startd. Disk is compared only if macroc knows it."""
    if predicted:
        wait_until("the slots", lambda: len(pool.query_slots()) >= len(predicted), 20)
    actual = pool.query_slots()
    assert_equal("the number of slots", len(actual), len(predicted))
    for predicted_ad, actual_ad in zip(predicted, actual):
        names = [name for name in COMPARED if name != "Disk" or "TotalDisk" in predicted_ad]
        assert_equal(f"slot {predicted_ad['SlotID']}", select_attributes(actual_ad, names),
                     select_attributes(predicted_ad, names))
