add_library(gpuld_runtime OBJECT
  call.c copies.c cuda_symbols.c extent.c failure.c frames.c grid.c journeys.c launch.c made_library.c modules.c
  registry.c residents.c scope.c selection.c target.c teams.c thread.c trips.c waits.c)
target_link_libraries(gpuld_runtime PUBLIC gpuld_link gpuld_map)
