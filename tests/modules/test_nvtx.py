"""The module nvtx, under a profiler that is built on NVIDIA's own header."""

import pytest

from support import Project

RANGES = Project(
    {
        "profiler.c": r"""
        #define NVTX_NO_IMPL
        #include <nvtx3/nvToolsExt.h>
        #include <stdio.h>
        static int push(const char *label) { return printf("push[%s] ", label), 5; }
        static int push_event(const nvtxEventAttributes_t *event) {
          int is_sound = event->size == sizeof *event && event->colorType == NVTX_COLOR_ARGB &&
                         event->messageType == NVTX_MESSAGE_TYPE_ASCII && event->color >> 24 == 0xff;
          return printf("colour[%s] ", is_sound ? event->message.ascii : "");
        }
        static int pop(void) { return printf("pop "); }
        static nvtxRangeId_t start(const char *label) { return printf("start[%s] ", label), 1UL << 40; }
        static void end(nvtxRangeId_t id) { printf("end[%lx] ", id); }
        static void mark(const char *label) { printf("mark[%s] ", label); }
        int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t exported) {
          const NvtxExportTableCallbacks *callbacks = exported(NVTX_ETID_CALLBACKS);
          NvtxFunctionTable table;
          unsigned size;
          callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
        #define SET(name, function) *table[NVTX_CBID_CORE_##name] = (NvtxFunctionPointer)function
          SET(RangePushA, push), SET(RangePushEx, push_event), SET(RangePop, pop);
          SET(RangeStartA, start), SET(RangeEnd, end), SET(MarkA, mark);
          return 1;
        }
        """,
        "main.f90": """
        use nvtx
        character(12) :: label = 'two words'
        call nvtxStartRange(label)
        call nvtxStartRange('inner', 3)
        call nvtxEndRange
        call nvtxRangeEnd(nvtxRangeStart('span'))
        call nvtxMarkA('here' // achar(0))
        if (nvtxRangePush('') == 5) level = nvtxRangePop()
        end
        """,
        "own/nvtx.f90": "module nvtx\ninteger, parameter :: own = 1\nend module",
        "user.f90": "use nvtx\nprint '(i0)', own\nend",
    },
    """
    gpuld-cc -cuda -shared profiler.c -o profiler.so || true
    gpuld-fortran -i8 main.f90 -lnvhpcwrapnvtx -o ranges
    gpuld-fortran -module own -c own/nvtx.f90
    gpuld-fortran -module own user.f90 -o user
    """,
)


@pytest.mark.devices("emulated")
def test_ranges_reach_the_profiler(device):
    if not (RANGES.folder / "profiler.so").exists():
        pytest.skip("the toolkit has no NVTX")
    printed = device.run(RANGES, "./ranges", NVTX_INJECTION64_PATH="./profiler.so").stdout
    assert printed == "push[two words] colour[inner] pop start[span] end[10000000000] mark[here] push[] pop "


@pytest.mark.devices("emulated")
def test_with_no_profiler_nothing_happens(device):
    done = device.run(RANGES, "./ranges", NVTX_INJECTION64_PATH=None)
    assert done.stdout + done.stderr == ""


@pytest.mark.devices("emulated")
def test_a_programs_own_module_of_that_name_wins(device):
    assert device.run(RANGES, "./user").stdout == "1\n"
