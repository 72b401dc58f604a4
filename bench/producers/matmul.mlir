// Products of half-precision matrices: plain, with B transposed, and batched with a bias and a ReLU.

func.func @matmul(%a: tensor<1024x512xf16>, %b: tensor<512x1024xf16>) -> tensor<1024x1024xf32> {
  %zero = arith.constant dense<0.0> : tensor<1024x1024xf32>
  %c = linalg.matmul ins(%a, %b : tensor<1024x512xf16>, tensor<512x1024xf16>)
                     outs(%zero : tensor<1024x1024xf32>) -> tensor<1024x1024xf32>
  return %c : tensor<1024x1024xf32>
}

func.func @transposed(%a: tensor<512x256xf16>, %b: tensor<512x256xf16>, %c: tensor<512x512xf16>)
    -> tensor<512x512xf16> {
  %d = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                                      affine_map<(m, n, k) -> (n, k)>,
                                      affine_map<(m, n, k) -> (m, n)>]
       ins(%a, %b : tensor<512x256xf16>, tensor<512x256xf16>)
       outs(%c : tensor<512x512xf16>) -> tensor<512x512xf16>
  return %d : tensor<512x512xf16>
}

func.func @dense(%a: tensor<8x256x256xf16>, %b: tensor<8x256x256xf16>, %bias: tensor<8x256x256xf16>)
    -> tensor<8x256x256xf16> {
  %zero = arith.constant dense<0.0> : tensor<8x256x256xf16>
  %c = linalg.batch_matmul ins(%a, %b : tensor<8x256x256xf16>, tensor<8x256x256xf16>)
                           outs(%zero : tensor<8x256x256xf16>) -> tensor<8x256x256xf16>
  %sum = arith.addf %c, %bias : tensor<8x256x256xf16>
  %relu = arith.maximumf %sum, %zero : tensor<8x256x256xf16>
  return %relu : tensor<8x256x256xf16>
}
