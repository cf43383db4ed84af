"""Real header libraries across shared libraries, and calls from CUDA into OpenACC, by value."""

import pytest

from support import Project

pytestmark = pytest.mark.devices("nvidia")

THRUST = Project(
    {
        "sorter.cu": """
            #include <cub/device/device_reduce.cuh>
            #include <thrust/device_vector.h>
            #include <thrust/sequence.h>
            #include <thrust/sort.h>

            __device__ int rank_of(int x);
            struct ByRank {
              __device__ bool operator()(int a, int b) const { return rank_of(a) < rank_of(b); }
            };

            extern "C" double sort_and_add(int count) {
              thrust::device_vector<int> values(count), total(1);
              thrust::sequence(values.begin(), values.end());
              thrust::sort(values.begin(), values.end(), ByRank());
              size_t size = 0;
              cub::DeviceReduce::Sum(nullptr, size, values.data().get(), total.data().get(), 3);
              thrust::device_vector<char> space(size);
              cub::DeviceReduce::Sum(space.data().get(), size, values.data().get(), total.data().get(), 3);
              return int(total[0]);
            }
            """,
        "rank.cu": "__device__ int rank_of(int x) { return SIGN * x; }",
    },
    """
    nvcc -arch=sm_80 -Xcompiler -fPIC -dc sorter.cu
    gpuld-c++ -gpu=cc80 -DSIGN=1 -shared rank.cu -o librising.so
    gpuld-c++ -gpu=cc80 -DSIGN=-1 -shared rank.cu -o libfalling.so
    gpuld-c++ -shared sorter.o -L. -lrising -Wl,-rpath,'$ORIGIN' -o libup.so
    gpuld-c++ -shared sorter.o -L. -lfalling -Wl,-rpath,'$ORIGIN' -o libdown.so
    """,
)


# In the global scope, the first library's rank_of serves both.
@pytest.mark.parametrize(("mode", "second"), [("RTLD_LOCAL", 29994), ("RTLD_GLOBAL", 3)])
def test_thrust_and_cub_in_two_libraries(device, mode, second):
    script = f"""
        up, down = load('libup.so', ctypes.{mode}), load('libdown.so', ctypes.{mode})
        expect((up.sort_and_add(10000), down.sort_and_add(10000)), (3, {second}))
        """
    device.python(THRUST, script)


MIXED = Project(
    {
        "random.cu": """
            #include <Random123/philox.h>
            extern "C" __host__ __device__ double uniform(unsigned index, unsigned seed) {
              r123::Philox4x32::ctr_type counter = {{index}};
              r123::Philox4x32::key_type key = {{seed}};
              return r123::Philox4x32()(counter, key)[0] / 4294967296.0;
            }
            """,
        "draw.c": """
            #pragma acc routine seq
            double uniform(unsigned index, unsigned seed);
            double agreeing(void) {
              double values[1000], same = 0;
            #pragma acc parallel loop copyout(values)
              for (unsigned i = 0; i < 1000; i++)
                values[i] = uniform(i, 0);
              for (unsigned i = 0; i < 1000; i++)
                same += values[i] == uniform(i, 0);
              return values[0] * 4294967296.0 == 0x6627e8d5 ? same : -1; // Random123's known answer for zeros
            }
            """,
        "draw.f90": """
            function total() bind(c)
              use iso_c_binding
              interface
                real(c_double) function uniform(index, seed) bind(c)
                  import
                  !$acc routine seq
                  integer(c_int), value :: index, seed
                end function
              end interface
              real(c_double) :: total, sum
              sum = 0
              !$acc parallel loop reduction(+:sum)
              do i = 1, 1000
                sum = sum + uniform(i, 7)
              end do
              total = sum
            end function
            """,
        "routine.c": """
            double gain = 2;
            #pragma acc declare copyin(gain)
            #pragma acc routine seq
            double amplify(float x, int times) { return gain * times * __builtin_cbrt(x); }
            void set_gain(double value) {
              gain = value;
            #pragma acc update device(gain)
            }
            """,
        "kernel.cu": """
            extern "C" __device__ double amplify(float x, int times);
            static __device__ double total;
            static __global__ void add() { atomicAdd(&total, amplify(8, threadIdx.x)); }
            extern "C" double run() {
              double value;
              add<<<1, 64>>>();
              return cudaMemcpyFromSymbol(&value, total, sizeof value) ? -1 : value;
            }
            """,
    },
    """
    gpuld-c++ -gpu=cc80 -O2 -shared random.cu -o librandom.so
    gpuld-cc -acc -shared draw.c -L. -lrandom -Wl,-rpath,'$ORIGIN' -o libc_loop.so
    gpuld-fortran -acc -shared draw.f90 -L. -lrandom -Wl,-rpath,'$ORIGIN' -o libfortran_loop.so
    gpuld-cc -acc -shared routine.c -o libroutine.so
    gpuld-cc -gpu=cc80,cc90 -shared kernel.cu -L. -lroutine -Wl,-rpath,'$ORIGIN' -o libkernel.so
    """,
)


def test_openacc_loops_call_random123_in_another_library(device):
    script = """
        expect(load('libc_loop.so').agreeing(), 1000)
        uniform = load('librandom.so').uniform
        expect(load('libfortran_loop.so').total(), sum(uniform(i, 7) for i in range(1, 1001)))
        """
    device.python(MIXED, script)


def test_a_cuda_kernel_calls_an_openacc_routine(device):
    script = """
        kernel = load('libkernel.so')
        expect(round(kernel.run(), 6), 2 * 2 * 2016)
        kernel.set_gain(3.0)
        expect(round(kernel.run(), 6), 5 * 2 * 2016)
        """
    device.python(MIXED, script)


LAUNCH = """
static __device__ int result;
static __global__ void kernel() { result = BODY; }
extern "C" double launch() {
  int value;
  kernel<<<1, 1>>>();
  cudaError_t code = cudaGetLastError();
  code = code ? code : cudaMemcpyFromSymbol(&value, result, sizeof value);
  return code ? -double(code) : value;
}
extern "C" double read_result() {
  int value;
  cudaError_t code = cudaMemcpyFromSymbol(&value, result, sizeof value);
  cudaGetLastError();
  return code;
}
"""
BAD = Project(
    {
        "good.cu": 'extern "C" { __device__ int narrow(int x) { return x; } __device__ int four[4]; }\n' + LAUNCH,
        "undefined.cu": "__device__ int absent(double, int);\n" + LAUNCH,
        "prototype.cu": 'extern "C" __device__ int narrow(long, long);\n' + LAUNCH,
        "size.cu": 'extern "C" __device__ int four[8];\n' + LAUNCH,
    },
    """
    gpuld-c++ -gpu=cc80 -shared '-DBODY=narrow(9)' good.cu -o libgood.so
    link() { gpuld-c++ -gpu=cc80,cc90 -shared "$@" -L. -lgood -Wl,-rpath,'$ORIGIN'; }
    link '-DBODY=absent(1, 2)' undefined.cu -o undefined.so
    link '-DBODY=narrow(1, 2)' prototype.cu -o prototype.so
    link '-DBODY=four[7]' size.cu -o size.so
    nvcc -Xcompiler -fPIC -gencode arch=compute_75,code=sm_75 -DBODY=1 -dc good.cu
    gpuld-c++ -shared good.o -o old.so
    """,
)
COMPLAINTS = {
    "undefined.so": ["`absent(double, int)` is undefined", "searched"],
    "prototype.so": ["`narrow` has mismatched prototypes", "libgood.so"],
    "size.so": ["`four` has conflicting sizes", "32 bytes", "16 bytes", "libgood.so"],
    "old.so": ["no code for this GPU", "machine code for sm_75"],
}


@pytest.mark.parametrize("name", COMPLAINTS)
def test_a_failure_comes_back_as_a_code_and_the_process_goes_on(device, name):
    script = f"""
        bad = load({name!r})
        assert bad.launch() < 0
        assert bad.read_result() > 0
        expect(load('libgood.so').launch(), 9)
        """
    message = device.python(BAD, script).stderr
    assert message.startswith("gpuld: ")
    for part in [name, *COMPLAINTS[name]]:
        assert part in message
