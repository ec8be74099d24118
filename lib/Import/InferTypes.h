//===- InferTypes.h - The types of a whole ONNX model's tensors -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NORM_LIB_IMPORT_INFERTYPES_H
#define NORM_LIB_IMPORT_INFERTYPES_H

#include "onnx/onnx_pb.h"

namespace mlir::norm::importer {

/// Fills in `value_info`, with more sizes than ONNX's own inference finds. The
/// nodes must be sorted.
void inferTypes(onnx::ModelProto &model);

} // namespace mlir::norm::importer

#endif // NORM_LIB_IMPORT_INFERTYPES_H
