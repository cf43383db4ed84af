"""Each folder of src includes only from itself and from the folders before it."""

import re

from support import ROOT

# A folder that is not named here counts as part of the one above it.
FOLDERS = """
    base format
    devlib
    device trace link map runtime abi shim fortran
    tool
    driver/command driver/prepass driver/cuda driver/compile driver/link driver
    cli/model cli/report cli/input cli/checks cli/commands cli
    plugin/gcc plugin/model plugin/analysis plugin/read plugin/concurrent plugin/schedule plugin/data plugin/cxx
    plugin/openmp plugin/kernels plugin/lower plugin/device plugin/print plugin
    """
ORDER = FOLDERS.split()
# These run inside another program, or on a device, and can call nothing of the other folders'.
ON_THEIR_OWN = ("plugin", "devlib")
SOURCES = ROOT / "src"


def folder_of(name):
    return max((folder for folder in ORDER if name.startswith(f"{folder}/")), key=len)


def includes():
    for path in sorted(SOURCES.rglob("*")):
        if path.suffix in {".c", ".cc", ".h", ".def"}:
            for header in re.findall(r'^#\s*include "(.+)"', path.read_text(), re.MULTILINE):
                if (SOURCES / header).exists():
                    yield str(path.relative_to(SOURCES)), header


def test_no_folder_includes_a_later_one():
    pairs = list(includes())
    assert {folder_of(source) for source, _ in pairs} == set(ORDER)
    assert [pair for pair in pairs if ORDER.index(folder_of(pair[1])) > ORDER.index(folder_of(pair[0]))] == []


def test_the_plugin_and_the_device_library_share_only_formats():
    strays = [
        (source, header)
        for source, header in includes()
        if (top := source.split("/")[0]) in ON_THEIR_OWN and header.split("/")[0] not in {top, "format"}
    ]
    assert strays == []
