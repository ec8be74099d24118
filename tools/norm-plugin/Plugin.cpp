//===- Plugin.cpp - norm's dialects and passes, for stock mlir-opt --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NormDialect/Conversion/Pipelines.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include <mutex>

using namespace mlir;

/// mlir-opt may load the plugin in both of its roles.
static void registerPasses() {
  static std::once_flag registered;
  std::call_once(registered, norm::registerPassesAndPipelines);
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "norm", NORM_VERSION,
          [](DialectRegistry *registry) {
            norm::registerDialects(*registry);
            registerPasses();
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "norm", NORM_VERSION, registerPasses};
}
