//! What programs compiled by Filo link against: start-up, printing, memory and traps.
//!
//! The one source serves three users, so they cannot disagree. Executables link [`OBJECT`], the JIT
//! takes the addresses in [`symbols`], and the evaluators call [`format`](mod@format) and
//! [`arguments`]. It needs the C library but not Rust's, which keeps executables small.
//!
//! Within a compiler it also has Rust's, for [`functions!`] and for calls from a [`host`].

#![no_std]
#![allow(unsafe_code, reason = "generated code calls in through the C ABI")]

#[cfg(not(standalone))]
extern crate std;

pub mod arguments;
pub mod format;
#[cfg(not(standalone))]
pub mod functions;
#[cfg(not(standalone))]
pub mod host;
mod memory;
mod output;
mod report;
mod signals;
mod start;
mod trap;

#[cfg(not(standalone))]
pub use functions::compile;
pub use memory::prefer_huge_pages;
pub use signals::limit_time;
pub use start::STACK_SIZE;
pub use trap::{OUT_OF_MEMORY, STACK_OVERFLOW, TIME_LIMIT, TRAP_STATUS};

/// This crate as an object file for the host.
#[cfg(not(standalone))]
pub const OBJECT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.o"));

/// The name and address of every function that generated code may call.
#[cfg(not(standalone))]
pub fn symbols() -> impl Iterator<Item = (&'static str, usize)> {
    macro_rules! table {
        ($($module:ident::$name:ident),* $(,)?) => {
            [$((stringify!($name), ($module::$name as *const ()).expose_provenance())),*]
        };
    }
    let table = table![
        start::filo_rt_start,
        trap::filo_rt_trap,
        trap::filo_rt_report,
        host::filo_rt_landing,
        host::filo_rt_overflow,
        output::filo_rt_flush,
        memory::filo_rt_alloc,
        memory::filo_rt_free,
        output::filo_rt_print_text,
        output::filo_rt_print_signed,
        output::filo_rt_print_unsigned,
        output::filo_rt_print_bool,
        output::filo_rt_print_char,
        output::filo_rt_print_f32,
        output::filo_rt_print_f64,
        output::filo_rt_print_bril_float,
    ];
    table.into_iter()
}

#[cfg(standalone)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: `abort` has no precondition.
    unsafe { libc::abort() }
}
