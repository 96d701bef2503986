//! What a runtime function hands back to native code, besides its result.

/// Text that stays where it is until the thread next calls a runtime function.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    /// Its first byte.
    pub start: *const u8,
    /// How many bytes of UTF-8 it has.
    pub length: usize,
}

/// What a call printed, and why it trapped.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Report {
    /// What it printed.
    pub printed: Text,
    /// The message of its trap, which starts at null if there was none.
    pub trap: Text,
}

/// What the symbol of a runtime function returns, in two registers. The function never stops the
/// program itself, so its frames always end as Rust expects.
#[repr(C)]
pub struct Answer {
    /// The bits of its result.
    pub bits: u64,
    /// Null, unless it printed or trapped.
    pub report: *const Report,
}
