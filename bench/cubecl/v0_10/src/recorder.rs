//! A CubeCL runtime that compiles each launch as the Vulkan runtime does, and records it.

use std::sync::Arc;

use cubecl::bytes::Bytes;
use cubecl::device::{Device, DeviceId, DeviceService, ServerUtilitiesHandle};
use cubecl::future::DynFut;
use cubecl::ir::{DeviceProperties, HardwareProperties, MemoryDeviceProperties, TargetProperties};
use cubecl::prelude::{ComputeClient, TensorBinding};
use cubecl::profile::{ProfileDuration, TimingMethod};
use cubecl::server::*;
use cubecl::std::tensor::{compact_strides, is_contiguous};
use cubecl::stream_id::StreamId;
use cubecl::zspace::{Shape, Strides};
use cubecl::{CubeTask, Runtime, VulkanCompilationOptions, WgpuCompilationOptions};
use cubecl_runtime::allocator::ContiguousMemoryLayoutPolicy;
use cubecl_runtime::logging::ServerLogger;
use cubecl_runtime::memory_management::{ManagedMemoryHandle, MemoryAllocationMode, MemoryUsage};
use cubecl_runtime::storage::{BytesResource, BytesStorage, ManagedResource};
use cubecl_spirv::SpirvCompiler;

use crate::device::{ALIGNMENT, LAUNCHES, SHARED_BYTES, add_features, max_units, shape};
use crate::launch::{Arguments, Launch, Operand};

pub type Client = ComputeClient<Recorder>;
pub type Tensor = TensorBinding<Recorder>;

pub fn client() -> Client {
    Recorder::client(&Recorder)
}

pub fn tensor(client: &Client, operand: &Operand) -> Tensor {
    let shape = Shape::from(operand.shape.clone());
    // SAFETY: the buffer has the size of the shape.
    unsafe { Tensor::from_raw_parts(client.empty(operand.bytes()), compact_strides(&shape), shape) }
}

const MAX_CUBES: (u32, u32, u32) = (65535, 65535, 65535);

fn properties() -> DeviceProperties {
    let memory = MemoryDeviceProperties { max_page_size: 1 << 27, alignment: ALIGNMENT as u64 };
    let hardware = HardwareProperties {
        load_width: 128,
        plane_size_min: shape().plane,
        plane_size_max: shape().plane,
        max_bindings: 31,
        max_shared_memory_size: SHARED_BYTES,
        max_cube_count: MAX_CUBES,
        max_units_per_cube: max_units(),
        max_cube_dim: (1024, 1024, 64),
        num_streaming_multiprocessors: None,
        num_tensor_cores: None,
        min_tensor_cores_dim: None,
        num_cpu_cores: None,
        max_vector_size: 4,
    };
    let mut properties =
        DeviceProperties::new(Default::default(), memory, hardware, TimingMethod::System);
    add_features(&mut properties);
    properties
}

fn options() -> WgpuCompilationOptions {
    WgpuCompilationOptions {
        supports_u64: true,
        supports_vulkan: true,
        vulkan: VulkanCompilationOptions {
            supports_fp_fast_math: true,
            supports_explicit_smem: true,
            supports_uniform_standard_layout: true,
            max_spirv_version: (1, 6),
            ..Default::default()
        },
    }
}

/// The runtime, and its one device.
#[derive(Clone, Debug, Default)]
pub struct Recorder;

impl Device for Recorder {
    fn from_id(_: DeviceId) -> Self {
        Self
    }

    fn to_id(&self) -> DeviceId {
        DeviceId::new(0, 0)
    }
}

impl Runtime for Recorder {
    type Compiler = SpirvCompiler;
    type Server = RecordingServer;
    type Device = Self;

    fn client(device: &Self) -> Client {
        Client::load(device)
    }

    fn name(_: &Client) -> &'static str {
        "recorder"
    }

    fn max_cube_count() -> (u32, u32, u32) {
        MAX_CUBES
    }

    fn can_read_tensor(shape: &Shape, strides: &Strides) -> bool {
        is_contiguous(shape, strides)
    }

    fn target_properties() -> TargetProperties {
        TargetProperties::default()
    }

    fn enumerate_devices(_: u16, _: &()) -> Vec<DeviceId> {
        vec![Self.to_id()]
    }
}

#[derive(Debug)]
pub struct RecordingServer(Arc<ServerUtilities<Self>>);

impl DeviceService for RecordingServer {
    fn init(_: DeviceId) -> Self {
        let layout = ContiguousMemoryLayoutPolicy::new(ALIGNMENT);
        Self(Arc::new(ServerUtilities::new(properties(), Arc::default(), (), layout)))
    }

    fn utilities(&self) -> ServerUtilitiesHandle {
        self.0.clone()
    }
}

impl ServerCommunication for RecordingServer {
    const SERVER_COMM_ENABLED: bool = false;
}

impl ComputeServer for RecordingServer {
    type Kernel = Box<dyn CubeTask<SpirvCompiler>>;
    type Info = ();
    type MemoryLayoutPolicy = ContiguousMemoryLayoutPolicy;
    type Storage = BytesStorage;

    unsafe fn launch(
        &mut self,
        kernel: Self::Kernel,
        count: CubeCount,
        arguments: KernelArguments,
        mode: ExecutionMode,
        _: StreamId,
    ) {
        let CubeCount::Static(x, y, z) = count else {
            panic!("an indirect dispatch has no workload")
        };
        let compiled = kernel
            .compile(&mut SpirvCompiler::default(), &options(), mode, kernel.address_type())
            .expect("CubeCL compiles the kernel");
        LAUNCHES.lock().unwrap().push(Launch {
            module: compiled.repr.expect("the compiler keeps its module").assembled_module,
            groups: [x, y, z],
            arguments: Arguments::Bindings,
            buffer_bytes: arguments.buffers.iter().map(Binding::size_in_used).collect(),
            info: arguments.info.data,
        });
    }

    fn logger(&self) -> Arc<ServerLogger> {
        self.0.logger.clone()
    }

    fn utilities(&self) -> Arc<ServerUtilities<Self>> {
        self.0.clone()
    }

    // Buffers have a size and no contents, and no work is ever pending.

    fn initialize_memory(&mut self, _: ManagedMemoryHandle, _: u64, _: StreamId) {}

    fn memory_cleanup(&mut self, _: StreamId) {}

    fn allocation_mode(&mut self, _: MemoryAllocationMode, _: StreamId) {}

    fn flush(&mut self, _: StreamId) -> Result<(), ServerError> {
        Ok(())
    }

    fn sync(&mut self, _: StreamId) -> DynFut<Result<(), ServerError>> {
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

    fn get_resource(
        &mut self,
        _: Binding,
        _: StreamId,
    ) -> Result<ManagedResource<BytesResource>, ServerError> {
        only_launches()
    }

    fn memory_usage(&mut self, _: StreamId) -> Result<MemoryUsage, ServerError> {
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
