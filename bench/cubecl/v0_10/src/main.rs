//! Writes the modules that CubeCL 0.10 generates. tools/dev/test/cubecl builds and runs it.

#[path = "../../kernels/attention.rs"]
mod attention;
#[path = "../../common/device.rs"]
mod device;
#[path = "../../common/extract.rs"]
mod extract;
#[path = "../../common/launch.rs"]
mod launch;
#[path = "../../kernels/repro.rs"]
mod repro;

mod dialect;
mod library;
mod recorder;

fn main() -> std::process::ExitCode {
    extract::main()
}
