// A residual add and an RMSNorm, as in a Llama block.
!Rows = tensor<?x4096xbf16>
func.func @main(%x: !Rows {norm.name = "x"}, %residual: !Rows {norm.name = "residual"},
                %scale: tensor<4096xbf16> {norm.name = "scale"}) -> (!Rows, !Rows) {
  %sum = arith.addf %x, %residual : !Rows
  %y = norm.rms_norm %sum scale %scale {axes = array<i64: 1>}
      : (!Rows, tensor<4096xbf16>) -> !Rows
  return %y, %sum : !Rows, !Rows
}
