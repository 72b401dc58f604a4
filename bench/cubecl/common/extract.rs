//! Launches each kernel on the recording runtime, and writes what CubeCL made of it.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs, mem};

use cubecl::prelude::*;

use crate::device::{LAUNCHES, SHAPE, Shape, shape};
use crate::launch::{Element, Operand};
use crate::recorder::{self, Client, Tensor};
use crate::{library, repro};

pub type Outcome = Result<(), Box<dyn Error>>;
pub type Matmul = fn(&Client, [Tensor; 3]) -> Outcome;

struct Extractor {
    client: Client,
    folder: PathBuf,
}

impl Extractor {
    fn record<const N: usize>(
        &self,
        name: &str,
        operands: [Operand; N],
        launch: impl FnOnce(&Client, [Tensor; N]) -> Outcome,
    ) -> Outcome {
        let tensors = operands.each_ref().map(|operand| recorder::tensor(&self.client, operand));
        launch(&self.client, tensors).map_err(|error| format!("{name}: {error}"))?;
        self.client.flush()?;
        match mem::take(&mut *LAUNCHES.lock()?).as_slice() {
            [launch] => Ok(launch.write(&self.folder, name, &operands, shape().plane)?),
            launches => Err(format!("{name}: {} kernels were launched", launches.len()).into()),
        }
    }

    fn repro(&self) -> Outcome {
        let Shape { tile, plane } = shape();
        let tile = tile as usize;
        let cubes = (repro::ORDER / (repro::TILES * tile)) as u32;
        let (count, units) = (CubeCount::new_2d(cubes, cubes), CubeDim::new_1d(plane));
        let operands = matmul_operands(Element::F32, [repro::ORDER; 3]);
        self.record("repro", operands, |client, tensors| {
            let [a, b, c] = tensors.map(Tensor::into_tensor_arg);
            repro::repro::launch(client, count, units, a, b, c, tile);
            Ok(())
        })
    }

    fn attention(&self) -> Outcome {
        use crate::attention::{HEAD_TILES, PLANES, STRIPS, attention};
        let Shape { tile, plane } = shape();
        let tile = tile as usize;
        let (heads, cubes) = (2, 4);
        let count = CubeCount::new_2d(cubes as u32, heads as u32);
        let units = CubeDim::new_2d(plane, PLANES as u32);
        let sizes = [heads, cubes * PLANES * STRIPS * tile, HEAD_TILES * tile];
        self.record("attention", attention_operands(Element::F32, &sizes), |client, tensors| {
            let [q, k, v, o] = tensors.map(Tensor::into_tensor_arg);
            attention::launch(client, count, units, q, k, v, o, tile);
            Ok(())
        })
    }

    fn libraries(&self) -> Outcome {
        let tile = shape().tile as usize;
        for (name, launch) in library::MATMULS {
            let operands = matmul_operands(Element::F16, [16 * tile; 3]);
            self.record(&format!("cubek_matmul_{name}"), operands, launch)?;
        }
        // With one strip of queries in a plane, each tile of K and V is loaded once.
        for (name, strips, causal) in [("plain", 1, false), ("causal_strips", 2, true)] {
            let operands = attention_operands(Element::F16, &[1, 2, 8 * tile, 4 * tile]);
            self.record(&format!("cubek_attention_{name}"), operands, |client, tensors| {
                library::attention(client, tensors, strips, causal)
            })?;
        }
        Ok(())
    }
}

fn matmul_operands(result: Element, [m, n, k]: [usize; 3]) -> [Operand; 3] {
    [
        Operand::input("left", &[m, k]),
        Operand::input("right", &[k, n]),
        Operand::output(result, &[m, n]),
    ]
}

fn attention_operands(result: Element, sizes: &[usize]) -> [Operand; 4] {
    let [query, key, value] = ["query", "key", "value"].map(|name| Operand::input(name, sizes));
    [query, key, value, Operand::output(result, sizes)]
}

fn extract() -> Outcome {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [folder, tile, plane] = arguments.as_slice() else {
        return Err("the arguments are FOLDER TILE SUBGROUP_SIZE".into());
    };
    let (tile, plane) = (tile.to_string_lossy().parse()?, plane.to_string_lossy().parse()?);
    SHAPE.get_or_init(|| Shape { tile, plane });
    let folder = PathBuf::from(folder).join(env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(&folder)?;

    let extractor = Extractor { client: recorder::client(), folder };
    extractor.repro()?;
    extractor.attention()?;
    extractor.libraries()
}

pub fn main() -> ExitCode {
    match extract() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
