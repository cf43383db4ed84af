"""Each form of nvcc's code, linked for a GPU under an OpenACC caller. On `fake`, the choices are read from the link."""

import re
import struct
import subprocess

import pytest

from support import Project

# Every object has these names. Volatile data keeps the compiler from seeing through the calls.
SOURCE = """
extern "C" {
__device__ int state = TAG;
__device__ __noinline__ int pick() { static volatile int tag = TAG; return tag; }
}
template <class T> __device__ __noinline__ T weak(T zero) { return zero + TAG; }
static __device__ __noinline__ int own() { static volatile int tag = TAG; return tag; }
static __device__ volatile int zero;
extern "C" __device__ int ENTRY() { return 1000 * own() + 100 * pick() + 10 * weak(int(zero)) + state; }
"""
FORMS = {
    "zstd": "-arch=sm_80 -Xfatbin -compress-all",
    "lz4": "-arch=sm_80 -gencode arch=compute_120,code=sm_120 -G --compress-mode=speed -Xfatbin -compress-all",
    "plain": "-gencode arch=compute_80,code=compute_80 --no-compress",
    "lto": "-gencode arch=compute_80,code=lto_80",
}
CALLER = """
#pragma acc routine seq
int entry_zstd({});
double call_entry_zstd(void) {{
  double value;
#pragma acc serial copyout(value)
  value = entry_zstd({});
  return value;
}}
"""
OBJECTS = Project(
    {
        "form.cu": SOURCE,
        "private.map": "{ global: entry_*; local: *; };",
        "all.c": "".join(f"#pragma acc routine seq\nint entry_{form}(void);\n" for form in FORMS)
        + """
void call_all(int *values) {
#pragma acc serial copyout(values[0:4])
  values[0] = entry_zstd(), values[1] = entry_lz4(), values[2] = entry_plain(), values[3] = entry_lto();
}
""",
        "prototype.c": CALLER.format("long", 1),
        "size.c": "int state[2];\n#pragma acc declare create(state)\n" + CALLER.format("void", ""),
    },
    "".join(
        f"""
        nvcc {flags} -Xcompiler -fPIC -DTAG={tag} -DENTRY=entry_{form} -dc form.cu -o {form}.o
        gpuld-c++ -shared {form}.o -o libopen_{form}.so
        gpuld-c++ -shared {form}.o -Wl,--version-script=private.map -o libprivate_{form}.so
        """
        for tag, (form, flags) in enumerate(FORMS.items(), 1)
    )
    + f"""
        gpuld-cc -acc -c all.c
        link() {{ gpuld-cc -acc -shared -L. -Wl,-rpath,'$ORIGIN' "$@"; }}
        link all.o {" ".join(f"-lopen_{form}" for form in FORMS)} -o first_wins.so
        link all.o {" ".join(f"-lopen_{form}" for form in reversed(FORMS))} -o last_wins.so
        link all.o {" ".join(f"-lprivate_{form}" for form in FORMS)} -o private.so
        link prototype.c -lopen_zstd -o prototype.so
        link size.c -lopen_zstd -o size.so
        """,
)
FAMILY = Project(
    {"form.cu": SOURCE, "caller.c": CALLER.format("void", "")},
    """
    nvcc -gencode arch=compute_100,code=sm_100 -Xcompiler -fPIC -DTAG=1 -DENTRY=entry_zstd -dc form.cu
    gpuld-cc -acc -shared caller.c form.o -o libfamily.so
    """,
)
CALL_ALL = "values = (ctypes.c_int * 4)(); load({!r}).call_all(values); print(*values)"


@pytest.mark.devices("nvidia")
@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("first_wins.so", "1111 2111 3111 4111"),
        ("last_wins.so", "1444 2444 3444 4444"),
        ("private.so", "1111 2222 3333 4444"),
    ],
)
def test_each_form_gives_the_value_of_the_chosen_definitions(device, name, wanted):
    assert device.python(OBJECTS, CALL_ALL.format(name)).stdout.strip() == wanted


def strong_definitions(path):
    if path.suffix == ".ptx":
        pattern = r"^\.visible\s+(?:\.func\s*(?:\([^)]*\))?|\.global[^;=]*\s)\s*([\w$]+)\s*[(=;]"
        return set(re.findall(pattern, path.read_text(), re.MULTILINE))
    listing = subprocess.run(["readelf", "-sW", path], capture_output=True, text=True, check=True).stdout
    return {line.split()[-1] for line in listing.splitlines() if " GLOBAL " in line and " UND " not in line}


def suppliers(folder):
    """From each form to the names that the linker was told to take from it."""
    inputs = [strong_definitions(path) for path in folder.iterdir()]
    return {form: names for names in inputs for form in FORMS if f"entry_{form}" in names}


def named(names, stem):
    return {name for name in names if name.partition("$")[0] == stem}


SHARED_NAMES = ["state", "pick", "_Z4weakIiET_S0_"]


@pytest.mark.parametrize(("name", "winner"), [("first_wins.so", "zstd"), ("last_wins.so", "lto")])
def test_only_the_first_definition_in_scope_stays_strong(fake, tmp_path, name, winner):
    fake.python(OBJECTS, CALL_ALL.format(name), GPULD_KEEP=tmp_path, FAKE_CUDA_SM=80)
    supplied = suppliers(tmp_path)
    assert supplied.keys() == FORMS.keys()
    for stem in SHARED_NAMES:
        assert [form for form, names in supplied.items() if named(names, stem)] == [winner], stem


@pytest.mark.parametrize(("sm", "cubins"), [(80, 3), (90, 0), (120, 1)])
def test_private_definitions_of_one_name_are_renamed_apart(fake, tmp_path, sm, cubins):
    fake.python(OBJECTS, CALL_ALL.format("private.so"), GPULD_KEEP=tmp_path, FAKE_CUDA_SM=sm)
    assert len(list(tmp_path.glob("*.cubin"))) == cubins
    for stem in [*SHARED_NAMES, "_ZZ4pickE3tag"]:
        chosen = [name for names in suppliers(tmp_path).values() for name in named(names, stem)]
        assert len(set(chosen)) == len(chosen) == len(FORMS), (stem, chosen)


def test_a_second_image_binds_the_variables_of_the_first(fake):
    """The fake aborts on a variable that is undefined and has no binding."""
    script = f"""
        {CALL_ALL.format("first_wins.so")}
        homes = Driver().alive('variable')
        {CALL_ALL.format("last_wins.so")}
        expect((Driver().alive('library'), Driver().alive('variable')), (2, homes))
        """
    fake.python(OBJECTS, script, FAKE_CUDA_SM=80)


def test_the_fake_driver_notices_a_variable_with_no_binding(fake, tmp_path):
    fake.python(OBJECTS, CALL_ALL.format("first_wins.so"), GPULD_CACHE_DIR=tmp_path, FAKE_CUDA_SM=80)
    (entry,) = tmp_path.glob("*.image")
    cubin = bytearray(entry.read_bytes()[32:])
    (tmp_path / "cubin").write_bytes(cubin)
    listing = subprocess.run(["readelf", "-SsW", tmp_path / "cubin"], capture_output=True, text=True, check=True).stdout
    table = int(re.search(r"\.symtab\s+SYMTAB\s+\w+\s+(\w+)", listing)[1], 16)
    index = int(re.search(r"(\d+): .* state$", listing, re.MULTILINE)[1])
    struct.pack_into("<H", cubin, table + 24 * index + 6, 0)
    (tmp_path / "cubin").write_bytes(cubin)
    script = f"""
        cuda = Driver(); cuda.enter(0)
        code = open({str(tmp_path / "cubin")!r}, 'rb').read()
        cuda.cuLibraryLoadData(ctypes.byref(ctypes.c_void_p()), code, None, None, 0, None, None, 0)
        """
    assert "`state` is undefined and has no binding" in fake.python(OBJECTS, script, status=-6).stderr


@pytest.mark.parametrize(
    ("form", "kinds", "packing"),
    [("zstd", {1, 2}, 0x8000), ("lz4", {1, 2}, 0x2000), ("plain", {1}, 0), ("lto", {8}, None)],
)
def test_the_objects_are_in_the_forms_that_these_tests_mean(form, kinds, packing):
    data = (OBJECTS.folder / f"{form}.o").read_bytes()
    start = data.index(struct.pack("<I", 0xBA55ED50))
    header, size = struct.unpack_from("<HQ", data, start + 6)
    at, entries = start + header, []
    while at < start + header + size:
        kind, _, own_size, stored = struct.unpack_from("<HHIQ", data, at)
        entries.append((kind, struct.unpack_from("<Q", data, at + 40)[0] & 0xA000))
        at += own_size + stored
    assert {kind for kind, _ in entries} == kinds
    assert packing is None or {flags for _, flags in entries} == {packing}


@pytest.mark.parametrize("sm", [80, 90], ids=["cubin", "ptx"])
@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("prototype.so", ["`entry_zstd` has mismatched prototypes", "prototype.c"]),
        ("size.so", ["`state` has conflicting sizes", "8 bytes", "4 bytes"]),
    ],
)
def test_a_mismatch_names_both_sides(fake, name, parts, sm):
    message = fake.refused(OBJECTS, f"load({name!r}).call_entry_zstd()", FAKE_CUDA_SM=sm)
    for part in [*parts, name, "libopen_zstd.so"]:
        assert part in message


def test_no_code_for_this_gpu_names_both_architectures(fake):
    message = fake.refused(OBJECTS, CALL_ALL.format("first_wins.so"), FAKE_CUDA_SM=75)
    assert "libopen_zstd.so has no code for this GPU, which is sm_75" in message
    assert "machine code for sm_80" in message


def test_machine_code_links_for_a_later_gpu_of_its_family(fake):
    script = "load('libfamily.so').call_entry_zstd(); expect(Driver().calls('cuLaunchKernel'), 1)"
    fake.python(FAMILY, script, FAKE_CUDA_SM=103)
