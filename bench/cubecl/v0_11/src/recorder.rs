//! A CubeCL server that compiles each launch as the Vulkan runtime does, and records it.

use std::sync::Arc;

use cubecl::features::TypeUsage;
use cubecl::future::DynFut;
use cubecl::ir::{
    DeviceIdentity, DeviceProperties, ElemType, HardwareProperties, MemoryDeviceProperties,
};
use cubecl::server::*;
use cubecl::std::tensor::compact_strides;
use cubecl::zspace::Shape;
use cubecl::{Compiler, CubeKernel, VulkanCompilationOptions, WgpuCompilationOptions};
use cubecl_common::bytes::Bytes;
use cubecl_common::device::{DeviceId, DeviceService, ServerUtilitiesHandle, ServiceId};
use cubecl_common::profile::{ProfileDuration, TimingMethod};
use cubecl_environment::stream::StreamId;
use cubecl_runtime::dry_run::LaunchMode;
use cubecl_runtime::logging::ServerLogger;
use cubecl_runtime::memory_management::{
    ManagedMemoryHandle, MemoryAllocationMode, StreamMemoryReport,
};
use cubecl_server::allocator::ContiguousMemoryLayoutPolicy;
use cubecl_server::storage::{BytesResource, BytesStorage, ManagedResource};
use cubecl_spirv::SpirvCompiler;

use crate::device::{ALIGNMENT, LAUNCHES, SHARED_BYTES, add_features, max_units, shape};
use crate::launch::{Arguments, Launch, Operand};

pub use cubecl::prelude::{Client, TensorBinding as Tensor};

pub fn client() -> Client {
    Client::load::<RecordingServer>(DeviceId::new(0, 0))
}

pub fn tensor(client: &Client, operand: &Operand) -> Tensor {
    let shape = Shape::from(operand.shape.clone());
    // SAFETY: the buffer has the size of the shape.
    unsafe { Tensor::from_raw_parts(client.empty(operand.bytes()), compact_strides(&shape), shape) }
}

fn properties() -> DeviceProperties {
    let memory = MemoryDeviceProperties::new(1 << 27, ALIGNMENT as u64);
    let hardware = HardwareProperties {
        load_width: 128,
        vector_register_count: None,
        plane_size_min: shape().plane,
        plane_size_max: shape().plane,
        max_bindings: 31,
        max_shared_memory_size: SHARED_BYTES,
        max_cube_count: (65535, 65535, 65535),
        max_units_per_cube: max_units(),
        max_cube_dim: (1024, 1024, 64),
        num_streaming_multiprocessors: None,
        num_tensor_cores: None,
        min_tensor_cores_dim: None,
        num_cpu_cores: None,
        last_level_cache_size: None,
        max_vector_size: 4,
        cube_mma_reserved_shared_memory: 0,
    };
    let identity =
        DeviceIdentity { name: "recorder".into(), fingerprint: "recorder".into(), physical: None };
    let mut properties =
        DeviceProperties::new(Default::default(), memory, hardware, TimingMethod::System, identity);
    properties.register_type_usage(ElemType::Index, TypeUsage::all());
    add_features(&mut properties);
    properties
}

fn options() -> WgpuCompilationOptions {
    WgpuCompilationOptions {
        supports_u64: true,
        supports_vulkan_compiler: true,
        supports_msl_compiler: false,
        vulkan: VulkanCompilationOptions {
            supports_fp_fast_math: true,
            supports_explicit_smem: true,
            supports_uniform_standard_layout: true,
            max_spirv_version: (1, 6),
            max_vector_size: 4,
            push_constant_size: 128,
            ..Default::default()
        },
    }
}

#[derive(Debug)]
struct RecordingServer(Arc<ServerUtilities>);

impl DeviceService for RecordingServer {
    fn init(device: DeviceId) -> Self {
        let (utilities, _) = ServerUtilities::init(
            ServiceId::of::<Self>(device),
            "recorder",
            properties(),
            Default::default(),
            Arc::default(),
            ContiguousMemoryLayoutPolicy::new(ALIGNMENT),
        );
        Self(Arc::new(utilities))
    }

    fn utilities(&self) -> ServerUtilitiesHandle {
        self.0.clone()
    }
}

impl ServerCommunication for RecordingServer {}

impl ServerStorage for RecordingServer {
    type Storage = BytesStorage;

    fn get_resource(
        &mut self,
        _: BufferBinding,
        _: StreamId,
    ) -> Result<ManagedResource<BytesResource>, ServerError> {
        only_launches()
    }
}

impl Server for RecordingServer {
    unsafe fn launch(
        &mut self,
        kernel: Box<dyn CubeKernel>,
        count: CubeCount,
        arguments: KernelArguments,
        _: StreamId,
        _: LaunchMode,
    ) {
        let CubeCount::Static(x, y, z) = count else {
            panic!("an indirect dispatch has no workload")
        };
        let compiled =
            SpirvCompiler.compile(kernel.define(), &options()).expect("CubeCL compiles the kernel");
        let bytes = |resource: &KernelResource| match resource {
            KernelResource::Buffer(buffer) => buffer.size_in_used(),
            KernelResource::TensorMap(_) => panic!("tensor maps are for CUDA"),
        };
        LAUNCHES.lock().unwrap().push(Launch {
            module: compiled.assembled_module,
            groups: [x, y, z],
            arguments: match compiled.immediate_size {
                Some(_) => Arguments::PushedAddresses,
                None => Arguments::UniformAddresses,
            },
            buffer_bytes: arguments.resources.iter().map(bytes).collect(),
            info: arguments.info.data,
        });
    }

    fn logger(&self) -> Arc<ServerLogger> {
        self.0.logger.clone()
    }

    fn utilities(&self) -> Arc<ServerUtilities> {
        self.0.clone()
    }

    // Buffers have a size and no contents, and no work is ever pending.

    fn initialize_memory(
        &mut self,
        _: ManagedMemoryHandle,
        _: u64,
        _: StreamId,
    ) -> Result<(), ServerError> {
        Ok(())
    }

    fn memory_cleanup(&mut self, _: StreamId) -> Result<(), ServerError> {
        Ok(())
    }

    fn memory_report(&mut self, _: StreamId) -> Option<StreamMemoryReport> {
        None
    }

    fn allocation_mode(&mut self, _: MemoryAllocationMode, _: StreamId) {}

    fn check(&mut self, _: Vec<BufferBinding>, _: StreamId) -> Result<(), ServerError> {
        Ok(())
    }

    fn flush(&mut self, _: StreamId) -> Result<(), ServerError> {
        Ok(())
    }

    fn sync(&mut self, _: Vec<BufferBinding>, _: StreamId) -> DynFut<Result<(), ServerError>> {
        Box::pin(async { Ok(()) })
    }

    fn read(
        &mut self,
        _: Vec<CopyDescriptor>,
        _: StreamId,
    ) -> DynFut<Result<Vec<Bytes>, ServerError>> {
        only_launches()
    }

    fn write(&mut self, _: Vec<(CopyDescriptor, Bytes)>, _: StreamId) {
        only_launches()
    }

    fn start_profile(&mut self, _: StreamId) -> Result<ProfilingToken, ServerError> {
        only_launches()
    }

    fn end_profile(
        &mut self,
        _: StreamId,
        _: ProfilingToken,
    ) -> Result<ProfileDuration, ProfileError> {
        only_launches()
    }
}

fn only_launches() -> ! {
    panic!("the recorder only records launches")
}
