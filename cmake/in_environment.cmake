# Installed by the wheel as share/cmake/gpuld/@name@, since CMake searches a Python environment through PATH, but not
# its site-packages.
file(GLOB gpuld_packages "${CMAKE_CURRENT_LIST_DIR}/../../../lib*/python3*/*-packages/gpuld/lib/cmake/gpuld/@name@")
list(POP_BACK gpuld_packages gpuld_package)
include("${gpuld_package}")
