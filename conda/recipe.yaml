# rattler-build build --recipe conda -c conda-forge
context:
  version: 0.2.0

package:
  name: gpuld
  version: ${{ version }}

source:
  path: ..

build:
  script: python -m pip install --no-deps --no-build-isolation .
  python:
    version_independent: true
    entry_points:
      - gpuld = gpuld_commands:main
      - gpuld-cc = gpuld_commands:main
      - gpuld-c++ = gpuld_commands:main
      - gpuld-fortran = gpuld_commands:main

requirements:
  # The compilers are here because the plugin, the modules and the device library are made for the ones that the package
  # will usually run.
  host:
    - gcc >=12,<17
    - gxx
    - gfortran
    - binutils
    - sysroot_linux-64 2.28.*
    - clang >=14
    - mpc
    - python >=3.10
    - pip
    - scikit-build-core >=0.11
    - cmake
    - ninja
    - lz4-c
    - lz4-c-static
    - xxhash
    - zlib
    - zstd-static
  run:
    - __glibc >=2.28
    # Not pinned, since cuda-nvcc needs an older one. The drivers then rebuild the plugin.
    - gcc >=12,<17
    - gxx
    - gfortran
    - binutils
    - sysroot_linux-64 2.28.*
    - ${{ pin_compatible("clang", upper_bound="x") }}
    - cuda-nvvm-tools
    - mpc
    - python >=3.10
    - numpy >=1.23
  # These are linked statically.
  ignore_run_exports:
    from_package: [lz4-c, xxhash, zlib, zstd-static]

tests:
  - files:
      source: [examples/heat]
    script:
      - gpuld-fortran -acc -O2 -shared examples/heat/heat.f90 -o libheat.so
      - GPULD_DEVICE=emulated python examples/heat/heat.py ./libheat.so
      - echo "int main(void) {}" | cc -x c - -Wl,--no-as-needed,./libheat.so

about:
  summary: "ld.so for the GPU: OpenACC, OpenMP target and CUDA code in ordinary shared libraries"
  license: Apache-2.0
  license_file: [LICENSE, NOTICE]
