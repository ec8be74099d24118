cmake_minimum_required(VERSION 4.4)
project(Norm VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "An MLIR compiler for neural-network normalization")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "norm needs GCC 16, found ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(NORM_BUILD_COMPILER
  "Build the importers, GPU code generation, runtime and tools, not only the dialect and norm -> linalg"
  ON)
option(NORM_STATIC_LLVM
  "Link LLVM statically, which shortens every run of the tools"
  ${PROJECT_IS_TOP_LEVEL})

option(NORM_FUZZ "Build norm-fuzzer, with ASan, UBSan and assertions" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
if(NORM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=vptr
    -fno-sanitize-recover=all -O1 -UNDEBUG -gline-tables-only)
  add_link_options(-fsanitize=address,undefined)
endif()
include(cmake/AddNorm.cmake)

add_subdirectory(include/NormDialect)
add_subdirectory(lib)
if(NORM_BUILD_COMPILER)
  add_subdirectory(tools)
  add_subdirectory(python)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(docs)
  add_subdirectory(test/lit)
endif()
if(PROJECT_IS_TOP_LEVEL AND NORM_BUILD_COMPILER)
  add_subdirectory(bench)
endif()
if(NORM_FUZZ)
  add_subdirectory(test/fuzz)
endif()
include(cmake/Install.cmake)
