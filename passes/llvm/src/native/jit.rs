//! Links an object file into this process with ORC, and calls its `main`.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use filo_ir::Diagnostic;
use inkwell::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use inkwell::llvm_sys::error::LLVMErrorRef;
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::*;

use super::session::{Session, into_result};

type Main = unsafe extern "C" fn(c_int, *const *const c_char) -> c_int;

/// A runtime keeps its output buffer and signal handlers in statics.
static ONE_PROGRAM_AT_A_TIME: Mutex<()> = Mutex::new(());

pub(crate) fn run(
    object: &[u8],
    symbols: &[(&str, usize)],
    arguments: &[String],
) -> Result<i32, Diagnostic> {
    let _initialised = Session::new()?;
    link_and_call(object, symbols, arguments).map_err(super::error)
}

fn link_and_call(
    object: &[u8],
    symbols: &[(&str, usize)],
    arguments: &[String],
) -> Result<i32, String> {
    let words = std::iter::once("filo").chain(arguments.iter().map(String::as_str));
    let words = words.map(c_string).collect::<Result<Vec<_>, _>>()?;
    let argv: Vec<_> = words.iter().map(|word| word.as_ptr()).chain([ptr::null()]).collect();

    let jit = Jit::new()?;
    jit.define(symbols)?;
    jit.add(object)?;
    let main = jit.address(c"main")?;
    let _alone = ONE_PROGRAM_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: `main` has C's signature, and its code lives as long as `jit`. What it then does is
    // the program's affair, as it would be in an executable.
    Ok(unsafe { std::mem::transmute::<*const (), Main>(main)(words.len() as c_int, argv.as_ptr()) })
}

fn c_string(text: &str) -> Result<CString, String> {
    CString::new(text).map_err(|error| error.to_string())
}

pub(super) struct Jit {
    raw: LLVMOrcLLJITRef,
    /// Why linking failed. The look-up that started it learns only that it did.
    cause: Box<Mutex<Option<String>>>,
}

impl Jit {
    pub fn new() -> Result<Self, String> {
        extern "C" fn on_error(cause: *mut c_void, error: LLVMErrorRef) {
            // SAFETY: `cause` is the box below, which outlives the JIT, and the error is ours.
            let (cause, result) =
                unsafe { (&*cause.cast::<Mutex<Option<String>>>(), into_result(error)) };
            *cause.lock().unwrap_or_else(PoisonError::into_inner) = result.err();
        }

        let (mut raw, cause) = (ptr::null_mut(), Box::<Mutex<_>>::default());
        // SAFETY: a null builder means the defaults, and `raw` is set unless there is an error.
        unsafe {
            into_result(LLVMOrcCreateLLJIT(&mut raw, ptr::null_mut()))?;
            let (session, cause) = (LLVMOrcLLJITGetExecutionSession(raw), ptr::from_ref(&*cause));
            LLVMOrcExecutionSessionSetErrorReporter(session, on_error, cause.cast_mut().cast());
        }
        Ok(Self { raw, cause })
    }

    /// Symbols that are not defined here are looked for in the process, as `memcpy` is.
    pub fn define(&self, symbols: &[(&str, usize)]) -> Result<(), String> {
        let exported = LLVMJITSymbolGenericFlags::LLVMJITSymbolGenericFlagsExported as u8;
        let mut pairs = Vec::new();
        for &(name, address) in symbols {
            let flags = LLVMJITSymbolFlags { GenericFlags: exported, TargetFlags: 0 };
            pairs.push(LLVMOrcCSymbolMapPair {
                // SAFETY: the JIT is live, and copies the name.
                Name: unsafe { LLVMOrcLLJITMangleAndIntern(self.raw, c_string(name)?.as_ptr()) },
                Sym: LLVMJITEvaluatedSymbol { Address: address as u64, Flags: flags },
            });
        }
        // SAFETY: the unit takes over the names, and the library takes over the unit.
        unsafe {
            let unit = LLVMOrcAbsoluteSymbols(pairs.as_mut_ptr(), pairs.len());
            into_result(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(self.raw), unit))
        }
    }

    pub fn add(&self, object: &[u8]) -> Result<(), String> {
        let (start, size) = (object.as_ptr().cast(), object.len());
        // SAFETY: the buffer is a copy, which the JIT takes over.
        unsafe {
            let buffer =
                LLVMCreateMemoryBufferWithMemoryRangeCopy(start, size, c"program".as_ptr());
            let library = LLVMOrcLLJITGetMainJITDylib(self.raw);
            into_result(LLVMOrcLLJITAddObjectFile(self.raw, library, buffer))
        }
    }

    /// Links all that `name` needs, so a missing symbol is an error here and not a crash later.
    pub fn address(&self, name: &CStr) -> Result<*const (), String> {
        let mut address = 0;
        // SAFETY: the JIT is live, and the error is consumed once.
        let found =
            unsafe { into_result(LLVMOrcLLJITLookup(self.raw, &mut address, name.as_ptr())) };
        let cause = self.cause.lock().unwrap_or_else(PoisonError::into_inner).take();
        found.map_err(|error| cause.unwrap_or(error))?;
        Ok(ptr::with_exposed_provenance(address as usize))
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: the JIT is not used again.
        _ = unsafe { into_result(LLVMOrcDisposeLLJIT(self.raw)) };
    }
}
