"""Synthetic sites, pools and fact caches of any size, from a seed."""
import json
import random
import re
import shutil
import textwrap
from pathlib import Path

ROOT = """\
LOCAL_DIR = /var/lib/condor
LOCAL_CONFIG_DIR = $(CONFIG_ROOT)/config.d
CONDOR_HOST = cm.example.org
UID_DOMAIN = example.org
use ROLE : Execute
use SECURITY : recommended
use FEATURE : PartitionableSlot
RESERVED_MEMORY = $(DETECTED_MEMORY) / 20
START = TARGET.RequestCpus <= $(NUM_CPUS)
if $(IsStartd)
  UPDATE_INTERVAL = 2 * $(MINUTE)
endif
"""


def generate_project(number: int, rng: random.Random) -> str:
    """Eight knobs: a quota, a policy, a cron job and a transform."""
    name = f"P{number}"
    memory = "$(DETECTED_MEMORY)" if rng.random() < 0.1 else rng.choice([4000, 8000, 64000])
    return f"""\
# Project {number}
{name}_GROUP = group_{number}
{name}_MEMORY = ({memory} / {rng.randrange(2, 6)})
{name}_ALLOWED = (TARGET.AcctGroup =!= "$({name}_GROUP)" || \\
    TARGET.RequestMemory <= $INT({name}_MEMORY))
{name}_SCRATCH = $(LOCAL_DIR)/projects/$({name}_GROUP)
STARTD_CRON_{name}_EXECUTABLE = $({name}_SCRATCH)/check
STARTD_CRON_{name}_PERIOD = {rng.randrange(1, 60)}m
{name}_WALLTIME = ({rng.randrange(1, 72)} * $(HOUR))
JOB_TRANSFORM_{name} @=end
  REQUIREMENTS AcctGroup == "$({name}_GROUP)"
  DEFAULT MaxWallTime $({name}_WALLTIME)
@end
"""


def write_site(directory: Path, knobs: int, seed: int) -> None:
    rng = random.Random(seed)
    (directory / "config.d").mkdir(parents=True)
    (directory / "condor_config").write_text(ROOT)
    projects = knobs // 8
    per_file = max(5, projects // 100)
    for first in range(0, projects, per_file):
        numbers = range(first, min(projects, first + per_file))
        names = " ".join(f"P{number}" for number in numbers)
        (directory / "config.d" / f"{first:06}.conf").write_text(
            "".join(generate_project(number, rng) for number in numbers)
            + f"START = $(START) && $(P{first}_ALLOWED)\n"
            + f"STARTD_CRON_JOBLIST = $(STARTD_CRON_JOBLIST) {names}\n"
            + f"JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) {names}\n")


def write_config_map(directory: Path, path: Path) -> None:
    path.write_text("kind: ConfigMap\ndata:\n" + "".join(
        f"  {file.name}: |\n{textwrap.indent(file.read_text(), '    ')}"
        for file in sorted(directory.iterdir())))


def write_template(path: Path, conditional_count: int) -> Path:
    path.write_text("".join(
        f"{{% if has_rule_{number} %}}\nSTART = $(START) && Cpus > {{{{ cpus_{number} }}}}\n"
        "{% endif %}\n" for number in range(conditional_count)))
    return path


def write_tenfold(site: Path, directory: Path) -> None:
    """Copies `site` with each file's lines repeated ten times. The nine repeats set and use
    names of their own, and read no further source."""
    shutil.copytree(site, directory)
    texts = {path: path.read_text(encoding="latin-1") for path in directory.rglob("*")
             if path.is_file()}
    setting = re.compile(r"^([ \t]*)([\w.]+)(?=[ \t]*@?=)", re.M)
    names = {match[2].upper() for text in texts.values() for match in setting.finditer(text)}

    def rename_copy(text: str, suffix: str) -> str:
        text = re.sub(r"(?im)^[ \t]*(use|include)\b[^=\n]*:.*", "", text)
        text = setting.sub(lambda match: match[0] + suffix, text)
        return re.sub(r"(\$[A-Z]*\()([\w.]+)",
                      lambda match: match[0] + suffix * (match[2].upper() in names), text)

    for path, text in texts.items():
        repeats = [rename_copy(text, f"_COPY{number}") for number in range(1, 10)]
        path.write_text("\n\n".join([text, *repeats]) + "\n", encoding="latin-1")


def generate_machines(count: int, seed: int) -> list[tuple[str, int, int]]:
    rng = random.Random(seed)
    sizes = [rng.choice([8, 32, 64, 192]) for _ in range(count)]
    return [(f"wn{number:06}.example.org", cpus, cpus * 4000 - rng.randrange(500))
            for number, cpus in enumerate(sizes)]


def write_pool(path: Path, count: int, seed: int) -> None:
    path.write_text("hosts:\n" + "".join(
        f"  {name}: {{DETECTED_CPUS: {cpus}, DETECTED_MEMORY: {memory}}}\n"
        for name, cpus, memory in generate_machines(count, seed)))


def write_pool_formats(directory: Path, count: int, seed: int) -> None:
    """The hosts of write_pool() in each other format of --pool, in 100 racks."""
    machines = generate_machines(count, seed)
    (directory / "names.txt").write_text("".join(f"{name}\n" for name, _, _ in machines))
    (directory / "pool.csv").write_text("name,DETECTED_CPUS,DETECTED_MEMORY\n" + "".join(
        f"{name},{cpus},{memory}\n" for name, cpus, memory in machines))
    variables = {f"site_variable_{number}": "text" for number in range(20)}
    racks = {f"rack{rack}": {"hosts": [name for name, _, _ in machines[rack::100]]}
             for rack in range(100)}
    (directory / "inventory.json").write_text(json.dumps({**racks, "_meta": {"hostvars": {
        name: {"DETECTED_CPUS": cpus, "DETECTED_MEMORY": memory, **variables}
        for name, cpus, memory in machines}}}, indent=4))
    attributes = {f"OtherAttribute{number}": number for number in range(200)}
    ads = [{"Machine": name, "DetectedCpus": cpus, "DetectedMemory": memory, **attributes}
           for name, cpus, memory in machines]
    (directory / "ads.json").write_text(json.dumps(ads, indent=1))
    (directory / "ads.txt").write_text("\n".join(
        "".join(f"{key} = {json.dumps(value)}\n" for key, value in ad.items()) for ad in ads))


def write_large_pool(path: Path, all_differ: bool) -> None:
    """10,000 hosts of 16, 32 and 64 cores."""
    path.write_text("hosts:\n" + "".join(
        f"  h{number:05}: {{DETECTED_CPUS: {16 << number % 3}, "
        f"DETECTED_MEMORY: {(64000 << number % 3) - number * all_differ}}}\n"
        for number in range(10000)))


def write_fact_cache(directory: Path, count: int, seed: int) -> None:
    """Files of Ansible's shape, about 12 kB each, most of which macroc has no use for."""
    directory.mkdir()
    mounts = [{"mount": f"/data/{number}", "device": f"/dev/sd{number}", "fstype": "xfs",
               "options": "rw,relatime,attr2,inode64", "size_total": 10 ** 12, "block_size": 4096}
              for number in range(50)]
    for name, cpus, memory in generate_machines(count, seed):
        (directory / name).write_text(json.dumps({
            "ansible_architecture": "x86_64", "ansible_distribution": "Debian",
            "ansible_distribution_version": "12.5", "ansible_fqdn": name,
            "ansible_memtotal_mb": memory, "ansible_mounts": mounts,
            "ansible_processor_vcpus": cpus, "ansible_system": "Linux"}, indent=4))
