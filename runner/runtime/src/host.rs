//! Calls from Rust into compiled code, which come back from a trap and leave the process alone.
//!
//! A call runs on a stack of its own, which is aligned to its size so that the code can tell how
//! much is left from its stack pointer alone. It starts by a `setjmp` at `filo_rt_landing`, and a
//! trap jumps back there, over frames that hold nothing to drop.

use core::ffi::{c_int, c_void};
use core::fmt::Display;
use std::borrow::ToOwned;
use std::cell::Cell;
use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, ptr, thread_local};

use crate::output::CAPACITY;
use crate::start::GUARD_SIZE;
use crate::{OUT_OF_MEMORY, STACK_OVERFLOW, STACK_SIZE};

/// Room for a `jmp_buf` on any target.
#[repr(C, align(16))]
struct Landing([u64; 64]);

unsafe extern "C" {
    fn _longjmp(landing: *mut Landing, value: c_int) -> !;
}

/// A call that is running.
struct Call<'a> {
    landing: MaybeUninit<Landing>,
    output: &'a mut dyn Write,
    pending: Vec<u8>,
    trap: Option<String>,
}

thread_local! {
    static RUNNING: Cell<*mut Call<'static>> = const { Cell::new(ptr::null_mut()) };
    /// The stack of this thread's last call. One made within another finds none, and maps its own.
    static SPARE: Cell<Option<Stack>> = const { Cell::new(None) };
}

/// Runs `code`, which calls a function of a JIT library, and gives the message of its trap if it
/// has one. All that it prints has been written to `output` by the time this returns.
#[inline]
pub fn call(output: &mut dyn Write, code: impl FnOnce()) -> Result<(), String> {
    let stack = SPARE.take().or_else(Stack::map).ok_or_else(|| OUT_OF_MEMORY.to_owned())?;
    let mut call = Call { landing: MaybeUninit::uninit(), output, pending: Vec::new(), trap: None };
    let outer = RUNNING.replace(ptr::from_mut(&mut call).cast());
    // SAFETY: the stack is mapped, aligned and not in use, and nothing unwinds out of the closure.
    let outcome = unsafe {
        psm::on_stack(stack.base(), STACK_SIZE, || panic::catch_unwind(AssertUnwindSafe(code)))
    };
    RUNNING.set(outer);
    outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
    // A stack that has been filled is given back to the system.
    if call.trap.as_deref() != Some(STACK_OVERFLOW) {
        SPARE.set(Some(stack));
    }
    let sent = if call.pending.is_empty() { Ok(()) } else { call.send() };
    call.trap.map_or(sent, Err)
}

impl Call<'_> {
    fn send(&mut self) -> Result<(), String> {
        let Self { output, pending, .. } = self;
        let write = AssertUnwindSafe(|| output.write_all(pending).and_then(|()| output.flush()));
        let sent =
            panic::catch_unwind(write).unwrap_or(Err(io::Error::other("its writer panicked")));
        self.pending.clear();
        sent.map_err(|cause| format!("cannot write the output: {cause}"))
    }
}

/// The call that this thread's compiled code is running within, if it is one from Rust.
pub(crate) struct Running(*mut Call<'static>);

impl Running {
    #[inline]
    pub fn get() -> Option<Self> {
        Some(RUNNING.get()).filter(|call| !call.is_null()).map(Self)
    }

    pub fn print(self, bytes: &[u8]) {
        // SAFETY: the call is live until its code returns, and nothing else is using it.
        let call = unsafe { &mut *self.0 };
        call.pending.extend_from_slice(bytes);
        if call.pending.len() >= CAPACITY {
            call.trap = call.send().err();
            if call.trap.is_some() {
                self.leave();
            }
        }
    }

    pub fn trap(self, message: &dyn Display) -> ! {
        // SAFETY: the call is live until its code returns, and nothing else is using it.
        unsafe { (*self.0).trap = Some(message.to_string()) };
        self.leave()
    }

    fn leave(self) -> ! {
        // SAFETY: the code set the landing before it began, and the frames between here and there
        // are its own and this crate's, none of which holds a value that needs dropping.
        unsafe { _longjmp((*self.0).landing.as_mut_ptr(), 1) }
    }
}

/// Where a library's code is to `setjmp` before it runs.
pub(crate) extern "C" fn filo_rt_landing() -> *mut c_void {
    let Running(call) = Running::get().expect("a library's function runs within `host::call`");
    // SAFETY: the call is live until its code returns.
    unsafe { (&raw mut (*call).landing).cast() }
}

pub(crate) extern "C" fn filo_rt_overflow() -> ! {
    crate::trap::stop(STACK_OVERFLOW)
}

/// Twice [`STACK_SIZE`] of addresses, in which an aligned stack must lie.
struct Stack(*mut c_void);

impl Stack {
    #[cold]
    fn map() -> Option<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: this is a new mapping, and the part that is made writable lies within it.
        unsafe {
            let start = libc::mmap(ptr::null_mut(), 2 * STACK_SIZE, libc::PROT_NONE, flags, -1, 0);
            let stack = (start != libc::MAP_FAILED).then(|| Self(start))?;
            let (usable, access) =
                (stack.base().add(GUARD_SIZE), libc::PROT_READ | libc::PROT_WRITE);
            (libc::mprotect(usable.cast(), STACK_SIZE - GUARD_SIZE, access) == 0).then_some(stack)
        }
    }

    fn base(&self) -> *mut u8 {
        self.0.map_addr(|start| start.next_multiple_of(STACK_SIZE)).cast()
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: no code is running on it.
        unsafe { libc::munmap(self.0, 2 * STACK_SIZE) };
    }
}
