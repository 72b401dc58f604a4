//! Causal FlashAttention with an online softmax. A plane (a subgroup) owns two strips of queries.
//! The loop over strips is unrolled and each strip loads the block's 6 tiles of K and 6 tiles of V,
//! so one block of keys has 24 loads of 12 distinct tiles.

use cubecl::cmma::{self, Matrix, MatrixIdent, MatrixLayout};
use cubecl::prelude::*;
use half::f16;

use crate::dialect::{Scratch, load, load_scratch, reload, scratch, spill, zero};

/// Planes in a cube (a workgroup).
pub const PLANES: usize = 2;
/// Strips of queries in a plane, each one tile high.
pub const STRIPS: usize = 2;
/// The head dimension, in tiles.
pub const HEAD_TILES: usize = 3;
/// The keys of one block, in tiles.
const KEY_TILES: usize = 2;

/// Stands for a masked score. It is finite, so that no difference of scores is NaN.
const LOWEST: f32 = -1e30;

/// Tensors are `[head, token, dimension]`, and a cube's queries divide the tokens.
#[cube(launch)]
pub fn attention(
    query: &Tensor<f16>,
    key: &Tensor<f16>,
    value: &Tensor<f16>,
    output: &mut Tensor<f32>,
    #[comptime] tile: usize,
) {
    let dimension = comptime!(HEAD_TILES * tile);
    let keys = comptime!(KEY_TILES * tile);
    let scale = comptime!(1.0 / (dimension as f32).sqrt());

    // Fragments are opaque, so whatever goes row by row passes through shared memory.
    let mut scores = scratch::<f32>(comptime!(PLANES * tile * keys));
    let mut weights = scratch::<f16>(comptime!(PLANES * tile * keys));
    let mut rows = scratch::<f32>(comptime!(PLANES * tile * dimension));
    let plane = UNIT_POS_Y as usize;
    let scores_at = plane * tile * keys;
    let rows_at = plane * tile * dimension;
    // The first `tile` units of a plane each look after one row of a strip.
    let row = UNIT_POS_X as usize;

    let head_at = CUBE_POS_Y as usize * query.stride(0);
    let first_query = (CUBE_POS_X as usize * PLANES + plane) * STRIPS * tile;

    let mut queries = Sequence::<Matrix<f16>>::new();
    let mut sums = Sequence::<Matrix<f32>>::new();
    let mut maxima = Array::<f32>::new(STRIPS);
    let mut totals = Array::<f32>::new(STRIPS);
    #[unroll]
    for strip in 0..STRIPS {
        maxima[strip] = LOWEST;
        totals[strip] = 0.0;
        #[unroll]
        for d in 0..HEAD_TILES {
            let at = head_at + (first_query + strip * tile) * dimension + d * tile;
            queries.push(load(MatrixIdent::A, MatrixLayout::RowMajor, query, at, dimension, tile));
            sums.push(zero(tile));
        }
    }

    // Later keys are hidden from every query of the cube.
    let blocks = (CUBE_POS_X as usize + 1) * PLANES * STRIPS / KEY_TILES;
    for block in 0..blocks {
        let first_key = block * keys;
        #[unroll]
        for strip in 0..STRIPS {
            #[unroll]
            for j in 0..KEY_TILES {
                let score = zero(tile);
                #[unroll]
                for d in 0..HEAD_TILES {
                    let at = head_at + (first_key + j * tile) * dimension + d * tile;
                    let k = load(MatrixIdent::B, MatrixLayout::ColMajor, key, at, dimension, tile);
                    cmma::execute(&queries[strip * HEAD_TILES + d], &k, &score, &score);
                }
                spill(&mut scores, scores_at + j * tile, keys, &score, tile);
            }
            #[unroll]
            for d in 0..HEAD_TILES {
                let sum = &sums[strip * HEAD_TILES + d];
                spill(&mut rows, rows_at + d * tile, dimension, sum, tile);
            }

            sync_plane();
            if row < tile {
                let at = scores_at + row * keys;
                let last_key = first_query + strip * tile + row;
                let mut maximum = maxima[strip];
                for i in 0..keys {
                    let score = select(first_key + i <= last_key, scores[at + i] * scale, LOWEST);
                    scores[at + i] = score;
                    maximum = f32::max(maximum, score);
                }
                let decay = f32::exp(maxima[strip] - maximum);
                let mut total = totals[strip] * decay;
                for i in 0..keys {
                    let weight = f32::exp(scores[at + i] - maximum);
                    weights[at + i] = f16::cast_from(weight);
                    total += weight;
                }
                maxima[strip] = maximum;
                totals[strip] = total;
                scale_row(&mut rows, rows_at + row * dimension, dimension, decay);
            }
            sync_plane();

            #[unroll]
            for d in 0..HEAD_TILES {
                let sum = sums.index_mut(strip * HEAD_TILES + d);
                reload(sum, &rows, rows_at + d * tile, dimension, tile);
            }
            #[unroll]
            for j in 0..KEY_TILES {
                let p = load_scratch(&weights, scores_at + j * tile, keys, tile);
                #[unroll]
                for d in 0..HEAD_TILES {
                    let at = head_at + (first_key + j * tile) * dimension + d * tile;
                    let v =
                        load(MatrixIdent::B, MatrixLayout::RowMajor, value, at, dimension, tile);
                    let sum = &sums[strip * HEAD_TILES + d];
                    cmma::execute(&p, &v, sum, sum);
                }
            }
            sync_plane();
        }
    }

    #[unroll]
    for strip in 0..STRIPS {
        #[unroll]
        for d in 0..HEAD_TILES {
            let sum = &sums[strip * HEAD_TILES + d];
            spill(&mut rows, rows_at + d * tile, dimension, sum, tile);
        }
        sync_plane();
        if row < tile {
            let at = head_at + (first_query + strip * tile + row) * dimension;
            for i in 0..dimension {
                output[at + i] = rows[rows_at + row * dimension + i] / totals[strip];
            }
        }
        sync_plane();
    }
}

#[cube]
fn scale_row(rows: &mut Scratch<f32>, at: usize, #[comptime] length: usize, factor: f32) {
    for i in 0..length {
        rows[at + i] *= factor;
    }
}
