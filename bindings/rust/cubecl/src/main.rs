//! Runs a CubeCL attention kernel through wgpu, as it is and optimized, and compares the results.

#[path = "../../../../bench/cubecl/kernels/attention.rs"]
mod attention;
#[path = "../../../../bench/cubecl/v0_11/src/dialect.rs"]
mod dialect;
#[path = "../../../../bench/cubecl/common/tensors.rs"]
mod tensors;

mod compiler;

use std::env;
use std::error::Error;

use cubecl_runtime::runtime::Runtime;
use cubecl_spirv::SpirvCompiler;
use cubecl_wgpu::{WgpuCompiler, WgpuRuntime};

use crate::compiler::OptimizingCompiler;

fn run<C: WgpuCompiler>(tile: usize, plane: usize) -> Result<Vec<u8>, Box<dyn Error>> {
    let client = WgpuRuntime::<C>::client(&Default::default());
    Ok(client.read_one(tensors::attend(&client, tile, plane))?.to_vec())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [tile, plane] = arguments.as_slice() else {
        return Err("the arguments are TILE SUBGROUP_SIZE: 8 8 on lavapipe, 16 32 on a GPU".into());
    };
    let (tile, plane) = (tile.parse()?, plane.parse()?);

    let original = run::<SpirvCompiler>(tile, plane)?;
    if original.iter().all(|&byte| byte == 0) {
        return Err("the kernel wrote nothing".into());
    }
    if run::<OptimizingCompiler>(tile, plane)? != original {
        return Err("the results differ".into());
    }
    println!("All {} bytes of the results are equal.", original.len());
    Ok(())
}
