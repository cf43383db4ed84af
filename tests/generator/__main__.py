"""python3 -m generator show SEED
       python3 -m generator build FOLDER [--first N] [--count N] [--together N] [--jobs N] [--flags=FLAGS]

`build` needs gpuld's drivers on PATH. FOLDER/run then needs only Python and the runtime. It keeps what is already
built, so empty the folder when the compiler changes.
"""

import argparse
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .libraries import batches, recipe
from .values import FEATURES


def build(seeds: list[int], options: argparse.Namespace) -> None:
    """A library that fails is halved, until its errors belong to one program, which `run` then counts as failed."""
    folder = options.folder / f"{seeds[0]}-{seeds[-1]}"
    if (folder / "offloaded.so").exists():
        return
    files, commands = recipe(seeds, options.without, options.flags)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {**files, "build.sh": commands}.items():
        (folder / name).write_text(text)
    done = subprocess.run(["sh", "-e", "build.sh"], cwd=folder, capture_output=True, check=False)
    if done.returncode and len(seeds) > 1:
        shutil.rmtree(folder)
        build(seeds[: len(seeds) // 2], options)
        build(seeds[len(seeds) // 2 :], options)
    elif done.returncode:
        (folder / "errors").write_bytes(done.stderr)
        print(f"seed {seeds[0]} does not build: see {folder / 'errors'}", flush=True)


def main() -> None:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--without", nargs="+", choices=FEATURES, default=[], help="changes every seed's program")
    parser = argparse.ArgumentParser(usage=__doc__)
    commands = parser.add_subparsers(dest="command", required=True, prog="generator")
    commands.add_parser("show", parents=[common]).add_argument("seed", type=int)
    builder = commands.add_parser("build", parents=[common])
    builder.add_argument("folder", type=Path)
    builder.add_argument("--first", type=int, default=0)
    builder.add_argument("--count", type=int, default=2000)
    builder.add_argument("--together", type=int, default=16, help="programs in each library")
    builder.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    builder.add_argument("--flags", default="", help="more flags for the driver")
    options = parser.parse_args()

    if options.command == "show":
        files, script = recipe([options.seed], options.without)
        print("\n".join(f"==> {name} <==\n{text}" for name, text in {**files, "build.sh": script}.items()), end="")
        return
    options.folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("run.py"), options.folder / "run")
    groups = batches(range(options.first, options.first + options.count), options.together)
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda seeds: build(seeds, options), groups))


main()
