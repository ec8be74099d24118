cmake_minimum_required(VERSION 4.4)
project(RunFromC C)

find_package(Norm REQUIRED COMPONENTS Runtime)
add_executable(run run.c)
target_link_libraries(run PRIVATE NormRuntime NormSim)
target_compile_features(run PRIVATE c_std_23)
