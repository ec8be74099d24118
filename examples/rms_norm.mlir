func.func @main(%x: tensor<?x4xf32> {norm.name = "x"}) -> tensor<?x4xf32> {
  %y = norm.rms_norm %x {axes = array<i64: 1>} : (tensor<?x4xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}
