cmake_minimum_required(VERSION 4.4)
project(CompileFromC C CXX)

find_package(Norm REQUIRED COMPONENTS Compiler)
add_executable(compile compile.c)
target_link_libraries(compile PRIVATE NormCAPI)
target_compile_features(compile PRIVATE c_std_23)
