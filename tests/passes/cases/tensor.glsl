// common.glsl, with tensor loads and stores of the 8x8 tile at a row of a 32x8 tensor.
#extension GL_NV_cooperative_matrix2 : require
#extension GL_EXT_buffer_reference : require
#include "common.glsl"

layout(buffer_reference) buffer Encoded { float value; };

#define TENSOR setTensorLayoutDimensionNV(createTensorLayoutNV(2), 32, 8)
#define AT_ROW(row) sliceTensorLayoutNV(TENSOR, row, 8, 0, 8)
