# The sensor readers, tested against doubles of the vendors' libraries built from the real headers.
set(KDECK_TEST_ROCM_SMI_HEADERS "" CACHE STRING
    "Include folders of further rocm-smi releases to test the reader against")

function(kdeck_sensors_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE base PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

set(index 0)
foreach(headers ${KDECK_ROCM_SMI_INCLUDE_DIR} ${KDECK_TEST_ROCM_SMI_HEADERS})
  math(EXPR index "${index} + 1")
  kdeck_sensors_test(test_rocm_smi_${index} test_rocm_smi.c rocm_smi_double.c
                     ${KDECK_SENSORS_DIR}/sensors_rocm_smi.c)
  kdeck_use_rocm_smi_headers(test_rocm_smi_${index} ${headers})
endforeach()

if(KDECK_NVML_INCLUDE_DIR)
  # It has the real library's soname, and so is kept away from the workers' folder.
  add_library(nvml_double SHARED nvml_double.c)
  set_target_properties(nvml_double PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(nvml_double SYSTEM PUBLIC ${KDECK_NVML_INCLUDE_DIR})
  kdeck_sensors_test(test_nvml test_nvml.c)
  target_link_libraries(test_nvml PRIVATE sensors_cuda nvml_double)
  # A run path would yield to LD_LIBRARY_PATH, where containers keep the real one.
  target_link_options(test_nvml PRIVATE -Wl,--disable-new-dtags)
endif()
