# Finds the GPU SDKs. Each gives its targets, or a sentence in KDECK_HIP_MISSING or KDECK_CUDA_MISSING.
#
#   sdk_hip           HIP and hiprtc
#   sdk_cuda          cuda.h and NVRTC, which load without a driver
#   sdk_cuda_driver   the driver API
#   sensors_hip, sensors_cuda   tuner/worker/device/sensors.h for that vendor
#
# Nothing is cached, so an SDK that is installed later is picked up. To overrule a search, set its
# variable on the command line, as in -DKDECK_HIP_INCLUDE_DIR=/usr/include.

option(KDECK_REQUIRE_SDKS "Fail unless HIP, rocm-smi, CUDA and NVML are all found" OFF)

set(KDECK_SENSORS_DIR ${PROJECT_SOURCE_DIR}/tuner/worker/device)

# Sets `sdk_scope` to the find_* arguments that search only the first of these folders that is given,
# so that one release's headers never meet another's libraries, and `sdk_place` to words for it.
function(kdeck_sdk_scope usual_root)
  set(roots ${ARGN})
  if(IS_DIRECTORY ${usual_root})
    list(APPEND roots ${usual_root})
  endif()
  list(POP_FRONT roots root)
  if(root)
    set(sdk_scope NO_CACHE NO_DEFAULT_PATH PATHS ${root} PARENT_SCOPE)
    set(sdk_place "under ${root}" PARENT_SCOPE)
  else()
    set(sdk_scope NO_CACHE PARENT_SCOPE)
    set(sdk_place "in ${usual_root} or the system's folders" PARENT_SCOPE)
  endif()
endfunction()

function(kdeck_report_missing what)
  if(KDECK_REQUIRE_SDKS)
    message(FATAL_ERROR "${what} was not found ${sdk_place}")
  endif()
  message(STATUS "${what} was not found ${sdk_place}")
endfunction()

function(kdeck_sensors target source)
  add_library(${target} STATIC ${KDECK_SENSORS_DIR}/${source} ${PROJECT_SOURCE_DIR}/tuner/telemetry.c)
  target_link_libraries(${target} PUBLIC base ${ARGN})
endfunction()

function(kdeck_sensors_none target library)
  kdeck_report_missing("${library}, for telemetry,")
  kdeck_sensors(${target} sensors_none.c)
  target_compile_definitions(${target} PRIVATE KDECK_SENSORS_LIBRARY="${library}")
endfunction()

# Compiles a target against one release of rocm-smi's headers. Their version macros do not follow
# ROCm's releases, so each later addition is looked up by name and defined as HAVE_<name>.
function(kdeck_use_rocm_smi_headers target include_dir)
  target_include_directories(${target} SYSTEM PRIVATE ${include_dir})
  file(READ ${include_dir}/rocm_smi/rocm_smi.h header)
  foreach(name rsmi_dev_power_get indep_throttle_status ppt_residency_acc
               RSMI_INIT_FLAG_THRAD_ONLY_MUTEX)
    if(header MATCHES ${name})
      string(TOUPPER HAVE_${name} definition)
      target_compile_definitions(${target} PRIVATE ${definition})
    endif()
  endforeach()
endfunction()

function(kdeck_find_rocm_smi)
  find_path(KDECK_ROCM_SMI_INCLUDE_DIR rocm_smi/rocm_smi.h ${sdk_scope} PATH_SUFFIXES include)
  find_library(KDECK_ROCM_SMI_LIBRARY rocm_smi64 ${sdk_scope} PATH_SUFFIXES lib lib64)
  if(NOT KDECK_ROCM_SMI_INCLUDE_DIR OR NOT KDECK_ROCM_SMI_LIBRARY)
    kdeck_sensors_none(sensors_hip rocm-smi)
    return()
  endif()
  file(STRINGS ${KDECK_ROCM_SMI_INCLUDE_DIR}/rocm_smi/kfd_ioctl.h needs_drm REGEX "libdrm/drm.h")
  find_path(drm_dir libdrm/drm.h NO_CACHE HINTS ${KDECK_ROCM_SMI_INCLUDE_DIR})
  if(needs_drm AND NOT drm_dir)
    kdeck_sensors_none(sensors_hip libdrm)
    return()
  endif()
  kdeck_sensors(sensors_hip sensors_rocm_smi.c ${KDECK_ROCM_SMI_LIBRARY})
  kdeck_use_rocm_smi_headers(sensors_hip ${KDECK_ROCM_SMI_INCLUDE_DIR})
  set(KDECK_ROCM_SMI_INCLUDE_DIR ${KDECK_ROCM_SMI_INCLUDE_DIR} PARENT_SCOPE)
endfunction()

function(kdeck_find_hip)
  find_path(KDECK_HIP_INCLUDE_DIR hip/hiprtc.h ${sdk_scope} PATH_SUFFIXES include)
  find_library(KDECK_HIP_LIBRARY amdhip64 ${sdk_scope} PATH_SUFFIXES lib lib64)
  if(NOT KDECK_HIP_INCLUDE_DIR OR NOT KDECK_HIP_LIBRARY)
    kdeck_report_missing(HIP)
    set(KDECK_HIP_MISSING "The build found no HIP headers and library ${sdk_place}. \
Install ROCm or set ROCM_PATH, then run scripts/run again." PARENT_SCOPE)
    return()
  endif()
  message(STATUS "HIP: ${KDECK_HIP_LIBRARY}")
  get_filename_component(library_dir ${KDECK_HIP_LIBRARY} DIRECTORY)
  set(beside NO_CACHE NO_DEFAULT_PATH PATHS ${library_dir})
  add_library(sdk_hip INTERFACE)
  target_compile_definitions(sdk_hip INTERFACE __HIP_PLATFORM_AMD__)

  find_library(comgr amd_comgr ${beside})
  if(comgr)
    # Always loaded, or hiprtc, which opens it by name, may get the distribution's older one.
    target_link_libraries(sdk_hip INTERFACE -Wl,--push-state,--no-as-needed ${comgr} -Wl,--pop-state)
  endif()

  # hiprtc is inside libamdhip64 up to 5.2, in both libraries up to 6.4, and on its own from 7.0.
  find_library(hiprtc hiprtc ${beside})
  target_include_directories(sdk_hip SYSTEM INTERFACE ${KDECK_HIP_INCLUDE_DIR})
  target_link_libraries(sdk_hip INTERFACE $<$<BOOL:${hiprtc}>:${hiprtc}> ${KDECK_HIP_LIBRARY})
endfunction()

function(kdeck_find_nvml)
  find_path(KDECK_NVML_INCLUDE_DIR nvml.h ${sdk_scope} PATH_SUFFIXES include)
  if(NOT KDECK_NVML_INCLUDE_DIR)
    kdeck_sensors_none(sensors_cuda NVML)
    return()
  endif()
  kdeck_sensors(sensors_cuda sensors_nvml.c ${CMAKE_DL_LIBS})
  target_include_directories(sensors_cuda SYSTEM PRIVATE ${KDECK_NVML_INCLUDE_DIR})
  set(KDECK_NVML_INCLUDE_DIR ${KDECK_NVML_INCLUDE_DIR} PARENT_SCOPE)
endfunction()

function(kdeck_find_cuda)
  find_path(KDECK_CUDA_INCLUDE_DIR nvrtc.h ${sdk_scope} PATH_SUFFIXES include)
  find_library(KDECK_NVRTC_LIBRARY nvrtc ${sdk_scope} PATH_SUFFIXES lib64 lib)
  find_library(KDECK_CUDA_DRIVER cuda ${sdk_scope} PATH_SUFFIXES lib64/stubs lib/stubs stubs)
  if(NOT KDECK_CUDA_INCLUDE_DIR OR NOT KDECK_NVRTC_LIBRARY OR NOT KDECK_CUDA_DRIVER)
    kdeck_report_missing(CUDA)
    set(KDECK_CUDA_MISSING "The build found no CUDA toolkit with NVRTC ${sdk_place}. \
Install one or set CUDA_PATH, then run scripts/run again." PARENT_SCOPE)
    return()
  endif()
  message(STATUS "CUDA: ${KDECK_NVRTC_LIBRARY}")
  add_library(sdk_cuda INTERFACE)
  target_include_directories(sdk_cuda SYSTEM INTERFACE ${KDECK_CUDA_INCLUDE_DIR})
  target_link_libraries(sdk_cuda INTERFACE ${KDECK_NVRTC_LIBRARY})
  # Given as a flag, so that the stub's folder stays out of the run path and the real driver loads.
  add_library(sdk_cuda_driver INTERFACE)
  target_link_libraries(sdk_cuda_driver INTERFACE -Wl,${KDECK_CUDA_DRIVER})
endfunction()

set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

kdeck_sdk_scope(/opt/rocm ${ROCM_PATH} $ENV{ROCM_PATH})
kdeck_find_hip()
kdeck_find_rocm_smi()

kdeck_sdk_scope(/usr/local/cuda ${CUDA_PATH} $ENV{CUDA_PATH} $ENV{CUDA_HOME})
kdeck_find_cuda()
kdeck_find_nvml()
