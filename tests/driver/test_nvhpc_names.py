"""The drivers under the names nvc, nvc++ and nvfortran, and the macro that every driver defines."""

import re

import pytest

from support import shell

ON_PATH = "export PATH=$(gpuld nvhpc):$PATH\n"


@pytest.mark.parametrize("name", ["nvc", "nvc++", "nvfortran"])
@pytest.mark.parametrize("flag", ["--version", "-V"])
def test_the_version_says_that_this_is_gpuld(tmp_path, name, flag):
    first, second, *_ = shell(f'ln -s "$(gpuld nvhpc)/{name}" link; ./link {flag}', tmp_path).stdout.splitlines()
    assert first.startswith(f"{name} 25.9-0 (gpuld ")
    assert name not in second
    assert "not NVIDIA's compiler" in second


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("gpuld-cc a.c", "own"),
        ("gpuld-c++ -acc a.cpp", "own"),
        ("gpuld-fortran a.F90", "own"),
        ("nvc a.c", "own nvhpc"),
        ("nvc++ -acc a.cpp", "own nvhpc acc"),
        ("nvfortran -mp -target=gpu a.F90", "own nvhpc omp"),
    ],
)
def test_macros(tmp_path, command, expected):
    major, minor, patch = map(int, shell("gpuld --version", tmp_path).stdout.split()[1].split("."))
    conditions = {
        "own": f"__GPULD__ == {10000 * major + 100 * minor + patch}",
        "nvhpc": "defined __NVCOMPILER && __NVCOMPILER_MAJOR__ >= 25 && defined __PGI",
        "acc": "defined __NVCOMPILER_OPENACC_GPU",
        "omp": "defined __NVCOMPILER_OPENMP_GPU",
    }
    (tmp_path / command.split()[-1]).write_text(
        "".join(f"#if {it}\n{word}\n#endif\n" for word, it in conditions.items())
    )
    assert shell(f"{ON_PATH}{command} -E -P", tmp_path).stdout.split() == expected.split()


@pytest.mark.parametrize(
    ("command", "length"),
    [("nvfortran", 3), ("nvfortran -Mbackslash", 4), ("nvfortran -Mstandard", 4), ("gpuld-fortran", 4)],
)
def test_a_backslash_is_an_escape_only_by_nvfortrans_default(tmp_path, command, length):
    (tmp_path / "a.f90").write_text("print '(i0)', len('a\\nb')\nend\n")
    assert shell(f"{ON_PATH}{command} a.f90; ./a.out", tmp_path).stdout == f"{length}\n"


def test_nvfortrans_extensions_need_no_flag(tmp_path):
    (tmp_path / "a.f90").write_text("""
        structure /pair/
          integer first, second
        end structure
        record /pair/ both
        integer :: mask = z'0f', cost$ = 4, alias
        pointer (address, alias)
        address = loc(mask)
        both.second = alias
        print '(i0)', both.second + cost$
        end
        """)
    assert shell(f"{ON_PATH}nvfortran -w a.f90; ./a.out", tmp_path).stdout == "19\n"


PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(sums C CXX Fortran)
        set(CMAKE_CXX_STANDARD 17)
        set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
        set(CMAKE_Fortran_MODULE_DIRECTORY modules)
        find_package(OpenACC REQUIRED COMPONENTS Fortran)
        add_library(sums STATIC sums.F90 body.f90)
        target_compile_options(sums PRIVATE ${OpenACC_Fortran_FLAGS})
        add_executable(main main.cpp)
        target_link_libraries(main sums)
        """,
    "sums.F90": """
        module sums
          interface
            integer module function total() bind(c)
            end function
          end interface
        end module
        """,
    "body.f90": """
        submodule (sums) body
        contains
          integer module function total() bind(c)
            isum = 0
            !$acc parallel loop reduction(+:isum)
            do i = 1, 9
              isum = isum + i
            end do
            print '(i0)', isum
            total = isum
          end function
        end submodule
        """,
    "main.cpp": 'extern "C" int total();\nint main() { return total() != 45; }\n',
}


def test_cmake_takes_them_for_nvidias(tmp_path):
    for name, text in PROJECT.items():
        (tmp_path / name).write_text(text)
    configure = "CC=nvc CXX=nvc++ FC=nvfortran cmake -G 'Unix Makefiles' -B out -DCMAKE_BUILD_TYPE=Release"
    printed = shell(f"{ON_PATH}{configure}; cmake --build out", tmp_path).stdout
    assert len(re.findall("compiler identification is NVHPC", printed)) == 3
    assert "Building" not in shell("cmake --build out", tmp_path).stdout
    done = shell("out/main", tmp_path, GPULD_DEVICE="emulated", NV_ACC_NOTIFY="1")
    assert (done.stdout, done.stderr.count("launch CUDA kernel")) == ("45\n", 1)
