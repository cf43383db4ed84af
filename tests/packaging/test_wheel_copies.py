"""Two copies of the runtime in one process, as when auditwheel bundles it under a new name in each of two wheels."""

import pytest

from support import PREFIX, shell
from support.examples import TOOLS
from support.vectors import VECTORS

pytestmark = pytest.mark.devices("emulated")


@pytest.fixture(scope="module")
def bundled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundled")
    commands = f"""
        {TOOLS}
        for name in a b; do
          patchelf --set-soname libgpuld-$name.so.0 --output libgpuld-$name.so.0 '{PREFIX}/lib/libgpuld.so.0'
          patchelf --replace-needed libgpuld.so.0 libgpuld-$name.so.0 --output $name.so '{VECTORS.folder}/libvectors.so'
          patchelf --set-rpath '$ORIGIN' $name.so
        done
        """
    shell(commands, folder)
    return folder


@pytest.mark.parametrize("order", ["import gpuld; a, b = both()", "a, b = both(); import gpuld"])
def test_copies_act_as_one(device, bundled, order):
    script = f"""
        import numpy as np
        both = lambda: (ctypes.CDLL("{bundled}/a.so"), ctypes.CDLL("{bundled}/b.so"))
        {order}
        values = np.ones(4)
        a.enter(gpuld.pointer(values), 4)
        b.scale(gpuld.pointer(values), 4)
        gpuld.update_host(values)
        expect((values.sum(), is_loaded("libgpuld-a.so.0"), is_loaded("libgpuld-b.so.0")), (8, True, True))
        with raises(gpuld.Error, "not present"):
            gpuld.load("{bundled}/b.so").scale(np.ones(4), 4)
        """
    assert device.python(VECTORS, script).stderr == ""


def test_a_copy_that_is_kept_apart_says_so(device, bundled):
    script = f"""
        a, b = ctypes.CDLL("{bundled}/a.so"), ctypes.CDLL("{bundled}/b.so", os.RTLD_DEEPBIND)
        values = (ctypes.c_double * 4)()
        a.enter(values, 4)
        b.scale(values, 4)
        """
    warning, error = device.refused(VECTORS, script).splitlines()[:2]
    assert "two copies of the runtime" in warning
    assert warning.endswith(f"{bundled}/libgpuld-a.so.0 and {bundled}/libgpuld-b.so.0")
    assert "is not present" in error
