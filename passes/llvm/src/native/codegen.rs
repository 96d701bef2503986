//! Turns a module into assembly or an object file.

use std::ffi::c_char;
use std::ptr;

use filo_ir::Diagnostic;
use inkwell::OptimizationLevel;
use inkwell::llvm_sys::core::{LLVMDisposeMemoryBuffer, LLVMDisposeMessage};
use inkwell::llvm_sys::core::{LLVMGetBufferSize, LLVMGetBufferStart};
use inkwell::llvm_sys::prelude::{LLVMBool, LLVMMemoryBufferRef, LLVMModuleRef};
use inkwell::llvm_sys::target_machine::{LLVMCodeGenFileType, LLVMTargetMachineRef};
use inkwell::module::Module;

use super::pipeline::OPTIMISED;
use super::session::{self, Session, machine};

unsafe extern "C-unwind" {
    fn LLVMTargetMachineEmitToMemoryBuffer(
        machine: LLVMTargetMachineRef,
        module: LLVMModuleRef,
        kind: LLVMCodeGenFileType,
        error: *mut *mut c_char,
        output: *mut LLVMMemoryBufferRef,
    ) -> LLVMBool;
}

pub(crate) fn assembly(text: &str) -> Result<Vec<u8>, Diagnostic> {
    generate(text, LLVMCodeGenFileType::LLVMAssemblyFile)
}

pub(crate) fn object(text: &str) -> Result<Vec<u8>, Diagnostic> {
    generate(text, LLVMCodeGenFileType::LLVMObjectFile)
}

fn generate(text: &str, kind: LLVMCodeGenFileType) -> Result<Vec<u8>, Diagnostic> {
    let session = Session::new()?;
    let module = super::text::load(&session, text)?;
    generate_from(&session, &module, kind)
}

pub(super) fn object_of(session: &Session, module: &Module) -> Result<Vec<u8>, Diagnostic> {
    generate_from(session, module, LLVMCodeGenFileType::LLVMObjectFile)
}

fn generate_from(
    session: &Session,
    module: &Module,
    kind: LLVMCodeGenFileType,
) -> Result<Vec<u8>, Diagnostic> {
    let machine = machine(match module.get_flag(OPTIMISED) {
        Some(_) => OptimizationLevel::Aggressive,
        None => OptimizationLevel::None,
    })?;
    // SAFETY: the machine and module outlive the call. It sets the error if it fails and the buffer
    // if not, and each is copied before it is freed.
    session.guarded(|| unsafe {
        let (machine, module) = (machine.as_mut_ptr(), module.as_mut_ptr());
        let (mut error, mut buffer) = (ptr::null_mut(), ptr::null_mut());
        if LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, &mut error, &mut buffer) != 0
        {
            let message = session::text(error);
            LLVMDisposeMessage(error);
            return Err(message);
        }
        let (start, size) = (LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer));
        let bytes = std::slice::from_raw_parts(start, size).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        Ok(bytes)
    })
}
