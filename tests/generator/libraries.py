"""Programs of one language and -O level share a library: starting the compilers costs more than a program does."""

import json
from collections.abc import Collection, Sequence

from .programs import VARIANTS, program, variant


def batches(seeds: Sequence[int], together: int) -> list[list[int]]:
    alike = [[seed for seed in seeds if variant(seed) == each] for each in VARIANTS]
    return sorted(group[at : at + together] for group in alike for at in range(0, len(group), together))


def recipe(seeds: Sequence[int], without: Collection[str] = (), flags: str = "") -> tuple[dict[str, str], str]:
    """The files of a folder that run.py can run, and the commands that build it there."""
    language, level = variant(seeds[0])
    programs = [program(seed, without) for seed in seeds]
    sources = language.files([procedure for each in programs for procedure in each.procedures])
    files = {name: "\n".join(lines) + "\n" for name, lines in sources.items()}
    files["programs.json"] = json.dumps({each.seed: each.outputs for each in programs}) + "\n"
    shared = f"-w -fPIC -shared {' '.join(sources)}"
    commands = [
        f"{language.compiler} -O0 {shared} -lm -s -o reference.so",
        f"{language.driver} -acc {level} {shared} {flags} -s -o offloaded.so",
    ]
    return files, "\n".join(commands) + "\n"
