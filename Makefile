# Shortcuts for Debian and its relatives. Each installs what it lacks; none needs a GPU or a CUDA toolkit to build.
#
#   make             build into BUILD, which is laid out like an install prefix
#   make demo        run a Fortran heat solver from Python
#   make test        unit tests, plain and sanitized, then the behavioural tests     PYTEST_ARGS='-k declare'
#   make lint        clang-format, clang-tidy, ruff and mypy
#   make check-gcc   install with conda, and run language tests with its GCC         GCC=14
#   make fuzz        search for inputs that break the readers, all at once           FUZZ_SECONDS=600
#   make abi         add new symbols, fields and constants to tests/abi.txt
#   make bench       time gpuld against CUDA and stock GCC on this machine's GPU     BENCH_ARGS='--rows triad,dot'
#   make gpu-tests   pack the GPU tests and the benchmark into GPU_FOLDER, for a machine with only a driver and Python
#   make gpu-bench   pack the benchmark alone

BUILD ?= build
GPU_FOLDER ?= $(BUILD)/gpu
WERROR ?= ON
FUZZ_SECONDS ?= 600
GCC ?= newest

build := $(abspath $(BUILD))
# For the shell to expand, since the line before may have installed the compiler.
gcc_release = $$($(CC) -dumpversion | cut -d. -f1)
venv := $(build)/venv
configure := cmake -S . --log-level=WARNING -DGPULD_TESTS=ON -DGPULD_WERROR=$(WERROR)

export CMAKE_GENERATOR ?= Ninja
# Last, so that an installed toolkit wins.
export PATH := $(PATH):$(build)/cuda/bin

.PHONY: all packages stock-gcc tools sanitized demo test lint check-gcc fuzz abi bench gpu-bench gpu-tests clean
.NOTPARALLEL:

all: tools
	$(configure) -B $(build)
	cmake --build $(build)

packages:
	@scripts/install-packages gcc g++ clang cmake ninja-build python3-venv xz-utils \
	  libcmocka-dev libzstd-dev liblz4-dev libxxhash-dev librandom123-dev zlib1g-dev libeigen3-dev libomp5 python3-dev git pkg-config openmpi-bin libopenmpi-dev
	@scripts/install-packages gfortran gfortran-$(gcc_release) g++-$(gcc_release) gcc-$(gcc_release)-plugin-dev

# Only for the libraries of stock GCC that the doctor's tests examine, and that the benchmark compares with.
stock-gcc: packages
	@scripts/install-packages gcc-$(gcc_release)-offload-nvptx

tools: $(venv)/installed
	@command -v nvcc >/dev/null || scripts/install-cuda $(build)

$(venv)/installed: requirements-dev.txt requirements-pytest.txt | packages
	python3 -m venv --clear $(venv)
	$(venv)/bin/pip install -q --disable-pip-version-check -r requirements-dev.txt
	touch $@

sanitized: tools
	$(configure) -B $(build)/sanitized -DCMAKE_BUILD_TYPE=Debug -DGPULD_SANITIZE=address,undefined
	cmake --build $(build)/sanitized --target unit_tests sweep
	$(configure) -B $(build)/threads -DCMAKE_BUILD_TYPE=Debug -DGPULD_SANITIZE=thread
	cmake --build $(build)/threads --target gpuld_runtime_library fake_cuda

demo: all
	mkdir -p $(build)/heat
	$(build)/bin/gpuld-fortran -acc -O2 -shared -J $(build)/heat examples/heat/heat.f90 -o $(build)/heat/libheat.so
	$(venv)/bin/python examples/heat/heat.py $(build)/heat/libheat.so

test: all sanitized stock-gcc
	@scripts/install-packages libclang-rt-dev
	cmake --build $(build) --target unit_tests
	scripts/run-tests $(build) $(PYTEST_ARGS)

lint: all
	@scripts/install-packages clang-format clang-tidy libclang-rt-dev
	scripts/lint $(build)

check-gcc:
	scripts/check-gcc $(GCC) $(PYTEST_ARGS)

fuzz: all
	@scripts/install-packages libclang-rt-dev
	GPULD_TEST_PREFIX=$(build) GPULD_FUZZ_SECONDS=$(FUZZ_SECONDS) $(venv)/bin/pytest -q -rP -n 5 tests/fuzz

abi: all
	GPULD_TEST_PREFIX=$(build) $(venv)/bin/python tests/abi.py

# An implementation that fails to build shows as failed in the table, beside the others' figures.
bench: all stock-gcc
	-bench/build $(build) $(build)/bench
	PYTHONPATH=$(build)/share/gpuld/python $(venv)/bin/python bench/python_calls.py
	-PYTHONPATH=$(build)/share/gpuld/python $(venv)/bin/python bench/python_launches.py
	$(build)/bench/run $(BENCH_ARGS)
	$(build)/bench/kernels/run
	$(build)/bench/linking/run

gpu-bench: all stock-gcc
	bench/build $(build) $(GPU_FOLDER)/bench

gpu-tests: all stock-gcc
	scripts/pack-gpu-tests $(build) $(GPU_FOLDER) $(PYTEST_ARGS)

clean:
	rm -rf $(build)
