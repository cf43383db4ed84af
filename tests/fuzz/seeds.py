"""The fuzzers' first inputs, made from what the compilers write."""

import re
import zipfile
from pathlib import Path

from support import Project

# The forms of prepass.c.
C, FREE, FIXED, WITH_OPENMP = 0, 1, 3, 4

BUILT = Project(
    {
        "acc.c": """
            int scale = 2, *where = &scale;
            #pragma acc declare copyin(scale, where)
            #pragma acc routine seq
            __attribute__((noinline)) int twice(int x) { return x * *where; }
            void run(int *a) {
            #pragma acc serial copy(a[0:1])
              a[0] = twice(a[0]);
            }
            """,
        "omp.c": """
            #pragma omp declare target
            int twice(int);
            #pragma omp end declare target
            void spread(int *a) {
            #pragma omp target teams distribute parallel for map(a[0:9])
              for (int i = 0; i < 9; i++)
                a[i] = twice(i);
            }
            """,
        "small.ptx": """
            .version 7.8
            .target sm_80
            .address_size 64
            .extern .func (.param .b64 out) malloc(.param .b64 size);
            .visible .global .align 4 .u32 count = 3;
            .visible .const .align 4 .b8 table[8];
            .global .attribute(.managed) .align 4 .u32 managed;
            .weak .func (.param .b32 out) step(.param .b32 in) {
              .reg .b32 %r;
              ld.global.u32 %r, [count];
              st.param.b32 [out], %r;
              ret;
            }
            .visible .global .align 8 .u64 pointer = step;
            .visible .entry kernel() {
              .reg .b32 %r;
              .param .b32 in;
              .param .b32 out;
              ld.const.u32 %r, [table];
              st.param.b32 [in], %r;
              call.uni (out), step, (in);
              .param .b64 size;
              .param .b64 block;
              call.uni (block), malloc, (size);
              ret;
            }
            """,
        "host.c": "int puts(const char *); int greet(void) { return puts(0); }",
        "host.map": "V1 { global: greet; };",
    },
    """
    gpuld-cc -acc -O2 -c acc.c
    gpuld-cc -mp=gpu -O2 -c omp.c
    for name in acc omp; do objcopy -O binary --only-section=gpuld_manifest $name.o $name.manifest; done
    gcc -c -fPIC host.c -o a_member_with_a_long_name.o
    ar rc host.a a_member_with_a_long_name.o
    ar rcT thin.a a_member_with_a_long_name.o
    gcc -shared -nostartfiles host.a -u greet -o host.so -Wl,--version-script=host.map,-z,noseparate-code,-z,norelro,-s
    for sm in 80 100; do nvcc -cubin -rdc=true -arch=sm_$sm small.ptx -o $sm.cubin; done
    for mode in none speed size; do
      nvcc -fatbin -rdc=true -gencode arch=compute_80,code=sm_80 -Xfatbin -compress-all --compress-mode=$mode \\
        small.ptx -o cubin-$mode.fatbin
    done
    nvcc -fatbin -rdc=true -gencode arch=compute_80,code=compute_80 --compress-mode=none small.ptx -o ptx.fatbin
    """,
)

DIRECTIVES = [
    "set device_type(nvidia) device_num(1) default_async(2) if(x)",
    "init device_type(host, nvidia)",
    "shutdown",
    "wait(devnum: 1 : queues: 2, 3) async(4) if(x)",
    "data copyin(readonly: a{section}) create(zero: b) async(1) wait(2)",
    "parallel loop self(x) if(y) reduction(+:a{section}) private(b{section}) device_type(nvidia) gang vector(32)",
    "kernels loop collapse(force:2) dtype(*) seq",
    "declare create(a{section}) copyin(/block/) present(c)",
    "enter data copyin(s{member}v{section}) attach(p)",
    "routine(f) seq",
    "end data",
]

# Whole modules are slow to mutate, so this has what the linker looks for, and little else.
SKETCHES = [
    b'.version 7.8 .file 1 "a" .visible .func (.param .u64 r) f(.param .b8 a[8]) { .loc 1 2 3 ret; call g; }'
    b" .extern .func g(); .weak .func h(); .alias h, f; .common .global .u64 v[2] = {generic(w), f}; .const .u8 w;",
    b".version 7.8 .extern .func (.param .u64 r) f(.param .b8 a[8]); .visible .func g() { call f; }"
    b" .visible .entry k() { .local .b8 __local_depot0[8]; p: .callprototype _ (); call g; } .global .u32 x;",
]


def _files(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(BUILT.folder.glob(pattern))]


def _ptx():
    modules = [re.search(rb"\.version[^\0]*", manifest)[0] for manifest in _files("*.manifest")]
    return [modules[0], *_files("small.ptx"), b"\f".join(SKETCHES), b"\f".join(modules)]


def _elf(scratch):
    with zipfile.ZipFile(scratch / "host.whl", "w") as wheel:
        wheel.writestr("stored", "text")
        wheel.writestr("deflated", "text" * 99, zipfile.ZIP_DEFLATED)
    cache = Path("/etc/ld.so.cache").read_bytes()[:4096]
    return [*_files("a_member*.o", "*.a", "*.so", "*.cubin"), (scratch / "host.whl").read_bytes(), cache]


def _prepass():
    for directive in DIRECTIVES:
        in_c = directive.format(section="[0:n]", member="->")
        first, _, rest = directive.format(section="(1:n)", member="%").partition(" ")
        body = "x = 'a!b'\n      include 'more.h'\n  #  include \"more.h\"\n      end\n"
        for form, text in [
            (C, f'# 1 "a.c" 1\nnamespace n {{ void f() {{ R"x(\n)x";\n#pragma acc {in_c}\n;}}}}\n'),
            (FREE | WITH_OPENMP, f"type t\nend type\n!$acc {first} &\n!$acc& {rest}\n!$omp barrier\n{body}"),
            (FIXED, f'# 3 "a.f"\n      real a(9)\nc$acc {first}\n*$ACC& {rest}\n\t{body}'),
        ]:
            yield bytes([form]) + text.encode()


def seeds(target, scratch):
    makers = {
        "elf": lambda: _elf(scratch),
        "fatbin": lambda: _files("*.fatbin"),
        "manifest": lambda: _files("*.manifest"),
        "prepass": _prepass,
        "ptx": _ptx,
    }
    return list(makers[target]())
