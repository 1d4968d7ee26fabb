"""Real jobs in real pools: do they run where `macroc slots` says, and do the others stay idle?"""
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loopback import Ad, Failure, Pool, get_release, wait_until
from predict import Host, assert_equal, assert_slots_equal, run_macroc, predict_slots, write_file

RUNNING, HELD = 2, 5
SLEEPER = "executable = /bin/sh\ntransfer_executable = false\ninput = sleeper\n"
SAMPLES = Path("samples/slots")
# Without a procd, a job's memory is not measured.
MEASURE = "STARTD.USE_PROCD = true\nSTARTER.USE_PROCD = true\nPROCD_MAX_SNAPSHOT_INTERVAL = 2\n"


@dataclass(frozen=True)
class Scenario:
    config: str
    hosts: list[Host]
    jobs: list[str]  # the commands of each `queue` statement; each is submitted once the last runs
    placed: list[int]  # stated, so that the daemons and macroc cannot agree on nothing
    first_release: tuple[int, ...] = (0,)  # an older release skips the scenario


def format_job(count: int = 1, **commands: object) -> str:
    return "".join(f"{key} = {value}\n" for key, value in commands.items()) + f"queue {count}\n"


def read_sample(name: str) -> str:
    return (SAMPLES / name).read_text()


SMALL, WIDE, TIGHT = [Host("node", 4, 8192)], [Host("node", 16, 15568)], [Host("node", 4, 3010)]
MIXED = [Host("big", 32, 65536), Host("small1", 8, 16384), Host("small2", 8, 16384)]
PACKED = [
    format_job(request_memory="52GB"),
    format_job(request_memory=1024),
    format_job(request_memory=1024),
    format_job(request_cpus=8, request_memory="16GB"),
    format_job(request_cpus=8, request_memory="16GB")]
FOUR_STATIC = "use FEATURE : StaticSlots\n"
BACKFILL = """\
use FEATURE : PartitionableSlot(1)
use FEATURE : PartitionableSlot(2)
SLOT_TYPE_2_BACKFILL = true
SLOT_TYPE_1_START = TARGET.Spare =!= true
SLOT_TYPE_2_START = TARGET.Spare =?= true
"""

SCENARIOS = {
    "static slots are too small": Scenario(
        read_sample("a-idle-job/static.conf"), WIDE, [format_job(16, request_memory=1465)], [0]),
    "one partitionable slot": Scenario(
        read_sample("a-idle-job/partitionable.conf"), WIDE, [format_job(16, request_memory=1465)],
        [10]),
    "DynamicSlots": Scenario(
        "use MACROC : DynamicSlots\n", SMALL,
        [format_job(request_memory=8000), format_job(3, request_memory=3000),
         format_job(2, request_memory=1229)],
        [0, 2, 1]),
    "BigJobSlot, big job first": Scenario(
        read_sample("c-big-job/condor_config"), SMALL,
        [format_job(request_memory=7000), format_job(4, request_memory=1000)], [1, 0]),
    "BigJobSlot, small jobs first": Scenario(
        read_sample("c-big-job/condor_config"), SMALL,
        [format_job(5, request_memory=1000), format_job(request_memory=7000)], [4, 0]),
    "VMMemory": Scenario(
        read_sample("e-vm-share/condor_config"), SMALL,
        [format_job(request_memory="2GB", arguments="-s $$([int(Memory*0.9)]) $$(VM_MEMORY)")],
        [1]),
    "PackSmallJobs": Scenario(
        read_sample("d-packing/packed.conf"), MIXED, PACKED, [1, 1, 1, 1, 1]),
    "the default ranks": Scenario(
        read_sample("d-packing/default.conf"), MIXED, PACKED, [1, 1, 1, 1, 0]),
    "PackSmallJobs with static slots": Scenario(
        FOUR_STATIC + "use MACROC : PackSmallJobs\n", [Host("a", 2, 2048), Host("b", 2, 4096)],
        [format_job(request_memory=2000), format_job(request_memory=100)], [1, 1]),
    "rounding falls back": Scenario(
        "", TIGHT, [format_job(3, request_memory=1465)], [2]),
    "rounding is required": Scenario(
        "MUST_MODIFY_REQUEST_EXPRS = true\n", TIGHT, [format_job(2, request_memory=1465)], [1]),
    "a consumption policy": Scenario(
        "CONSUMPTION_POLICY = true\nCONSUMPTION_MEMORY = quantize(TARGET.RequestMemory, {1000})\n",
        TIGHT, [format_job(2, request_memory=1465), format_job(2, request_memory=10)], [1, 1]),
    "START, but not Requirements, must hold in the dynamic slot": Scenario(
        "START = Memory > 2000\n", SMALL,
        [format_job(request_memory=1000),
         format_job(request_memory=2100, requirements="Memory > 4000")],
        [0, 1]),
    "custom resources": Scenario(
        "MACHINE_RESOURCE_Fpga = a b c\n", SMALL,
        [format_job(2, request_fpga=2, arguments="-s $$(AssignedFpga)"),
         format_job(2, request_fpga=1, arguments="-s $$(AssignedFpga)"),
         format_job(request_tapes=1)],
        [1, 1, 0]),
    "attributes of types and slots": Scenario(
        FOUR_STATIC + 'STARTD_ATTRS = Zone\nZone = "a"\nSLOT3_Zone = "b"\n'
        'SLOT_TYPE_1_START = SlotID > 1 || TARGET.Project =?= "x"\n',
        SMALL,
        [format_job(2, requirements='Zone == "b"'), format_job(rank="SlotID"), format_job(2),
         format_job(**{"+Project": '"x"'})],
        [1, 1, 1, 1]),
    "backfill gives up CPUs": Scenario(
        BACKFILL, SMALL, [format_job(3), format_job(3, **{"+Spare": "true"})], [3, 1]),
    "backfill gives up custom resources": Scenario(
        BACKFILL + "MACHINE_RESOURCE_Fpga = a b c\n", SMALL,
        [format_job(request_fpga=1), format_job(3, request_fpga=1, **{"+Spare": "true"})], [1, 2]),
    "a known disk": Scenario(
        "DISK = 3000000\n", SMALL,
        [format_job(2, request_disk="2G"), format_job(request_disk=901000), format_job()],
        [1, 1, 0]),
    "requirement clauses": Scenario(
        "SLOT_REQUIREMENTS_CLAUSES = Unset, Even\nEven = TARGET.RequestMemory % 2 == 0\n"
        "PSLOT_REQUIREMENTS_CLAUSES = Roomy\nRoomy = Memory > 5000\n"
        "DSLOT_REQUIREMENTS_CLAUSES = Large\nLarge = Memory > 1000\n"
        "STARTD_HEALTH_EXPRS = TotalCpus > 2, NoSuchProbe\n",
        SMALL,
        [format_job(request_memory=2047), format_job(request_memory=512),
         format_job(3, request_memory=2048)],
        [0, 0, 2], (25, 10)),
    "a failed health check": Scenario(
        "STARTD_HEALTH_EXPRS = true, TotalCpus > 8\n", SMALL, [format_job()], [0], (25, 10)),
    "appends": Scenario(
        "START +&&= TARGET.RequestMemory > 2000\n", SMALL,
        [format_job(request_memory=1000),
         "request_memory = 1024\nrequest_memory +*= 4\nqueue 3\n"],
        [0, 2], (25, 11)),
    "an inventory ad": Scenario(
        'MACHINE_RESOURCE_Fpga @=end\nDetectedFpga = "a, b, c"\nOfflineFpga = "b"\n@end\n', SMALL,
        [format_job(3, request_fpga=1, arguments="-s $$(AssignedFpga)")], [2], (25, 12)),
    "values in arguments": Scenario(
        'STARTD_ATTRS = Sum Word\nSum = Cpus + 1\nWord = "w"\n', SMALL,
        [format_job(request_memory=1000,
                    arguments="-s $$([Memory*0.9]) $$(Sum) $$(Word) $$(No:7) "
                    "$$([RequestMemory]) $$([Word]) $$([Cpus>1]) "
                    "$$(TotalCpus) $$(DOLLARDOLLAR)"),
         format_job(arguments="-s $$(No)"), format_job(arguments="-s $$([No])")],
        [1, 1, 1]),
}


def start_pool(pool: Pool, scenario: Scenario) -> list[object]:
    """Compiles for each host and starts its daemons. Returns the options of `macroc slots`."""
    source = write_file(pool, "source", scenario.config)
    write_file(pool, "sleeper", "exec sleep 600\n")
    for host in scenario.hosts:
        compiled = run_macroc("compile", source, *host.build_options())
        if not pool.start_startd(host.format_hardware() + compiled + MEASURE, host.name):
            raise Failure(f"the startd exits on:\n{compiled}")
    if len(scenario.hosts) == 1:
        assert_slots_equal(pool, predict_slots(source, *scenario.hosts[0].build_options())["slots"])
    pool.start_central_manager(compiled)
    hosts = "".join(f"  {host.name}: {{DETECTED_CPUS: {host.cpus}, "
                    f"DETECTED_MEMORY: {host.memory}}}\n" for host in scenario.hosts)
    return [source, "--pool", write_file(pool, "pool.yaml", f"hosts:\n{hosts}")]


def count_negotiations(pool: Pool) -> int:
    return pool.read_log(pool.directory, "Negotiator").count("Finished Negotiation Cycle")


def wait_for_jobs(pool: Pool, cluster: int, count: int) -> list[Ad]:
    """Waits for `count` running or held jobs and 3 more negotiation cycles; returns those jobs."""
    def list_started_jobs() -> list[Ad]:
        return [ad for ad in pool.query_jobs(cluster) if ad["JobStatus"] in (RUNNING, HELD)]
    wait_until(f"{count} jobs of cluster {cluster}", lambda: len(list_started_jobs()) >= count)
    cycles = count_negotiations(pool) + 3
    wait_until("the negotiator", lambda: count_negotiations(pool) >= cycles)
    return list_started_jobs()


def normalize_actual(pool: Pool, hosts: dict[str, str], ad: Ad) -> dict[str, Any]:
    if ad["JobStatus"] == HELD:
        return {"held": True}
    slot = next(slot for slot in pool.query_slots() if slot["Name"] == ad["RemoteHost"])
    name, host, _ = slot["Name"].split("@")
    # A dynamic slot that was rejected has used up a number.
    return {"host": hosts[host], "slot": name.split("_")[0], "Cpus": slot["Cpus"],
            "Memory": slot["Memory"], "arguments": ad.get("MATCH_EXP_Args")}


def normalize_predicted(hosts: dict[str, str], placement: dict[str, Any]) -> dict[str, Any]:
    if "held" in placement:
        return {"held": True}
    return {"host": hosts[placement["host"]], "slot": placement["slot"].split("_")[0],
            "Cpus": placement["Cpus"], "Memory": placement["Memory"],
            "arguments": placement.get("arguments")}


def check_scenario(scenario: Scenario) -> str:
    if tuple(map(int, get_release().split("."))) < scenario.first_release:
        return "skipped: the release is too old"
    # A negotiator takes equal hosts in no particular order, so only their hardware is compared.
    hosts = {host.name: f"{host.cpus} CPUs, {host.memory} MiB" for host in scenario.hosts}
    with Pool() as pool:
        options = start_pool(pool, scenario)
        for number, text in enumerate(scenario.jobs):
            options += ["--job", write_file(pool, f"{number}.sub", text)]
        batches = predict_slots(*options)["jobs"]
        assert_equal("the jobs placed", scenario.placed, [batch["placed"] for batch in batches])
        for text, batch in zip(scenario.jobs, batches):
            cluster = pool.submit_job(SLEEPER + text)
            actual = [
                normalize_actual(pool, hosts, ad)
                for ad in wait_for_jobs(pool, cluster, batch["placed"])]
            assert_equal(
                repr(text), sorted(actual, key=str),
                sorted((normalize_predicted(hosts, each) for each in batch["placements"]), key=str))
            pool.run("condor_rm", "-constraint", "JobStatus == 1")
    return f"{sum(scenario.placed)} jobs start"


def check_memory_guard() -> str:
    """A job that exceeds its slot is held with the predicted reason; the other keeps running."""
    with Pool() as pool:
        options = start_pool(pool, Scenario("use MACROC : MemoryGuard\n", SMALL, [], []))
        write_file(pool, "grower", "exec python3 -c 'import time; x = b\"x\" * 3 * 10**8; "
                   "time.sleep(600)'\n")
        small_job = pool.submit_job(SLEEPER + format_job(request_memory=128))
        large_job = pool.submit_job(SLEEPER + format_job(input="grower", request_memory=128))
        reason = wait_until("the hold", lambda: pool.query_jobs(large_job)[0].get("HoldReason"))
        used = re.findall(r"used (\d+) MiB", reason)
        prediction = predict_slots(*options, "--job", "request_memory=128", "--job",
                                   f"request_memory=128,+MemoryUsage={used[0] if used else 0}")
        assert_equal("the hold reason",
                     reason.split(": ", 1)[-1], prediction["jobs"][1]["placements"][0].get("held"))
        time.sleep(3)
        assert_equal("whether the other job is held",
                     pool.query_jobs(small_job)[0]["JobStatus"] != RUNNING, "held"
                     in prediction["jobs"][0]["placements"][0])
    return reason
