"""The runtime as its process forks, exits, resets its GPU or loses it to a fault."""

import pytest

from support import Project

WORK = Project(
    {
        "work.c": """
            #include <openacc.h>
            #include <stdio.h>
            #include <stdlib.h>

            int counter = 10, cells[100];
            #pragma acc declare copyin(counter)

            double next(void) {
              int seen;
              #pragma acc serial copyout(seen)
              seen = ++counter;
              return seen;
            }

            // Leaves data, a queue, pooled memory and near memory behind.
            double round_trip(int value) {
              int seen[100];
              for (int i = 0; i < 100; i++) cells[i] = value + i;
              #pragma acc enter data copyin(cells) async(1)
              #pragma acc parallel loop present(cells) copyout(seen) wait(1)
              for (int i = 0; i < 100; i++) seen[i] = cells[i];
              return seen[99] - 99;
            }

            void release(void) {
              #pragma acc exit data delete(cells) async(1)
              #pragma acc wait
            }

            void write_nowhere(void) {
              int *volatile nowhere = (int *)64, *cell = nowhere;
              #pragma acc parallel loop deviceptr(cell)
              for (int i = 0; i < 100; i++) cell[i] = i;
            }

            void shut_down_inside(void) {
              #pragma acc data copy(cells)
              acc_shutdown(acc_device_nvidia);
            }

            double is_present(void) { return acc_is_present(cells, sizeof cells); }
            double devices(void) { return acc_get_num_devices(acc_device_nvidia); }
            void shut_down(void) { acc_shutdown(acc_device_nvidia); }
            static void say_goodbye(void) { fputs("goodbye\\n", stderr); }
            void say_goodbye_at_exit(void) { atexit(say_goodbye); }
            void churn(int times) { while (times--) acc_free(acc_malloc(8)); }
            """,
        "target.c": """
            double offloads(void) {
              int copy = 0;
              #pragma omp target map(to: copy)
              copy = 1;
              return !copy;
            }
            """,
        "team.c": """
            double total(void) {
              int sum = 0;
              #pragma omp target parallel for reduction(+:sum) map(sum)
              for (int i = 0; i < 100; i++) sum += i;
              return sum;
            }
            """,
        "state.f90": """
            module state
              real(8), allocatable :: field(:)
              !$acc declare create(field)
            contains
              function kept(rounds) bind(c)
                integer, value :: rounds
                integer :: round
                real(8) :: kept, total
                if (.not. allocated(field)) allocate(field(1000))
                !$acc parallel loop present(field)
                do i = 1, 1000
                  field(i) = 0
                end do
                do round = 1, rounds
                  !$acc parallel loop present(field)
                  do i = 1, 1000
                    field(i) = field(i) + 1
                  end do
                end do
                total = 0
                !$acc parallel loop present(field) reduction(+:total)
                do i = 1, 1000
                  total = total + field(i)
                end do
                kept = total
              end function
            end module
            """,
        # Its handler is older than the first use of the device, as a static object's destructor is, so it runs later.
        "ending.c": r"""
            #include <dlfcn.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>

            static void *work, *plugin;
            static const char *last_words;
            static double call(void *library, const char *name) { return ((double (*)(int))dlsym(library, name))(1); }

            static void end(void) {
              if (strstr(last_words, "close")) dlclose(plugin);
              printf("%g", call(work, "is_present"));
              call(work, "release");
              printf(" %g", call(work, "is_present"));
            }

            int main(int count, char **words) {
              last_words = words[1];
              atexit(end);
              work = dlopen("./libwork.so", RTLD_NOW), plugin = dlopen("./libstate.so", RTLD_NOW);
              call(plugin, "kept"), call(work, "round_trip");
              if (strstr(last_words, "reset"))
                ((int (*)(int))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuDevicePrimaryCtxReset_v2"))(0);
            }
            """,
    },
    """
    gpuld-cc -acc -O2 -fPIC -shared work.c -o libwork.so
    gpuld-cc -mp=gpu -O2 -fPIC -shared target.c -o libtarget.so
    gpuld-cc -mp=gpu -O2 -fPIC -shared team.c -o libteam.so
    gpuld-fortran -acc -O2 -fPIC -shared state.f90 -o libstate.so
    gcc ending.c -o ending
    """,
)
PRELUDE = """
import signal, threading, warnings
warnings.simplefilter("ignore")  # about fork in a process with threads
work = load("libwork.so")

def in_child(action):
    if not (child := os.fork()):
        signal.alarm(10)
        os._exit(int(action() or 0))
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
"""
ILLEGAL_ADDRESS, CONTAINED, EXTERNAL_DEVICE = 700, 226, 911


def run(device, *lines, **variables):
    return device.python(WORK, "\n".join([PRELUDE, *lines]), **variables)


@pytest.mark.parametrize("use", ["work.next", "work.is_present", "load('libtarget.so').offloads"])
def test_a_child_forked_after_first_use_is_told_to_spawn_and_the_parent_goes_on(device, use):
    done = run(
        device,
        "expect((work.next(), work.round_trip(5)), (11, 5))",
        f"expect(in_child(lambda: {use}() + 50), 1)",
        "expect(in_child(lambda: unload(work)), 0)",
        "expect((work.next(), work.round_trip(6)), (12, 5))",
    )
    assert done.stderr.startswith("gpuld: this process was forked")
    assert "`spawn`" in done.stderr


@pytest.mark.devices("fake", "nvidia")
@pytest.mark.parametrize("use", ["work.next", "work.devices", "load('libtarget.so').offloads"])
def test_a_child_of_another_cuda_user_does_not_fall_back_to_the_host(device, use):
    script = f"expect(in_child(lambda: {use}() + 50), 1)"
    done = run(device, "Driver().enter(0)", script, GPULD_DEVICE=None)
    assert "`spawn`" in done.stderr
    assert "running on the host" not in done.stderr


@pytest.mark.devices("fake", "nvidia")
@pytest.mark.parametrize("first_use", ["work.next()", "Driver().enter(0)"])
def test_a_refused_child_leaves_the_exit_handlers_to_its_parent(device, first_use):
    done = run(device, first_use, "work.say_goodbye_at_exit()", "expect(in_child(lambda: work.next() + 50), 1)")
    assert done.stderr.count("goodbye") == 1


def test_a_child_forked_while_the_driver_starts_is_refused(fake):
    done = run(
        fake,
        "statuses = []",
        "@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p)",
        "def hook(function):",
        "    if function == b'cuInit' and not statuses:",
        "        statuses.append('forking'), statuses.append(in_child(lambda: work.next() * 0))",
        "    return 0",
        "Driver().fake_cuda_set_hook(hook), work.next(), expect(statuses[1], 1)",
    )
    assert "`spawn`" in done.stderr


@pytest.mark.devices("host")
def test_the_host_device_works_in_a_child_whatever_other_threads_do(device):
    run(
        device,
        "for _ in range(3): threading.Thread(target=work.churn, args=[2**31 - 1], daemon=True).start()",
        "for _ in range(20): expect(in_child(lambda: (work.churn(1), work.next())[1]), 11)",
    )


@pytest.mark.devices("emulated", "host")
def test_the_threads_that_ran_a_target_region_outlive_its_library(device):
    run(
        device,
        "for _ in range(20): team = load('libteam.so'); expect(team.total(), 4950); unload(team)",
        "assert not is_loaded('libteam.so')",
        OMP_NUM_THREADS=2,
        OMP_WAIT_POLICY="active",
    )


RESETS = {"acc_shutdown": "work.shut_down()", "cudaDeviceReset": "expect(cuda.cuDevicePrimaryCtxReset_v2(gpu), 0)"}


@pytest.mark.devices("fake", "nvidia")
@pytest.mark.parametrize("reset", RESETS)
def test_work_after_a_reset_starts_afresh(device, reset):
    """The fake driver aborts on any stale address or handle."""
    run(
        device,
        "cuda, state = Driver(), load('libstate.so')",
        "gpu = cuda.enter(0)",
        "for value in range(3):",
        "    expect(work.is_present(), 0)",
        "    seen = work.next(), work.round_trip(value), state.kept(2)",
        f"    assert {device.name == 'fake'} or seen == (11, value, 2000), seen",
        f"    {RESETS[reset]}",
    )


def test_a_shutdown_inside_a_data_construct_says_what_is_lost(device):
    done = run(device, "work.shut_down_inside()", "expect(work.round_trip(4), 4)")
    assert "`cells` is not copied out" in done.stderr


@pytest.mark.devices("emulated", "fake", "nvidia")
@pytest.mark.parametrize("last_words", ["release", "close, then release"])
def test_a_static_destructor_may_free_data_and_close_libraries(device, last_words):
    done = device.run(WORK, "./ending", last_words, FAKE_CUDA_ENDS=1)
    assert (done.stdout, done.stderr) == ("1 0", "")


@pytest.mark.devices("nvidia")
def test_a_static_destructor_may_free_data_after_a_reset(device):
    """The driver has ended by then, and can no longer tell of the reset."""
    done = device.run(WORK, "./ending", "reset")
    assert (done.stdout.split()[-1], done.stderr) == ("0", "")


@pytest.mark.devices("emulated")
def test_a_region_does_not_disturb_what_another_thread_knows_of_allocatables(device):
    run(
        device,
        "threading.Thread(target=work.churn, args=[2**31 - 1], daemon=True).start()",
        "expect(load('libstate.so').kept(20000), 2e7)",
    )


def expect_a_lasting_fault(device, *lines, **variables):
    place = WORK.line_of("work.c", "deviceptr(cell)")
    run(
        device,
        "import gpuld",
        "work = gpuld.load('./libwork.so')",
        f"with raises(gpuld.Error, 'kernel     {place}'): work.write_nowhere()",
        "for call in [work.next, work.is_present]:",
        "    with raises(gpuld.Error, 'earlier, a kernel faulted') as caught: call()",
        f"    assert '{place}' in str(caught.error)",
        *lines,
        **variables,
    )


@pytest.mark.devices("nvidia")
def test_a_kernel_that_faults_is_named_then_and_at_every_later_call(device):
    expect_a_lasting_fault(device, GPULD_TEST_GPU_WRAPPER=None)  # compute-sanitizer would object


@pytest.mark.parametrize("code", [ILLEGAL_ADDRESS, CONTAINED, EXTERNAL_DEVICE])
def test_after_a_fault_nothing_more_is_queued(fake, code):
    launches = "expect(len(Driver().launches()), 1)"
    expect_a_lasting_fault(fake, launches, FAKE_CUDA_FAIL=f"cuStreamSynchronize:1:{code}")
