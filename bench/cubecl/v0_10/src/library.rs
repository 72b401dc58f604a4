//! Kernels of cubek, CubeCL's own library, tiled by its own heuristics.

use cubecl::ir::{ElemType, FloatKind, StorageType, UIntKind};
use cubek_attention::definition::{AccumulatorPrecision, AttentionGlobalTypes, AttentionOptions};
use cubek_attention::launch::{self, launch_attention};
use cubek_attention::routines::blackbox_accelerated::*;
use cubek_matmul::definition::{MatmulElems, MatmulGlobalElems};
use cubek_matmul::launch::launch_tiling::launch_ref;
use cubek_matmul::routines::double_buffering::CyclicDoubleBufferingAlgorithm;
use cubek_matmul::routines::ordered_double_buffering::OrderedDoubleBufferingAlgorithm;
use cubek_matmul::routines::simple::{SimpleAlgorithm, SimpleArgs};
use cubek_matmul::routines::{BlueprintStrategy, Routine};
use cubek_std::InputBinding;

use crate::extract::{Matmul, Outcome};
use crate::recorder::{Client, Tensor};

const HALF: StorageType = StorageType::Scalar(ElemType::Float(FloatKind::F16));

pub const MATMULS: [(&str, Matmul); 4] = [
    ("simple", |client, tensors| matmul::<SimpleAlgorithm>(client, tensors, Default::default())),
    ("multi_row", |client, tensors| {
        let strategy = SimpleArgs { multi_rows: true, ..Default::default() };
        matmul::<SimpleAlgorithm>(client, tensors, strategy)
    }),
    ("double_buffered", |client, tensors| {
        matmul::<CyclicDoubleBufferingAlgorithm>(client, tensors, Default::default())
    }),
    ("ordered", |client, tensors| {
        matmul::<OrderedDoubleBufferingAlgorithm>(client, tensors, Default::default())
    }),
];

// Not through cubek's `Strategy`, which would instantiate each of its dozens of routines.
fn matmul<A: Routine<()>>(
    client: &Client,
    [left, right, output]: [Tensor; 3],
    strategy: A::Strategy,
) -> Outcome {
    let [left, right] = [left, right].map(|tensor| InputBinding::new(tensor, HALF));
    let mut types =
        MatmulElems::from_globals(&MatmulGlobalElems { lhs: HALF, rhs: HALF, out: HALF });
    let strategy = BlueprintStrategy::<(), A>::Inferred(strategy);
    launch_ref(client, left, right, output, &strategy, &mut types)
        .map_err(|error| error.to_string().into())
}

pub fn attention(
    client: &Client,
    [query, key, value, output]: [Tensor; 4],
    strips: u8,
    causal: bool,
) -> Outcome {
    let mask = ElemType::UInt(UIntKind::U8).into();
    let types = AttentionGlobalTypes { query: HALF, key: HALF, value: HALF, mask, out: HALF };
    let strategy = BlackboxAcceleratedStrategy { num_planes: 2, seq_q: strips, seq_kv: 2 };
    let strategy = launch::BlueprintStrategy::<BlackboxAcceleratedRoutine>::Inferred(strategy);
    let accumulator_precision = AccumulatorPrecision::default();
    let options = AttentionOptions { causal, accumulator_precision };
    launch_attention(client, query, key, value, None, output, &types, strategy, options)
        .map_err(|error| format!("{error:?}").into())
}
