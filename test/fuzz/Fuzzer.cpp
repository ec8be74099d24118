//===- Fuzzer.cpp - Fuzzes everything that reads users' files -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The last byte of an input picks the reader.

#include "NormDialect/Import/Split.h"
#include "NormDialect/Runtime/Format.h"
#include "mlir/IR/Diagnostics.h"
#include "norm-c/Runtime.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FormatVariadic.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::norm;

static void split(StringRef bytes, MLIRContext *context) {
  int file = memfd_create("model", 0);
  llvm::raw_fd_ostream(file, /*shouldClose=*/false) << bytes;
  (void)splitONNX("/proc/self/fd/" + std::to_string(file), context);
  close(file);
}

/// With a checksum that matches, so that the reader gets past it.
static void readArtifact(std::string bytes) {
  bytes += llvm::formatv("{0}{1:x-16}", runtime::kChecksumPrefix,
                         runtime::getChecksum(bytes));
  NormArtifact *artifact = nullptr;
  if (normArtifactCreate(bytes.data(), bytes.size(), &artifact) == NormSuccess)
    normArtifactDestroy(artifact);
}

// LLVM's own libraries are not instrumented, and do not unpoison what its
// headers poison.
extern "C" const char *__asan_default_options() { // NOLINT
  return "allow_user_poisoning=0";
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data,
                                      size_t size) { // NOLINT
  if (size == 0)
    return 0;
  StringRef bytes(reinterpret_cast<const char *>(data), size - 1);
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.getDiagEngine().registerHandler([](Diagnostic &) {});
  int reader = data[size - 1] % 7;
  switch (reader) {
  case 0:
    importONNX(bytes, "/nonexistent/model.onnx", &context);
    break;
  case 1:
  case 2:
    importTensorFlow(bytes, /*isText=*/reader == 2, "model.pb", &context);
    break;
  case 3:
    llvm::consumeError(
        parseTensorProto(bytes, "/nonexistent/input.pb").takeError());
    break;
  case 4:
    readArtifact(bytes.str());
    break;
  case 5:
    split(bytes, &context);
    break;
  default:
    readArtifact(llvm::formatv("// {0} {1}\n// {2} \n", runtime::kPlanSection,
                               llvm::encodeBase64(bytes),
                               runtime::kBitcodeSection));
  }
  return 0;
}
