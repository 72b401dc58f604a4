//! Tensors on a real device, and a launch of our attention kernel on some.

use cubecl::prelude::*;
use cubecl::server::Handle;
use cubecl::std::tensor::compact_strides;
use cubecl::zspace::Shape;
use half::f16;

use crate::attention::{HEAD_TILES, PLANES, STRIPS, attention};

pub fn tensor(handle: &Handle, sizes: &[usize]) -> TensorArg {
    let shape = Shape::from(sizes.to_vec());
    // SAFETY: each buffer is made for its shape.
    unsafe { TensorBinding::from_raw_parts(handle.clone(), compact_strides(&shape), shape) }
        .into_tensor_arg()
}

pub fn input(client: &Client, sizes: &[usize], step: usize) -> TensorArg {
    let bytes: Vec<u8> = (0..sizes.iter().product())
        .flat_map(|i: usize| f16::from_f32((i * step % 17) as f32 / 16.0 - 0.5).to_le_bytes())
        .collect();
    tensor(&client.create_from_slice(&bytes), sizes)
}

pub fn output(client: &Client, sizes: &[usize]) -> Handle {
    client.empty(sizes.iter().product::<usize>() * size_of::<f32>())
}

/// Returns the result's buffer.
pub fn attend(client: &Client, tile: usize, plane: usize) -> Handle {
    let sizes = [2, 4 * PLANES * STRIPS * tile, HEAD_TILES * tile];
    let (count, units) = (CubeCount::new_2d(4, 2), CubeDim::new_2d(plane as u32, PLANES as u32));
    let [q, k, v] = [3, 5, 7].map(|step| input(client, &sizes, step));
    let result = output(client, &sizes);
    attention::launch(client, count, units, q, k, v, tensor(&result, &sizes), tile);
    result
}
