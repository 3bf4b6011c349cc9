# The child processes. Each kind of device has a worker library and a compiler program.
add_library(serve STATIC serve.c)
target_link_libraries(serve PUBLIC base)
add_library(worker OBJECT worker.c executor.c sampler.c stopwatch.c ../telemetry.c)
target_link_libraries(worker PUBLIC serve)

function(kdeck_helper target)
  install(TARGETS ${target} DESTINATION lib/kdeck)
  add_dependencies(kdeck ${target})
endfunction()

function(kdeck_device name)
  cmake_parse_arguments(arg "" COMPILER "SOURCES;SDK;RUNTIME" ${ARGN})
  add_library(kdeck-${name} MODULE ${arg_SOURCES} ${arg_COMPILER})
  target_link_libraries(kdeck-${name} PRIVATE worker kernels ${arg_SDK} ${arg_RUNTIME} ${CMAKE_DL_LIBS})
  # Only the entry points are exported, so that a host's symbols and kdeck's do not mix.
  target_link_options(kdeck-${name} PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_executable(kdeck-${name}-compiler compiler_main.c ${arg_COMPILER})
  target_link_libraries(kdeck-${name}-compiler PRIVATE serve kernels ${arg_SDK} ${CMAKE_DL_LIBS})
  kdeck_helper(kdeck-${name})
  kdeck_helper(kdeck-${name}-compiler)
endfunction()

add_executable(kdeck-host host_main.c)
target_link_libraries(kdeck-host PRIVATE serve ${CMAKE_DL_LIBS})
kdeck_helper(kdeck-host)

pkg_check_modules(BLAS REQUIRED IMPORTED_TARGET openblas)
add_executable(kdeck-reference reference_main.c family_library.c ../layout.c)
target_link_libraries(kdeck-reference PRIVATE serve kernels PkgConfig::BLAS ${CMAKE_DL_LIBS})
kdeck_helper(kdeck-reference)

kdeck_device(cpu COMPILER device/compile_cpu.c
             SOURCES device/gpu_cpu.c device/simt_grid.c device/no_tensor_maps.c device/sensors_none.c)
target_compile_definitions(kdeck-cpu PRIVATE KDECK_SENSORS_LIBRARY="a sensor library")
# The sanitizers cannot follow its switches between stacks.
set_source_files_properties(device/simt_grid.c PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-O2")

if(NOT KDECK_HIP_MISSING)
  kdeck_device(hip COMPILER device/compile_rtc.c SDK sdk_hip RUNTIME sensors_hip
               SOURCES device/gpu_hip.c device/vendor_hip.c device/no_tensor_maps.c)
endif()

if(NOT KDECK_CUDA_MISSING)
  target_compile_definitions(sdk_cuda INTERFACE KDECK_CUDA)
  kdeck_device(cuda COMPILER device/compile_rtc.c SDK sdk_cuda RUNTIME sdk_cuda_driver sensors_cuda
               SOURCES device/gpu_hip.c device/vendor_cuda.c)
endif()
