cmake_minimum_required(VERSION 3.20)
project(saxpy LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(gpuld REQUIRED)

nanobind_add_module(_core NOMINSIZE src/core.cpp)
gpuld_target(_core OPENACC WHEEL_DESTINATION saxpy)
