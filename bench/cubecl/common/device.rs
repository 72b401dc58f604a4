//! The device that CubeCL is told it compiles for. Nothing runs on it, so the modules are the same
//! on every machine.

use std::sync::{Mutex, OnceLock};

use cubecl::features::{MmaConfig, Plane, TypeUsage};
use cubecl::ir::{AddressType, DeviceProperties, ElemType, FloatKind, IntKind, UIntKind};

use crate::launch::Launch;

#[derive(Clone, Copy)]
pub struct Shape {
    /// The side of a matrix tile.
    pub tile: u32,
    /// The subgroup size.
    pub plane: u32,
}

// CubeCL creates its servers itself and runs them on a thread of their own.
pub static SHAPE: OnceLock<Shape> = OnceLock::new();
pub static LAUNCHES: Mutex<Vec<Launch>> = Mutex::new(Vec::new());

pub const ALIGNMENT: usize = 16;
pub const SHARED_BYTES: usize = 48 * 1024;

/// cubek sizes its stages by this limit. It then chooses 8 planes, as it does on a GPU, and they
/// fit lavapipe's shared memory.
pub fn max_units() -> u32 {
    2 * shape().tile * shape().plane
}

pub fn shape() -> Shape {
    *SHAPE.get().expect("the shape is set before a client is made")
}

/// Adds subgroup operations, the common scalar types, and tiles that multiply `f16`.
pub fn add_features(properties: &mut DeviceProperties) {
    let (half, float) = (ElemType::Float(FloatKind::F16), ElemType::Float(FloatKind::F32));
    properties.register_address_type(AddressType::U32);
    properties.features.plane = Plane::Ops | Plane::Sync | Plane::NonUniformControlFlow;
    let integers = [UIntKind::U8, UIntKind::U32, UIntKind::U64].map(ElemType::UInt);
    let others = [half, float, ElemType::Int(IntKind::I32), ElemType::Bool];
    for element in integers.into_iter().chain(others) {
        properties.register_type_usage(element, TypeUsage::all());
    }

    let tile = shape().tile;
    properties.hardware.min_tensor_cores_dim = Some(tile);
    for sum in [half, float] {
        #[allow(clippy::useless_conversion, reason = "0.10 has a type for stored elements")]
        properties.features.matmul.cmma.insert(MmaConfig {
            a_type: half.into(),
            b_type: half.into(),
            cd_type: sum.into(),
            m: tile,
            n: tile,
            k: tile,
        });
    }
}
