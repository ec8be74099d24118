//===- Passes.h - From norm to a GPU's LLVM IR ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NORMDIALECT_CONVERSION_PASSES_H
#define NORMDIALECT_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace mlir::norm {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "NormDialect/Conversion/Passes.h.inc"

/// Lowers norm ops, and arith and math ops on tensors. The results of one
/// pattern may need another.
void populateNormToLinalgPatterns(RewritePatternSet &patterns);
} // namespace mlir::norm

#endif // NORMDIALECT_CONVERSION_PASSES_H
