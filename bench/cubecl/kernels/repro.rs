//! The shape of <https://github.com/tracel-ai/cubecl/issues/1431>: a load of a B fragment inside an
//! unrolled loop that its address does not depend on.

use cubecl::cmma::{self, Matrix, MatrixIdent, MatrixLayout};
use cubecl::prelude::*;
use half::f16;

use crate::dialect::{load, store, zero};

/// A plane computes this many tiles of the product in each direction.
pub const TILES: usize = 2;
/// The order of the square matrices.
pub const ORDER: usize = 64;

/// `product = left * right`, with `right` stored by columns.
#[cube(launch)]
pub fn repro(
    left: &Tensor<f16>,
    right: &Tensor<f16>,
    product: &mut Tensor<f32>,
    #[comptime] tile: usize,
) {
    let first_row = CUBE_POS_Y as usize * TILES * tile;
    let first_column = CUBE_POS_X as usize * TILES * tile;

    let mut sums = Sequence::<Matrix<f32>>::new();
    #[unroll]
    for _ in 0..TILES * TILES {
        sums.push(zero(tile));
    }

    for step in 0..left.shape(1) / tile {
        #[unroll]
        for i in 0..TILES {
            let at = (first_row + i * tile) * ORDER + step * tile;
            let a = load(MatrixIdent::A, MatrixLayout::RowMajor, left, at, ORDER, tile);
            #[unroll]
            for j in 0..TILES {
                let at = (first_column + j * tile) * ORDER + step * tile;
                let b = load(MatrixIdent::B, MatrixLayout::ColMajor, right, at, ORDER, tile);
                let sum = &sums[i * TILES + j];
                cmma::execute(&a, &b, sum, sum);
            }
        }
    }

    #[unroll]
    for i in 0..TILES {
        #[unroll]
        for j in 0..TILES {
            let at = (first_row + i * tile) * ORDER + first_column + j * tile;
            store(product, at, ORDER, &sums[i * TILES + j], tile);
        }
    }
}
