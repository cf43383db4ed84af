add_library(gpuld_device STATIC
  code.c cuda_driver.c device.c emulated.c failure.c host.c jit.c loader_lock.c near.c nvidia.c nvjitlink.c pool.c queue.c staging.c
  timer.c)
target_link_libraries(gpuld_device PUBLIC gpuld_base ${CMAKE_DL_LIBS} pthread)
