//! What our kernels spell differently in each release. CubeCL inlines all of it.

use cubecl::cmma::{self, Matrix, MatrixIdent, MatrixLayout};
use cubecl::prelude::*;
use half::f16;

pub type Scratch<T> = SharedMemory<T>;

#[cube]
pub fn scratch<T: Numeric>(#[comptime] length: usize) -> Scratch<T> {
    SharedMemory::<T>::new_aligned(length, 16usize)
}

#[cube]
pub fn zero(#[comptime] tile: usize) -> Matrix<f32> {
    Matrix::<f32>::from_value(
        MatrixIdent::Accumulator,
        tile,
        tile,
        tile,
        MatrixLayout::Undefined,
        0.0,
    )
}

#[cube]
pub fn load(
    #[comptime] role: MatrixIdent,
    #[comptime] layout: MatrixLayout,
    tensor: &Tensor<f16>,
    at: usize,
    #[comptime] stride: usize,
    #[comptime] tile: usize,
) -> Matrix<f16> {
    let elements = tensor.slice(at, at + (tile - 1) * stride + tile);
    Matrix::<f16>::from_slice(role, tile, tile, tile, layout, &elements, stride as u32)
}

#[cube]
pub fn store(
    tensor: &mut Tensor<f32>,
    at: usize,
    #[comptime] stride: usize,
    sum: &Matrix<f32>,
    #[comptime] tile: usize,
) {
    let mut elements = tensor.slice_mut(at, at + (tile - 1) * stride + tile);
    cmma::store(&mut elements, sum, stride as u32, MatrixLayout::RowMajor);
}

/// Loads a left operand from shared memory.
#[cube]
pub fn load_scratch(
    memory: &Scratch<f16>,
    at: usize,
    #[comptime] stride: usize,
    #[comptime] tile: usize,
) -> Matrix<f16> {
    let elements = memory.slice(at, at + (tile - 1) * stride + tile);
    Matrix::<f16>::from_slice(
        MatrixIdent::A,
        tile,
        tile,
        tile,
        MatrixLayout::RowMajor,
        &elements,
        stride as u32,
    )
}

/// Stores an accumulator to shared memory.
#[cube]
pub fn spill(
    memory: &mut Scratch<f32>,
    at: usize,
    #[comptime] stride: usize,
    sum: &Matrix<f32>,
    #[comptime] tile: usize,
) {
    let mut elements = memory.slice_mut(at, at + (tile - 1) * stride + tile);
    cmma::store(&mut elements, sum, stride as u32, MatrixLayout::RowMajor);
}

/// Loads an accumulator from shared memory.
#[cube]
pub fn reload(
    sum: &mut Matrix<f32>,
    memory: &Scratch<f32>,
    at: usize,
    #[comptime] stride: usize,
    #[comptime] tile: usize,
) {
    let elements = memory.slice(at, at + (tile - 1) * stride + tile);
    cmma::load_with_layout(sum, &elements, stride as u32, MatrixLayout::RowMajor);
}
