"""Work on async queues can be captured into a CUDA graph, which owns what it needs from gpuld."""

import pytest

from support import library

STEPS = library(
    "steps.c",
    """
    #include <openacc.h>

    double sums[64], input[1 << 22];
    static struct { double *data; } holder = {sums};

    void *stream(int queue) { return acc_get_cuda_stream(queue); }

    void enter(void) {
      #pragma acc enter data copyin(sums, input, holder)
    }

    void add_rows(int m, int queue) {
      double row[m], weights[2000];
      for (int j = 0; j < 2000; j++) weights[j] = j;
      #pragma acc parallel loop gang private(row) firstprivate(weights) present(sums) async(queue)
      for (int i = 0; i < 64; i++) {
        #pragma acc loop vector
        for (int j = 0; j < m; j++) row[j] = weights[j];
        sums[i] += row[m - 1];
      }
    }

    void fork_and_join(void) {
      #pragma acc wait(1) async(2)
      add_rows(8, 2);
      #pragma acc wait async(1)
    }

    void upload(void) {
      #pragma acc update device(input) async(1)
    }

    void attach(void) { acc_attach_async((void **)&holder.data, 1); }

    double is_attached(void) {
      void *on_device;
      acc_memcpy_from_device(&on_device, acc_deviceptr(&holder), sizeof on_device);
      return on_device == acc_deviceptr(sums);
    }

    void set_input(double value) { input[5] = value; }

    double result(int which) {
      #pragma acc wait
      input[5] = -1;
      #pragma acc update self(sums, input[5:1])
      return which ? input[5] : sums[63];
    }

    double free_memory(void) {
      acc_clear_freelists();
      return acc_get_free_memory();
    }
    """,
)
START = """
work, cuda = load("libsteps.so"), Driver()
work.enter()
stream = ctypes.c_void_p(address(work.stream, 1))
work.add_rows(8, 1), work.add_rows(8, 2), work.add_rows(8, 3)
def capture(*steps):
    graph = ctypes.c_void_p()
    expect(cuda.cuStreamBeginCapture_v2(stream, 0), 0)
    for step in steps: step()
    expect(cuda.cuStreamEndCapture(stream, ctypes.byref(graph)), 0)
    if not hasattr(cuda, "cuGraphInstantiateWithFlags"):
        return graph
    runnable = ctypes.c_void_p()
    expect(cuda.cuGraphInstantiateWithFlags(ctypes.byref(runnable), graph, ctypes.c_uint64(0)), 0)
    expect(cuda.cuGraphDestroy(graph), 0)
    return runnable
def replay(graph):
    expect(cuda.cuGraphLaunch(graph, stream), 0)
"""


@pytest.mark.devices("fake", "nvidia")
@pytest.mark.parametrize("timed", [None, 1])
def test_a_graph_replays_loops_with_private_data_on_two_queues(device, timed):
    script = f"""
graph = capture(lambda: work.add_rows(8, 1), work.fork_and_join, lambda: work.add_rows(100, 1))
work.add_rows(2, 1), replay(graph), replay(graph)
expect(work.result(0), {0 if device.name == "fake" else 3 * 7 + 1 + 2 * (7 + 7 + 99)})
"""
    device.python(STEPS, START + script, NV_ACC_TIME=timed)


@pytest.mark.devices("fake", "nvidia")
def test_a_graph_uploads_the_programs_data_as_it_is_at_each_launch(device):
    script = "graph = capture(work.upload)\nwork.set_input(3.0), replay(graph), expect(work.result(1), 3)"
    device.python(STEPS, START + script)


@pytest.mark.devices("fake", "nvidia")
def test_a_graph_has_its_own_copy_of_what_gpuld_uploads(device):
    script = """
graph = capture(work.attach)
work.add_rows(8, 1), replay(graph), work.result(0), expect(work.is_attached(), 1)
"""
    device.python(STEPS, START + script)


def test_a_graph_holds_its_device_memory_until_it_is_destroyed(fake):
    script = """
before = work.free_memory()
graph = capture(lambda: work.add_rows(8, 1))
assert work.free_memory() < before
cuda.cuGraphDestroy(graph), expect(work.free_memory(), before)
"""
    fake.python(STEPS, START + script)


def test_a_wait_during_a_capture_says_what_to_do(fake):
    assert "only `async` constructs" in fake.refused(STEPS, START + "capture(lambda: work.result(0))")
