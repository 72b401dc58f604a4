use std::{fmt, slice};

use crate::ffi;

/// An optimized module, and what was done to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Optimized {
    words: Vec<u32>,
    changed: bool,
    remarks: Vec<Remark>,
    statistics: Statistics,
}

/// One decision of a pass.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// False for a rewrite that was not made.
    pub applied: bool,
    /// Such as `promote`.
    pub pass: String,
    /// A stable code, such as `load-reused`.
    pub reason: String,
    /// For people; its wording may change.
    pub message: String,
    /// What it is about.
    pub site: Site,
    /// What stands in a missed rewrite's way.
    pub blocker: Option<Site>,
    /// Where an applied rewrite's value comes from.
    pub related: Option<Site>,
}

/// An instruction. Its `name` and `file` come from the module, and may hold any character.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// Such as `OpCooperativeMatrixLoadKHR`, or empty for the whole module.
    pub opcode: String,
    /// Its result; for a store, its pointer; for a loop or a branch, its block.
    pub id: u32,
    /// From `OpName`, or empty.
    pub name: String,
    /// Its source file, or empty.
    pub file: String,
    /// Its line there, or 0.
    pub line: u32,
}

/// What a module held, and holds now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Of the input.
    pub before: Counts,
    /// Of the output.
    pub after: Counts,
}

/// What a module holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(C)]
pub struct Counts {
    /// Its size.
    pub words: u32,
    /// Of every kind.
    pub instructions: u32,
    /// Function variables that hold a matrix.
    pub matrix_variables: u32,
    /// Loads of cooperative matrices.
    pub matrix_loads: u32,
    /// Stores of cooperative matrices.
    pub matrix_stores: u32,
    /// Multiply-adds of cooperative matrices.
    pub multiply_adds: u32,
    /// The matrix loads inside loops.
    pub loop_matrix_loads: u32,
    /// The matrix stores inside loops.
    pub loop_matrix_stores: u32,
    /// Structured loops.
    pub loops: u32,
}

impl Optimized {
    /// The module, in this machine's byte order.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The same, without a copy.
    pub fn into_words(self) -> Vec<u32> {
        self.words
    }

    /// False if the words are the input's.
    pub fn changed(&self) -> bool {
        self.changed
    }

    /// Each rewrite that was made, and each that was not.
    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// The counts before and after.
    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    /// # Safety
    ///
    /// `result` is that of a call that succeeded.
    pub(crate) unsafe fn read(result: *const ffi::Outcome) -> Self {
        // SAFETY: such a result has words, counts, and as many remarks as it says.
        unsafe {
            let count = ffi::coopt_result_word_count(result);
            Self {
                words: slice::from_raw_parts(ffi::coopt_result_words(result), count).to_vec(),
                changed: ffi::coopt_result_changed(result) != 0,
                remarks: (0..ffi::coopt_result_remark_count(result))
                    .map(|index| Remark::read(&*ffi::coopt_result_remark(result, index)))
                    .collect(),
                statistics: Statistics {
                    before: *ffi::coopt_result_counts_before(result),
                    after: *ffi::coopt_result_counts_after(result),
                },
            }
        }
    }
}

impl Remark {
    /// # Safety
    ///
    /// `remark` is the library's.
    unsafe fn read(remark: &ffi::Remark) -> Self {
        // SAFETY: of its pointers, only `blocker` and `related` may be null.
        unsafe {
            let site = |site: &ffi::Site| Site {
                opcode: ffi::text(site.opcode),
                id: site.id,
                name: ffi::text(site.name),
                file: ffi::text(site.file),
                line: site.line,
            };
            Self {
                applied: remark.applied != 0,
                pass: ffi::text(remark.pass),
                reason: ffi::text(remark.reason),
                message: ffi::text(remark.message),
                site: site(&*remark.site),
                blocker: remark.blocker.as_ref().map(site),
                related: remark.related.as_ref().map(site),
            }
        }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.site.file.is_empty() {
            write!(formatter, "{}:{}: ", self.site.file, self.site.line)?;
        }
        let kind = if self.applied { "applied" } else { "missed" };
        write!(formatter, "{kind}: {} [{}.{}]", self.message, self.pass, self.reason)
    }
}
