# add_subdirectory() this folder, and link to clearway::clearway. Cargo builds the library.
cmake_minimum_required(VERSION 3.18)
project(clearway LANGUAGES C)

find_program(CARGO cargo REQUIRED)
find_package(Threads REQUIRED)
set(CLEARWAY_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
set(archive
    "${CLEARWAY_TARGET_DIR}/release/${CMAKE_STATIC_LIBRARY_PREFIX}clearway_c${CMAKE_STATIC_LIBRARY_SUFFIX}")

add_custom_target(clearway_cargo
  COMMAND "${CARGO}" build --release --locked -p clearway-capi --target-dir "${CLEARWAY_TARGET_DIR}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${archive}"
  USES_TERMINAL VERBATIM)

add_library(clearway::clearway STATIC IMPORTED GLOBAL)
add_dependencies(clearway::clearway clearway_cargo)
set_target_properties(clearway::clearway PROPERTIES
  IMPORTED_LOCATION "${archive}"
  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include"
  INTERFACE_LINK_LIBRARIES "${CMAKE_THREAD_LIBS_INIT};${CMAKE_DL_LIBS};m")
