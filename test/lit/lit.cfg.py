# ruff: noqa: F821 (lit provides `config`)
import os
import sys
from pathlib import Path

import lit.formats

root = Path(__file__).parent
config.name = "norm"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".onnxtxt", ".pbtxt"]
config.test_source_root = str(root)
config.environment["PATH"] = os.pathsep.join(
    [f"{config.build_dir}/bin", config.llvm_tools_dir, os.environ["PATH"]]
)
config.substitutions += [
    ("%to-onnx", f"{sys.executable} {root}/to_onnx.py"),
    ("%plugin", f"{config.build_dir}/lib/libNormPlugin.so"),
    ("%examples", f"{root}/../../examples"),
    ("%runner-utils", f"{config.llvm_library_dir}/libmlir_runner_utils.so.22.1"),
]
