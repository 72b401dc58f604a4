//! CubeCL's SPIR-V compiler, followed by spirv-coopt. A program uses it as
//! `WgpuRuntime<OptimizingCompiler>`, and needs no other change.

use cubecl::ir::DeviceProperties;
use cubecl::prelude::{CubeKernel, KernelDefinition};
use cubecl::server::LaunchError;
use cubecl::{Compiler, WgpuCompilationOptions};
use cubecl_server::compiler::CompilationError;
use cubecl_server::kernel::{BufferIOAttr, CompiledKernel};
use cubecl_spirv::{SpirvCompiler, SpirvKernel};
use cubecl_wgpu::{AutoRepresentation, CompilerInfo, WgpuCompiler, WgpuServer, wgpu};
use spirv_coopt::Options;

#[derive(Clone, Debug)]
pub struct OptimizingCompiler;

impl Compiler for OptimizingCompiler {
    type Representation = SpirvKernel;
    type CompilationOptions = WgpuCompilationOptions;

    fn compile(
        &mut self,
        definition: KernelDefinition,
        options: &WgpuCompilationOptions,
    ) -> Result<SpirvKernel, CompilationError> {
        let name = definition.settings.kernel_name.clone();
        let mut kernel = SpirvCompiler.compile(definition, options)?;
        match spirv_coopt::optimize(&kernel.assembled_module, &Options::default()) {
            Ok(optimized) => {
                let (before, after) = (optimized.statistics().before, optimized.statistics().after);
                eprintln!("{name}: matrix loads {} -> {}", before.matrix_loads, after.matrix_loads);
                kernel.assembled_module = optimized.into_words();
            }
            Err(error) => eprintln!("{name} is left as it is: {error}"),
        }
        Ok(kernel)
    }

    fn buffer_io(kernel: &SpirvKernel) -> Option<Vec<BufferIOAttr>> {
        SpirvCompiler::buffer_io(kernel)
    }

    fn extension(&self) -> &'static str {
        SpirvCompiler.extension()
    }

    fn lang_tag(&self) -> &'static str {
        SpirvCompiler.lang_tag()
    }
}

impl WgpuCompiler for OptimizingCompiler {
    fn init(_: wgpu::Backend, _: &WgpuCompilationOptions) -> Self {
        Self
    }

    fn compile_kernel(
        &mut self,
        server: &mut WgpuServer<Self>,
        kernel: Box<dyn CubeKernel>,
        definition: KernelDefinition,
    ) -> Result<CompiledKernel<Self>, CompilationError> {
        CompiledKernel::compile(&*kernel, definition, self, &server.compilation_options)
    }

    fn validate_ir(
        &self,
        kernel: &Option<SpirvKernel>,
        device: &DeviceProperties,
    ) -> Result<(), LaunchError> {
        SpirvCompiler.validate_ir(kernel, device)
    }

    fn normalize_repr(
        &self,
        kernel: Option<SpirvKernel>,
    ) -> (CompilerInfo, Option<AutoRepresentation>) {
        SpirvCompiler.normalize_repr(kernel)
    }
}
