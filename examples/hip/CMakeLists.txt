cmake_minimum_required(VERSION 4.4)
project(PlainHIP CXX)

find_package(nlohmann_json REQUIRED)
add_library(plain OBJECT Plain.cpp)
target_compile_features(plain PRIVATE cxx_std_23)
target_link_libraries(plain PUBLIC nlohmann_json::nlohmann_json)

# Without HIP the example is compiled but not linked.
find_library(HIP_LIBRARY amdhip64 HINTS /opt/rocm/lib)
if(HIP_LIBRARY)
  add_executable(plain-hip)
  target_link_libraries(plain-hip PRIVATE plain ${HIP_LIBRARY})
endif()
