// A tiled GEMM and an attention kernel, written plainly. TILE and LANES are defined by the caller.
using namespace linalg;

typealias TileA = CoopMat<half, MemoryScope.Subgroup, TILE, TILE, CoopMatMatrixUse.MatrixA>;
typealias TileB = CoopMat<half, MemoryScope.Subgroup, TILE, TILE, CoopMatMatrixUse.MatrixB>;
typealias Sum = CoopMat<float, MemoryScope.Subgroup, TILE, TILE, CoopMatMatrixUse.MatrixAccumulator>;
static const CoopMatMatrixLayout kRows = CoopMatMatrixLayout.RowMajor;
static const CoopMatMatrixLayout kColumns = CoopMatMatrixLayout.ColumnMajor;

struct Sizes { uint depth; uint width; };
[vk::push_constant] ConstantBuffer<Sizes> sizes;
[vk::binding(0)] StructuredBuffer<half> first;
[vk::binding(1)] StructuredBuffer<half> second;
[vk::binding(2)] StructuredBuffer<half> third;
[vk::binding(3)] RWStructuredBuffer<float> result;

Sum MultiplyAdd(TileA a, TileB b, Sum sum) { return coopMatMulAdd<float, false>(a, b, sum); }

// Each subgroup makes 2 by 2 tiles, and loads both operands for each product.
[shader("compute")] [numthreads(LANES, 1, 1)]
void gemm(uint3 group : SV_GroupID) {
  Sum sums[2][2];
  [unroll] for (uint i = 0; i < 4; i++) sums[i / 2][i % 2] = Sum(0.0);
  for (uint k = 0; k < sizes.depth; k += TILE) {
    [unroll] for (uint i = 0; i < 2; i++) {
      [unroll] for (uint j = 0; j < 2; j++) {
        let a = TileA.Load<kRows>(first, (group.y * 2 + i) * TILE * sizes.depth + k, sizes.depth);
        let b = TileB.Load<kRows>(second, k * sizes.width + (group.x * 2 + j) * TILE, sizes.width);
        sums[i][j] = MultiplyAdd(a, b, sums[i][j]);
      }
    }
  }
  [unroll] for (uint i = 0; i < 4; i++) {
    let at = ((group.y * 2 + i / 2) * sizes.width + group.x * 2 + i % 2) * TILE;
    sums[i / 2][i % 2].Store<kRows>(result, at, sizes.width);
  }
}

static const uint kHeadTiles = 2;
static const uint kHead = kHeadTiles * TILE;
groupshared float scores[TILE * TILE];
groupshared half weights[TILE * TILE];
groupshared float totals[TILE * TILE];

// One tile of queries against `depth` keys. It loads the queries again for each block of keys.
[shader("compute")] [numthreads(LANES, 1, 1)]
void attention(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
  Sum outputs[kHeadTiles];
  [ForceUnroll] for (uint d = 0; d < kHeadTiles; d++) outputs[d] = Sum(0.0);
  float total = 0;
  for (uint key = 0; key < sizes.depth; key += TILE) {
    Sum score = Sum(0.0);
    [ForceUnroll] for (uint d = 0; d < kHeadTiles; d++) {
      score = MultiplyAdd(TileA.Load<kRows>(first, (group.x * kHead + d) * TILE, kHead),
                          TileB.Load<kColumns>(second, key * kHead + d * TILE, kHead), score);
    }
    for (int i = 0; i < Sum.GetLength(); i++) score[i] = exp(score[i] * 0.125);
    score.Store<kRows>(scores, 0, TILE);
    GroupMemoryBarrierWithGroupSync();
    if (lane < TILE) {
      for (uint i = lane * TILE; i < (lane + 1) * TILE; i++) {
        total += scores[i];
        weights[i] = half(scores[i]);
      }
    }
    GroupMemoryBarrierWithGroupSync();
    [ForceUnroll] for (uint d = 0; d < kHeadTiles; d++) {
      outputs[d] = MultiplyAdd(TileA.Load<kRows>(weights, 0, TILE),
                               TileB.Load<kRows>(third, key * kHead + d * TILE, kHead), outputs[d]);
    }
  }
  if (lane < TILE) {
    for (uint i = 0; i < TILE; i++) totals[lane * TILE + i] = total;
  }
  GroupMemoryBarrierWithGroupSync();
  [ForceUnroll] for (uint d = 0; d < kHeadTiles; d++) {
    let divisor = Sum.Load<kRows>(totals, 0, TILE);
    (outputs[d] / divisor).Store<kRows>(result, (group.x * kHead + d) * TILE, kHead);
  }
}
