# Writes curand_device_lib.h, the interfaces of the module curand_device for each generator.
set(interfaces "")

# device_routine(GENERIC RESULT SPECIFIC NAMES [DECLARATION...]), where the result of a subroutine is `none`.
macro(device_routine generic result specific names)
  set(unit "${result} function")
  if("${result}" STREQUAL "none")
    set(unit subroutine)
  endif()
  string(JOIN "\n" declarations "type(${state}) :: state" ${ARGN})
  string(APPEND interfaces "interface ${generic}\n${unit} gpuld_${generator}_${specific}(${names}) bind(c)\n"
         "import\n!$acc routine seq\n${declarations}\nend\nend interface\n")
endmacro()

set(generators xorwow philox)
set(states curandStateXORWOW curandStatePhilox4_32_10)
foreach(generator state IN ZIP_LISTS generators states)
  foreach(kinds 444 448 484 488 844 848 884 888)
    string(REGEX MATCH "(.)(.)(.)" found ${kinds})
    device_routine(curand_init none init_${kinds} "seed, sequence, offset, state" "integer(${CMAKE_MATCH_1}), value :: seed"
                   "integer(${CMAKE_MATCH_2}), value :: sequence" "integer(${CMAKE_MATCH_3}), value :: offset")
  endforeach()
  # Under gfortran, the name `curand` would clash with that of the module, which programs use beside this one.
  string(REPLACE State Get getter ${state})
  device_routine(${getter} "integer(4)" bits state)
  foreach(kind uniform normal)
    device_routine(curand_${kind} "real(4)" ${kind} state)
    device_routine(curand_${kind}_double "real(8)" ${kind}_double state)
  endforeach()
  device_routine(curand_log_normal "real(4)" log_normal "state, mean, stddev" "real(4), value :: mean, stddev")
  device_routine(curand_log_normal_double "real(8)" log_normal_double "state, mean, stddev"
                 "real(8), value :: mean, stddev")
  # For -r8.
  string(APPEND interfaces "interface curand_log_normal\nprocedure gpuld_${generator}_log_normal_double\nend interface\n")
endforeach()

file(CONFIGURE OUTPUT ${headers}/curand_device_lib.h @ONLY CONTENT "! Generated.\n@interfaces@")
list(APPEND module_headers ${headers}/curand_device_lib.h)
