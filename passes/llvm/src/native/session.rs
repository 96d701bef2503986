//! One use of LLVM: a context, the target, and a way back from LLVM's fatal errors.
//!
//! LLVM reports some mistakes of its users, such as `loop(licm)`, by ending the process. Its
//! handler for those may not return, so ours unwinds to [`Session::guarded`]. LLVM's frames run no
//! destructors on the way, and its state is then unknown, so the session is leaked.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use filo_ir::Diagnostic;
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;
use inkwell::llvm_sys::{LLVMDiagnosticSeverity, core as sys};
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine};

use super::error;

/// The version whose C interface this build was compiled against.
const VERSION: u32 = if cfg!(feature = "llvm19") { 19 } else { 22 };

unsafe extern "C" {
    fn LLVMInstallFatalErrorHandler(handler: extern "C-unwind" fn(*const c_char));
}

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    /// The first error that the running call reported without stopping.
    static REPORTED: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// The payload with which a fatal error unwinds.
struct Fatal(String);

pub(super) struct Session {
    context: ManuallyDrop<Context>,
    broken: Cell<bool>,
}

impl Session {
    pub fn new() -> Result<Self, Diagnostic> {
        static READY: OnceLock<Result<(), String>> = OnceLock::new();
        READY.get_or_init(initialise).as_ref().map_err(error)?;
        let context = Context::create();
        // SAFETY: the context is live, and the handler ignores its second argument.
        unsafe {
            sys::LLVMContextSetDiagnosticHandler(
                context.raw(),
                Some(on_report),
                std::ptr::null_mut(),
            );
        }
        Ok(Self { context: ManuallyDrop::new(context), broken: Cell::new(false) })
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Makes a call into LLVM that may end in a fatal error. It must be declared `C-unwind`.
    pub fn guarded<T>(&self, call: impl FnOnce() -> Result<T, String>) -> Result<T, Diagnostic> {
        GUARDED.set(true);
        let outcome = panic::catch_unwind(AssertUnwindSafe(call));
        GUARDED.set(false);
        let reported = REPORTED.take();
        match outcome.map_err(|payload| payload.downcast::<Fatal>()) {
            Ok(result) => reported.map_or(result, Err).map_err(error),
            Err(Ok(fatal)) => {
                self.broken.set(true);
                Err(error(fatal.0))
            }
            Err(Err(other)) => panic::resume_unwind(other),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !self.broken.get() {
            // SAFETY: nothing borrows the context now, and it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.context) }
        }
    }
}

/// The host's architecture with no optional feature, so that any such machine gives the same bytes.
pub(super) fn machine(level: OptimizationLevel) -> Result<TargetMachine, Diagnostic> {
    let triple = TargetMachine::get_default_triple();
    Target::from_triple(&triple)
        .map_err(error)?
        .create_target_machine(&triple, "generic", "", level, RelocMode::PIC, CodeModel::Small)
        .ok_or_else(|| error(format!("no code generator for {triple}")))
}

/// Consumes one of LLVM's error values.
///
/// # Safety
///
/// `error` is null, or came from LLVM and is not used again.
pub(super) unsafe fn into_result(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the caller's promise; the message is a C string that is ours to free.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = text(message);
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}

/// # Safety
///
/// `message` is a C string.
pub(super) unsafe fn text(message: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(message) }.to_string_lossy().trim_end().into()
}

fn initialise() -> Result<(), String> {
    // llvm-sys accepts any newer LLVM, whose C interface may differ.
    let (found, ..) = inkwell::support::get_llvm_version();
    if found != VERSION {
        return Err(format!("Filo was built for version {VERSION}, but is linked to {found}"));
    }
    // SAFETY: this runs once, and the handler lives as long as the process.
    unsafe { LLVMInstallFatalErrorHandler(on_fatal_error) };
    Target::initialize_native(&InitializationConfig::default())
}

extern "C-unwind" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { text(reason) };
    assert!(GUARDED.get(), "LLVM failed: {reason}");
    panic::resume_unwind(Box::new(Fatal(reason)));
}

extern "C" fn on_report(report: LLVMDiagnosticInfoRef, _: *mut c_void) {
    // SAFETY: the report is live during this call, and its description is ours to free.
    unsafe {
        if sys::LLVMGetDiagInfoSeverity(report) == LLVMDiagnosticSeverity::LLVMDSError {
            let description = sys::LLVMGetDiagInfoDescription(report);
            REPORTED.with_borrow_mut(|first| _ = first.get_or_insert(text(description)));
            sys::LLVMDisposeMessage(description);
        }
    }
}
