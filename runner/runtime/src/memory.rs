//! The heap, which is the C library's.

use core::ffi::c_void;

use crate::trap::{OUT_OF_MEMORY, stop};

/// Uninitialised room for `bytes` bytes. It never returns null.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn filo_rt_alloc(bytes: usize) -> *mut c_void {
    // SAFETY: `malloc` has no precondition.
    let block = unsafe { libc::malloc(bytes.max(1)) };
    if block.is_null() {
        stop(OUT_OF_MEMORY);
    }
    prefer_huge_pages(block, bytes);
    block
}

/// # Safety
///
/// `block` came from [`filo_rt_alloc`], and has not been freed.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn filo_rt_free(block: *mut c_void) {
    // SAFETY: the caller's promise.
    unsafe { libc::free(block) }
}

/// Filling a large block is mostly page faults, and huge pages need 512 times fewer.
#[inline]
pub fn prefer_huge_pages(block: *mut c_void, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    if bytes >= 4 * HUGE_PAGE {
        let skipped = block.addr().wrapping_neg() % HUGE_PAGE;
        let (start, length) =
            (block.wrapping_byte_add(skipped), (bytes - skipped) & !(HUGE_PAGE - 1));
        #[cfg(target_os = "linux")]
        // SAFETY: this advice changes no byte, whatever the range.
        unsafe {
            libc::madvise(start, length, libc::MADV_HUGEPAGE)
        };
    }
}
