cmake_minimum_required(VERSION 3.22)
project(kdeck VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A terminal workbench for the GPU kernels of LLM inference")

option(KDECK_WERROR "Treat compiler warnings as errors" OFF)
option(KDECK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KDECK_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE KDECK_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${KDECK_WERROR}>:-Werror>)
if(KDECK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(${PROJECT_SOURCE_DIR})

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.72)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(CURSES REQUIRED IMPORTED_TARGET ncursesw)
find_library(CSV_LIBRARY csv REQUIRED)
find_package(OpenMP REQUIRED)
add_compile_definitions(GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72
                        GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72)

include(cmake/Helpers.cmake)
include(cmake/Sdk.cmake)

# The build tree has the layout of an installed one, so one rule finds the helpers and data in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kdeck)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kdeck)
kdeck_ship(configs peers tuner/worker/python themes)

kdeck_library(base SOURCES base/*.c EMBED store/db/schema/*.sql kernels/*.hip kernels/*.h
              LINK PkgConfig::GLIB PkgConfig::JANSSON m)
kdeck_library(store SOURCES store/*.c LINK base PkgConfig::SQLITE ${CSV_LIBRARY})
kdeck_library(kernels SOURCES kernels/*.c LINK base OpenMP::OpenMP_C)
kdeck_library(tuner SOURCES tuner/*.c EXCLUDE tuner/worker/ LINK kernels store)
set_source_files_properties(tuner/backend.c PROPERTIES COMPILE_DEFINITIONS
  "KDECK_HIP_MISSING=\"${KDECK_HIP_MISSING}\";KDECK_CUDA_MISSING=\"${KDECK_CUDA_MISSING}\"")
kdeck_library(app SOURCES app/cli/*.c app/tui/*.c LINK tuner PkgConfig::CURSES)

add_executable(kdeck app/main.c)
target_link_libraries(kdeck PRIVATE app)
set_target_properties(kdeck PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(CREATE_LINK bin/kdeck ${PROJECT_BINARY_DIR}/kdeck SYMBOLIC)
install(TARGETS kdeck DESTINATION bin)

add_subdirectory(tuner/worker)

if(KDECK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
