//===- Pipelines.h - The stages of the compiler ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NORMDIALECT_CONVERSION_PIPELINES_H
#define NORMDIALECT_CONVERSION_PIPELINES_H

#include "NormDialect/Target/CodeObject.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::norm {

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> chip{*this, "chip",
                           llvm::cl::desc("The GPU, such as gfx942")};
  Option<std::string> schedule{
      *this, "schedule",
      llvm::cl::desc("Schedule fields that replace the chosen ones")};
};

/// What the IR holds after each stage.
enum class Stage : uint8_t {
  Source,
  Norm,
  Linalg,
  Fused,
  GPU,
  LLVM,
  Binary,
  Host
};

/// Adds the passes that take a module from after `from` to after `to`.
void buildPipeline(OpPassManager &passes, Stage from, Stage to, StringRef chip,
                   StringRef schedule = "");

/// Runs the stages up to `to` that `module` has not been through yet.
LogicalResult lower(ModuleOp module, Stage to, StringRef chip,
                    StringRef schedule = "");

/// Lowers `module`, in place, and serializes its kernels. Modules may be
/// compiled on several threads at once.
FailureOr<std::string> compile(ModuleOp module, StringRef chip,
                               Format format = Format::Artifact,
                               StringRef schedule = "");

/// The dialects that the compiler reads and writes, and their extensions.
void registerDialects(DialectRegistry &registry);
/// Makes every pass and pipeline known to `mlir-opt`'s command line.
void registerPassesAndPipelines();

} // namespace mlir::norm

#endif // NORMDIALECT_CONVERSION_PIPELINES_H
