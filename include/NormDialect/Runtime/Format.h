//===- Format.h - What compiler and runtime agree on ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NORMDIALECT_RUNTIME_FORMAT_H
#define NORMDIALECT_RUNTIME_FORMAT_H

// docs/artifact.md describes the format.

#include <cstdint>
#include <string_view>

namespace mlir::norm::runtime {

/// A plan has the lowest version that can express it.
inline constexpr int kFirstVersion = 1, kVersionWithNeeds = 2;
inline constexpr int kLatestVersion = kVersionWithNeeds;

/// Non-allocated ELF sections of a .hsaco. PTX has them as comment lines.
inline constexpr std::string_view kPlanSection = ".norm.plan";
inline constexpr std::string_view kBitcodeSection = ".norm.bitcode";

/// An artifact ends with this and 16 hexadecimal digits: the checksum of all
/// that comes before.
inline constexpr std::string_view kChecksumPrefix = "\n// .norm.checksum ";

/// 64-bit FNV-1a.
constexpr uint64_t getChecksum(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (char byte : bytes)
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

} // namespace mlir::norm::runtime

#endif // NORMDIALECT_RUNTIME_FORMAT_H
