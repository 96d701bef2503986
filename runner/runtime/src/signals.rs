//! Turns stack overflow, wild memory accesses and the end of the time limit into traps.

use core::ffi::{c_int, c_void};
use core::ops::Range;
use core::sync::atomic::{AtomicU64, Ordering};
use core::time::Duration;
use core::{mem, ptr};

use crate::trap::{STACK_OVERFLOW, TIME_LIMIT, trap};

const HANDLER_STACK_SIZE: usize = 128 * 1024;

/// A handler cannot run on the stack that has just overflowed.
static mut HANDLER_STACK: [u8; HANDLER_STACK_SIZE] = [0; HANDLER_STACK_SIZE];
/// The program's stack and its guard.
static mut STACK: Range<usize> = 0..0;
static mut THREAD: mem::MaybeUninit<libc::pthread_t> = mem::MaybeUninit::uninit();
/// In microseconds, or 0 for none.
static LIMIT: AtomicU64 = AtomicU64::new(0);

/// Makes programs that the JIT starts in this process trap when they have run for `limit`.
pub fn limit_time(limit: Option<Duration>) {
    let micros = limit.map_or(0, |limit| limit.as_micros().clamp(1, 1 << 50) as u64);
    LIMIT.store(micros, Ordering::Relaxed);
}

/// Runs `program` on this thread, whose stack and guard take `stack_size` bytes, and then gives the
/// signals back to the process.
pub(crate) fn trapping(stack_size: usize, program: impl FnOnce()) {
    let handler = on_signal as *const () as libc::sighandler_t;
    let top = ptr::from_ref(&handler).addr();
    let handler_stack = libc::stack_t {
        ss_sp: (&raw mut HANDLER_STACK).cast(),
        ss_size: HANDLER_STACK_SIZE,
        ss_flags: 0,
    };
    // SAFETY: one program runs at a time, and no handler is installed yet.
    unsafe {
        STACK = top - stack_size..top;
        THREAD = mem::MaybeUninit::new(libc::pthread_self());
        libc::sigaltstack(&handler_stack, ptr::null_mut());
    }
    let handlers = [
        (libc::SIGSEGV, handler),
        (libc::SIGBUS, handler),
        (libc::SIGALRM, handler),
        // The write fails instead, and the program ends quietly.
        (libc::SIGPIPE, libc::SIG_IGN),
    ];
    let previous = handlers.map(|(signal, handler)| (signal, install(signal, handler)));
    set_alarm(LIMIT.load(Ordering::Relaxed));
    program();
    set_alarm(0);
    for (signal, action) in previous {
        // SAFETY: this is the action that the process had.
        unsafe { libc::sigaction(signal, &action, ptr::null_mut()) };
    }
}

fn install(signal: c_int, handler: libc::sighandler_t) -> libc::sigaction {
    // SAFETY: all zeros is a valid action, and the handler has the type that `SA_SIGINFO` asks for.
    unsafe {
        let [mut action, mut previous]: [libc::sigaction; 2] = mem::zeroed();
        action.sa_sigaction = handler;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(signal, &action, &mut previous);
        previous
    }
}

fn set_alarm(micros: u64) {
    let time = |micros: u64| libc::timeval {
        tv_sec: (micros / 1_000_000) as _,
        tv_usec: (micros % 1_000_000) as _,
    };
    let timer = libc::itimerval { it_interval: time(0), it_value: time(micros) };
    // SAFETY: the timer is valid, and the old one is not asked for.
    unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) };
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the statics were set before the handler was installed, and the kernel fills `info`.
    unsafe {
        let thread = (&raw const THREAD).read().assume_init();
        match signal {
            // Only the program's own thread may flush its output.
            libc::SIGALRM if libc::pthread_self() != thread => {
                _ = libc::pthread_kill(thread, signal)
            }
            libc::SIGALRM => trap(TIME_LIMIT),
            _ if (&raw const STACK).read().contains(&(*info).si_addr().addr()) => {
                trap(STACK_OVERFLOW)
            }
            _ => trap("invalid memory access"),
        }
    }
}
