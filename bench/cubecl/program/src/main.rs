//! An ordinary CubeCL program on Vulkan, to record: it runs our two kernels with tiles of the side
//! and subgroups of the size that it is given, and prints the sums of their results.

#[path = "../../kernels/attention.rs"]
mod attention;
#[path = "../../v0_11/src/dialect.rs"]
mod dialect;
#[path = "../../kernels/repro.rs"]
mod repro;
#[path = "../../common/tensors.rs"]
mod tensors;

use std::env;
use std::error::Error;

use cubecl::prelude::*;
use cubecl::server::Handle;
use cubecl_runtime::runtime::Runtime;
use cubecl_wgpu::WgpuRuntime;

use crate::tensors::{attend, input, output, tensor};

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
    println!("attention {}", sum(client, attend(client, tile, plane))?);
    Ok(())
}
