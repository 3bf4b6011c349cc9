pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE app PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_subdirectory(doubles)

add_executable(build_kernels tools/build_kernels.c)
target_link_libraries(build_kernels PRIVATE tuner)
add_executable(plant_winner tools/plant_winner.c)
target_link_libraries(plant_winner PRIVATE tuner)
