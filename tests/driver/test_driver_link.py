"""The link step: what a library or program takes, exports and leaves for ld.so."""

import shutil

import pytest

from support import Project, shell

REGION = """
#pragma acc routine seq
double {callee}(double);
double {name}(double x) {{
#pragma acc serial copy(x)
  x = {body};
  return x;
}}
"""
OBJECTS = Project(
    {
        "base.c": """
            double scale = 2;
            #pragma acc declare copyin(scale)
            #pragma acc routine seq
            static __attribute__((noinline)) double private(double x) { return x + 1; }
            #pragma acc routine seq
            __attribute__((visibility("hidden"))) double hidden(double x) { return private(x); }
            #pragma acc routine seq
            __attribute__((visibility("protected"))) double guarded(double x) { return x; }
            #pragma acc routine seq
            double twice(double x) { return scale * x; }
            """,
        "lone.c": "#pragma acc routine seq nohost\ndouble lone(double x) { return x + 7; }",
        # Only the device copy of `relay` exists, so the host linker sees no need for `lone`.
        "relay.c": """
            #pragma acc routine seq nohost
            double lone(double);
            #pragma acc routine seq nohost
            double relay(double x) { return lone(x); }
            """,
        "user.c": REGION.format(name="use", callee="twice", body="twice(x)"),
        "math.c": REGION.format(name="wave", callee="twice", body="__builtin_sin(x)"),
        "mix.cpp": REGION.format(name="use", callee="mix", body="mix(x)"),
        "api.c": "#include <openacc.h>\ndouble absent(void) { int x; return !acc_is_present(&x, sizeof x); }",
        "atomic.c": """
            void add(long double *total) {
            #pragma omp atomic
              *total += 1;
            }
            """,
        "product.c": """
            double product(void) {
              double _Complex total = 1;
            #pragma acc parallel loop gang reduction(*:total) num_gangs(4)
              for (int i = 0; i < 4; i++)
                total *= 2;
              return __real__ total;
            }
            """,
        "edges.c": """
            #include <stdio.h>
            double use(double);
            __attribute__((constructor(101))) static void first(void) { printf("%g ", use(1)); }
            __attribute__((destructor(101))) static void last(void) { printf("%g\\n", use(2)); }
            """,
        "main.c": '#include <stdio.h>\ndouble use(double);\nint main(void) { printf("%g\\n", use(4)); }',
        "empty.c": "int main(void) {}",
        # A marker leads to its library's record, and the record to its imports.
        "imports.c": """
            #include <dlfcn.h>
            #include <stdio.h>
            struct record { int format, count; struct { char *name; void *marker; } *imports; void *bounds[6];
                            void *(*lookup)(const char *); };
            int main(int count, char **words) {
              struct record *record = *(struct record **)dlsym(dlopen(words[1], RTLD_LAZY), words[2]);
              for (int i = 0; i < record->count; i++) {
                Dl_info found = {.dli_fname = "/none"};
                if (record->imports[i].marker != record->lookup(record->imports[i].name))
                  return 1;
                dladdr(record->imports[i].marker, &found);
                printf("%s=%s\\n", record->imports[i].name + sizeof "gpuld.device", strrchr(found.dli_fname, '/') + 1);
              }
            }
            """,
    },
    """
    gpuld-cc -acc -O2 -ffunction-sections -c base.c lone.c relay.c user.c math.c mix.cpp api.c product.c
    gcc -fPIC -fopenmp -c atomic.c edges.c main.c empty.c
    gcc -D_GNU_SOURCE -include string.h imports.c -o imports -ldl
    gcc -fPIC -fopenacc -c user.c -o stock.o
    """,
)


@pytest.fixture
def sh(tmp_path):
    """Runs commands in a folder that has the objects."""
    for path in [*OBJECTS.folder.glob("*.o"), OBJECTS.folder / "imports"]:
        shutil.copy(path, tmp_path)
    settings = {"GPULD_DEVICE": "emulated", "LD_LIBRARY_PATH": str(tmp_path)}
    return lambda commands, check=True, **variables: shell(commands, tmp_path, check, **{**settings, **variables})


@pytest.fixture(params=["bfd", "gold", "lld", "mold"])
def cc(request):
    if not shutil.which(f"ld.{request.param}"):
        pytest.skip(f"no ld.{request.param}")
    return f"gpuld-cc -fuse-ld={request.param}"


def failure(sh, commands):
    done = sh(commands, check=False)
    assert done.returncode == 1, done.stderr
    return done.stderr


def exports(sh, path):
    lines = [line.split() for line in sh(f"readelf --dyn-syms -W {path}").stdout.splitlines()]
    return {line[7] for line in lines if len(line) > 7 and line[5] in ("DEFAULT", "PROTECTED") and line[6] != "UND"}


def markers(sh, path):
    return {name.removeprefix("gpuld.device.") for name in exports(sh, path) if name.startswith("gpuld.device.")}


def imports(sh, library, marker, **variables):
    """From each import of the library that exports a marker, to the file that ld.so chose for it."""
    lines = sh(f"./imports ./{library} gpuld.device.{marker}", **variables).stdout.split()
    assert lines == sorted(lines)
    return dict(line.split("=") for line in lines)


def needed(sh, path):
    return sh(f"readelf -d {path} | sed -n 's/.*(NEEDED).*\\[\\(.*\\)\\]/\\1/p'").stdout.split()


def carried(sh, path):
    """The names of the device objects in a file."""
    script = f"objcopy -O binary -j gpuld_manifest {path} manifest; strings -n3 manifest | grep -x '[^ ]*\\.[co])\\?'"
    return set(sh(script).stdout.split())


@pytest.mark.parametrize("flags", ["", "-no-pie"])
def test_program_finds_the_runtime_by_itself(sh, cc, flags):
    assert sh(f"{cc} {flags} main.o user.o base.o; ./a.out", LD_LIBRARY_PATH="").stdout == "8\n"


def test_libraries_survive_collection_and_stripping(sh, cc):
    flags = "-shared -s -Wl,--gc-sections,-z,text,-z,defs"
    sh(f"{cc} {flags} base.o -o libbase.so; {cc} {flags} user.o math.o lone.o -L. -lbase -o libuser.so; strip *.so")
    assert sh("gcc main.o -L. -luser; ./a.out").stdout == "8\n"
    assert {"user.c", "math.c"} <= carried(sh, "libuser.so")
    assert imports(sh, "libuser.so", "lone") == {"lone": "libuser.so", "twice": "libbase.so"}


def test_link_without_gpu_code_is_that_of_gcc(sh):
    assert sh("gpuld-cc -acc empty.o -o ours; gcc empty.o -o theirs; cmp ours theirs").stderr == ""


def test_plain_gcc_link_says_to_use_a_driver(sh):
    assert "gpuld_objects_must_be_linked_by_a_gpuld_driver" in failure(sh, "gcc -shared user.o")


def test_relocatable_link_keeps_device_code(sh, cc):
    assert sh(f"{cc} -r user.o base.o -o both.o; {cc} main.o both.o; ./a.out").stdout == "8\n"


def test_first_constructor_and_last_destructor_can_run_regions(sh, cc):
    assert sh(f"{cc} empty.o edges.o user.o base.o; ./a.out").stdout == "2 4\n"


def test_static_link_is_refused(sh):
    assert "GPU code cannot be linked with -static" in failure(sh, "gpuld-cc -static main.o user.o base.o")


@pytest.mark.parametrize("inputs", ["-L. -lall", "thin.a", "script"])
def test_only_the_members_that_are_used_are_carried(sh, cc, inputs):
    sh("ar rc liball.a user.o base.o math.o; ar rcT thin.a user.o base.o math.o; echo 'INPUT(liball.a)' > script")
    assert sh(f"{cc} main.o {inputs}; ./a.out").stdout == "8\n"
    assert carried(sh, "a.out") == {"user.c", "base.c"}


def test_whole_archive_carries_every_member(sh):
    sh("ar rc all.a lone.o base.o; gpuld-cc -shared -Wl,--whole-archive all.a -Wl,--no-whole-archive")
    assert carried(sh, "a.out") == {"lone.c", "base.c"}


def test_member_that_only_device_code_needs_is_kept(sh, cc):
    sh(f"ar rc liball.a lone.o base.o; {cc} -shared relay.o -L. -lall")
    assert carried(sh, "a.out") == {"relay.c", "lone.c"}


def test_library_that_only_device_code_needs_is_kept(sh, cc):
    sh(f"{cc} -shared lone.o -o liblone.so; {cc} -shared base.o -o libbase.so")
    sh(f"{cc} -shared relay.o -Wl,--as-needed -L. -lbase -llone -o librelay.so")
    assert "libbase.so" not in needed(sh, "librelay.so")
    assert imports(sh, "librelay.so", "relay")["lone"] == "liblone.so"
    assert " WEAK " in sh("readelf --dyn-syms -W librelay.so | grep gpuld.device.lone").stdout


def test_program_serves_the_device_needs_of_its_libraries(sh, cc):
    sh(f"{cc} -shared relay.o user.o base.o -o librelay.so; {cc} -shared lone.o -o liblone.so; ar rc lone.a lone.o")
    sh(f"{cc} main.o -Wl,--as-needed -L. -lrelay -llone -o with_library; {cc} main.o -L. -lrelay lone.a -o with_member")
    assert "liblone.so" in needed(sh, "with_library")
    assert markers(sh, "with_member") == {"lone"}


def test_program_exports_only_the_markers_that_are_needed(sh, cc):
    sh(f"{cc} -shared user.o -o libuser.so; {cc} main.o base.o -L. -luser; {cc} -rdynamic empty.o base.o -o open")
    assert markers(sh, "a.out") == {"twice"}
    assert markers(sh, "open") == {"scale", "twice", "guarded"}


def test_library_exports_only_its_own_symbols_and_their_markers(sh):
    sh("gpuld-cc -shared base.o api.o math.o lone.o product.o")
    own = {"scale", "twice", "guarded"}
    marks = {f"gpuld.device.{n}" for n in [*own, "lone"]} | {f"gpuld.routes.{n}" for n in ("twice", "guarded", "lone")}
    assert exports(sh, "a.out") == own | {"absent", "wave", "product"} | marks


@pytest.mark.parametrize(
    ("script", "wanted"),
    [
        ("{ global: twice; local: *; };", {"twice"}),
        ("{ /* { */ local: scale; lone; }; # }", {"twice", "guarded"}),
        ('A { global: extern "C" { tw*; }; local: *; }; B { lone; } A;', {"twice@@A", "lone@@B"}),
    ],
)
def test_markers_follow_a_version_script(sh, cc, tmp_path, script, wanted):
    (tmp_path / "map").write_text(script + "\n")
    sh(f"{cc} -shared base.o lone.o -Wl,--version-script=map -o a.so")
    sh(f"{cc} -shared base.o lone.o -Wl,--version-script,map -o b.so")
    assert markers(sh, "a.so") == markers(sh, "b.so") == wanted


def test_markers_follow_exclude_libs(sh):
    sh("ar rc base.a base.o; gpuld-cc -shared user.o lone.o base.a -Wl,--exclude-libs,ALL")
    assert markers(sh, "a.out") == {"lone"}


@pytest.mark.parametrize(
    ("flags", "interposed"),
    [
        ("", {"scale", "twice"}),
        ("-Wl,-Bsymbolic-functions", {"scale"}),
        ("-Wl,-Bsymbolic", set()),
        ("-Wl,--dynamic-list=list", {"scale"}),
    ],
)
def test_device_symbols_are_interposed_as_their_twins_are(sh, flags, interposed):
    sh("echo '{ scale; };' > list; gpuld-cc -shared base.o -o first.so")
    sh(f"gpuld-cc -shared base.o {flags} -o second.so")
    assert imports(sh, "second.so", "twice", LD_PRELOAD="./first.so") == dict.fromkeys(interposed, "first.so")


@pytest.mark.parametrize("flags", ["-shared -Wl,--no-undefined", "-shared -z defs", "empty.o"])
def test_undefined_device_symbol_is_reported(sh, tmp_path, flags):
    sh("gpuld-cc -shared base.o -o libbase.so; echo 'double mix(double x) { return x; }' | g++ -x c++ -c - -o host.o")
    message = failure(sh, f"gpuld-c++ {flags} mix.o host.o libbase.so")
    assert message.startswith("gpuld: device function `mix(double)` is undefined\n  needed by  mix.cpp\n")
    assert "searched   the linked objects, libbase.so\n" in message
    assert not (tmp_path / "a.out").exists()


def test_library_may_leave_a_device_symbol_undefined(sh):
    assert sh("gpuld-cc -shared relay.o").stderr == ""
    assert imports(sh, "a.out", "relay")["lone"] == "none"


def test_routine_from_a_host_only_library_draws_a_warning(sh):
    sh("echo 'double twice(double x) { return x; }' | gcc -x c -shared - -o libhost.so")
    message = sh("gpuld-cc -shared user.o libhost.so").stderr
    assert message.startswith("gpuld: warning: device function `twice` is undefined")
    assert "host only  libhost.so" in message


@pytest.mark.parametrize(
    ("inputs", "name"),
    [
        ("stock.o", "stock.o"),
        ("-shared stock.a", "stock.a(stock.o)"),
        ("stock.a -fopenmp", "stock.a(stock.o)"),
        ("stock.a", "stock.a(stock.o)"),
    ],
)
def test_object_from_stock_gcc_is_refused(sh, inputs, name):
    message = failure(sh, f"ar rc stock.a stock.o; gpuld-cc main.o base.o {inputs}")
    assert name in message
    assert "built by stock GCC" in message


def test_unused_member_from_stock_gcc_does_no_harm(sh):
    assert sh("ar rc stock.a stock.o; gpuld-cc main.o user.o base.o stock.a; ./a.out").stdout == "8\n"


@pytest.mark.parametrize(
    "inputs", ["api.o", "api.o -lgomp", "-Wl,--whole-archive api.a -Wl,--no-whole-archive -fopenmp"]
)
def test_no_other_runtime_captures_the_api(sh, cc, inputs):
    references = sh(f"ar rc api.a api.o; {cc} -shared {inputs}; nm -Du a.out").stdout
    assert " gpuld_acc_is_present" in references
    assert " acc_" not in references


def test_openacc_needs_no_libgomp(sh):
    assert "GOMP_atomic_start" in sh("nm -u product.o atomic.o").stdout
    sh("gpuld-cc -acc -shared -z defs product.o api.o atomic.o")
    assert "libgomp.so.1" not in needed(sh, "a.out")


def test_host_openmp_keeps_the_lock_of_libgomp(sh):
    assert " GOMP_atomic_start@" in sh("gpuld-cc -acc -mp -shared product.o atomic.o; nm -Du a.out").stdout
