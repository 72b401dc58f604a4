//! Builds the C++ library with CMake.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const ONLY_SPIRV_TOOLS: &str = r#"
[package]
name = "locator"
edition = "2024"
[lib]
path = "none.rs"
[dependencies]
spirv-tools-sys = "=0.13.3"
[workspace]
"#;

/// That crate holds the headers of the SPIRV-Tools that it builds, and does not say where. So cargo
/// is asked, about a package with no other dependency: it has all of that at hand.
fn spirv_tools_folder(scratch: &Path) -> Result<PathBuf, Box<dyn Error>> {
    fs::create_dir_all(scratch)?;
    fs::write(scratch.join("Cargo.toml"), ONLY_SPIRV_TOOLS)?;
    let answer = Command::new(env::var("CARGO")?)
        .args(["metadata", "--offline", "--format-version=1", "--filter-platform"])
        .arg(env::var("HOST")?)
        .current_dir(scratch)
        .output()?;
    if !answer.status.success() {
        return Err(String::from_utf8_lossy(&answer.stderr).into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&answer.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "spirv-tools-sys")
        .and_then(|package| package["manifest_path"].as_str())
        .ok_or("cargo does not list it")?;
    Ok(Path::new(manifest).with_file_name(""))
}

fn main() {
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    if env::var_os("DOCS_RS").is_some() {
        return; // Nothing will be linked.
    }
    println!("cargo::rerun-if-changed=CMakeLists.txt");
    for source in ["CMakeLists.txt", "cmake", "include", "passes", "src"] {
        println!("cargo::rerun-if-changed=../../{source}");
    }

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let spirv_tools = spirv_tools_folder(&out.join("locator"))
        .unwrap_or_else(|error| panic!("cannot find the source of spirv-tools-sys: {error}"));
    // In a debug build it would check each of its steps, which is slow.
    let prefix =
        cmake::Config::new(".").profile("Release").define("SYS_CRATE", spirv_tools).build();
    println!("cargo::rustc-link-search=native={}", prefix.join("lib").display());
    println!("cargo::rustc-link-lib=static=coopt");
}
