use std::collections::BTreeMap;
use std::ffi::CString;

use crate::{Error, ErrorKind, ffi};

/// How to optimize. Each setter means what the flag of the program `spirv-coopt` does. A mistake
/// shows when [`optimize`](crate::optimize) is called.
///
/// ```
/// use spirv_coopt::{Options, ValidatorFlag};
///
/// # let bytes = std::fs::read("../../bench/cubecl/kernels/attention.spv")?;
/// # let words = spirv_coopt::words_from_bytes(&bytes)?;
/// let options = Options::default()
///     .target("amd-rdna3")
///     .subgroup_size(32)
///     .spec(0, 128)
///     .spec(1, 0.5)
///     .validator_flag(ValidatorFlag::ScalarBlockLayout);
/// spirv_coopt::optimize(&words, &options)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Options {
    target: Option<Target>,
    subgroup_size: u32,
    constants: Vec<(Constant, String)>,
    final_spec: bool,
    passes: Vec<String>,
    flags: BTreeMap<ffi::Flag, bool>,
    shared_memory: Option<u32>,
    unroll_limit: Option<u32>,
    rewrite_limit: Option<u32>,
    target_env: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Target {
    Named(String),
    Device { vendor_id: u32, device_id: u32, name: String, driver_id: u32 },
}

/// A specialization constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constant {
    /// By its `SpecId`. One that the module lacks is no error, and gives the remark
    /// `unknown-spec-id`.
    Id(u32),
    /// By its `OpName`, which the module must have.
    Name(String),
}

impl From<u32> for Constant {
    fn from(id: u32) -> Self {
        Self::Id(id)
    }
}

impl From<&str> for Constant {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

/// A rule of validation to relax, as `spirv-val`'s flag of the same name does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "spirv-val documents them")]
pub enum ValidatorFlag {
    // The values of coopt_flag.
    RelaxBlockLayout = 8,
    UniformBufferStandardLayout,
    ScalarBlockLayout,
    WorkgroupScalarBlockLayout,
    SkipBlockLayout,
    RelaxStructStore,
    RelaxLogicalPointer,
    BeforeHlslLegalization,
    AllowLocalSizeId,
}

impl Options {
    /// The GPUs to optimize for: one of [`targets`](crate::targets). By default, `generic`.
    pub fn target(self, name: impl Into<String>) -> Self {
        Self { target: Some(Target::Named(name.into())), ..self }
    }

    /// The target that fits a device, from its `VkPhysicalDeviceProperties` or wgpu's
    /// `AdapterInfo`; `generic` if none does. It is the one for the vendor's own driver.
    pub fn target_for_device(
        self,
        vendor_id: u32,
        device_id: u32,
        name: impl Into<String>,
    ) -> Self {
        self.target_for_driver(vendor_id, device_id, name, 0)
    }

    /// The same for the driver with this `VkDriverId`, which may be Mesa's.
    pub fn target_for_driver(
        self,
        vendor_id: u32,
        device_id: u32,
        name: impl Into<String>,
        driver_id: u32,
    ) -> Self {
        let device = Target::Device { vendor_id, device_id, name: name.into(), driver_id };
        Self { target: Some(device), ..self }
    }

    /// The size that the pipeline will run with. By default, the target's own.
    pub fn subgroup_size(self, size: u32) -> Self {
        Self { subgroup_size: size, ..self }
    }

    /// The device's limit in bytes, which the pass `--coopt-pad` stays within. By default, the
    /// target's.
    pub fn shared_memory(self, bytes: u32) -> Self {
        Self { shared_memory: Some(bytes), ..self }
    }

    /// Fixes a specialization constant, in place of any earlier value. The value is a number, a
    /// `bool`, or their text, and the constant's type must hold it.
    pub fn spec(mut self, constant: impl Into<Constant>, value: impl ToString) -> Self {
        self.constants.push((constant.into(), value.to_string()));
        self
    }

    /// Fixes the other constants too, at their defaults.
    pub fn final_spec(self, enabled: bool) -> Self {
        Self { final_spec: enabled, ..self }
    }

    /// Flags to run in place of the default pipeline: `["--coopt", "--strip-debug"]`. Some of
    /// `spirv-opt`'s passes crash on matrix code, and then end the process.
    pub fn passes(self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { passes: flags.into_iter().map(Into::into).collect(), ..self }
    }

    /// No matrix access relies on robust buffer access.
    pub fn assume_in_bounds(self, enabled: bool) -> Self {
        self.flag(ffi::ASSUME_IN_BOUNDS, enabled)
    }

    /// No buffer is bound twice. Otherwise only `Restrict` says that of a binding.
    pub fn assume_bindings_distinct(self, enabled: bool) -> Self {
        self.flag(ffi::ASSUME_BINDINGS_DISTINCT, enabled)
    }

    /// Overrules [`assume_bindings_distinct`](Self::assume_bindings_distinct).
    pub fn assume_bindings_alias(self, enabled: bool) -> Self {
        self.flag(ffi::ASSUME_BINDINGS_ALIAS, enabled)
    }

    /// Allows rewrites that change rounding.
    pub fn fast_math(self, enabled: bool) -> Self {
        self.flag(ffi::FAST_MATH, enabled)
    }

    /// For `spirv-opt`'s passes; ours always do.
    pub fn preserve_bindings(self, enabled: bool) -> Self {
        self.flag(ffi::PRESERVE_BINDINGS, enabled)
    }

    /// For `spirv-opt`'s passes; ours always do.
    pub fn preserve_interface(self, enabled: bool) -> Self {
        self.flag(ffi::PRESERVE_INTERFACE, enabled)
    }

    /// For `spirv-opt`'s passes; ours always do.
    pub fn preserve_spec_constants(self, enabled: bool) -> Self {
        self.flag(ffi::PRESERVE_SPEC_CONSTANTS, enabled)
    }

    /// The most instructions that unrolling and inlining may add to one function.
    pub fn unroll_limit(self, instructions: u32) -> Self {
        Self { unroll_limit: Some(instructions), ..self }
    }

    /// Stops after this many rewrites, to find a wrong one by bisection.
    pub fn rewrite_limit(self, rewrites: u32) -> Self {
        Self { rewrite_limit: Some(rewrites), ..self }
    }

    /// The rules to validate by, such as `vulkan1.3`. By default, the newest SPIR-V's.
    pub fn target_env(self, name: impl Into<String>) -> Self {
        Self { target_env: name.into(), ..self }
    }

    /// Relaxes one more of those rules.
    pub fn validator_flag(self, flag: ValidatorFlag) -> Self {
        self.flag(flag as ffi::Flag, true)
    }

    /// Validates neither input nor output, which takes longer than the passes do.
    ///
    /// # Safety
    ///
    /// Every module that is optimized with these options must be valid SPIR-V.
    pub unsafe fn skip_validation(self) -> Self {
        self.flag(ffi::VALIDATE, false)
    }

    fn flag(mut self, flag: ffi::Flag, enabled: bool) -> Self {
        self.flags.insert(flag, enabled);
        self
    }

    pub(crate) fn has_final_spec(&self) -> bool {
        self.final_spec
    }

    pub(crate) fn to_native(&self, module: &[u32]) -> Result<ffi::Owned<ffi::Options>, Error> {
        let options = ffi::Owned::new(ffi::coopt_options_create(), ffi::coopt_options_destroy);
        let raw = options.raw;
        // SAFETY: each string outlives its call, and the setters answer null options with an error.
        unsafe {
            let check = |status| Error::check(status, ffi::coopt_options_error(raw));
            match &self.target {
                None => {}
                Some(Target::Named(name)) => {
                    check(ffi::coopt_options_set_target(raw, c_string(name)?.as_ptr()))
                        .map_err(with_targets)?;
                }
                Some(Target::Device { vendor_id, device_id, name, driver_id }) => {
                    let name = c_string(name)?;
                    check(ffi::coopt_options_set_target_for_driver(
                        raw,
                        *vendor_id,
                        *device_id,
                        name.as_ptr(),
                        *driver_id,
                    ))?;
                }
            }
            check(ffi::coopt_options_set_subgroup_size(raw, self.subgroup_size))?;
            check(ffi::coopt_options_set_target_env(raw, c_string(&self.target_env)?.as_ptr()))?;
            for (&flag, &enabled) in &self.flags {
                check(ffi::coopt_options_set_flag(raw, flag, enabled.into()))?;
            }
            if let Some(bytes) = self.shared_memory {
                check(ffi::coopt_options_set_shared_memory(raw, bytes))?;
            }
            for flag in &self.passes {
                check(ffi::coopt_options_add_pass(raw, c_string(flag)?.as_ptr()))?;
            }
            for (constant, value) in &self.constants {
                let (id, value) = (constant.id_in(module)?, c_string(value)?);
                check(ffi::coopt_options_set_specialization_text(raw, id, value.as_ptr()))?;
            }
            if let Some(limit) = self.unroll_limit {
                check(ffi::coopt_options_set_unroll_limit(raw, limit))?;
            }
            if let Some(limit) = self.rewrite_limit {
                check(ffi::coopt_options_set_rewrite_limit(raw, limit))?;
            }
        }
        Ok(options)
    }
}

impl Constant {
    fn id_in(&self, module: &[u32]) -> Result<u32, Error> {
        let name = match self {
            Self::Id(id) => return Ok(*id),
            Self::Name(name) => c_string(name)?,
        };
        let mut id = 0;
        // SAFETY: the module and the name outlive the call.
        let count = unsafe {
            ffi::coopt_find_specialization(module.as_ptr(), module.len(), name.as_ptr(), &mut id)
        };
        let amount = match count {
            1 => return Ok(id),
            0 => "no",
            _ => "more than one",
        };
        Err(bad_options(format!(
            "the module has {amount} constant named {name:?}; give the SpecId"
        )))
    }
}

fn bad_options(message: String) -> Error {
    Error::new(ErrorKind::BadOptions, message)
}

fn with_targets(error: Error) -> Error {
    bad_options(format!("{error}; choose from {}", Vec::from_iter(crate::targets()).join(", ")))
}

fn c_string(text: &str) -> Result<CString, Error> {
    CString::new(text).map_err(|_| bad_options(format!("{text:?} holds a null character")))
}
