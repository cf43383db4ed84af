"""CMake, Meson and pkg-config, and the drivers under a GCC that did not build gpuld."""

import shutil
import textwrap

import pytest

from support import PREFIX, Project, shell
from support.examples import TOOLS

pytestmark = pytest.mark.devices("emulated")

# Each function gives 1 only if its region ran on a device with memory of its own.
SOURCES = {
    "a.c": """
        #include <openacc.h>

        int twice(int x);
        #pragma acc routine(twice) seq

        int in_c(void) {
          int copy = 0, result = 0;
          #pragma acc serial copyin(copy) copyout(result)
          copy = 1, result = twice(acc_on_device(acc_device_nvidia)) / 2;
          return result + 2 * copy;
        }
        """,
    "twice.c": """
        #pragma acc routine seq
        int twice(int x) { return 2 * x; }
        """,
    "b.cpp": """
        #include <vector>

        extern "C" int in_cxx() {
          std::vector<int> values(1);
          int *copy = values.data(), result = 0;
          #pragma acc serial copyin(copy[:1]) copyout(result)
          result = copy[0] = 1;
          return result + 2 * values[0];
        }
        """,
    "c.F90": """
        integer(c_int) function in_fortran() bind(c)
          use iso_c_binding
          use openacc
          integer :: copy(1), outcome
          copy = 0
          outcome = 0
        #ifdef _OPENACC
          call acc_copyin(copy)
          !$acc serial present(copy) copyout(outcome)
          copy(1) = 1
          outcome = 1
          !$acc end serial
          call acc_delete(copy)
        #endif
          in_fortran = outcome + 2 * copy(1)
        end function
        """,
    "main.c": """
        #include <stdio.h>

        int in_c(void), in_cxx(void), in_fortran(void);
        int main(void) { printf("%d %d %d\\n", in_c(), in_cxx(), in_fortran()); }
        """,
}

LISTS = """
    cmake_minimum_required(VERSION 3.20)
    project(mixed C CXX Fortran)
    add_library(routines STATIC twice.c)
    add_library(mixed SHARED a.c b.cpp c.F90)
    target_link_libraries(mixed PRIVATE routines)
    add_executable(program main.c)
    target_link_libraries(program PRIVATE mixed)
    """
PACKAGE = """
    find_package(gpuld 0.1 REQUIRED)
    gpuld_target(routines)
    gpuld_target(mixed OPENACC FLAGS -gpu=cc80)
    install(TARGETS mixed program DESTINATION .)
    """
DRIVERS = "export CC=gpuld-cc CXX=gpuld-c++ FC=gpuld-fortran CFLAGS=-acc CXXFLAGS=-acc FFLAGS=-acc"


def cmake_project(files):
    """The package's own text is among the files, so that a change to it builds the project again."""
    package = {f"package/{path.name}": path.read_text() for path in (PREFIX / "lib/cmake/gpuld").iterdir()}
    return {**files, **package}


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(textwrap.dedent(text).lstrip())


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_one_call_makes_a_cmake_target_a_gpuld_library(device, generator):
    commands = f"""
        cmake -B 'a build' -G '{generator}' -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_RPATH='$ORIGIN'
        cmake --build 'a build'
        cmake --install 'a build' --prefix installed
        """
    project = Project(cmake_project({**SOURCES, "CMakeLists.txt": LISTS + PACKAGE}), commands)
    assert device.run(project, "a build/program").stdout == "1 1 1\n"
    assert device.run(project, "installed/program").stdout == "1 1 1\n"
    assert b".target sm_80" in (project.folder / "installed/libmixed.so").read_bytes()


def test_a_cmake_target_offloads_openmp(device):
    lists = """
        cmake_minimum_required(VERSION 3.20)
        project(offloaded Fortran)
        find_package(gpuld REQUIRED)
        add_executable(program main.f90)
        gpuld_target(program OPENMP)
        """
    main = """
        integer :: copy(1) = 0, outcome(1) = 0
        !$omp target map(to: copy) map(from: outcome)
        copy(1) = 1
        outcome(1) = 1
        !$omp end target
        print '(2i2)', copy, outcome
        end
        """
    project = Project(cmake_project({"main.f90": main, "CMakeLists.txt": lists}), "cmake -G Ninja .; ninja")
    assert device.run(project, "./program").stdout == " 0 1\n"


CUDA = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        set(CMAKE_CUDA_ARCHITECTURES 80)
        project(split C CUDA)
        find_package(gpuld REQUIRED)
        add_library(base SHARED base.cu)
        add_library(user SHARED kernel.cu region.c)
        target_link_libraries(user PRIVATE base)
        set_property(TARGET user PROPERTY BUILD_RPATH_USE_ORIGIN ON)
        gpuld_target(base)
        gpuld_target(user)
        """,
    "base.cu": 'extern "C" __device__ double triple(double x) { return 3 * x; }',
    "kernel.cu": """
        extern "C" __device__ double triple(double x);
        __global__ void apply(double *x) { *x = triple(*x); }
        extern "C" void launch(double *x) { apply<<<1, 1>>>(x); }
        """,
    "region.c": """
        #pragma acc routine seq
        double triple(double x);
        void launch(double *x);

        double in_region(double x) {
          #pragma acc serial copy(x)
          x = triple(x);
          return x;
        }

        double in_kernel(double value) {
          double x[1] = {value};
          #pragma acc data copy(x)
          #pragma acc host_data use_device(x)
          launch(x);
          return x[0];
        }
        """,
}


@pytest.mark.devices("fake", "nvidia")
def test_cuda_sources_link_across_cmake_targets(device):
    project = Project(cmake_project(CUDA), "cmake -G Ninja .; ninja; rm -rf CMakeFiles")
    if device.name == "fake":
        device.python(project, "load('libuser.so').in_region(2.0); expect(len(Driver().launches()), 1)")
    else:
        device.python(project, "user = load('libuser.so'); expect((user.in_region(2.0), user.in_kernel(3.0)), (6, 9))")


def test_the_drivers_are_cmakes_compilers(device):
    project = Project({**SOURCES, "CMakeLists.txt": LISTS}, f"{DRIVERS}; cmake -B build -G Ninja; cmake --build build")
    assert device.run(project, "build/program").stdout == "1 1 1\n"


def test_the_drivers_are_mesons_compilers(device):
    build = """
        project('mixed', 'c', 'cpp', 'fortran')
        routines = static_library('routines', 'twice.c')
        mixed = shared_library('mixed', 'a.c', 'b.cpp', 'c.F90', link_with: routines)
        executable('program', 'main.c', link_with: mixed)
        """
    project = Project(
        {**SOURCES, "meson.build": build}, f"{TOOLS}; {DRIVERS}; meson setup build; meson compile -C build"
    )
    assert device.run(project, "build/program").stdout == "1 1 1\n"


HOST = """
    #include <gpuld.h>
    #include <stdio.h>

    int main(void) {
      double values[4] = {0};
      gpuld_item item = {values, sizeof values, GPULD_COPYOUT};
      gpuld_error *error = gpuld_enter_data("main", &item, 1);
      printf("%s: %s\\n", gpuld_error_kind(error), gpuld_error_message(error));
      gpuld_error_free(error);
      item.clause = GPULD_COPYIN;
      gpuld_counters counters;
      if (gpuld_enter_data("main", &item, 1) || gpuld_counters_read("emulated", &counters)) return 1;
      printf("%d\\n", (int)counters.bytes_to_device);
    }
    """


@pytest.mark.parametrize(
    "commands",
    [
        f"gcc host.c $(pkg-config --with-path '{PREFIX}/lib/pkgconfig' --cflags --libs gpuld) -o host",
        "cmake -G Ninja .; ninja",
    ],
    ids=["pkg-config", "cmake"],
)
def test_a_plain_program_links_the_c_api(device, commands):
    lists = """
        cmake_minimum_required(VERSION 3.20)
        project(host C)
        find_package(gpuld REQUIRED)
        add_executable(host host.c)
        target_link_libraries(host PRIVATE gpuld::runtime)
        """
    project = Project(cmake_project({"host.c": HOST, "CMakeLists.txt": lists}), commands)
    assert device.run(project, "./host").stdout == "usage: main does not take clause 2\n32\n"


def test_a_wrong_call_of_gpuld_target_is_refused(tmp_path):
    write(tmp_path, {"CMakeLists.txt": "project(a NONE)\nfind_package(gpuld REQUIRED)\ngpuld_target(a OPENCL)\n"})
    assert "cannot use OPENCL" in shell("cmake .", tmp_path, check=False).stderr


def other_gcc(folder, name, edit, query="none"):
    """GCC, except that `-v` is changed by a sed command, and that it lacks what one query asks for."""
    script = f"""
        #!/bin/sh
        [ "$*" != -v ] || {{ {name} -v 2>&1 | sed '{edit}' >&2; exit; }}
        [ "$*" != {query} ] || {{ echo absent; exit; }}
        exec {name} "$@"
        """
    write(folder, {f"other-{name}": script})
    (folder / f"other-{name}").chmod(0o755)
    return str(folder / f"other-{name}")


REBUILT = "s/^Configured with: /&--enable-checking /"


def test_another_gcc_gets_its_own_plugin_and_modules_once(tmp_path):
    write(tmp_path, SOURCES)
    prefix = tmp_path / "prefix"
    shutil.copytree(PREFIX / "bin", prefix / "bin")
    for part in "lib", "include", "share":
        shutil.copytree(PREFIX / part, prefix / part, ignore=shutil.ignore_patterns("gpuld.so", "openacc.mod"))
    (prefix / "include" / "openacc.mod").write_text("from another gfortran")
    compilers = {"GPULD_CC": other_gcc(tmp_path, "gcc", REBUILT), "GPULD_FC": other_gcc(tmp_path, "gfortran", REBUILT)}
    commands = """
        prefix/bin/gpuld-cc -acc -c a.c twice.c &
        prefix/bin/gpuld-fortran -acc -I prefix/include -c c.F90
        wait $!
        gpuld-c++ -acc b.cpp a.o twice.o c.o -lgfortran -x c main.c -o program
        GPULD_DEVICE=emulated ./program
        """
    done = shell(commands, tmp_path, **compilers)
    assert (done.stdout, done.stderr.count("building the plugin")) == ("1 1 1\n", 1)
    assert shell("prefix/bin/gpuld-cc -acc -c a.c", tmp_path, **compilers).stderr == ""


@pytest.mark.parametrize(
    ("edit", "query", "package"),
    [
        (REBUILT, "-print-file-name=plugin", r"-plugin-dev"),
        ("s/^gcc version [0-9]*/gcc version 99/", "none", "is GCC 99, and gpuld needs one from"),
    ],
    ids=["plugin-headers", "release"],
)
def test_another_gcc_that_lacks_a_part_names_the_package(tmp_path, edit, query, package):
    write(tmp_path, SOURCES)
    done = shell("gpuld-cc -acc -c a.c", tmp_path, check=False, GPULD_CC=other_gcc(tmp_path, "gcc", edit, query))
    assert done.returncode == 1
    assert package in done.stderr
