# Link to clearway::clearway, after add_subdirectory() of this folder, or after installing it and
# find_package(clearway). Cargo builds the library.
cmake_minimum_required(VERSION 3.18)

file(STRINGS ../../Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(clearway VERSION ${version} LANGUAGES C)

# rustup's is looked for first, since a distribution's own Cargo may be too old.
find_program(CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
if(NOT CARGO)
  message(FATAL_ERROR "clearway is built by Cargo, which was not found; see https://rustup.rs")
endif()
set(CLEARWAY_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
set(CLEARWAY_TARGET "$ENV{CARGO_BUILD_TARGET}" CACHE STRING
    "Cargo's --target for a cross build, such as aarch64-unknown-linux-gnu")
if(CMAKE_CROSSCOMPILING AND NOT CLEARWAY_TARGET)
  message(FATAL_ERROR "This is a cross build; give Rust's name for its target, as in "
                      "-DCLEARWAY_TARGET=aarch64-unknown-linux-gnu")
endif()

set(built "${CLEARWAY_TARGET_DIR}/release")
if(CLEARWAY_TARGET)
  set(built "${CLEARWAY_TARGET_DIR}/${CLEARWAY_TARGET}/release")
  # Cargo links the shared library too, which takes the target's linker.
  set(cross --target "${CLEARWAY_TARGET}"
            --config "target.${CLEARWAY_TARGET}.linker='${CMAKE_C_COMPILER}'")
endif()
set(archive_name "${CMAKE_STATIC_LIBRARY_PREFIX}clearway_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
find_package(Threads REQUIRED)
set(system_libraries ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)

add_custom_target(clearway_cargo ALL
  COMMAND "${CARGO}" build --release --locked -p clearway-capi
          --target-dir "${CLEARWAY_TARGET_DIR}" ${cross}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${built}/${archive_name}"
  USES_TERMINAL VERBATIM)

add_library(clearway::clearway STATIC IMPORTED GLOBAL)
add_dependencies(clearway::clearway clearway_cargo)
set_target_properties(clearway::clearway PROPERTIES
  IMPORTED_LOCATION "${built}/${archive_name}"
  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include"
  INTERFACE_LINK_LIBRARIES "${system_libraries}")

# A project that includes this folder links the library in, and need not ship it.
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(GNUInstallDirs)
  include(CMakePackageConfigHelpers)
  set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/clearway")
  configure_package_config_file(clearwayConfig.cmake.in clearwayConfig.cmake
    INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
  write_basic_package_version_file(clearwayConfigVersion.cmake COMPATIBILITY SameMinorVersion)
  install(FILES "${built}/${archive_name}" TYPE LIB)
  install(FILES include/clearway.h TYPE INCLUDE)
  install(FILES "${PROJECT_BINARY_DIR}/clearwayConfig.cmake"
                "${PROJECT_BINARY_DIR}/clearwayConfigVersion.cmake" DESTINATION "${package_dir}")
endif()
