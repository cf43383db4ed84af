"""Between synchronous constructs, the host waits only where it could tell."""

from support import Project, library

SOURCE = """
    #include <sched.h>

    enum { N = 100000 };
    static double x[N], y[N];
    int progress, length = N;

    double enter(void) {
      #pragma acc enter data copyin(x, y)
      return 0;
    }

    #define STEP(between, ...) \\
      for (int step = 0; step < count; step++) { \\
        _Pragma(#__VA_ARGS__) for (int i = 0; i < N; i++) a[i] = b[i] + 1; \\
        between; \\
        _Pragma(#__VA_ARGS__) for (int i = 0; i < N; i++) b[i] = a[i] + 1; \\
        between; \\
      }
    #define STEPS(name, first, between, ...) \\
      double name(int count) { \\
        double *a = first, *b = y; \\
        STEP(between, acc parallel loop __VA_ARGS__) \\
        return 0; \\
      }

    static double copied[N];

    STEPS(unobserved, x, , present(a[0:N], b[0:N]))
    STEPS(with_call, x, sched_yield(), present(a[0:N], b[0:N]))
    STEPS(with_store, x, progress++, present(a[0:N], b[0:N]))
    STEPS(with_copy, copied, , copy(a[0:N]) present(b[0:N]))
    STEPS(with_foreign_memory, (double *)(1L << 40), , deviceptr(a) present(b[0:N]))

    double in_kernels(int count) {
      double *restrict a = x, *restrict b = y;
      #pragma acc data present(a[0:N], b[0:N])
      for (int step = 0; step < count; step++) {
        #pragma acc kernels
        for (int i = 0; i < length; i++) a[i] = b[i] + 1;
      }
      return 0;
    }

    double last(void) {
      #pragma acc update self(y)
      return y[N - 1];
    }
"""
STEPS = library("steps.c", SOURCE)
UNDEFERRED = Project({"steps.c": SOURCE}, "GPULD_DISABLE=deferred-waits gpuld-cc -acc -shared steps.c -o libsteps.so")


def expect_waits(fake, function, waits, project=STEPS, **variables):
    script = f"""
        steps = load("libsteps.so")
        steps.enter()
        steps.{function}(1)
        before = Driver().calls("cuStreamSynchronize")
        steps.{function}(5)
        expect(Driver().calls("cuStreamSynchronize") - before, {waits})
    """
    fake.python(project, script, **variables)


def test_a_run_of_constructs_is_waited_for_once(fake):
    expect_waits(fake, "unobserved", 1)


def test_so_is_a_run_of_kernels_regions_whose_scalars_might_be_present(fake):
    expect_waits(fake, "in_kernels", 1)


def test_a_call_sees_finished_work(fake):
    expect_waits(fake, "with_call", 10)


def test_a_store_that_others_can_see_follows_finished_work(fake):
    expect_waits(fake, "with_store", 10)


def test_a_construct_that_copies_is_waited_for(fake):
    expect_waits(fake, "with_copy", 10)


def test_so_is_one_that_reaches_memory_which_the_host_might_read(fake):
    expect_waits(fake, "with_foreign_memory", 10)


def test_every_construct_is_waited_for_on_request(fake):
    expect_waits(fake, "unobserved", 10, NVCOMPILER_ACC_SYNCHRONOUS=1)
    expect_waits(fake, "unobserved", 10, UNDEFERRED)


def test_deferred_constructs_run_in_order(device):
    device.python(STEPS, 'steps = load("libsteps.so"); steps.enter(); steps.unobserved(50); expect(steps.last(), 100)')
