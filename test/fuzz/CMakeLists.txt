add_executable(norm-fuzzer Fuzzer.cpp)
target_link_libraries(norm-fuzzer PRIVATE NormImport NormRuntimeObjects)
target_link_options(norm-fuzzer PRIVATE -fsanitize=fuzzer)
norm_link_llvm(norm-fuzzer Support)
