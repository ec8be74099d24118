add_executable(norm-bench-launch Launch.cpp)
target_link_libraries(norm-bench-launch PRIVATE NormRuntime ${CMAKE_DL_LIBS})

add_executable(norm-bench-fit Fit.cpp)
target_include_directories(norm-bench-fit PRIVATE ${PROJECT_SOURCE_DIR}/lib/Conversion/LinalgToGPU)
target_link_libraries(norm-bench-fit PRIVATE NormLinalgToGPU)
