"""What built libraries and objects rely on, as lines of text. `make abi` runs this to add new ones to abi.txt."""

import functools
import re
import tempfile
from pathlib import Path

from support import PREFIX, shell

ROOT = Path(__file__).absolute().parent.parent
RECORD = ROOT / "tests" / "abi.txt"
FORMATS = ["records", "kernels", "launch", "sections", "failure", "cuda_calls", "openmp_calls"]
HEADERS = ["include/gpuld.h", *(f"src/format/{name}.h" for name in FORMATS)]
# Its constants are in files, while its structures are only the reader's.
MANIFEST = "src/format/manifest.h"


def _symbols():
    for kind, command in [("runtime", "nm -D lib/libgpuld.so.0"), ("shim", "nm -g lib/gpuld/libgpuld_*.a")]:
        listing = shell(f"{command} --defined-only", PREFIX).stdout
        for name in re.findall(r"^\w+ [^A] (\S+)$", listing, re.MULTILINE):
            yield f"{kind} {name.replace('@@', '@')}"


def _debugging_entries():
    includes = " ".join(f"-include {header}" for header in [*HEADERS, MANIFEST])
    with tempfile.TemporaryDirectory() as scratch:
        commands = f"""
            gcc -I src {includes} -g -fno-eliminate-unused-debug-types -c -x c /dev/null -o "$OBJECT"
            readelf --debug-dump=info "$OBJECT"
            """
        dump = shell(commands, ROOT, OBJECT=f"{scratch}/types.o", LC_ALL="C").stdout
    for entry in dump.split("(DW_TAG_")[1:]:
        yield entry.partition(")")[0], dict(re.findall(r"DW_AT_(\w+) *:.* (\S+)$", entry, re.MULTILINE))


def _layouts():
    structures = "".join((ROOT / header).read_text() for header in HEADERS)
    everything = structures + (ROOT / MANIFEST).read_text()
    for name, value in re.findall(r'^#define (\w+) (\d+|".*")$', everything, re.MULTILINE):
        if name != "GPULD_FORMAT":
            yield f"value {name} {value}"
    structure = None
    for tag, fields in _debugging_entries():
        name = fields.get("name")
        if tag == "member" and structure:
            yield f"offset {structure}.{name} {fields['data_member_location']}"
            continue
        structure = name if tag == "structure_type" and f"struct {name} {{" in structures else None
        if structure:
            yield f"size {name} {fields['byte_size']}"
        if tag == "enumerator" and re.search(rf"\b{name}\b", everything):
            yield f"value {name} {int(fields['const_value'], 0)}"


@functools.cache
def current():
    return {*_symbols(), *_layouts()}


def recorded():
    return set(RECORD.read_text().splitlines())


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in sorted(recorded() | current())))
