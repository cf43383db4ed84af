"""A PyTorch extension whose kernel calls a device function in another library. It needs a GPU.

gpuld-c++ -shared -fPIC activation.cu -o libactivation.so
CXX=gpuld-c++ python run_leaky.py
"""

from pathlib import Path

import gpuld
import numpy as np
import torch  # type: ignore[import-not-found]
from torch.utils import cpp_extension  # type: ignore[import-not-found]

here = Path.cwd()
cpp_extension.load(
    "activations",
    [str(Path(__file__).with_name("operators.cu"))],
    extra_cuda_cflags=["-rdc=true"],
    extra_ldflags=[f"-L{here}", "-lactivation", f"-Wl,-rpath,{here}"],
    is_python_module=False,
)

values = torch.linspace(-1, 1, 1000, device="cuda")
torch.testing.assert_close(torch.ops.activations.leaky(values), torch.nn.functional.leaky_relu(values, 0.1))
gpuld.write_variable(gpuld.load("./libactivation.so"), "slope", np.float32(0.5))
torch.testing.assert_close(torch.ops.activations.leaky(values), torch.nn.functional.leaky_relu(values, 0.5))
print("The results agree.")
