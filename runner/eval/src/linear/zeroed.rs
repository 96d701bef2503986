//! Memory that starts as zeros.

#![allow(unsafe_code, reason = "no safe allocation both can fail and leaves its pages untouched")]

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// Bytes from `calloc`, aligned for `u64`. A large block takes no room until it is used.
pub struct Zeroed(NonNull<[u8]>);

impl Zeroed {
    pub fn new(length: usize) -> Option<Self> {
        // SAFETY: `calloc` has no precondition.
        let start = NonNull::new(unsafe { libc::calloc(length.max(1), 1) })?;
        Some(Self(NonNull::slice_from_raw_parts(start.cast(), length)))
    }
}

impl Default for Zeroed {
    fn default() -> Self {
        Self(NonNull::slice_from_raw_parts(NonNull::dangling(), 0))
    }
}

impl Deref for Zeroed {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are initialised, and this owns them.
        unsafe { self.0.as_ref() }
    }
}

impl DerefMut for Zeroed {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised, and this owns them.
        unsafe { self.0.as_mut() }
    }
}

impl Drop for Zeroed {
    fn drop(&mut self) {
        if self.0.cast::<u8>() != NonNull::dangling() {
            // SAFETY: it came from `calloc`, and is not used again.
            unsafe { libc::free(self.0.as_ptr().cast()) }
        }
    }
}
