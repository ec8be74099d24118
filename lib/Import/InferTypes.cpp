//===- InferTypes.cpp - The types of a whole ONNX model's tensors ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "InferTypes.h"

#include "onnx/defs/schema.h"
#include "onnx/defs/tensor_proto_util.h"
#include "onnx/shape_inference/implementation.h"
#include "llvm/ADT/STLExtras.h"

/// ONNX forgets every size of a slice with computed bounds. A size of 1 that is
/// forgotten no longer broadcasts.
static void keepUnslicedSizes(onnx::InferenceContext &node) {
  if (node.getNumInputs() < 4 || !node.getInputData(3) ||
      node.getInputData(3)->data_type() != onnx::TensorProto::INT64 ||
      !onnx::hasInputShape(node, 0))
    return;
  const onnx::TensorShapeProto &from = onnx::getInputShape(node, 0);
  onnx::TensorShapeProto &to = *onnx::getOutputShape(node, 0);
  std::vector<int64_t> axes = onnx::ParseData<int64_t>(node.getInputData(3));
  for (int axis = 0; axis < std::min(from.dim_size(), to.dim_size()); ++axis)
    if (!llvm::is_contained(axes, axis) &&
        !llvm::is_contained(axes, axis - from.dim_size()))
      *to.mutable_dim(axis) = from.dim(axis);
}

namespace {
class Schemas : public onnx::ISchemaRegistry {
public:
  Schemas() {
    slice.TypeAndShapeInferenceFunction(
        [infer = slice.GetTypeAndShapeInferenceFunction()](auto &node) {
          infer(node);
          keepUnslicedSizes(node);
        });
  }

  const onnx::OpSchema *GetSchema(const std::string &op, int opset,
                                  const std::string &domain) const override {
    if (op == "Slice" && domain.empty() && opset >= 10)
      return &slice;
    // Only from opset 14 on does Reshape infer anything from a computed shape.
    if (op == "Reshape" && opset >= 5)
      opset = std::max(opset, 14);
    return onnx::OpSchemaRegistry::Schema(op, opset, domain);
  }

private:
  onnx::OpSchema slice = *onnx::OpSchemaRegistry::Schema("Slice", 13);
};
} // namespace

void mlir::norm::importer::inferTypes(onnx::ModelProto &model) {
  Schemas schemas;
  onnx::ShapeInferenceOptions options;
  options.enable_data_propagation = true;
  onnx::shape_inference::InferShapes(model, &schemas, options);
}
