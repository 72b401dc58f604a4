// Attention over 8 heads of 256 tokens, as two products around a softmax.

func.func @attention(%q: tensor<8x256x64xf16>, %k: tensor<8x64x256xf16>, %v: tensor<8x256x64xf16>)
    -> tensor<8x256x64xf32> {
  %no_scores = arith.constant dense<0.0> : tensor<8x256x256xf32>
  %no_output = arith.constant dense<0.0> : tensor<8x256x64xf32>
  %scale = arith.constant dense<0.125> : tensor<8x256x256xf32>
  %scores = linalg.batch_matmul ins(%q, %k : tensor<8x256x64xf16>, tensor<8x64x256xf16>)
                                outs(%no_scores : tensor<8x256x256xf32>) -> tensor<8x256x256xf32>
  %scaled = arith.mulf %scores, %scale : tensor<8x256x256xf32>
  %empty = tensor.empty() : tensor<8x256x256xf32>
  %weights = linalg.softmax dimension(2) ins(%scaled : tensor<8x256x256xf32>)
                            outs(%empty : tensor<8x256x256xf32>) -> tensor<8x256x256xf32>
  %half = arith.truncf %weights : tensor<8x256x256xf32> to tensor<8x256x256xf16>
  %output = linalg.batch_matmul ins(%half, %v : tensor<8x256x256xf16>, tensor<8x256x64xf16>)
                                outs(%no_output : tensor<8x256x64xf32>) -> tensor<8x256x64xf32>
  return %output : tensor<8x256x64xf32>
}
