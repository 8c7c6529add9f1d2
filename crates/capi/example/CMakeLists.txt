cmake_minimum_required(VERSION 3.18)
project(clearway_example LANGUAGES CXX)

add_subdirectory(.. clearway)

add_executable(example main.cpp)
target_compile_features(example PRIVATE cxx_std_17)
target_link_libraries(example PRIVATE clearway::clearway)
