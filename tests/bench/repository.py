"""A synthetic git repository with one configuration tree among many other files."""
import random
import subprocess
from pathlib import Path

from inputs import write_site

# Discovery skips the first two by their extension, and has to read the others.
LINES = {".py": "result = compute(value, retry_count=3)\n", ".md": "Run the job on a host.\n",
         ".yaml": "- name: Install a package\n  package: {name: curl, state: present}\n",
         ".conf": "retry_count = 3\n", "": "host.example.org 192.0.2.1\n"}


def write_repository(directory: Path, file_count: int, seed: int) -> Path:
    rng = random.Random(seed)
    write_site(directory / "site", 40, seed)
    for number in range(file_count):
        extension, line = rng.choice(list(LINES.items()))
        path = directory / f"p{number // 500}" / f"d{number // 20}" / f"f{number}{extension}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(line * rng.randrange(1, 150))
    for arguments in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *arguments], cwd=directory, check=True)
    return directory
