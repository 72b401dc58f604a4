//! The declarations of coopt/coopt.h.

use std::ffi::{CStr, c_char, c_int, c_void};

use crate::Counts;

pub type Status = c_int;
pub const OK: Status = 0;
pub const BAD_OPTIONS: Status = 1;
pub const INVALID_INPUT: Status = 2;
pub const INVALID_OUTPUT: Status = 3;

pub type Flag = c_int;
pub const ASSUME_IN_BOUNDS: Flag = 0;
pub const ASSUME_BINDINGS_ALIAS: Flag = 1;
pub const FAST_MATH: Flag = 2;
pub const VALIDATE: Flag = 3;
pub const PRESERVE_BINDINGS: Flag = 5;
pub const PRESERVE_INTERFACE: Flag = 6;
pub const PRESERVE_SPEC_CONSTANTS: Flag = 7;
pub const ASSUME_BINDINGS_DISTINCT: Flag = 17;

#[repr(C)]
pub struct Options([u8; 0]);
#[repr(C)]
pub struct Outcome([u8; 0]);

#[repr(C)]
pub struct Site {
    pub opcode: *const c_char,
    pub id: u32,
    pub name: *const c_char,
    pub file: *const c_char,
    pub line: u32,
}

#[repr(C)]
pub struct Remark {
    pub applied: c_int,
    pub pass: *const c_char,
    pub reason: *const c_char,
    pub message: *const c_char,
    pub site: *const Site,
    pub blocker: *const Site,
    pub related: *const Site,
}

unsafe extern "C" {
    pub safe fn coopt_target_name(index: usize) -> *const c_char;
    pub fn coopt_find_specialization(
        words: *const u32,
        count: usize,
        name: *const c_char,
        id: *mut u32,
    ) -> usize;

    pub safe fn coopt_options_create() -> *mut Options;
    pub fn coopt_options_destroy(options: *mut Options);
    pub fn coopt_options_error(options: *const Options) -> *const c_char;
    pub fn coopt_options_add_pass(options: *mut Options, flag: *const c_char) -> Status;
    pub fn coopt_options_set_flag(options: *mut Options, flag: Flag, enabled: c_int) -> Status;
    pub fn coopt_options_set_rewrite_limit(options: *mut Options, rewrites: u32) -> Status;
    pub fn coopt_options_set_specialization_text(
        options: *mut Options,
        id: u32,
        text: *const c_char,
    ) -> Status;
    pub fn coopt_options_set_shared_memory(options: *mut Options, bytes: u32) -> Status;
    pub fn coopt_options_set_subgroup_size(options: *mut Options, size: u32) -> Status;
    pub fn coopt_options_set_target(options: *mut Options, name: *const c_char) -> Status;
    pub fn coopt_options_set_target_env(options: *mut Options, name: *const c_char) -> Status;
    pub fn coopt_options_set_target_for_driver(
        options: *mut Options,
        vendor_id: u32,
        device_id: u32,
        name: *const c_char,
        driver_id: u32,
    ) -> Status;
    pub fn coopt_options_set_unroll_limit(options: *mut Options, instructions: u32) -> Status;

    pub fn coopt_optimize(
        words: *const u32,
        count: usize,
        options: *const Options,
        result: *mut *mut Outcome,
    ) -> Status;
    pub fn coopt_optimize_for_pipeline(
        words: *const u32,
        count: usize,
        constants: *const c_void,
        subgroup_size: u32,
        options: *const Options,
        result: *mut *mut Outcome,
    ) -> Status;

    pub fn coopt_result_destroy(result: *mut Outcome);
    pub fn coopt_result_error(result: *const Outcome) -> *const c_char;
    pub fn coopt_result_words(result: *const Outcome) -> *const u32;
    pub fn coopt_result_word_count(result: *const Outcome) -> usize;
    pub fn coopt_result_changed(result: *const Outcome) -> c_int;
    pub fn coopt_result_counts_before(result: *const Outcome) -> *const Counts;
    pub fn coopt_result_counts_after(result: *const Outcome) -> *const Counts;
    pub fn coopt_result_remark_count(result: *const Outcome) -> usize;
    pub fn coopt_result_remark(result: *const Outcome, index: usize) -> *const Remark;
}

/// An object of the library, or null, with the function that destroys it.
pub struct Owned<T> {
    pub raw: *mut T,
    destroy: unsafe extern "C" fn(*mut T),
}

impl<T> Owned<T> {
    pub fn new(raw: *mut T, destroy: unsafe extern "C" fn(*mut T)) -> Self {
        Self { raw, destroy }
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: nothing else owns it, and the library's destructors accept null.
        unsafe { (self.destroy)(self.raw) }
    }
}

/// # Safety
///
/// `text` is a C string.
pub unsafe fn text(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}
