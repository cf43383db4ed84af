"""CUDA variables and function pointers as libraries come and go, by value."""

import pytest

from support import Project

pytestmark = pytest.mark.devices("nvidia")

COMMON = """
#include <cstdio>
#define API extern "C" double
static __device__ double result;
// What the last kernel left, or minus the error code.
static double finish() {
  double value;
  cudaError_t code = cudaGetLastError();
  code = code ? code : cudaMemcpyFromSymbol(&value, result, sizeof value);
  return code ? -double(code) : value;
}
"""
STATE = Project(
    {
        "common.cuh": COMMON,
        "core.cuh": """
            #include "common.cuh"
            extern __device__ int events;
            extern __constant__ int step;
            extern __managed__ int tally;
            extern "C" __device__ int count_calls();
            __device__ int *allocate(int value);
            __global__ void child(int *out);
            inline __device__ int count_inline() { static int calls; return ++calls; }
            """,
        "core.cu": """
            #include "core.cuh"
            __device__ int events = 5;
            __constant__ int step = 1;
            __managed__ int tally = 7;
            static __device__ int in_file = 100;
            extern "C" __device__ int count_calls() { static int calls; return ++calls + (in_file += 100); }
            __device__ int *allocate(int value) { return new int(value); }
            __global__ void child(int *out) { *out += step; }

            static __global__ void record() { result = events += step; }
            static __global__ void count() { result = count_calls() + 1e6 * count_inline(); }
            API core_record() { record<<<1, 1>>>(); return finish(); }
            API core_count() { count<<<1, 1>>>(); return finish(); }
            API core_tally() { return tally++; }
            API set_step(int value) { return cudaMemcpyToSymbol(step, &value, sizeof value); }
            API poke_step(int value) {
              static void *address;
              return (!address && cudaGetSymbolAddress(&address, step)) ||
                     cudaMemcpy(address, &value, sizeof value, cudaMemcpyHostToDevice);
            }
            API reset() { return cudaDeviceReset(); }
            """,
        "plugin.cu": """
            #include "core.cuh"
            static __global__ void record() { result = events += 10 * step; }
            static __global__ void count() { result = count_calls() + 1e6 * count_inline(); }
            static __global__ void add() { result = tally += 10; }
            static __global__ void print() {
              int *value = allocate(42);
              printf("allocated %d\\n", *value);
              delete value;
            }
            API plugin_record() { record<<<1, 1>>>(); return finish(); }
            API plugin_count() { count<<<1, 1>>>(); return finish(); }
            API plugin_tally() { tally += 100; add<<<1, 1>>>(); return finish(); }
            API plugin_print() { print<<<1, 1>>>(); return finish(); }
            API plugin_set_step(int value) { return cudaMemcpyToSymbol(step, &value, sizeof value); }
            API plugin_graph() {
              cudaGraph_t graph;
              cudaGraphNode_t node;
              cudaKernelNodeParams given = {(void *)record, 1, 1};
              cudaGraphCreate(&graph, 0);
              return cudaGraphAddKernelNode(&node, graph, NULL, 0, &given);
            }
            """,
        "nested.cu": """
            #include "core.cuh"
            static __global__ void parent() { child<<<1, 1>>>(&events); }
            API nest() { parent<<<1, 1>>>(); return finish(); }
            """,
        "loop.c": """
            #pragma acc routine seq
            int count_calls(void);
            double acc_count(void) {
              int calls;
            #pragma acc serial copyout(calls)
              calls = count_calls();
              return calls;
            }
            """,
        "host.cpp": """
            #include <cuda_runtime.h>
            extern int events;
            extern "C" double host_read() {
              int value;
              return cudaMemcpyFromSymbol(&value, &events, sizeof value) ? -1 : value;
            }
            """,
    },
    """
    nvcc -Xcompiler -fPIC -arch=sm_80 -gencode arch=compute_90,code=sm_90 -dc core.cu plugin.cu nested.cu
    gpuld-c++ -shared core.o -o libcore.so
    link() { "$@" -shared -L. -lcore -Wl,-rpath,'$ORIGIN'; }
    link gpuld-c++ plugin.o -o plugin.so
    link gpuld-c++ nested.o -o nested.so
    link gpuld-cc -acc loop.c -o loop.so
    link gpuld-c++ -cuda host.cpp -o host.so
    """,
)


def run(device, project, core, script):
    return device.python(project, f"core = load({core!r})\n" + "\n".join(map(str.strip, script.splitlines())))


STATE_RULES = {
    "a_constant_is_written_before_and_after_a_plugin_loads": """
        expect(core.set_step(2), 0); expect(core.core_record(), 7)
        plugin = load('plugin.so'); expect(plugin.plugin_record(), 27)
        expect(core.set_step(3), 0); expect(plugin.plugin_record(), 57)
        expect(plugin.plugin_set_step(4), 0); expect((core.core_record(), plugin.plugin_record()), (61, 101))
        expect(load('host.so').host_read(), 101)
        """,
    "a_constant_is_written_through_its_address": """
        expect(core.poke_step(2), 0)
        plugin = load('plugin.so'); expect(plugin.plugin_record(), 25)
        expect(core.poke_step(3), 0); expect((plugin.plugin_record(), core.core_record()), (55, 58))
        """,
    "state_outlives_the_plugin_that_used_it_first": """
        plugin = load('plugin.so'); expect(plugin.plugin_record(), 15); expect(plugin.plugin_set_step(2), 0)
        unload(plugin); expect(core.core_record(), 17)
        expect(load('plugin.so').plugin_record(), 37)
        """,
    "static_variables_have_one_home": """
        expect(core.core_count(), 1000201)
        expect(load('plugin.so').plugin_count(), 2000302)
        expect(load('loop.so').acc_count(), 403)
        expect(core.core_count(), 3000504)
        """,
    "a_managed_variable_is_shared": """
        expect(core.core_tally(), 7); expect(load('plugin.so').plugin_tally(), 118); expect(core.core_tally(), 118)
        """,
    "a_managed_variable_is_first_used_by_a_plugin": """
        plugin = load('plugin.so'); expect(plugin.plugin_tally(), 117); unload(plugin); expect(core.core_tally(), 117)
        """,
    "a_kernel_launches_that_of_another_library": """
        expect(core.set_step(2), 0); expect(load('nested.so').nest(), 0); expect(core.core_record(), 9)
        """,
    "a_reset_starts_every_variable_afresh": """
        plugin = load('plugin.so'); core.set_step(2); expect((plugin.plugin_record(), core.core_tally()), (25, 7))
        expect(core.reset(), 0)
        expect((plugin.plugin_record(), core.core_record(), core.core_tally()), (15, 16, 7))
        """,
}


@pytest.mark.parametrize("rule", STATE_RULES)
def test_state(device, rule):
    run(device, STATE, "libcore.so", STATE_RULES[rule])


def test_printf_and_malloc(device):
    done = run(device, STATE, "libcore.so", "expect(load('plugin.so').plugin_print(), 0)")
    assert done.stdout == "allocated 42\n"


def test_a_graph_cannot_read_a_constant_that_is_written_by_address(device):
    script = "expect(core.poke_step(2), 0); assert load('plugin.so').plugin_graph()"
    assert "`step` cannot be written by address" in run(device, STATE, "libcore.so", script).stderr


SHAPE = """
#include "shapes.cuh"
namespace {
// Each plugin's constants move those that are linked after it.
__constant__ double weights[ID * 7] = {ID};
struct Own : Shape {
  __device__ double area() const override { return weights[0] * 1.000244140625 + offset; }
};
__device__ double triple(double x) { return 3 * x * weights[0]; }
__global__ void create(int slot) { shapes[slot] = new Own, hook = triple; }
__global__ void call(int slot) { result = shapes[slot]->area(); }
}
API make(int slot) { create<<<1, 1>>>(slot); return finish(); }
API area(int slot) { call<<<1, 1>>>(slot); return finish(); }
"""
POINTERS = Project(
    {
        "common.cuh": COMMON,
        "shapes.cuh": """
            #include "common.cuh"
            struct Shape { __device__ virtual double area() const = 0; };
            extern __device__ Shape *shapes[4];
            extern __device__ double (*hook)(double);
            extern __constant__ double offset;
            """,
        "engine.cu": """
            #include "shapes.cuh"
            __device__ Shape *shapes[4];
            __constant__ double offset = 100;
            static __device__ double negate(double x) { return -x + offset; }
            __device__ double (*hook)(double) = negate;
            static __global__ void measure(int slot) { result = shapes[slot]->area(); }
            static __global__ void apply(double x) { result = hook(x); }
            API area(int slot) { measure<<<1, 1>>>(slot); return finish(); }
            API hooked(double x) { apply<<<1, 1>>>(x); return finish(); }
            API set_offset(double value) { return cudaMemcpyToSymbol(offset, &value, sizeof value); }
            API keep() { cudaKernel_t kernel; return cudaGetKernel(&kernel, apply); }
            """,
        "shape.cu": SHAPE,
    },
    """
    gpuld-c++ -gpu=cc80,cc90 -shared engine.cu -o libengine.so
    link() { gpuld-c++ -shared "$@" -L. -lengine -Wl,-rpath,'$ORIGIN'; }
    link -gpu=cc80,cc90 -DID=1 shape.cu -o one.so
    link -gpu=cc80 -DID=2 shape.cu -o two.so
    for id in 3 4; do
      nvcc -Xcompiler -fPIC -arch=sm_80 -gencode arch=compute_90,code=sm_90 -DID=$id -dc shape.cu
      link shape.o -o nvcc$id.so
    done
    """,
)
POINTER_RULES = {
    "an_initialiser_holds_a_function_while_plugins_come_late": """
        expect(core.hooked(1.0), 99)
        one = load('one.so'); expect(one.make(0), 0)
        expect((core.hooked(1.0), core.area(0)), (3, U + 100))
        """,
    "objects_of_an_earlier_plugin_stay_right": """
        one = load('one.so'); one.make(0); expect(core.area(0), U + 100)
        two = load('two.so'); two.make(1); expect(core.set_offset(200.0), 0)
        expect([each.area(slot) for each in (core, one, two) for slot in (0, 1)], [U + 200, 2 * U + 200] * 3)
        """,
    "a_plugin_comes_after_an_earlier_one_has_gone": """
        one, two = load('one.so'), load('two.so'); one.make(0); two.make(1); expect(core.area(0), U + 100)
        unload(one); expect(core.area(1), 2 * U + 100)
        one = load('one.so'); expect(one.make(2), 0)
        expect((core.area(1), core.area(2), one.area(1)), (2 * U + 100, U + 100, 2 * U + 100))
        """,
}


@pytest.mark.parametrize("rule", POINTER_RULES)
def test_pointers(device, rule):
    run(device, POINTERS, "libengine.so", "U = 1.000244140625\n" + POINTER_RULES[rule])


def test_code_that_a_relink_may_change_is_right_or_refused(device):
    script = """
        first = load('nvcc3.so'); first.make(0); expect(core.area(0), 103.000732421875)
        second = load('nvcc4.so'); refused = second.make(1) < 0
        expect(core.area(0), 103.000732421875)
        print('refused' if refused else (core.area(1), second.area(0)))
        """
    done = run(device, POINTERS, "libengine.so", script)
    if "may be called through a pointer" in done.stderr:
        assert done.stdout == "refused\n"
        assert "nvcc4.so" in done.stderr
    else:
        assert done.stdout == "(104.0009765625, 103.000732421875)\n", done.stderr


def test_a_plugin_is_refused_once_a_handle_holds_the_shared_image(device):
    script = "expect(core.keep(), 0); assert load('one.so').make(0) < 0; expect(core.hooked(1.0), 99)"
    assert "one.so uses function pointers" in run(device, POINTERS, "libengine.so", script).stderr
