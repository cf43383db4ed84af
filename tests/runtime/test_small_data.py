"""Small data stays in near memory for a brief kernel, and comes back with one wait. Values are the same either way."""

import pytest

from support import library

SMALL = library(
    "small.c",
    """
    double sum(int n) {
      double total = 0.5;
      #pragma acc parallel loop reduction(+:total)
      for (int i = 0; i < n; i++) total += i;
      return total;
    }

    double twice(int n) {
      double a[n], b[n], total = 0;
      for (int i = 0; i < n; i++) a[i] = i;
      #pragma acc parallel loop copy(a[0:n]) copyout(b[0:n])
      for (int i = 0; i < n; i++) b[i] = a[i] *= 2;
      for (int i = 0; i < n; i++) total += a[i] + b[i];
      return total;
    }

    double counted(int n) {
      int count = 0;
      #pragma acc parallel loop copy(count)
      for (int i = 0; i < n; i++) {
        #pragma acc atomic
        count++;
      }
      return count;
    }
    """,
)
COPIES = "copies = lambda: [Driver().calls(f'cuMemcpy{way}Async') for way in ('HtoD', 'DtoH')]\n"


@pytest.mark.parametrize("disabled", ["", "near-memory"])
def test_values_at_every_size_from_many_threads(device, disabled):
    script = """
        from concurrent.futures import ThreadPoolExecutor
        small = load("libsmall.so")
        def work(n):
            expect((small.sum(n), small.twice(n), small.counted(n)), (0.5 + n * (n - 1) / 2, 2 * n * (n - 1), n))
        list(ThreadPoolExecutor(8).map(work, 5 * [1, 33, 256, 768, 769, 1024, 2048, 2049, 4097]))
    """
    device.python(SMALL, script, GPULD_DISABLE=disabled)


@pytest.mark.parametrize(
    ("call", "disabled", "copies"),
    [
        ("sum(256)", "", [0, 0]),
        ("twice(1000)", "", [0, 0]),
        ("sum(256)", "near-memory", [1, 1]),
        ("sum(100000)", "", [0, 0]),
        ("counted(256)", "", [1, 1]),
        ("twice(3000)", "", [1, 2]),
    ],
)
def test_only_a_total_or_a_brief_kernel_with_few_atomics_needs_no_copy(fake, call, disabled, copies):
    fake.python(SMALL, f"{COPIES}load('libsmall.so').{call}; expect(copies(), {copies})", GPULD_DISABLE=disabled)


def test_near_blocks_are_given_back(fake):
    script = "small = load('libsmall.so')\nfor _ in range(200): small.twice(100)\nexpect(copies(), [0, 0])"
    fake.python(SMALL, COPIES + script)
