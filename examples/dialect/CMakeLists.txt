cmake_minimum_required(VERSION 4.4)
project(DialectHost C CXX)

if(NORM_SOURCE_DIR)
  set(NORM_BUILD_COMPILER OFF)
  add_subdirectory(${NORM_SOURCE_DIR} norm EXCLUDE_FROM_ALL)
else()
  find_package(Norm REQUIRED COMPONENTS Dialect)
endif()

add_executable(host Host.cpp)
target_link_libraries(host PRIVATE NormToLinalg)
