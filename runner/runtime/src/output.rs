//! Standard output, through one buffer that only the program's thread touches.

use core::ffi::c_int;
use core::fmt::{self, Display, Write};
use core::sync::atomic::{Ordering, compiler_fence};

use crate::format::{BrilFloat, Shortest};
use crate::trap::trap;

pub(crate) const CAPACITY: usize = 64 * 1024;

static mut BUFFER: [u8; CAPACITY] = [0; CAPACITY];
static mut PENDING: usize = 0;
/// Whether someone is watching, and so wants each line as it is finished.
static mut BY_LINE: bool = false;

/// Decides when to flush. It is called before the program starts.
pub(crate) fn open() {
    // SAFETY: no program is running yet.
    unsafe { BY_LINE = libc::isatty(libc::STDOUT_FILENO) == 1 };
}

/// Writes out what is pending.
pub(crate) fn flush() {
    // SAFETY: one thread uses the buffer, and its first `PENDING` bytes are set. It is marked empty
    // first, so that a trap in the middle of this write repeats nothing.
    let pending = unsafe {
        let length = (&raw mut PENDING).replace(0);
        core::slice::from_raw_parts((&raw const BUFFER).cast(), length)
    };
    send(pending);
}

/// Writes out what C code in this process has printed, which came first or would be lost.
pub(crate) fn flush_c_streams() {
    // SAFETY: null stands for every stream.
    unsafe { libc::fflush(core::ptr::null_mut()) };
}

/// Called as an exported function returns.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn filo_rt_flush() {
    #[cfg(not(standalone))]
    if crate::host::Running::get().is_some() {
        return;
    }
    // SAFETY: one thread uses the buffer.
    if unsafe { PENDING } > 0 {
        flush_c_streams();
        flush();
    }
}

fn send(bytes: &[u8]) {
    match write_all(libc::STDOUT_FILENO, bytes) {
        Ok(()) => {}
        // SAFETY: `_exit` has no precondition.
        Err(libc::EPIPE) => unsafe { libc::_exit(0) },
        Err(cause) => {
            // SAFETY: `strerror` returns a C string for any number.
            let cause = unsafe { core::ffi::CStr::from_ptr(libc::strerror(cause)) };
            trap(format_args!("cannot write the output: {}", cause.to_str().unwrap_or("")));
        }
    }
}

/// Writes all of `bytes` to a file descriptor, or fails with `errno`.
pub(crate) fn write_all(file: c_int, mut bytes: &[u8]) -> Result<(), c_int> {
    #[cfg(not(target_os = "macos"))]
    use libc::__errno_location as errno;
    #[cfg(target_os = "macos")]
    use libc::__error as errno;

    while !bytes.is_empty() {
        // SAFETY: the pointer and length are those of a slice, and `errno` is this thread's own.
        let (written, cause) =
            unsafe { (libc::write(file, bytes.as_ptr().cast(), bytes.len()), *errno()) };
        match usize::try_from(written) {
            Ok(written) => bytes = &bytes[written..],
            Err(_) if cause == libc::EINTR => {}
            Err(_) => return Err(cause),
        }
    }
    Ok(())
}

#[inline]
pub(crate) fn print(bytes: &[u8]) {
    #[cfg(not(standalone))]
    if let Some(call) = crate::host::Running::get() {
        return call.print(bytes);
    }
    // SAFETY: one thread uses the buffer, and the copy is made only when there is room for it.
    unsafe {
        if bytes.len() > CAPACITY - PENDING {
            flush_c_streams();
            flush();
            if bytes.len() > CAPACITY {
                return send(bytes);
            }
        }
        let end = (&raw mut BUFFER).cast::<u8>().add(PENDING);
        end.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        // A signal handler may flush at any moment, and must see only bytes that are there.
        compiler_fence(Ordering::Release);
        PENDING += bytes.len();
        if BY_LINE && bytes.contains(&b'\n') {
            flush();
        }
    }
}

fn display(value: impl Display) {
    struct Output;

    impl Write for Output {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            print(text.as_bytes());
            Ok(())
        }
    }

    _ = write!(Output, "{value}");
}

/// # Safety
///
/// `text` points to `length` bytes.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn filo_rt_print_text(text: *const u8, length: usize) {
    // SAFETY: the caller's promise.
    print(unsafe { core::slice::from_raw_parts(text, length) });
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn filo_rt_print_signed(value: i64) {
    print(itoa::Buffer::new().format(value).as_bytes());
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn filo_rt_print_unsigned(value: u64) {
    print(itoa::Buffer::new().format(value).as_bytes());
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn filo_rt_print_bool(value: u64) {
    display(value != 0);
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn filo_rt_print_char(value: u64) {
    let value = char::from_u32(value as u32).unwrap_or(char::REPLACEMENT_CHARACTER);
    print(value.encode_utf8(&mut [0; 4]).as_bytes());
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn filo_rt_print_f32(value: f32) {
    display(Shortest(value));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn filo_rt_print_f64(value: f64) {
    display(Shortest(value));
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn filo_rt_print_bril_float(value: f64) {
    display(BrilFloat(value));
}
