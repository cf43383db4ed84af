# gpuld and all that it needs, with no root and no system compiler:
#
#   conda env create -f environment.yml
#   conda activate gpuld
name: gpuld
channels:
  - conda-forge
dependencies:
  # To compile with gpuld. What is linked against this sysroot runs on any Linux with glibc 2.28 or later.
  - gcc>=12,<17
  - gxx
  - gfortran
  - binutils
  - sysroot_linux-64=2.28
  - clang>=14
  - cuda-nvvm-tools # libdevice
  - mpc # GCC's plugin headers include it
  - python>=3.10
  - numpy
  # To build gpuld itself.
  - cmake
  - ninja
  - lz4-c
  - lz4-c-static
  - xxhash
  - zlib
  - zstd-static
  - pip
  - pip:
      - .
