"""A real startd and schedd run a job on a compiled drop-in, and on a compiled whole file."""
from loopback import Failure, Pool, get_host_path, wait_until
from predict import assert_equal, run_macroc, write_file

BASE_SETTINGS = """\
Rack = "{rack}"
STARTD_ATTRS = Rack
SUBMIT_ATTRS = Rack
"""
SOURCES = """\
NUM_CPUS = 2 * 2
MEMORY = 4 * 1024
SLOT_TYPE_1 = cpus=$INT(NUM_CPUS)/2, memory=1024
NUM_SLOTS_TYPE_1 = 2
Site = strcat("north-", $(Rack))
if $(IsStartd)
  STARTD_ATTRS = $(STARTD_ATTRS) Site
  OnlyStartd = true
endif
SYSTEM_IMMUTABLE_JOB_ATTRS = $(SYSTEM_IMMUTABLE_JOB_ATTRS) Tier
JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) Tier
JOB_TRANSFORM_Tier @=end
  SET Tier "gold"
@end
"""
LATE_SETTINGS = """\
if defined OnlyStartd
  Rack = "wrong for a schedd"
  STARTD.Rack = "{rack}"
endif
"""
JOB = "executable = /bin/sleep\narguments = 600\nrequest_memory = 64\nrequest_disk = 1024\nqueue\n"


def deploy_drop_in(pool: Pool) -> str:
    """Compiles a drop-in, then changes the rack in its base tree. Returns the root file's text."""
    directory = pool.directory / "config.d"
    get_host_path(directory).mkdir()
    root_text = f"LOCAL_CONFIG_DIR = {directory}\n"

    def write_base(rack: str) -> None:
        write_file(pool, "config.d/10-base", BASE_SETTINGS.format(rack=rack))
        write_file(pool, "config.d/90-late", LATE_SETTINGS.format(rack=rack))

    write_base("old")
    output = get_host_path(directory / "50-site")
    run_macroc("compile", write_file(pool, "sources", SOURCES), "--base",
               write_file(pool, "root", root_text), "--map",
               f"{directory}={get_host_path(directory)}", "-o", output, "--mode", "0644")
    write_base("r7")
    return root_text


def deploy_whole_file(pool: Pool) -> str:
    text = (BASE_SETTINGS + SOURCES + LATE_SETTINGS).format(rack="r7")
    return run_macroc("compile", write_file(pool, "sources", text))


def check_deployment(is_drop_in: bool) -> str:
    with Pool() as pool:
        text = deploy_drop_in(pool) if is_drop_in else deploy_whole_file(pool)
        if not pool.start_startd(text):
            raise Failure("the startd exits")
        slots = wait_until("two slots", lambda: pool.query_slots()[1:] and pool.query_slots())
        assert_equal("the slots",
                     [(slot["Cpus"], slot["Memory"], slot.get("Rack")) for slot in slots], [
                         (2, 1024, "r7")] * 2)
        assert_equal("Site",
                     pool.run("condor_status", "-af", "Site").stdout.split(), ["north-r7"] * 2)
        pool.start_central_manager(text)
        cluster = pool.submit_job(JOB)
        job = wait_until("the job to run",
                         lambda: [job for job in pool.query_jobs(cluster)
                                  if job["JobStatus"] == 2])[0]
        assert_equal("the job's Rack and Tier", (job.get("Rack"), job.get("Tier")), ("r7", "gold"))
        for attribute, is_editable in (("Tier", False), ("TargetType", False), ("Rack", True)):
            status = pool.run("condor_qedit", str(cluster), attribute, '"edited"').returncode
            assert_equal(f"whether {attribute} is editable", status == 0, is_editable)
    return "2 slots and a running job"
