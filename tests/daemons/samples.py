"""A real startd on the compiled samples advertises the compiled numbers."""
from loopback import Failure, Pool
from predict import Host, assert_equal, assert_slots_equal, run_macroc, predict_slots

# The sample uses a template of newer releases; the flat file contains only its settings.
POOL = ["samples/pool/condor_config", "--map", "/etc/condor=samples/pool",
        "--pool", "samples/pool/pool.yaml", "--release", "25.7.2"]

# The options, the host's hardware, and what its slot must advertise.
SAMPLES: dict[str, tuple[list[str], Host, dict[str, object]]] = {
    "vm-memory": (["samples/vm-memory", *Host("vm", 4, 8192).build_options()], Host("vm", 4, 8192),
                  {"Cpus": 4, "Memory": 8192, "VM_MEMORY": 7372, "VM_MAX_NUMBER": 4}),
    "pool, node01": ([*POOL, "--host", "node01.example.org"], Host("node01", 16, 15568),
                     {"Cpus": 16, "Memory": 14595, "HasScratch": None}),
    "pool, node08": ([*POOL, "--host", "node08.example.org"], Host("node08", 16, 15568),
                     {"Cpus": 14, "Memory": 14595}),
    "pool, big1": ([*POOL, "--host", "big1.example.org"], Host("big1", 64, 257410),
                   {"Cpus": 64, "Memory": 253314, "HasScratch": True}),
}

# Debian has no condor_vm-gahp, through which a startd would advertise these by itself.
SHOW_VM_KNOBS = "STARTD_ATTRS = $(STARTD_ATTRS) VM_MEMORY VM_MAX_NUMBER\n"


def check_sample(options: list[str], host: Host, expected: dict[str, object]) -> str:
    with Pool() as pool:
        if not pool.start_startd(host.format_hardware() + run_macroc("compile", *options) +
                                 SHOW_VM_KNOBS):
            raise Failure("the startd exits")
        assert_slots_equal(pool, predict_slots(*options)["slots"])
        assert_equal("the slot", {name: pool.query_slots()[0].get(name)
                                  for name in expected}, expected)
    return ", ".join(f"{name} {value}" for name, value in expected.items() if value)
