//===- CodeObject.h - From lowered kernels to an artifact -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NORMDIALECT_TARGET_CODEOBJECT_H
#define NORMDIALECT_TARGET_CODEOBJECT_H

#include "NormDialect/Target/Chip.h"
#include "llvm/Support/JSON.h"

namespace mlir {
class DialectRegistry;
namespace gpu {
class GPUModuleOp;
} // namespace gpu
} // namespace mlir

namespace mlir::norm {

/// Registers what `serialize` needs.
void registerTranslations(DialectRegistry &registry);

/// The target that a generated module is for. It must agree with `id`, if that
/// is given, and with `vendor`.
FailureOr<Target> getModuleTarget(gpu::GPUModuleOp module, StringRef id,
                                  std::optional<Vendor> vendor = {});

/// The launch plan of a generated module, as artifacts hold it.
llvm::json::Object getPlan(gpu::GPUModuleOp module);

enum class Format : uint8_t {
  LLVM,
  Assembly,
  /// The plan, with the registers and memory that each AMD kernel takes.
  Plan,
  /// A .hsaco, or PTX, that carries its plan.
  Artifact
};

/// Compiles a module in the ROCDL or NVVM dialect. Safe to call from several
/// threads.
FailureOr<std::string> serialize(gpu::GPUModuleOp module, Format format);

} // namespace mlir::norm

#endif // NORMDIALECT_TARGET_CODEOBJECT_H
