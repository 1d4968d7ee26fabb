"""Seeded random layouts: does the startd start, and with which slots?"""
import random

from loopback import Failure, Pool
from predict import Host, assert_equal, assert_slots_equal, run_macroc, predict_slots, write_file

ODD_ITEMS = ["cores=2", "memroy=25%", "memory=2G", "memory=1024*2", "cpus=4-2", "cpus=0.5", "min",
             "memory=half", "cpus = 1", "2", "disk=1000", "memory=", "# note", "cpus=1.5",
             "memory=4096/2", "c=1", "ram=10%", "auto"]


def generate_share(rng: random.Random, slot_count: int) -> str:
    """Returns a share that usually fits `slot_count` times."""
    parts = max(1, slot_count + rng.choice([-1, 0, 0, 0, 1, 2, 3, 5]))
    return rng.choice([f"1/{parts}", f"{100 // parts}%", f"{100 / parts:.1f}%"])


def generate_slot_type(rng: random.Random, host: Host, slot_count: int, tags: list[str]) -> str:
    absolute = {"cpus": rng.randint(1, max(1, host.cpus // slot_count)),
                "memory": rng.randint(1, host.memory // slot_count),
                **{tag: rng.randint(0, 1) for tag in tags}}
    items = [generate_share(rng, slot_count)] if rng.random() < 0.3 else []
    for name in [*absolute, "disk", "swap"]:
        if rng.random() < 0.5:
            amounts = ["auto", generate_share(rng, slot_count), *[absolute.get(name, "auto")] * 2]
            items.append(f"{name}={rng.choice(amounts)}")
    if rng.random() < 0.2:
        items.append(rng.choice(ODD_ITEMS))
    rng.shuffle(items)
    return rng.choice([", ", ",", " "]).join(items)


def generate_config(rng: random.Random, host: Host) -> str:
    lines = [line for line, probability in [
        (f"RESERVED_MEMORY = {rng.randint(-500, host.memory // 4)}", 0.3),
        ("NUM_CPUS = $(NUM_CPUS) * 1.5", 0.15),
        (f"DISK = {rng.randint(10**6, 10**8)}", 0.4),
        (f"MACHINE_RESOURCE_Tapes = {rng.randint(0, 12)}", 0.3),
        ("MACHINE_RESOURCE_Fpga = " + " ".join(rng.sample("abcdefgh", 6)), 0.25),
        ("MACHINE_RESOURCE_GPUs = GPU-c, GPU-a, GPU-b, GPU-d", 0.15),
        ("OFFLINE_MACHINE_RESOURCE_Fpga = b", 0.1),
        (f"NUM_SLOTS = {rng.randint(1, 5)}", 0.2),
        ("SLOT_TYPE_0_PARTITIONABLE = false", 0.3),
    ] if rng.random() < probability]
    tags = [line.split()[0].split("_")[-1] for line in lines if line.startswith("MACHINE_")]
    counts = {number: rng.randint(1, 3)
              for number in rng.sample(range(1, 12), rng.choice([0, 1, 1, 2, 2, 3]))}
    for number, count in counts.items():
        lines += [
            f"NUM_SLOTS_TYPE_{number} = {count}",
            f"SLOT_TYPE_{number} = {generate_slot_type(rng, host, sum(counts.values()), tags)}"]
        lines += [f"SLOT_TYPE_{number}_{flag}" for flag, probability in [
            ("PARTITIONABLE = true", 0.35), ("BACKFILL = true", 0.1), ("HIDDEN = true", 0.04),
        ] if rng.random() < probability]
    return host.format_hardware() + "\n".join(lines) + "\n"


def check_layout(seed: int) -> str:
    """With an even seed the startd reads the sources, and with an odd one the compiled file."""
    rng = random.Random(seed)
    host = Host("node", rng.choice([4, 6, 8, 12, 16, 24]), rng.randint(2000, 200000))
    text = generate_config(rng, host)
    with Pool() as pool:
        source = write_file(pool, "source", text)
        options = [source, *host.build_options(), *([] if seed % 2 else ["--native"])]
        predicted = predict_slots(*options)
        try:
            starts = pool.start_startd(run_macroc("compile", "--no-lint", *options)
                                       if seed % 2 else text)
            assert_equal("whether the startd starts", starts, predicted["starts"])
            assert_slots_equal(pool, predicted["slots"])
        except Failure as failure:
            raise Failure(f"{failure}\n{text}") from None
    return f"{len(predicted['slots'])} slots" if starts else "the startd exits"
