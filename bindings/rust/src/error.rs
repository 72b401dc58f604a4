use std::ffi::c_char;
use std::fmt;

use crate::ffi;

/// Why a module was not optimized. Its text names the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What is at fault in an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An unknown name, or a value that does not fit.
    BadOptions,
    /// Not SPIR-V, cut short, too new for SPIRV-Tools, or invalid.
    InvalidInput,
    /// A pass produced a module that does not validate.
    InvalidOutput,
    /// A pass gave up, for lack of ids or memory for instance.
    PassFailed,
}

impl Error {
    /// What is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message }
    }

    /// # Safety
    ///
    /// `cause` is a C string.
    pub(crate) unsafe fn check(status: ffi::Status, cause: *const c_char) -> Result<(), Self> {
        let kind = match status {
            ffi::OK => return Ok(()),
            ffi::BAD_OPTIONS => ErrorKind::BadOptions,
            ffi::INVALID_INPUT => ErrorKind::InvalidInput,
            ffi::INVALID_OUTPUT => ErrorKind::InvalidOutput,
            _ => ErrorKind::PassFailed,
        };
        // SAFETY: the caller's promise.
        Err(Self::new(kind, unsafe { ffi::text(cause) }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
