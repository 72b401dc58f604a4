//! Optimizes a module for NVIDIA's GPUs with its constant 0 fixed at 2, and explains each decision.

use std::error::Error;
use std::{env, fs};

use spirv_coopt::Options;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = env::args_os().skip(1).collect();
    let [source, destination] = paths.as_slice() else {
        return Err("the arguments are IN.spv OUT.spv".into());
    };
    let words = spirv_coopt::words_from_bytes(&fs::read(source)?)?;
    let optimized = spirv_coopt::optimize(&words, &Options::default().target("nvidia").spec(0, 2))?;

    for remark in optimized.remarks() {
        println!("{remark}");
    }
    let bytes: Vec<u8> = optimized.words().iter().flat_map(|word| word.to_ne_bytes()).collect();
    Ok(fs::write(destination, bytes)?)
}
