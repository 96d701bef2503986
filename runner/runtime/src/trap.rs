//! Ends a program that cannot go on: pending output, then a message, then status 2.

use core::fmt::{self, Display, Write};

use crate::output::{flush, flush_c_streams, print, write_all};
use crate::report::Report;

/// The exit status of a program that trapped.
pub const TRAP_STATUS: u8 = 2;

/// The message for a recursion that is too deep.
pub const STACK_OVERFLOW: &str = "stack overflow";

/// The message for an allocation that fails.
pub const OUT_OF_MEMORY: &str = "out of memory";

/// The message for a program that ran out of time.
pub const TIME_LIMIT: &str = "the program ran past its time limit";

/// It neither allocates nor locks, so a signal handler may call it.
#[cold]
pub(crate) fn trap(message: impl Display) -> ! {
    struct Errors;

    impl Write for Errors {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            write_all(libc::STDERR_FILENO, text.as_bytes()).map_err(|_| fmt::Error)
        }
    }

    flush();
    _ = writeln!(Errors, "error: {message}");
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(TRAP_STATUS.into()) }
}

/// A trap that the program itself has asked for. In a call from Rust, it ends only that call.
#[cold]
pub(crate) fn stop(message: impl Display + Copy) -> ! {
    #[cfg(not(standalone))]
    if let Some(call) = crate::host::Running::get() {
        call.trap(&message);
    }
    flush_c_streams();
    trap(message)
}

/// The message already ends with its source position.
///
/// # Safety
///
/// `message` points to `length` bytes of UTF-8.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn filo_rt_trap(message: *const u8, length: usize) -> ! {
    // SAFETY: the caller's promise.
    stop(unsafe { text(message, length) })
}

/// Prints what a runtime function printed, and traps if it did. `place` follows the message.
///
/// # Safety
///
/// `report` is this thread's latest, and `place` points to `length` bytes of UTF-8.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn filo_rt_report(report: &Report, place: *const u8, length: usize) {
    let Report { printed, trap } = *report;
    // SAFETY: the caller's promise.
    unsafe {
        print(text(printed.start, printed.length).as_bytes());
        if !trap.start.is_null() {
            stop(format_args!("{}{}", text(trap.start, trap.length), text(place, length)));
        }
    }
}

/// # Safety
///
/// `start` points to `length` bytes of UTF-8, which outlast the result.
unsafe fn text<'a>(start: *const u8, length: usize) -> &'a str {
    // SAFETY: the caller's promise.
    unsafe { str::from_utf8_unchecked(core::slice::from_raw_parts(start, length)) }
}
