"""In generated graphs of libraries, the device must choose the same definitions as the host's loader.

Every definition gives its library's number. The emulated device runs host code, which would prove nothing, so on the
fake driver the choice is read from the PTX that went to the compiler, and from what its variables were bound to.
"""

import ctypes
import inspect
import random
import re

import pytest

from support import Project
from support.child import Driver

COUNT = 7  # library 0 defines every name, so that none is undefined
FUNCTIONS, VARIABLES = ["f0", "f1", "f2"], ["v0", "v1"]
NAMES = [*FUNCTIONS, *VARIABLES, "archived"]
ROUTINE = "#pragma acc routine seq\n"
PROBE = (
    "".join(f"{ROUTINE}int {name}(void);\n" for name in [*FUNCTIONS, "archived"])
    + "".join(f"extern int {name};\n#pragma acc declare copyin({name})\n" for name in VARIABLES)
    + "#define READ(out) "
    + ", ".join(f"out[{i}] = {name}{'' if name in VARIABLES else '()'}" for i, name in enumerate(NAMES))
    + f"""
void probe(int *host, int *device) {{
  READ(host);
#pragma acc serial copyout(device[0:{len(NAMES)}])
  READ(device);
}}
"""
)
SELF = '__attribute__((visibility("hidden"))) int self(void)'
ARCHIVED = f"{ROUTINE}{SELF};\n{ROUTINE}int archived(void) {{ return self(); }}\n"


def definitions(number, chance):
    text = f"{ROUTINE}{SELF} {{ return {70000 + number}; }}\n"
    for name in FUNCTIONS + VARIABLES:
        if number and chance.random() < 0.6:
            continue
        weak = chance.choice(["", "__attribute__((weak)) "])
        if name in VARIABLES:
            text += f"{weak}int {name} = {70000 + number};\n#pragma acc declare copyin({name})\n"
        else:
            text += f"{ROUTINE}{weak}int {name}(void) {{ return {70000 + number}; }}\n"
    return text


def graph(seed):
    """Each library needs library 0 and a few earlier ones, which makes diamonds. The last link closes a cycle."""
    chance = random.Random(seed)
    needs = {n: chance.sample([0, *chance.sample(range(1, n), min(n - 1, 2))], min(n, 3)) for n in range(1, COUNT)}
    back = needs[COUNT - 1][needs[COUNT - 1].index(0) - 1]
    links = [(0, []), *needs.items(), (back, [COUNT - 1, *needs[back]])]
    with_archive = {0, *chance.sample(range(1, COUNT), 2)}
    commands = "gpuld-cc -acc -c *.c\nar rc libarchive.a archived.o\n"
    for number, needed in links:
        archive = "libarchive.a" if number in with_archive else ""
        libraries = " ".join(f"-l{other}" for other in needed)
        commands += f"gpuld-cc -shared probe.o {number}.o {archive} -L. -Wl,--no-as-needed,-rpath,'$ORIGIN' {libraries}"
        commands += f" -o new.so; mv new.so lib{number}.so\n"
    sources = {f"{number}.c": definitions(number, chance) for number in range(COUNT)}
    return Project({"probe.c": PROBE, "archived.c": ARCHIVED, **sources}, commands)


GRAPHS = {seed: graph(seed) for seed in (1, 2)}
FIRST, SECOND = GRAPHS.values()  # so that the pack has them


def value_in_ptx(ptx, name):
    """Follows calls until it meets a library's number."""
    if f" {name}[1];" in ptx:
        bound = Driver().fake_cuda_bound
        bound.restype = ctypes.POINTER(ctypes.c_int)
        return bound(name.encode())[0]
    body = re.search(rf" {re.escape(name)}\(\)\s*(\{{.*?\bret;)", ptx, re.DOTALL)[1]
    number = re.search(r"\b7000\d\b", body)
    return int(number[0]) if number else value_in_ptx(ptx, re.search(r"call\S* *\([^)]*\),\s*([\w$]+)", body)[1])


def choices_in_ptx(folder, names):
    (ptx,) = [text for path in folder.iterdir() if ".entry" in (text := path.read_text())]
    for path in folder.iterdir():
        path.unlink()
    kernel = re.search(r"\.entry [^;{]*\{.*?\bret;", ptx, re.DOTALL)[0]
    return [value_in_ptx(ptx, re.search(rf"[\s,\[]({name}(?:\$\d+)?)(?![\w$])", kernel)[1]) for name in names]


SCRIPT = """
import pathlib, re
{helpers}
chosen = set()
for number, is_global in {steps}:
    library = load(f'lib{{number}}.so', ctypes.RTLD_GLOBAL if is_global else ctypes.RTLD_LOCAL)
    host, device = (ctypes.c_int * {count})(), (ctypes.c_int * {count})()
    library.probe(host, device)
    if 'GPULD_KEEP' in os.environ:
        device = choices_in_ptx(pathlib.Path(os.environ['GPULD_KEEP']), {names})
    expect((number, list(device)), (number, list(host)))
    chosen |= set(host)
assert len(chosen) > 1, 'one library served everything'
"""


@pytest.mark.devices("checked", "fake", "nvidia")
@pytest.mark.parametrize("order", range(4))
@pytest.mark.parametrize("seed", GRAPHS)
def test_the_device_chooses_as_the_host_loader_does(device, tmp_path, seed, order):
    chance = random.Random(100 * seed + order)
    steps = [(number, chance.random() < order / 3) for number in chance.sample(range(1, COUNT), COUNT - 1)]
    helpers = inspect.getsource(value_in_ptx) + inspect.getsource(choices_in_ptx)
    script = SCRIPT.format(helpers=helpers, steps=steps, count=len(NAMES), names=NAMES)
    device.python(GRAPHS[seed], script, GPULD_KEEP=tmp_path if device.name == "fake" else None)


HIDDEN = Project(
    {
        "base.cpp": """
            int offset = 3;
            #pragma acc declare copyin(offset)
            #pragma acc routine seq
            int shifted(int x) { return x + offset; }
            """,
        "user.cpp": """
            extern int offset;
            #pragma acc declare copyin(offset)
            #pragma acc routine seq
            int shifted(int x);
            extern "C" __attribute__((visibility("default"))) double use(int x) {
            #pragma acc serial copy(x)
              x = shifted(x) * offset;
              return x;
            }
            """,
    },
    "gpuld-c++ -acc -fvisibility=hidden -shared base.cpp user.cpp -Wl,--no-undefined -o libhidden.so 2>printed",
    "libhidden.so",
)


@pytest.mark.devices("checked", "nvidia")
def test_hidden_definitions_serve_the_other_files_of_their_library(device):
    assert device.call(HIDDEN, "use", 1) == 12
    assert not (HIDDEN.folder / "printed").read_text()


def namesake(entry, step):
    return f"""
        static int count = {step};
        #pragma acc declare copyin(count)
        #pragma acc routine seq
        static __attribute__((noinline)) int next(void) {{
          static const int steps[] = {{{step}, {step}}};
          return count += steps[count % 2];
        }}
        static int region(void) {{
          int by_acc, by_omp;
        #pragma acc serial copyout(by_acc)
          by_acc = next();
        #pragma omp target map(from : by_omp)
          by_omp = {step};
          return by_acc + by_omp;
        }}
        #pragma acc routine seq
        int peek_{entry}(void) {{ return count; }}
        double {entry}(void) {{ return region(); }}
        """


NAMESAKES = Project(
    {
        "a/part.c": namesake("first", 1),
        "b/part.c": namesake("second", 10),
        "c/part.c": namesake("third", 100)
        + """
        #pragma acc routine seq
        int peek_first(void);
        #pragma acc routine seq
        int peek_second(void);
        double all(void) {
          int sum;
        #pragma acc serial copyout(sum)
          sum = peek_first() + peek_second() + count;
          return sum;
        }
        """,
    },
    """
    gpuld-cc -acc -mp=gpu -O0 -shared a/part.c b/part.c -o libtwo.so
    gpuld-cc -acc -mp=gpu -O0 -shared c/part.c -L. -ltwo -Wl,-rpath,'$ORIGIN' -o libone.so
    """,
)


@pytest.mark.devices("checked", "fake", "nvidia")
def test_statics_and_kernels_of_one_name_stay_apart(device):
    script = f"""
        both = load("libone.so")
        got = [both.first(), both.second(), both.third(), both.first(), both.all()]
        if {device.name == "fake"}:
            expect(len(Driver().launches()), 9)
        else:
            expect(got, [3, 30, 300, 4, 223])
        """
    device.python(NAMESAKES, script)
