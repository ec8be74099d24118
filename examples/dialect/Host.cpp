//===- Host.cpp - A compiler that embeds the dialect ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Builds a LayerNorm between ops of its own, and lowers only that to linalg.

#include "NormDialect/Conversion/Passes.h"
#include "NormDialect/Dialect/NormOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

int main() {
  MLIRContext context;
  context.loadDialect<norm::NormDialect>();
  context.allowUnregisteredDialects();
  ImplicitLocOpBuilder builder(UnknownLoc::get(&context), &context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder);
  builder.setInsertionPointToEnd(module->getBody());

  Type type =
      RankedTensorType::get({ShapedType::kDynamic, 64}, builder.getF16Type());
  Value x = builder
                .insert(Operation::create(
                    {builder.getLoc(), "host.source", {}, type}))
                ->getResult(0);
  // The result's type is inferred.
  auto normalized =
      norm::LayerNormOp::create(builder, x, /*scale=*/Value(), /*bias=*/Value(),
                                ArrayRef<int64_t>{1}, APFloat(1e-5));
  builder.insert(Operation::create(
      {builder.getLoc(), "host.sink", normalized.getOutput(), {}}));

  PassManager passes(&context);
  passes.addPass(norm::createConvertNormToLinalgPass());
  if (failed(passes.run(*module)))
    return 1;
  module->print(llvm::outs());
}
