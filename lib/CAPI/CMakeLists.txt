norm_add_library(NormCAPI Compiler.cpp LINK NormImport NormPipelines MLIRCAPIIR)
