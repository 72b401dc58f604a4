//! An optimizer for cooperative-matrix SPIR-V. It promotes fragments to SSA, reuses tiles past
//! stores and barriers, and keeps accumulators out of memory, as far as the GPU's registers allow.
//!
//! ```
//! use spirv_coopt::Options;
//!
//! # let bytes = std::fs::read("../../bench/cubecl/kernels/attention.spv")?;
//! let words = spirv_coopt::words_from_bytes(&bytes)?;
//! let optimized = spirv_coopt::optimize(&words, &Options::default().target("nvidia"))?;
//! for remark in optimized.remarks() {
//!     println!("{remark}");
//! }
//!
//! let statistics = optimized.statistics();
//! assert!(statistics.after.matrix_loads < statistics.before.matrix_loads);
//! let for_the_driver: &[u32] = optimized.words();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The crate keeps no state, and any number of threads may optimize at once.

// For its native library.
extern crate spirv_tools_sys as _;

mod error;
mod ffi;
mod optimized;
mod options;

pub use error::{Error, ErrorKind};
pub use optimized::{Counts, Optimized, Remark, Site, Statistics};
pub use options::{Constant, Options, ValidatorFlag};

use std::ptr;

/// Optimizes a module of either byte order. Equal words and options give equal results, which are
/// those of the program `spirv-coopt`.
///
/// # Errors
///
/// If the module is invalid, or an option is:
///
/// ```
/// use spirv_coopt::{ErrorKind, Options};
///
/// let error = spirv_coopt::optimize(&[1, 2, 3], &Options::default()).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::InvalidInput);
/// assert!(error.to_string().contains("magic number"));
/// ```
pub fn optimize(words: &[u32], options: &Options) -> Result<Optimized, Error> {
    let native = options.to_native(words)?;
    let (first, count) = (words.as_ptr(), words.len());
    let mut result = ffi::Owned::new(ptr::null_mut(), ffi::coopt_result_destroy);
    // SAFETY: the words and options outlive the calls. The result is ours, and is read only after
    // success; its error may be asked for even if it is null.
    unsafe {
        let status = if options.has_final_spec() {
            ffi::coopt_optimize_for_pipeline(
                first,
                count,
                ptr::null(),
                0,
                native.raw,
                &mut result.raw,
            )
        } else {
            ffi::coopt_optimize(first, count, native.raw, &mut result.raw)
        };
        Error::check(status, ffi::coopt_result_error(result.raw))?;
        Ok(Optimized::read(result.raw))
    }
}

/// The words of a `.spv` file's contents.
///
/// # Errors
///
/// If the bytes are no whole number of words.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, Error> {
    let words = bytes.chunks_exact(4);
    if !words.remainder().is_empty() {
        let size = bytes.len();
        let message =
            format!("not SPIR-V, or truncated: {size} bytes are no whole number of words");
        return Err(Error::new(ErrorKind::InvalidInput, message));
    }
    Ok(words.map(|word| u32::from_ne_bytes([word[0], word[1], word[2], word[3]])).collect())
}

/// The names that [`Options::target`] takes.
///
/// ```
/// assert!(spirv_coopt::targets().any(|name| name == "amd-rdna3"));
/// ```
pub fn targets() -> impl Iterator<Item = String> {
    let names = (0..).map(|index| ffi::coopt_target_name(index));
    // SAFETY: all before the null one are static strings.
    names.take_while(|name| !name.is_null()).map(|name| unsafe { ffi::text(name) })
}
