//! Runs a program: parses its arguments, and calls it on a large, guarded stack.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::mem::MaybeUninit;
use core::{ptr, slice};

use crate::arguments::{self, Scalar};
use crate::memory::{filo_rt_alloc, filo_rt_free};
use crate::trap::trap;
use crate::{output, signals};

/// The size of a program's stack in bytes. Only the pages that it reaches take memory.
pub const STACK_SIZE: usize = 512 << 20;

/// Generated code probes each page of a large frame. This much is for C code that does not.
pub(crate) const GUARD_SIZE: usize = 1 << 20;

/// The program's `main`, given the bits of its arguments.
type Entry = unsafe extern "C" fn(arguments: *const u64);

struct Job {
    entry: Entry,
    arguments: *const u64,
}

/// The body of the C `main` of every program.
///
/// # Safety
///
/// `argc` and `argv` are as C gives them. `parameters` is a C string of the names of the types of
/// `entry`'s arguments, with spaces between. No other program is running in this process.
#[unsafe(no_mangle)]
pub(crate) unsafe extern "C" fn filo_rt_start(
    argc: c_int,
    argv: *const *const c_char,
    parameters: *const c_char,
    entry: Entry,
) -> c_int {
    // SAFETY: the caller promises that these are C strings.
    let text = |text| unsafe { CStr::from_ptr(text) }.to_str();
    let parameters = text(parameters).unwrap_or("").split(' ').filter_map(Scalar::named);
    // SAFETY: `argv` holds `argc` pointers.
    let words = unsafe { slice::from_raw_parts(argv, argc as usize) }.iter().skip(1);
    let words = words.map(|&word| text(word).unwrap_or_else(|_| trap("an argument is not UTF-8")));

    let count = parameters.clone().count();
    let block = filo_rt_alloc(count * size_of::<u64>()).cast::<u64>();
    // SAFETY: the block has room for `count` values, and they are set before it is borrowed.
    let values = unsafe {
        block.write_bytes(0, count);
        slice::from_raw_parts_mut(block, count)
    };
    arguments::parse(parameters, words, values).unwrap_or_else(|error| trap(error));

    output::open();
    run_on_large_stack(&Job { entry, arguments: block });
    // SAFETY: the program has ended, so nothing uses its arguments.
    unsafe { filo_rt_free(block.cast()) };
    0
}

fn run_on_large_stack(job: &Job) {
    extern "C" fn run(job: *mut c_void) -> *mut c_void {
        signals::trapping(STACK_SIZE + GUARD_SIZE, || {
            // SAFETY: this is the job below, and whoever made it vouches for its entry.
            unsafe {
                let job = &*job.cast::<Job>();
                (job.entry)(job.arguments);
            }
            output::flush();
        });
        ptr::null_mut()
    }

    let (mut attributes, mut thread) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    let (attributes, job) = (attributes.as_mut_ptr(), ptr::from_ref(job).cast_mut().cast());
    // SAFETY: each value is initialised before it is read, and the thread ends before `job` does.
    unsafe {
        libc::pthread_attr_init(attributes);
        libc::pthread_attr_setstacksize(attributes, STACK_SIZE);
        libc::pthread_attr_setguardsize(attributes, GUARD_SIZE);
        if libc::pthread_create(thread.as_mut_ptr(), attributes, run, job) != 0 {
            trap(format_args!("cannot reserve a stack of {} MiB", STACK_SIZE >> 20));
        }
        libc::pthread_attr_destroy(attributes);
        libc::pthread_join(thread.assume_init(), ptr::null_mut());
    }
}
