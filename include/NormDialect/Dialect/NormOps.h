//===- NormOps.h - The norm dialect ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NORMDIALECT_DIALECT_NORMOPS_H
#define NORMDIALECT_DIALECT_NORMOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "NormDialect/Dialect/NormDialect.h.inc"
#include "NormDialect/Dialect/NormEnums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "NormDialect/Dialect/NormAttrs.h.inc"

namespace mlir::norm {
class TensorBuilder;

/// A string on a function's argument or result: the model's name for it.
inline constexpr StringLiteral kNameAttr = "norm.name";
/// Marks a signless integer argument or result as unsigned for callers.
inline constexpr StringLiteral kUnsignedAttr = "norm.unsigned";

/// Marks an argument or result whose last axis is axis 1 of the model's tensor.
inline constexpr StringLiteral kChannelsLastAttr = "norm.channels_last";

inline constexpr int64_t kMaxRank = 16;

/// The type in which arithmetic on `element` happens: f32 for narrower floats.
Type getAccumulationType(Type element);

/// The axes of a rank-`rank` tensor that are not in `axes`.
SmallVector<int64_t> getOtherAxes(int64_t rank, ArrayRef<int64_t> axes);

/// The size of `axis` of `tensor`; without a tensor, the number `axis` itself.
struct Extent {
  Value tensor;
  int64_t axis;
};

struct ResultShape {
  StringRef name;
  Type element;
  SmallVector<Extent> extents;
  /// An op has all of its optional results or none.
  bool optional = false;

  RankedTensorType getType() const;
};
using ResultShapes = SmallVector<ResultShape, 3>;
} // namespace mlir::norm

#include "NormDialect/Dialect/NormInterfaces.h.inc"
#define GET_OP_CLASSES
#include "NormDialect/Dialect/NormOps.h.inc"

#endif // NORMDIALECT_DIALECT_NORMOPS_H
