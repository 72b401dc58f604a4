//! An ordinary CubeCL program on Vulkan, to record: it runs our two kernels with tiles of the side
//! and subgroups of the size that it is given, and prints the sums of their results.

#[path = "../../kernels/attention.rs"]
mod attention;
#[path = "../../v0_11/src/dialect.rs"]
mod dialect;
#[path = "../../kernels/repro.rs"]
mod repro;

use std::env;
use std::error::Error;

use cubecl::prelude::*;
use cubecl::server::Handle;
use cubecl::std::tensor::compact_strides;
use cubecl::zspace::Shape;
use cubecl_runtime::runtime::Runtime;
use cubecl_wgpu::WgpuRuntime;
use half::f16;

fn tensor(handle: &Handle, sizes: &[usize]) -> TensorArg {
    let shape = Shape::from(sizes.to_vec());
    // SAFETY: each buffer is made for its shape.
    unsafe { TensorBinding::from_raw_parts(handle.clone(), compact_strides(&shape), shape) }
        .into_tensor_arg()
}

fn input(client: &Client, sizes: &[usize], step: usize) -> TensorArg {
    let bytes: Vec<u8> = (0..sizes.iter().product())
        .flat_map(|i: usize| f16::from_f32((i * step % 17) as f32 / 16.0 - 0.5).to_le_bytes())
        .collect();
    tensor(&client.create_from_slice(&bytes), sizes)
}

fn output(client: &Client, sizes: &[usize]) -> Handle {
    client.empty(sizes.iter().product::<usize>() * size_of::<f32>())
}

fn sum(client: &Client, handle: Handle) -> Result<f32, Box<dyn Error>> {
    let bytes = client.read_one(handle)?;
    Ok(bytes.as_chunks().0.iter().map(|word| f32::from_le_bytes(*word).abs()).sum())
}

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Vec<usize> =
        env::args().skip(1).map(|text| text.parse()).collect::<Result<_, _>>()?;
    let &[tile, plane] = numbers.as_slice() else {
        return Err("the arguments are TILE SUBGROUP_SIZE".into());
    };
    let client = &<WgpuRuntime>::client(&Default::default());

    let sizes = [repro::ORDER; 2];
    let cubes = (repro::ORDER / (repro::TILES * tile)) as u32;
    let (count, units) = (CubeCount::new_2d(cubes, cubes), CubeDim::new_1d(plane as u32));
    let ([a, b], product) =
        ([3, 5].map(|step| input(client, &sizes, step)), output(client, &sizes));
    repro::repro::launch(client, count, units, a, b, tensor(&product, &sizes), tile);
    println!("product {}", sum(client, product)?);

    use attention::{HEAD_TILES, PLANES, STRIPS};
    let sizes = [2, 4 * PLANES * STRIPS * tile, HEAD_TILES * tile];
    let (count, units) = (CubeCount::new_2d(4, 2), CubeDim::new_2d(plane as u32, PLANES as u32));
    let [q, k, v] = [3, 5, 7].map(|step| input(client, &sizes, step));
    let result = output(client, &sizes);
    attention::attention::launch(client, count, units, q, k, v, tensor(&result, &sizes), tile);
    println!("attention {}", sum(client, result)?);
    Ok(())
}
