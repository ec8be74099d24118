//===- HostModule.h - A GPU's LLVM IR, compiled for the host --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NORM_LIB_SIM_HOSTMODULE_H
#define NORM_LIB_SIM_HOSTMODULE_H

#include "../Runtime/Device.h"

namespace mlir::norm::sim {

/// Its kernels are `Kernel`s, compiled when they are first asked for.
std::unique_ptr<runtime::Module> createHostModule(const runtime::Image &image);

} // namespace mlir::norm::sim

#endif // NORM_LIB_SIM_HOSTMODULE_H
