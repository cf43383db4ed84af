add_library(gpuld_device STATIC
  capture.c code.c cuda_driver.c device.c emulated.c failure.c host.c jit.c loader_lock.c near.c nvidia.c nvjitlink.c
  nvrtc.c pool.c ptx_compiler.c queue.c rows.c staging.c timer.c traps.c)
target_sources(gpuld_device PRIVATE
  checked/accesses.c checked/barriers.c checked/checked.c checked/fiber.c checked/heap.c checked/loader.c checked/print.c
  checked/races.c checked/regions.c checked/reports.c checked/signals.c checked/stand_ins.c checked/threads.c)
target_link_libraries(gpuld_device PUBLIC gpuld_format ${CMAKE_DL_LIBS} pthread)
