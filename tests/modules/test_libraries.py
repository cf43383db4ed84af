"""The modules for CUDA's libraries: against their headers, and on a GPU. Each file in programs/ uses one library."""

import re
from pathlib import Path

import pytest

from support import PREFIX, Project, shell

KINDS = {"usual": "", "wide": "-i8 -r8"}
PROGRAMS = {
    path.stem: Project(
        {path.name: path.read_text()},
        f"""
        flags="-acc {"-cuda" if path.stem == "cudafor" else f"-cudalib={path.stem}"}"
        gpuld-cc $flags -shared -xc /dev/null -o probe.so || exit 0
        """
        + "".join(f"gpuld-fortran -O1 {path.name} $flags {flags} -o {name}\n" for name, flags in KINDS.items()),
    )
    for path in sorted((Path(__file__).parent / "programs").glob("*.f90"))
}


def program_for(library):
    if not (PROGRAMS[library].folder / "probe.so").exists():
        pytest.skip(f"the toolkit has no {library}")
    return PROGRAMS[library]


@pytest.mark.devices("nvidia")
@pytest.mark.parametrize("kinds", KINDS)
@pytest.mark.parametrize("library", PROGRAMS)
def test_values(device, library, kinds):
    done = device.run(program_for(library), f"./{kinds}", status=None)
    if "cannot open shared object file" in done.stderr:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("library", PROGRAMS)
def test_a_program_needs_only_the_library_that_it_calls(library):
    needed = re.findall(r"\[lib(cu\w+)\.so", shell("readelf -d wide", program_for(library).folder).stdout)
    assert needed == [{"cudafor": "cudart"}.get(library, library)]


# Two types agree if they are passed alike. Signs, `const` and the names of enumerations and handles do not count.
SHAPES = """
    #include <cuComplex.h>
    #include <stdint.h>
    #include <type_traits>
    template <int size> struct integer;
    template <class T, class = void> struct shape { using type = void; };
    template <class T> using shape_of = typename shape<std::remove_cv_t<T>>::type;
    template <class T> struct shape<T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>> {
      using type = integer<sizeof(T)>;
    };
    template <class T> struct shape<T, std::enable_if_t<std::is_floating_point_v<T>>> { using type = T; };
    template <> struct shape<cuComplex> { using type = float _Complex; };
    template <> struct shape<cuDoubleComplex> { using type = double _Complex; };
    template <> struct shape<float _Complex> : shape<cuComplex> {};
    template <> struct shape<double _Complex> : shape<cuDoubleComplex> {};
    template <class T> struct shape<T *> { using type = shape_of<T> *; };
    template <class T> struct shape<T *const *> { using type = void **; };
    template <class T> struct shape<T **> { using type = void **; };
    template <class R, class... A> struct shape<R(A...)> { using type = shape_of<R>(shape_of<A>...); };
    template <class A, class B> constexpr bool agree = std::is_same_v<shape_of<A>, shape_of<B>>;
    static_assert(!agree<int(int), int(long)> && !agree<int(float *), int(double *)>);
    static_assert(!agree<int(void *), int(void **)>);
    """


@pytest.mark.parametrize(
    "module", ["cuda_base", "cudafor", "cublas_base", "cublas_handles", "cufft", "curand", "cusolverDn", "cusparse"]
)
def test_the_table_agrees_with_cudas_headers(module, tmp_path):
    ours = (PREFIX / "src" / "fortran" / f"{module}_prototypes.h").read_text()
    headers = re.search(r"As in (.*) \*/", ours)[1].replace("cublas_api", "cublas_v2").split()
    # Programs pass a real array for a complex one, to transform it in place.
    data = {"R": "float", "D": "double", "C": "cuComplex", "Z": "cuDoubleComplex"}
    ours = re.sub(r"(Exec(.)2(.)\(int), void \*, void", lambda m: f"{m[1]}, {data[m[2]]} *, {data[m[3]]}", ours)
    constants = re.findall(r"enum { (\w+) = (\S+) }", ours)
    functions = re.findall(r"^int (\w+)(\(.*\));", ours, re.MULTILINE)
    assert constants or functions
    lines = [
        *(f"#include <{header}>" for header in headers),
        SHAPES,
        *(f"static_assert({name} == {value});" for name, value in constants),
        *(f'static_assert(agree<decltype({name}), int{types}>, "{name}");' for name, types in functions),
    ]
    (tmp_path / "agree.cpp").write_text("\n".join(lines))
    done = shell("gpuld-c++ -cuda -std=c++17 -w -fsyntax-only agree.cpp", tmp_path, check=False)
    if f"{headers[0]}: No such file" in done.stderr:
        pytest.skip(f"the toolkit has no {headers[0]}")
    assert done.returncode == 0, done.stderr
