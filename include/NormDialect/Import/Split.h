//===- Split.h - The normalizations of a whole model ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NORMDIALECT_IMPORT_SPLIT_H
#define NORMDIALECT_IMPORT_SPLIT_H

#include "NormDialect/Import/Import.h"

namespace mlir::norm {

/// A normalization with what fuses into it. Names are those of the whole model.
struct ModelRegion {
  std::vector<std::string> nodes, operators;
  /// The arguments of `module` are the inputs and then the weights, so that
  /// layers that differ only in their weights have the same module.
  std::vector<std::string> inputs, weights, outputs;
  /// The region as an ONNX model that holds its weights.
  std::string model;
  /// Null if the region cannot be imported, for the reason in `problem`.
  OwningOpRef<ModuleOp> module;
  std::string problem;
  /// If each node ran alone, with 1 for each dynamic size.
  int64_t launches = 0, bytes = 0;
};

/// Reads the external data only of the weights that regions use.
FailureOr<std::vector<ModelRegion>>
splitONNX(StringRef path, MLIRContext *context,
          const ImportOptions &options = {});

} // namespace mlir::norm

#endif // NORMDIALECT_IMPORT_SPLIT_H
