//! A recorded launch, and its files: the module and the workload that `spirv-coopt-bench` reads.

use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};

/// How a kernel finds its buffers. CubeCL's own `info` buffer comes after the tensors.
#[expect(dead_code, reason = "each release has its own")]
pub enum Arguments {
    Bindings,
    PushedAddresses,
    UniformAddresses,
}

/// What CubeCL hands to its runtime for one dispatch.
pub struct Launch {
    pub module: Vec<u32>,
    pub groups: [u32; 3],
    pub arguments: Arguments,
    pub buffer_bytes: Vec<u64>,
    /// Scalar arguments, then the lengths, shapes and strides of the tensors.
    pub info: Vec<u64>,
}

/// A tensor argument of a kernel.
pub struct Operand {
    pub name: &'static str,
    pub shape: Vec<usize>,
    pub element: Element,
    pub is_output: bool,
}

#[derive(Clone, Copy)]
pub enum Element {
    F16,
    F32,
}

impl Operand {
    pub fn input(name: &'static str, shape: &[usize]) -> Self {
        Self { name, shape: shape.to_vec(), element: Element::F16, is_output: false }
    }

    pub fn output(element: Element, shape: &[usize]) -> Self {
        Self { name: "output", shape: shape.to_vec(), element, is_output: true }
    }

    pub fn bytes(&self) -> usize {
        self.count()
            * match self.element {
                Element::F16 => 2,
                Element::F32 => 4,
            }
    }

    fn count(&self) -> usize {
        self.shape.iter().product()
    }

    fn buffer(&self) -> Value {
        let element = match self.element {
            Element::F16 => "f16",
            Element::F32 => "f32",
        };
        let mut buffer = json!({"name": self.name, "type": element, "count": self.count()});
        if self.is_output {
            buffer["constant"] = json!(0);
        } else {
            buffer["random"] = json!({"min": -1, "max": 1});
        }
        buffer
    }
}

impl Launch {
    /// Writes `NAME.spv` and `NAME.json`.
    pub fn write(
        &self,
        folder: &Path,
        name: &str,
        operands: &[Operand],
        plane: u32,
    ) -> io::Result<()> {
        let module: Vec<u8> = self.module.iter().flat_map(|word| word.to_le_bytes()).collect();
        let workload = format!("{:#}\n", self.workload(operands, plane));
        fs::write(folder.join(format!("{name}.spv")), module)?;
        fs::write(folder.join(format!("{name}.json")), workload)
    }

    fn workload(&self, operands: &[Operand], plane: u32) -> Value {
        let expected: Vec<u64> = operands.iter().map(|operand| operand.bytes() as u64).collect();
        assert_eq!(self.buffer_bytes, expected, "the kernel's buffers are not its operands");

        let info: Vec<u32> =
            self.info.iter().flat_map(|&pair| [pair as u32, (pair >> 32) as u32]).collect();
        let mut buffers: Vec<Value> = operands.iter().map(Operand::buffer).collect();
        buffers.push(json!({"name": "info", "type": "u32", "values": info}));
        let addresses: Vec<Value> =
            buffers.iter().map(|buffer| json!({"address": buffer["name"]})).collect();

        let mut workload = json!({"version": 1, "groups": self.groups, "subgroup_size": plane});
        match self.arguments {
            Arguments::Bindings => {
                for (binding, buffer) in buffers.iter_mut().enumerate() {
                    buffer["binding"] = json!(binding);
                }
            }
            Arguments::PushedAddresses => workload["push"] = json!(addresses),
            Arguments::UniformAddresses => buffers.push(json!({"binding": 0, "values": addresses})),
        }
        workload["buffers"] = json!(buffers);
        workload
    }
}
