//===- Intrinsics.h - GPU instructions, as host functions -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NORM_LIB_SIM_INTRINSICS_H
#define NORM_LIB_SIM_INTRINSICS_H

#include "llvm/ADT/StringMap.h"

namespace mlir::norm::sim {

/// Takes an intrinsic's operands and gives its result, as bits.
using Instruction = uint64_t (*)(const uint64_t *operands);

/// By the intrinsic's base name; null if it is not simulated. `hasFNUZ` picks
/// the encoding of AMD's 8-bit floats.
Instruction findInstruction(llvm::StringRef name, bool hasFNUZ);

/// The compiler's support functions that a host may lack, by name.
llvm::StringMap<void *> getSupportFunctions();

} // namespace mlir::norm::sim

#endif // NORM_LIB_SIM_INTRINSICS_H
