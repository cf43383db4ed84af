"""What device code prints, and what the user learns when it stops or runs out of heap or stack."""

import pytest

from support import Project, library

LAUNCH_FAILED, ILLEGAL_ADDRESS = 719, 700
on_devices = pytest.mark.devices("checked", "nvidia")

IN_C = library(
    "failing.c",
    r"""
    #include <assert.h>
    #include <stdio.h>
    #include <stdlib.h>

    void positive(int first) {
    #pragma acc parallel loop
      for (int i = first; i < 5000; i++)
        assert(i > 0);
    }

    void greet(void) {
    #pragma acc parallel loop
      for (int i = 0; i < 3; i++)
        printf("%s %d of %.1f\n", "line", i, 2.5);
    }

    double gets_null(int shift) {
      char *block;
    #pragma acc serial copyout(block)
      block = malloc(1L << shift);
      return !block;
    }

    #pragma acc routine seq
    static double walk(int depth) {
      volatile double here[4] = {depth, 1, 2, 3};
      return depth ? walk(depth - 1) + here[depth % 4] : 0;
    }

    double recurse(int depth) {
      double total;
    #pragma acc serial copyout(total)
      total = walk(depth);
      return total;
    }
    """,
)

IN_CXX = library(
    "throwing.cpp",
    """
    #include <array>
    extern "C" void beyond(int index) {
      int value;
    #pragma acc serial copyout(value)
      value = std::array<int, 3>{1, 2, 3}.at(index);
    }
    extern "C" void greedy(int shift) {
      char *block;
    #pragma acc serial copyout(block)
      block = new char[1L << shift];
    }
    """,
)

IN_FORTRAN = library(
    "stopping.f90",
    """
    subroutine screen(depth) bind(c)
      integer, value :: depth
      !$acc parallel loop
      do i = 1, 5000
        if (depth < 0) error stop 'depth is negative, at 100% of ' // repeat('the points ', 3)
        if (depth > 0) stop 7
      end do
    end subroutine
    """,
)

PRINTING = Project(
    {
        "printing.f90": """
        program main
          real(8) :: x(60)
          x = [((-1.7d0)**(i * 2 - 50) * 1.3d0**i, i = 1, 60)]
          x(1:3) = [0d0, huge(x), tiny(x) / 8]
          !$acc parallel loop copyin(x)
          do i = 1, 60
            print *, i, 'x', '=', x(i), real(x(max(i, 4))), i > 9, cmplx(x(i), -i, 8), int(-i, 1), i * 2_8**40
            if (i == 1) write (*, *) x
          end do
        end program
        """
    },
    "gpuld-fortran -acc -O2 printing.f90 -o offloaded; gfortran printing.f90 -o plain; ./plain > wanted",
)


def refused(device, project, call, **variables):
    return device.refused(project, f"load({project.target!r}).{call}", GPULD_TEST_GPU_WRAPPER=None, **variables)


@on_devices
@pytest.mark.parametrize(
    ("project", "call", "message"),
    [
        (IN_FORTRAN, "screen(-1)", "ERROR STOP depth is negative, at 100% of " + "the points " * 3),
        (IN_FORTRAN, "screen(1)", "STOP 7"),
        (IN_C, "positive(-4000)", IN_C.line_of("failing.c", "assert(i") + ": positive: Assertion `i > 0' failed"),
        (IN_CXX, "beyond(5)", "std::out_of_range was thrown: array::at: __n (which is 5) >= _Nm (which is 3)"),
    ],
    ids=["error-stop", "stop", "assert", "throw"],
)
def test_message_is_whole_and_given_once(device, project, call, message):
    assert refused(device, project, call).count(message) == 1


@on_devices
def test_full_heap_is_named(device):
    message = refused(device, IN_CXX, "greedy(40)")
    assert "heap has no room for `new` (1099511627776 bytes)" in message and "NV_ACC_CUDA_HEAPSIZE" in message


@on_devices
def test_malloc_gives_null_only_when_there_is_no_room(device):
    assert [device.call(IN_C, "gets_null", shift) for shift in (24, 40)] == [0, 1]


@on_devices
def test_overflow_of_the_stack_is_named(device):
    message = refused(device, IN_C, "recurse(50_000_000)")
    assert ("run out of device stack" if device.name == "checked" else "NV_ACC_CUDA_STACKSIZE") in message


@on_devices
def test_printf_prints_each_line_whole(device):
    printed = device.python(IN_C, "load('libfailing.so').greet()").stdout
    assert sorted(printed.splitlines()) == [f"line {i} of 2.5" for i in range(3)]


@on_devices
def test_print_lays_out_each_line_as_the_host_does(device):
    printed = device.run(PRINTING, "./offloaded").stdout
    assert sorted(printed.splitlines()) == sorted((PRINTING.folder / "wanted").read_text().splitlines())


def test_runtime_reads_the_report_that_the_image_names(fake):
    script = """
        failing = load('libfailing.so')
        failing.positive(1)
        driver = Driver()
        driver.fake_cuda_report.restype = ctypes.c_void_p
        report = (4096).to_bytes(8, 'little') + b'the reason'
        ctypes.memmove(driver.fake_cuda_report(), report, len(report))
        failing.positive(0)
        """
    message = fake.refused(IN_C, script, FAKE_CUDA_FAIL=f"cuStreamSynchronize:2:{LAUNCH_FAILED}")
    assert message.startswith("gpuld: a kernel stopped on GPU 0: the reason\n")
    assert "no room for 4096 more" in message and IN_C.line_of("failing.c", "void positive")[:10] in message


@pytest.mark.parametrize(
    ("call", "variables", "stack", "heap"),
    [
        ("greet()", {}, 1024, 1 << 30),
        ("recurse(1)", {}, 25 << 10, 1 << 30),
        ("recurse(1)", {"NV_ACC_CUDA_STACKSIZE": "2K", "NV_ACC_CUDA_HEAPSIZE": "8M"}, 2048, 8 << 20),
    ],
)
def test_limits_are_raised_unless_the_user_has_set_them(fake, call, variables, stack, heap):
    script = f"""
        load('libfailing.so').{call}
        driver, stack, heap = Driver(), ctypes.c_size_t(), ctypes.c_size_t()
        driver.enter(0)
        driver.cuCtxGetLimit(ctypes.byref(stack), 0), driver.cuCtxGetLimit(ctypes.byref(heap), 2)
        assert {stack} <= stack.value < {2 * stack}, stack
        expect(heap.value, {heap})
        """
    fake.python(IN_C, script, FAKE_CUDA_MEMORY="80G", **variables)


def test_fault_of_a_kernel_that_recurses_names_the_stack(fake):
    fault = {"FAKE_CUDA_FAIL": f"cuStreamSynchronize:1:{ILLEGAL_ADDRESS}"}
    assert "NV_ACC_CUDA_STACKSIZE" in refused(fake, IN_C, "recurse(1)", **fault)
    assert "NV_ACC_CUDA_STACKSIZE" not in refused(fake, IN_C, "greet()", **fault)
