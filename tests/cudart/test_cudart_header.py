"""The wraps declare cudart's functions and structs themselves, so they are checked against the toolkit's headers."""

import re

import pytest
import test_cudart

from support import ROOT, shell

SOURCES = ROOT / "src"
if not SOURCES.exists():
    pytest.skip("a pack has no sources", allow_module_level=True)
WRAPPED = set(re.findall(r"^WRAPPED\((\w+)\)", (SOURCES / "format/cudart.def").read_text(), re.MULTILINE))
# How the header spells a stub, a shadow, or a struct that holds a stub.
TAKES_ONE = (
    r"const void\s*\*\s*(?:func|symbol|symbolPtr|entryFuncAddr)\b|struct cuda(?:KernelNode|GraphNode|Launch)Params\b"
)
# Removed in CUDA 13. cudart answers it with an error code for a stub that it does not know.
LEFT_OUT = {"cudaLaunchCooperativeKernelMultiDevice"}
# Only CUDA 12 has the first, and only the later releases of CUDA 13 have the others. cudart_copies calls them.
NOT_IN_EVERY_RELEASE = {"cudaGraphAddNode_v2", "cudaFuncGetParamCount", "cudaGraphNodeGetParams"}
PUBLIC = {name for name in WRAPPED if not name.startswith("__")} - NOT_IN_EVERY_RELEASE


@pytest.fixture(scope="module")
def declarations(tmp_path_factory):
    """From each function of cudart to its parameters, with either default stream."""
    folder = tmp_path_factory.mktemp("header")
    (folder / "header.c").write_text("#include <cuda_runtime_api.h>\n")
    text = shell(
        "for flag in -U -D; do gpuld-cc -cuda -E -P ${flag}CUDA_API_PER_THREAD_DEFAULT_STREAM header.c; done", folder
    )
    return dict(re.findall(r"\bcudaError_t\s+(cuda\w+)\s*\(([^;{]*)\)\s*;", text.stdout))


def test_every_call_that_takes_a_kernel_or_a_variable_is_wrapped(declarations):
    takers = {name for name, parameters in declarations.items() if re.search(TAKES_ONE, parameters)}
    assert takers - LEFT_OUT - NOT_IN_EVERY_RELEASE == PUBLIC


def test_every_wrap_is_defined_and_tested_on_a_gpu(tmp_path):
    listing = shell('nm "$(dirname "$(command -v gpuld-cc)")/../lib/gpuld/libgpuld_cudart.a"', tmp_path).stdout
    assert set(re.findall(r" T __wrap_(\w+)", listing)) == WRAPPED
    called = set(re.findall(r"(cuda\w+)\(", test_cudart.KERNELS + test_cudart.VARIABLES))
    assert {re.sub(r"_pt(sz|ds)$", "", name) for name in PUBLIC} <= called


FIELDS = {
    ("launch_config", "cudaLaunchConfig_st"): {"grid": "gridDim", "block": "blockDim", "stream": "stream"},
    ("kernel_node", "cudaKernelNodeParams"): {"kernel": "func", "shared_size": "sharedMemBytes", "extra": "extra"},
    ("any_node", "cudaGraphNodeParams"): {"type": "type", "kernel.kernel": "kernel.func"},
    ("attributes", "cudaFuncAttributes"): {"ptx_version": "ptxVersion"},
}
COPIED_WHOLE = [("kernel_node", "cudaKernelNodeParams"), ("any_node", "cudaGraphNodeParams")]
CONSTANTS = {
    "NODE_KERNEL": "cudaGraphNodeTypeKernel",
    "ATTRIBUTE_SHARED_CARVEOUT": "cudaFuncAttributePreferredSharedMemoryCarveout",
    "HOST_TO_HOST": "cudaMemcpyHostToHost",
    "HOST_TO_DEVICE": "cudaMemcpyHostToDevice",
    "DEVICE_TO_HOST": "cudaMemcpyDeviceToHost",
    "(long)PER_THREAD_STREAM": "(long)cudaStreamPerThread",
}


def test_layouts_and_constants_agree_with_the_header(tmp_path):
    pairs = [
        *CONSTANTS.items(),
        *((f"sizeof(struct {ours})", f"sizeof(struct {theirs})") for ours, theirs in COPIED_WHOLE),
        *(
            (f"offsetof(struct {ours}, {mine})", f"offsetof(struct {theirs}, {other})")
            for (ours, theirs), fields in FIELDS.items()
            for mine, other in fields.items()
        ),
    ]

    def values(side, *headers):
        includes = "".join(f"#include <{header}>\n" for header in (*headers, "stddef.h"))
        numbers = ", ".join(pair[side] for pair in pairs)
        (tmp_path / "values.c").write_text(f"{includes}const long values[] = {{{numbers}}};")
        shell(f"gpuld-cc -cuda -I {SOURCES} -fdata-sections -c values.c", tmp_path)
        shell("objcopy -O binary -j .rodata.values values.o values", tmp_path)
        return dict(zip(pairs, memoryview((tmp_path / "values").read_bytes()).cast("q"), strict=True))

    assert values(0, "shim/cudart_kernels.c", "shim/cudart_variables.c") == values(1, "cuda_runtime_api.h")
