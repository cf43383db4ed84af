#include "tool/packages.h"

#include "tool/path.h"

enum manager { CONDA, APT, DNF, TOOLSET, PIP, MANAGER_COUNT };

/* Red Hat's releases 8 and 9 have a GCC that is new enough only as a toolset, beside their own. */
#define TOOLSET_RELEASE "14"

static const char *const commands[MANAGER_COUNT] = {
    [CONDA] = "conda install -c conda-forge", [APT] = "sudo apt install", [DNF] = "sudo dnf install",
    [TOOLSET] = "sudo dnf install",           [PIP] = "pip install",
};

/* `#` stands for GCC's release. NVIDIA's parts come from PyPI where there is no conda. */
static const char *const names[][MANAGER_COUNT] = {
    [PACKAGE_SUPPORTED_GCC] = {"gxx=16 gfortran=16 mpc", "g++-12 gfortran-12 gcc-12-plugin-dev", NULL,
                               "gcc-toolset-# gcc-toolset-#-gcc-plugin-devel"},
    [PACKAGE_C] = {"gcc=#", "gcc-#", "gcc", "gcc-toolset-#-gcc"},
    [PACKAGE_CXX] = {"gxx=#", "g++-#", "gcc-c++", "gcc-toolset-#-gcc-c++"},
    [PACKAGE_OLDER_CXX] = {"gxx=#", "g++-#", NULL, "gcc-toolset-#-gcc-c++"},
    [PACKAGE_FORTRAN] = {"gfortran=#", "gfortran-#", "gcc-gfortran", "gcc-toolset-#-gcc-gfortran"},
    [PACKAGE_PLUGIN_HEADERS] = {"gxx=# mpc", "g++-# gcc-#-plugin-dev", "gcc-c++ gcc-plugin-devel",
                                "gcc-toolset-#-gcc-c++ gcc-toolset-#-gcc-plugin-devel"},
    [PACKAGE_BINUTILS] = {"binutils", "binutils", "binutils", "binutils"},
    [PACKAGE_CLANG] = {"clang", "clang", "clang", "clang"},
    [PACKAGE_LIBGOMP] = {"libgomp", "libgomp1", "libgomp", "libgomp"},
    [PACKAGE_LIBDEVICE] = {"cuda-nvvm-tools", [PIP] = "nvidia-nvvm"},
    [PACKAGE_NVCC] = {"cuda-nvcc", [PIP] = "nvidia-cuda-nvcc"},
    [PACKAGE_CUDART] = {"cuda-cudart-dev", [PIP] = "nvidia-cuda-runtime"},
    [PACKAGE_NVJITLINK] = {"libnvjitlink", [PIP] = "nvidia-nvjitlink"},
};

/* conda is also the answer for any other system, since it needs nothing of it. */
static enum manager find_manager(const struct gcc *gcc) {
  const char *environment = getenv("CONDA_PREFIX");
  if ((environment && *environment) || (gcc && gcc->is_conda))
    return CONDA;
  if (path_of_program("apt"))
    return APT;
  if (!path_of_program("dnf"))
    return CONDA;
  return (gcc ? strstr(gcc->path, "gcc-toolset-") != NULL : !path_is_file("/etc/fedora-release")) ? TOOLSET : DNF;
}

const char *package_advice(enum package package, const struct gcc *gcc) {
  enum manager manager = find_manager(gcc);
  if (!names[package][manager])
    manager = names[package][PIP] ? PIP : CONDA;
  const char *release = gcc ? text_format("%d", gcc->release) : manager == TOOLSET ? TOOLSET_RELEASE : NULL;
  struct buffer advice = {0};
  buffer_printf(&advice, "run `%s ", commands[manager]);
  for (const char *at = names[package][manager]; *at; at++) {
    if (*at == '#')
      buffer_add_string(&advice, release ? release : "");
    else if (release || at[1] != '#')
      buffer_add(&advice, at, 1);
  }
  buffer_add_string(&advice, "`");
  return pool_keep(&advice).data;
}
