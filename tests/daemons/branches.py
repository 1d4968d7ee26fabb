"""Where daemons take different branches, real ones do with the flat file what the sources say."""
from loopback import Failure, Pool
from predict import assert_equal, assert_slots_equal, run_macroc, predict_slots, write_file

SOURCES = """\
TIER = gold
HOME_OF = /home/$(MY.Owner)/$(TIER)
JOB_TRANSFORM_NAMES = Plain Branch
JOB_TRANSFORM_Plain @=end
  SET Home "$(HOME_OF)"
  SET Room "$(ROOM:none)"
@end
if $(IsSchedd)
  JOB_TRANSFORM_Branch @=end
    SET Branch "$(TIER)"
  @end
else
  ROOM = other
endif
if $(IsSubmit)
  SUBMIT_TEMPLATE_NAMES = Big
  SUBMIT_TEMPLATE_Big @=end
    request_memory = $(1:4096)
  @end
endif
"""
STARTD_SOURCES = """\
if $(IsStartd)
  MACHINE_RESOURCE_Tapes = 4
  SLOT_TYPE_1 = cpus=$(NUM_CPUS)/2, memory=$(MEMORY)/4, Tapes=1
  NUM_SLOTS_TYPE_1 = 2
else
  MACHINE_RESOURCE_Others = 9
  NUM_SLOTS_TYPE_2 = 1
endif
"""
JOB = "executable = /bin/true\nhold = true\nuse template : Big(77)\nqueue\n"


def submit_transformed_job(compiled: bool) -> dict[str, object]:
    with Pool() as pool:
        path = write_file(pool, "sources", SOURCES)
        text = run_macroc("compile", "--no-lint", path) if compiled else SOURCES
        pool.start_central_manager(text)
        job = pool.query_jobs(pool.submit_job(JOB))[0]
    return {name: job.get(name) for name in ("Home", "Room", "Branch", "RequestMemory")}


def check_transforms() -> str:
    expected = submit_transformed_job(compiled=False)
    assert_equal("the job", expected, submit_transformed_job(compiled=True))
    return str(expected)


def check_startd_branch() -> str:
    """Compiled for any host, so that the startd has to work out the amounts by itself."""
    with Pool() as pool:
        path = write_file(pool, "sources", STARTD_SOURCES)
        if not pool.start_startd(run_macroc("compile", "--any-host", path)):
            raise Failure("the startd exits")
        assert_slots_equal(pool, predict_slots(path)["slots"])
        first = pool.query_slots()[0]
        resources = set(first["MachineResources"].split()) - {"Cpus", "Memory", "Disk", "Swap"}
        assert_equal("the resources", resources - {"GPUs"}, {"Tapes"})
    return "2 slots with a tape each"
