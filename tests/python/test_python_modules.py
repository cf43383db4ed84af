"""Device code that is made at run time links with libraries, both ways."""

import shutil
import textwrap
from pathlib import Path

import pytest

from support import PREFIX, Project, library

gpu = pytest.mark.devices("fake", "nvidia")

MODEL = library(
    "model.f90",
    """
    module model
      use iso_c_binding
      real(c_double) :: rate = 1
      !$acc declare create(rate)
    contains
      real(c_double) function scaled(x) bind(c)
        !$acc routine seq
        real(c_double), value :: x
        scaled = rate * x
      end function

      subroutine set_rate(value) bind(c)
        real(c_double), value :: value
        rate = value
        !$acc update device(rate)
      end subroutine

      subroutine reverse(a, n)
        !$acc routine seq
        integer :: n
        real(8) :: a(n), work(n)
        if (n > 100) error stop 'too many levels'
        work = a(n:1:-1)
        a = rate * work
      end subroutine

      subroutine clear(a)
        !$acc routine vector
        real(8) :: a(64)
        !$acc loop vector
        do i = 1, 64
          a(i) = 0
        end do
      end subroutine
    end module
    """,
)

USERS = Project(
    {
        "named.c": """
            #pragma acc routine seq
            double shape(double x);

            double total(int n) {
              double sum = 0;
              #pragma acc parallel loop reduction(+:sum)
              for (int i = 0; i < n; i++) sum += shape(i);
              return sum;
            }

            double on_host(void) { return shape(1); }
            """,
        "pointed.c": """
            #include <stdint.h>

            double total(uintptr_t function, int n) {
              double sum = 0;
              #pragma acc parallel loop reduction(+:sum)
              for (int i = 0; i < n; i++) sum += ((double (*)(double))function)(i);
              return sum;
            }
            """,
        "filled.c": """
            #pragma acc routine seq
            void fill(double *place, int i);

            void fill_all(double *a, int n) {
              #pragma acc parallel loop copyout(a[:n])
              for (int i = 0; i < n; i++) fill(a + i, i);
            }
            """,
        "target.c": """
            #pragma omp declare target
            double offset = 3;
            double shifted(double x) { return x + offset; }
            #pragma omp end declare target
            """,
        "core.cu": """
            __constant__ double gain = 2;
            extern __device__ double bias;
            __device__ double amplified(double x) { return gain * x; }
            __global__ void read_bias(double *a) { a[0] = bias; }
            """,
        "plain.cu": """
            struct Pair { float a; double b; };
            extern "C" __global__ void fill(double *a, int n, float x, Pair pair) {
              if (threadIdx.x < n) a[threadIdx.x] = x + pair.b;
            }
            """,
    },
    """
    gpuld-cc -acc -O2 -shared -fPIC named.c -o libnamed.so
    gpuld-cc -acc -O2 -shared -fPIC pointed.c -o libpointed.so
    gpuld-cc -acc -O2 -shared -fPIC filled.c -o libfilled.so
    gpuld-cc -mp=gpu -O2 -shared -fPIC target.c -o libtarget.so
    gpuld-c++ -shared -fPIC core.cu -o libcore.so
    nvcc -rdc=true -arch=sm_80 -ptx plain.cu
    for sm in 80 90 100 120; do nvcc -rdc=true -arch=sm_$sm -cubin plain.cu -o plain$sm.cubin; done
    nvcc -cubin plain.cu -o linked.cubin
    """,
)

PRELUDE = '''
import ctypes, gpuld, numpy as np
from pathlib import Path

def gives(got, wanted):
    """The fake driver runs no kernel."""
    if RUNS:
        np.testing.assert_allclose(np.asarray(got.tolist() if hasattr(got, "tolist") else got), wanted)

def doubles(library):
    library.total.restype = ctypes.c_double
    return library

APPLY = """
extern "C" __device__ double scaled(double x);
extern "C" __global__ void apply(double *a, int n) {
  if (threadIdx.x < n) a[threadIdx.x] = scaled(a[threadIdx.x]);
}"""
SHAPE = 'extern "C" __device__ double shape(double x) { return %s; }'
'''


def run(device, project, script, **variables):
    prelude = f"RUNS = {device.name == 'nvidia'}\n{PRELUDE}"
    return device.python(project, prelude + textwrap.dedent(script), **variables)


@gpu
def test_a_kernel_calls_a_fortran_routine_and_shares_its_variable(device):
    script = """
        model = gpuld.load("./libmodel.so")
        apply = gpuld.kernel(gpuld.load_device_code(APPLY, libraries=[model]), "apply")
        a = np.ones(4)
        for rate in 2, 5:
            model.set_rate(np.float64(rate))
            apply((1,), (32,), (a, 4))
        gives(a, 10)

        source = 'extern __device__ double __model_MOD_rate; __global__ void set() { __model_MOD_rate = 7; }'
        setter = gpuld.load_device_code(source, libraries=[model])
        expect(gpuld.read_variable(setter, "model::rate", "f8"), 5)
        gpuld.kernel(setter, "set")(1, 1)
        gives(gpuld.read_variable(model, "model::rate", "f8"), 7)
        """
    run(device, MODEL, script)


@gpu
def test_a_kernel_calls_a_subroutine_that_has_an_automatic_array_and_may_stop(device):
    script = '''
        model = gpuld.load("./libmodel.so")
        with gpuld.load_device_code("""
            extern "C" __device__ void __model_MOD_clear(double *a);
            __global__ void k(double *a) { __model_MOD_clear(a); }""", libraries=[model]) as module:
            with raises(gpuld.Error, "CUDA code can call only `seq`"):
                gpuld.kernel(module, "k")
        k = gpuld.kernel(gpuld.load_device_code("""
            extern "C" __device__ void __model_MOD_reverse(double *a, int *n);
            __global__ void k(double *a, int n) {
              __model_MOD_reverse(a + n * (blockIdx.x * blockDim.x + threadIdx.x), &n);
            }""", libraries=[model]), "k")
        a = np.arange(512 * 100.0).reshape(512, 100)
        wanted = a[:, ::-1].copy()
        k(4, 128, (a, 100))
        gives(a, wanted)
        if RUNS:
            with raises(gpuld.Error, "ERROR STOP too many levels"):
                k(1, 32, (a, 101))
        '''
    run(device, MODEL, script)


@gpu
def test_a_kernel_calls_cuda_and_openmp_and_a_library_reads_its_variable(device):
    script = '''
        target = gpuld.load("./libtarget.so", ctypes.RTLD_GLOBAL)
        variables = gpuld.load_device_code("__device__ double bias = 0.5;", mode=ctypes.RTLD_GLOBAL)
        core = gpuld.load("./libcore.so")
        module = gpuld.load_device_code("""
            extern "C" __device__ double shifted(double x);
            __device__ double amplified(double x);
            template <class T> __global__ void both(T *a) { a[0] = shifted(amplified(a[0])); }
            template __global__ void both(double *);
            template __global__ void both(float *);
            """, libraries=[core])
        both, a = gpuld.kernel(module, "both<double>"), np.ones(1)
        gpuld.write_variable(core, "gain", np.float64(10))
        both(1, 1, (a,))
        gives(a, 13)
        gpuld.write_variable(variables, "bias", np.float64(6))
        expect(gpuld.read_variable(core, "bias", "f8"), 6)
        gpuld.kernel(core, "read_bias")(1, 1, (a,))
        gives(a, 6)
        with raises(gpuld.Error, "`gain` has 8 bytes, and not 4"):
            gpuld.write_variable(core, "gain", np.float32(1))
        '''
    run(device, USERS, script)


@gpu
def test_a_loop_calls_a_module_by_name(device):
    script = """
        for body, total in ("x * x", 14), ("-x", -6):
            with gpuld.load_device_code(SHAPE % body, mode=ctypes.RTLD_GLOBAL), gpuld.load("./libnamed.so") as named:
                gives(doubles(named).total(4), total)
                with raises(gpuld.Error, "`shape` was called on the host"):
                    named.on_host()
                with raises(gpuld.Error, "`shape` is in the global scope already"):
                    gpuld.load_device_code(SHAPE % 0, mode=ctypes.RTLD_GLOBAL)
            assert not is_loaded("memfd:gpuld")
        """
    run(device, USERS, script)


@gpu
def test_a_loop_calls_a_module_by_pointer(device):
    script = """
        pointed = doubles(gpuld.load("./libpointed.so"))
        first = gpuld.function_pointer(gpuld.load_device_code(SHAPE % "x * x"), "shape")
        gives(pointed.total(first, 4), 14)
        for factor in 2.1, 3.7:
            with gpuld.load_device_code(SHAPE % f"{factor} * x") as later:
                gives(pointed.total(gpuld.function_pointer(later, "shape"), 4), 6 * factor)
        gives(pointed.total(first, 4), 14)
        """
    run(device, USERS, script)


@gpu
def test_a_pointer_keeps_what_its_function_calls_before_any_kernel_calls_through_it(device):
    script = """
        import os, tempfile
        cache = tempfile.TemporaryDirectory()
        os.environ["GPULD_CACHE_DIR"] = cache.name
        module = gpuld.load_device_code('''
            extern "C" __device__ double shifted(double);
            struct Big { double a[3]; };
            __device__ __noinline__ void for_nothing() { printf("-"); }
            __device__ __noinline__ Big for_big(Big big, int i) { big.a[i] = 0; return big; }
            static __device__ void nothing() { for_nothing(); }
            struct Base { __device__ virtual Big make(Big big, char i) { return for_big(big, i); } };
            __device__ double doubled(double x) { return 2 * shifted(x); }
            __global__ void hand_out(void (**f)(), Base **base) { *f = nothing; *base = new Base; }
            ''', libraries=[gpuld.load("./libtarget.so")])
        pointer = gpuld.function_pointer(module, "doubled")
        [image] = [code for file in Path(cache.name).glob("*.image") if b"gpuld_pointer" in (code := file.read_bytes())]
        assert b".text.shifted" in image
        gives(doubles(gpuld.load("./libpointed.so")).total(pointer, 4), 36)
        for callee in b"_Z11for_nothingv", b"_Z7for_big3Bigi":
            assert b".text." + callee in image, callee
        """
    run(device, USERS, script)


@gpu
def test_a_kernel_calls_a_library_by_pointer(device):
    script = """
        model = gpuld.load("./libmodel.so")
        model.set_rate(np.float64(4))
        module = gpuld.load_device_code("__global__ void call(double (*f)(double), double *a) { *a = f(*a); }")
        a = np.ones(1)
        gpuld.kernel(module, "call")(1, 1, (gpuld.function_pointer(model, "scaled"), a))
        gives(a, 4)
        with raises(gpuld.Error, "make it `routine seq`"):
            gpuld.function_pointer(model, "model::clear")
        """
    run(device, MODEL, script)


@gpu
def test_ptx_and_cubins_load(device):
    script = """
        sm = gpuld.current_device().sm // 10 * 10
        pair = np.array((1, 2), np.dtype("f4, f8", align=True))
        ptx = Path("plain.ptx").read_bytes()
        for code in Path("plain.ptx"), b"\\xef\\xbb\\xbf" + ptx.replace(b"\\n", b"\\r\\n"), Path(f"plain{sm}.cubin"):
            a = np.zeros(3)
            gpuld.kernel(gpuld.load_device_code(code), "fill")((1,), (32,), (a, 2, 0.5, pair))
            gives(a, [2.5, 2.5, 0])
        with raises(gpuld.Error, "-rdc=true"):
            gpuld.load_device_code(Path("linked.cubin"))
        with raises(gpuld.Error, "has no code for this GPU"):
            gpuld.kernel(gpuld.load_device_code(Path(f"plain{100 if sm < 100 else 80}.cubin")), "fill")
        with raises(gpuld.Error, "UTF-8"):
            gpuld.load_device_code(APPLY.encode("utf-16"))
        for damaged in ptx[:-20], Path("plain80.cubin").read_bytes()[:500]:
            with raises(gpuld.Error, "module.cu") as caught:
                gpuld.load_device_code(damaged)
            expect(caught.error.kind, "malformed")
        """
    run(device, USERS, script)


@gpu
def test_bad_code_raises_and_the_process_goes_on(device):
    script = """
        model = gpuld.load("./libmodel.so")
        with raises(gpuld.Error, 'mine.cu(2): error: identifier "y" is undefined') as caught:
            gpuld.load_device_code("\\n" + SHAPE % "y", name="mine.cu")
        expect(caught.error.kind, "compile")
        with raises(gpuld.Error, "--no-such-flag"):
            gpuld.load_device_code(APPLY, "--no-such-flag")
        with raises(gpuld.Error, "device function `scaled` is undefined") as caught:
            gpuld.kernel(gpuld.load_device_code(APPLY), "apply")
        assert "libmodel.so defines it" in str(caught.error) and "`libraries`" in str(caught.error), caught.error
        mismatched = gpuld.load_device_code(APPLY.replace("double x", "float x"), libraries=[model])
        with mismatched, raises(gpuld.Error, "`scaled` has mismatched prototypes") as caught:
            gpuld.kernel(mismatched, "apply")
        assert "in module.cu (module" in str(caught.error) and "model.f90 in ./libmodel.so" in str(caught.error)

        module = gpuld.load_device_code("\\ufeff" + APPLY, libraries=[model])
        with raises(gpuld.Error, "it has     `apply`"):
            gpuld.kernel(module, "aply")
        apply, a = gpuld.kernel(module, "apply"), np.ones(4)
        model.set_rate(np.float64(3))
        model.close()
        apply(1, 4, (a, 4))
        gives(a, 3)
        module.close()
        assert not is_loaded("libmodel.so")
        with raises(ValueError, "has been closed"):
            apply(1, 4, (a, 4))
        """
    run(device, MODEL, script)


@gpu
def test_arguments_are_converted_or_refused(device):
    script = '''
        module = gpuld.load_device_code("""
            struct __align__(16) Pair { double a, b; };
            __global__ void k(double *a, bool b, short s, unsigned u, long l, float f, double d, Pair z, int *none) {
              double all[] = {double(b), double(s), double(u), double(l), f, d, z.b, double(!none)};
              for (int i = 0; i < 8; i++) a[i] = all[i];
            }""")
        k, a = gpuld.kernel(module, "k"), np.zeros(8)
        good = [a, np.True_, -2, 2**32 - 1, np.int32(-4), 0.5, 6, 1 + 7j, None]
        k((1,), (1,), good)
        gives(a, [1, -2, 2**32 - 1, -4, 0.5, 6, 7, 1])

        def refused(index, value, kind, text):
            with raises(kind, text):
                k((1,), (1,), [*good[:index], value, *good[index + 1:]])

        refused(2, 1.5, TypeError, "argument 3 of `k` is of type float, and the kernel takes an integer of 2 bytes")
        refused(2, 2**16, OverflowError, "argument 3 of `k` is 65536")
        refused(2, -2**15 - 1, OverflowError, "argument 3 of `k` is -32769")
        refused(4, 2**64, OverflowError, "argument 5")
        refused(5, 1e39, OverflowError, "argument 6")
        refused(5, a, TypeError, "argument 6")
        refused(7, np.zeros(3), TypeError, "of 24 bytes")
        refused(0, "text", TypeError, "a pointer")
        refused(0, np.zeros(16)[::2], ValueError, "not contiguous")
        with raises(TypeError, "takes 9 arguments, and was given 1"):
            k(1, 1, (a,))
        for grid, block in ((0,), (1,)), ((1,), (2048,)), ((1, 65536), (1,)):
            with raises(gpuld.Error, "cannot run on a grid"):
                k(grid, block, good)
        for grid in (), (1, 1, 1, 1), (-1,), (1.5,):
            with raises(ValueError, "one to three integers"):
                k(grid, (1,), good)
        expect(gpuld.present_table(), [])
        '''
    run(device, MODEL, script)


@gpu
def test_a_failed_assert_raises_with_its_text_and_line(device):
    script = '''
        module = gpuld.load_device_code("""
            extern "C" __device__ double shape(double x) { assert(x < 2); return x; }
            __global__ void screen(double *a) { a[0] = shape(threadIdx.x); }""", name="depths.cu")
        pointer = gpuld.function_pointer(module, "shape")
        gives(doubles(gpuld.load("./libpointed.so")).total(pointer, 2), 1)
        screen = gpuld.kernel(module, "screen")
        if not RUNS:
            assert address(Driver().fake_cuda_report)
            sys.exit()
        with raises(gpuld.Error, "depths.cu:2: double shape(double): Assertion `x < 2' failed") as caught:
            screen(300, 256, (np.zeros(1),))
        expect(caught.error.kind, "device-fault")
        '''
    run(device, USERS, script)


def test_a_launch_reaches_the_driver_and_a_second_process_links_nothing(fake):
    script = """
        apply = gpuld.kernel(gpuld.load_device_code(APPLY, libraries=[gpuld.load("./libmodel.so")]), "apply")
        a = np.ones(4)
        with gpuld.data(copy=a):
            before = gpuld.counters()
            apply((2, 3), [4, 5, np.int64(6)], (a, 4))
            apply(7, 8, (gpuld.device_array(a), 4))
            expect(gpuld.counters() - before, gpuld.Counters(2, 0, 0))
        expect([each.grid + each.block for each in Driver().launches()], [[2, 3, 1, 4, 5, 6], [7, 1, 1, 8, 1, 1]])
        print(Driver().compiles())
        """
    assert [run(fake, MODEL, script).stdout for _ in range(2)] == ["1\n", "0\n"]


def test_the_driver_gets_each_argument_as_its_parameter_holds_it(fake):
    script = """
        import struct
        source = "__global__ void k(char c, unsigned long u, short s, float f, double d, float2 z, int *p) {}"
        k, forms, seen = gpuld.kernel(gpuld.load_device_code(source), "k"), "b Q h f d 2f P".split(), []

        @ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_void_p))
        def note(places):
            for form, place in zip(forms, places):
                seen.extend(struct.unpack(form, ctypes.string_at(place, struct.calcsize(form))))

        ctypes.c_void_p.in_dll(Driver(), "fake_cuda_on_launch").value = ctypes.cast(note, ctypes.c_void_p).value
        for _ in range(2):
            k(1, 1, (255, 2**64 - 1, -1, 0.5, 3, 1 + 2j, None))
            k(1, 1, [np.True_, np.uint64(2**63), np.int8(-3), np.float64(-1), np.float32(2), 4j, ctypes.c_void_p(8)])
        expect(seen, [-1, 2**64 - 1, -1, 0.5, 3, 1, 2, 0, 1, 2**63, -3, -1, 2, 0, 4, 8] * 2)
        """
    run(fake, MODEL, script)


def test_a_header_that_changes_is_read_again(fake, tmp_path):
    script = f"""
        for value in 1, 2:
            Path("{tmp_path}/value.h").write_text(f"#define VALUE {{value}}")
            source = '#include "value.h"\\n#include <cuda_fp16.h>\\n'
            source += "__device__ int v = VALUE; __global__ void k() {{ v++; }}"
            expect(gpuld.read_variable(gpuld.load_device_code(source, "-I{tmp_path}"), "v", "i4"), value)
        """
    run(fake, MODEL, script)


@pytest.mark.devices("emulated", "host")
def test_other_devices_refuse_by_name(device):
    script = f"""
        with raises(gpuld.Error, "module.cu is CUDA code, which the {device.name} device cannot run"):
            gpuld.load_device_code(APPLY)
        """
    run(device, MODEL, script)


@pytest.mark.devices("nvidia")
@pytest.mark.parametrize(
    "setting",
    [
        "cupy = need('cupy'); stream = cupy.cuda.Stream(non_blocking=True); current = stream; ones = cupy.ones",
        "torch = need('torch'); stream = torch.cuda.Stream(); current = torch.cuda.stream(stream)\n"
        "ones = lambda n: torch.ones(n, dtype=torch.float64, device='cuda')",
    ],
    ids=["cupy", "torch"],
)
def test_a_launch_goes_into_the_arrays_current_stream(device, setting):
    script = '''
        add = gpuld.kernel(gpuld.load_device_code("""
            __global__ void add(double *a, const double *b) {
              extern __shared__ double shared[];
              for (long start = clock64(); clock64() - start < 50000000;) {}
              shared[10000 + threadIdx.x] = b[threadIdx.x];
              a[threadIdx.x] += shared[10000 + threadIdx.x];
            }"""), "add")
        with current:
            a, b = ones(4), ones(4)
            add((1,), (4,), (a, b), shared_mem=96 << 10)
            a *= 10
            add((1,), (4,), (a, np.full(4, 3.0)), shared_mem=96 << 10)
            a *= 2
            add((1,), (4,), (a, b), shared_mem=96 << 10, stream=stream)
            gives(a, 47)
            with raises(ValueError, "not contiguous"):
                add((1,), (2,), (a[::2], b))
        '''
    run(device, MODEL, setting + "\n" + textwrap.dedent(script))


def run_with_numba(device, script):
    start = f"MODEL = '{MODEL.folder}/libmodel.so'; cuda = need('numba_cuda') and need('numba.cuda')"
    nvcc = shutil.which("nvcc")  # Numba needs the libnvvm beside it
    run(device, USERS, start + textwrap.dedent(script), CUDA_HOME=nvcc and Path(nvcc).resolve().parents[1])


@gpu
def test_numba_goes_both_ways(device):
    script = """
        scaled = cuda.declare_device("scaled", "float64(float64)", abi="c")

        def apply(a, shift):
            i, j = cuda.grid(2)
            a[i, j] = scaled(a[i, j]) + shift.imag + i

        model = gpuld.load(MODEL)
        kernel = gpuld.kernel(gpuld.load_numba(apply, "void(float64[:, :], complex64)", libraries=[model]), "apply")
        a = np.ones((2, 3), order="F")
        model.set_rate(np.float64(4))
        kernel((1,), (2, 3), (a, 2j))
        gives(a, [[6] * 3, [7] * 3])
        with raises(TypeError, "argument 1 of `apply` holds float32"):
            kernel((1,), (2, 3), (a.astype("f4"), 2j))

        def shape(x):
            return x * x + 0.25

        module = gpuld.load_numba(shape, "float64(float64)", device=True, mode=ctypes.RTLD_GLOBAL)
        gives(doubles(gpuld.load("./libnamed.so")).total(4), 15)
        gives(doubles(gpuld.load("./libpointed.so")).total(gpuld.function_pointer(module, "shape"), 4), 15)

        ffi, pointer = need("cffi").FFI(), cuda.types.CPointer
        arguments = pointer(cuda.types.float64), pointer(cuda.types.int32)
        reverse = cuda.declare_device("__model_MOD_reverse", cuda.types.void(*arguments), abi="c")

        def turn(a, n):
            reverse(ffi.from_buffer(a), ffi.from_buffer(n))

        kernel = gpuld.kernel(gpuld.load_numba(turn, "void(float64[::1], int32[::1])", libraries=[model]), "turn")
        kernel(1, 1, (a := np.arange(3.0), np.array([3], "i4")))
        gives(a, [8, 4, 0])

        def fill(place, i):
            place[0] = 2 * i

        signature = cuda.types.void(pointer(cuda.types.float64), cuda.types.int32)
        gpuld.load_numba(fill, signature, device=True, mode=ctypes.RTLD_GLOBAL)
        gpuld.load("./libfilled.so").fill_all(a, 3)
        gives(a, [0, 2, 4])

        scaled = cuda.declare_device("scaled", "float64(float64)")
        with raises(gpuld.Error, 'needs abi="c"'):
            gpuld.kernel(gpuld.load_numba(apply, "void(float64[:, :], complex64)", libraries=[model]), "apply")
        with raises(ValueError, "use `lineinfo`"):
            gpuld.load_numba(cuda.jit(debug=True, opt=False)(turn), "void(float64[::1], int32[::1])")
        """
    run_with_numba(device, script)


@pytest.mark.devices("nvidia")
def test_a_numba_kernel_takes_strided_gpu_arrays(device):
    script = """
        @cuda.jit(device=True)
        def twice(x):
            return 2 * x

        @cuda.jit
        def count(a):
            a[cuda.grid(1)] = twice(cuda.grid(1))

        kernel = gpuld.kernel(gpuld.load_numba(count, "void(float64[:])"), "count")
        a, b = need("cupy").ones((3, 2)), cuda.to_device(np.ones((3, 2)))
        kernel(1, 3, (a[::-1, 1],))
        kernel(1, 3, (b[:, 1],))
        gives(a, [[1, 4], [1, 2], [1, 0]])
        gives(b.copy_to_host(), [[1, 0], [1, 2], [1, 4]])
        """
    run_with_numba(device, script)


HOST = Project(
    {
        "host.c": r"""
            #include <dlfcn.h>
            #include <gpuld.h>
            #include <stdio.h>
            #include <string.h>

            #define TRY(call) if ((error = (call))) return puts(gpuld_error_message(error))

            int main(void) {
              const char *source = "__device__ double sum = 1; __global__ void add(char a, double b) { sum += a + b; }";
              struct { char a; double b; } arguments = {2, 0.5};
              void *library;
              gpuld_kernel *add;
              gpuld_error *error;
              size_t count;
              double sum;
              TRY(gpuld_module_load(&(gpuld_module){.code = source, .size = strlen(source)}, &library));
              TRY(gpuld_kernel_find(library, "add", &add));
              const gpuld_parameter *last = gpuld_kernel_parameters(add, &count) + 1;
              TRY(gpuld_kernel_launch(add, &(gpuld_launch){{1, 1, 1}, {1, 1, 1}, .gpu = -1}, &arguments));
              TRY(gpuld_variable_read(library, "sum", &sum, sizeof sum));
              printf("%zu %zu %d %g", count, last->offset, last->kind == GPULD_FLOAT, sum);
              return dlclose(library);
            }
            """
    },
    "prefix=$(dirname $(command -v gpuld))/..; gcc -I$prefix/include host.c -L$prefix/lib -lgpuld -o host",
)


@gpu
def test_the_c_api(device):
    printed = device.run(HOST, "sh", "-c", f'LD_LIBRARY_PATH="{PREFIX}/lib:$LD_LIBRARY_PATH" ./host').stdout
    assert printed == f"2 8 1 {3.5 if device.name == 'nvidia' else 1}"
