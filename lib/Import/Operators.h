//===- Operators.h - The table of operators -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NORM_LIB_IMPORT_OPERATORS_H
#define NORM_LIB_IMPORT_OPERATORS_H

#include "Node.h"

namespace mlir::norm::importer {

using Results = SmallVector<Tensor>;
using Handler = Results (*)(Node &);

/// What input 0 may hold.
enum class Types : uint8_t { Floats, Numbers, Booleans, Any };

struct Operator {
  StringRef name;
  /// The first opset that has it. All later versions are handled.
  int64_t since;
  Types types;
  size_t minInputs, maxInputs;
  Handler handler;
};
inline constexpr size_t kVariadic = SIZE_MAX;

/// Null if there is no such operator.
const Operator *findOperator(StringRef domain, StringRef name);
bool allows(Types types, Type element);
StringRef describe(Types types);

ArrayRef<Operator> getNormalizations();
ArrayRef<Operator> getElementwiseOperators();
ArrayRef<Operator> getCastOperators();
ArrayRef<Operator> getReductions();
ArrayRef<Operator> getShapeOperators();
ArrayRef<Operator> getSlicingOperators();
ArrayRef<Operator> getWindowOperators();
ArrayRef<Operator> getMicrosoftOperators();
ArrayRef<Operator> getTensorFlowOperators();

} // namespace mlir::norm::importer

#endif // NORM_LIB_IMPORT_OPERATORS_H
