"""Oversized and deeply nested input gets an answer or a refusal, within 512 MiB and a stack of 256 KiB."""

import re
import struct

import pytest

from support import Project, library, shell

LENGTH = 100_000
CAPS = "ulimit -d 524288; ulimit -s 256; "
HEADING = ".version 7.8\n.target sm_80\n.address_size 64\n"
# It comes first in the image, so NVIDIA's compiler stops there, once gpuld has done all of its own work.
STOPPER = ".extern .func vprintf(this is not PTX);\n"
IN_THE_IMAGE = "through: .callprototype _ ();"  # a kernel that reaches this is in no part

SUM = """
double total(int n) {
  double sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < n; i++)
    sum += i;
  return sum;
}
"""
HOST = Project({"sum.c": SUM}, "gpuld-cc -acc -O2 -fPIC -c sum.c")
LIKE_THE_DRIVERS_OWN = library(
    "names.c",
    """
    #pragma acc routine seq
    __attribute__((noinline)) double cnpolar(double x) { return 2 * x; }
    double twice(double x) {
    #pragma acc serial copy(x)
      x = cnpolar(x);
      return x;
    }
    """,
)


def device_object(ptx):
    """As format/manifest.h lays it out."""
    parts = b"".join(
        struct.pack("<IIQ", tag, 0, len(text)) + text + bytes(8 - len(text) % 8)
        for tag, text in [(1, b"large.c"), (2, (HEADING + ptx).encode())]
    )
    return struct.pack("<8sIIQ16x", b"GPULDOBJ", 2, 0, 40 + len(parts)) + parts


def link(folder, section, contents):
    (folder / "contents").write_bytes(contents)
    lines = [f'.section {section},"aR"', ".balign 8", '.incbin "contents"', ".section .note.GNU-stack"]
    if section == "__nv_relfatbin":
        lines += ['.section __nv_module_id,"aR"', '.asciz "_0_8_large_cu_0"']
    (folder / "large.s").write_text("\n".join([*lines, ""]))
    shell("gcc -c large.s", folder)
    return shell(CAPS + 'gpuld-cc -shared "$SUM" large.o -o liblarge.so', folder, False, SUM=HOST.folder / "sum.o")


def refusal(done):
    assert done.returncode == 1 and done.stderr.startswith("gpuld: "), done.stderr[:2000]
    return done.stderr


def merged(fake, folder, manifest):
    """The PTX that the runtime writes for a library with these objects in it."""
    done = link(folder, "gpuld_manifest", manifest)
    assert done.returncode == 0, done.stderr
    script = f"""
        import resource, threading
        resource.setrlimit(resource.RLIMIT_DATA, (512 << 20, 512 << 20))
        threading.stack_size(256 << 10)
        thread = threading.Thread(target=ctypes.CDLL({str(folder / "liblarge.so")!r}).total, args=[4])
        thread.start()
        thread.join()
        """
    assert "syntax error" in fake.refused(HOST, script, GPULD_KEEP=folder / "kept")
    (kept,) = (folder / "kept").iterdir()
    return kept.read_text()


def test_chain_of_initialisers(fake, tmp_path):
    chain = "".join(f".global .u64 v{i} = generic(v{i + 1});\n" for i in range(LENGTH))
    ptx = merged(fake, tmp_path, device_object(f"{STOPPER}{chain}.global .u64 v{LENGTH};"))
    assert re.findall(r"\.u64 v(\d+)", ptx) == [str(i) for i in range(LENGTH, -1, -1)]


def test_chain_of_calls(fake, tmp_path):
    chain = "".join(f".func f{i}() {{ call f{i + 1}; }}\n" for i in range(LENGTH))
    code = f"{STOPPER}{chain}.func f{LENGTH}() {{ {IN_THE_IMAGE} }}\n.func unused() {{ ret; }}\n"
    code += ".entry first() { call f0; }"
    ptx = merged(fake, tmp_path, device_object(code))
    assert ptx.count("call f") == LENGTH + 1 and "unused" not in ptx


def test_nested_braces_and_parentheses(fake, tmp_path):
    nest = "{(" * LENGTH + ")}" * LENGTH
    code = f"{STOPPER}.global .u32 v = {nest};\n.entry first() {{ {IN_THE_IMAGE} {nest} }}"
    ptx = merged(fake, tmp_path, device_object(code))
    assert ptx.count(nest) == 2


@pytest.mark.parametrize("opener", "{(")
def test_nest_that_is_never_closed(tmp_path, opener):
    done = link(tmp_path, "gpuld_manifest", device_object(".func f " + opener * 10 * LENGTH))
    assert "cannot read the PTX declaration" in refusal(done)


def test_name_that_starts_like_one_that_the_driver_supplies(fake):
    fake.python(LIKE_THE_DRIVERS_OWN, "load('libnames.so').twice(1.0); expect(len(Driver().launches()), 1)")


@pytest.mark.parametrize(
    ("flags", "claim", "message"),
    [
        (0x8000, 1 << 40, "claims more than it can hold"),
        (0x2000, 1 << 30, "claims more than it can hold"),
        (0x8000, 1 << 30, "does not decompress"),
    ],
    ids=["zstd terabyte", "lz4 gigabyte", "zstd gigabyte"],
)
def test_fat_binary_that_claims_too_much(tmp_path, flags, claim, message):
    stored = 40_000
    entry = struct.pack("<H2xIQI8xI8xQ8xQ", 2, 64, stored, stored, 80, flags, claim) + b"x" * stored
    done = link(tmp_path, "__nv_relfatbin", struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry)
    assert message in refusal(done)


def test_response_files_that_multiply(tmp_path):
    for level in range(50):
        (tmp_path / f"r{level}").write_text(f"@r{level + 1} @r{level + 1}")
    (tmp_path / "r50").write_text("-O2")
    assert "include more than 2000 others" in refusal(shell(CAPS + "gpuld-cc @r0", tmp_path, False))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.c", "void f(void) {\n#pragma acc set default_async" + "(" * LENGTH + "\n}", "a.c:2: cannot read"),
        ("a.c", "void f(void) {\n#pragma acc set" + " if(1)" * LENGTH + "\n}", "a.c:2: `if` appears twice"),
        ("a.f90", "!$acc set default_async&\n" + "!$acc&(&\n" * LENGTH + "!$acc&1\nend", "a.f90:1: cannot read"),
        ("a.f90", "include 'a.f90'\ninclude 'a.f90'\nend", "may include itself"),
    ],
    ids=["parentheses", "clauses", "continuations", "include"],
)
def test_directive_without_end(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    assert message in refusal(shell(CAPS + f"gpuld-fortran -acc -c {name}", tmp_path, False))
