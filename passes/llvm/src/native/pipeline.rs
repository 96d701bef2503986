//! Runs LLVM's own passes, named as `opt -passes=` names them.

use std::ffi::{CString, c_char};

use filo_ir::Diagnostic;
use inkwell::OptimizationLevel;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::llvm_sys::error::LLVMErrorRef;
use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::llvm_sys::target_machine::LLVMTargetMachineRef;
use inkwell::llvm_sys::transforms::pass_builder::LLVMPassBuilderOptionsRef;
use inkwell::module::{FlagBehavior, Module};
use inkwell::passes::PassBuilderOptions;

use super::session::{Session, into_result, machine};
use super::{error, text};

/// The module flag that asks for the optimising code generator in place of the quick one.
pub(super) const OPTIMISED: &str = "filo.optimised";

/// Some mistakes in a pipeline show only when a pass meets a loop.
const PROBE: &str = "
define void @probe(ptr %flag) {
entry:
  br label %loop
loop:
  %again = load volatile i1, ptr %flag
  br i1 %again, label %loop, label %done
done:
  ret void
}";

unsafe extern "C-unwind" {
    fn LLVMRunPasses(
        module: LLVMModuleRef,
        passes: *const c_char,
        machine: LLVMTargetMachineRef,
        options: LLVMPassBuilderOptionsRef,
    ) -> LLVMErrorRef;
}

/// Says what is wrong with a pipeline, before there is a program to run it on.
pub(crate) fn check_pipeline(pipeline: &str) -> Result<(), Diagnostic> {
    // Most plans hold one of these, and many never reach LLVM.
    if let Some("0" | "1" | "2" | "3" | "s" | "z") = standard_level(pipeline) {
        return Ok(());
    }
    optimise(PROBE, pipeline).map(drop).map_err(|error| match error.message.contains("MemorySSA") {
        true => error.help("write `loop-mssa(licm)`"),
        false => error.note("a pipeline is written as for `opt -passes=`"),
    })
}

pub(crate) fn optimise(text: &str, pipeline: &str) -> Result<String, Diagnostic> {
    let session = Session::new()?;
    let module = text::load(&session, text)?;
    let pipeline = &pipeline.replace(char::is_whitespace, "");
    let level = standard_level(pipeline);
    mark(&module, level);

    let passes = CString::new(without_self_checks(pipeline)).map_err(error)?;
    let machine = machine(OptimizationLevel::Default)?;
    let options = PassBuilderOptions::create();
    options.set_loop_slp_vectorization(matches!(level, Some("2" | "3" | "s")));
    // SAFETY: all four arguments outlive the call, and its error is consumed once.
    session.guarded(|| unsafe {
        let (module, machine) = (module.as_mut_ptr(), machine.as_mut_ptr());
        into_result(LLVMRunPasses(module, passes.as_ptr(), machine, options.as_mut_ptr()))
    })?;
    Ok(text::print(&module))
}

/// The `2` of `default<O2>`.
fn standard_level(pipeline: &str) -> Option<&str> {
    pipeline.strip_prefix("default<O")?.strip_suffix('>')
}

/// Records what clang's `-O` flag would, as most passes read it from the IR.
fn mark(module: &Module, level: Option<&str>) {
    let context = module.get_context();
    if level != Some("0") && module.get_flag(OPTIMISED).is_none() {
        let one = context.i32_type().const_int(1, false);
        module.add_basic_value_flag(OPTIMISED, FlagBehavior::Warning, one);
    }
    let names: &[_] = match level {
        Some("s") => &["optsize"],
        Some("z") => &["optsize", "minsize"],
        _ => &[],
    };
    for name in names {
        let attribute = context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
        for function in module.get_functions().filter(|each| each.count_basic_blocks() > 0) {
            function.add_attribute(AttributeLoc::Function, attribute);
        }
    }
}

/// A bare `instcombine` is set up for LLVM's own tests, and fails if one round is not enough.
fn without_self_checks(pipeline: &str) -> String {
    let pieces = pipeline.split_inclusive([',', '(', ')']).map(|piece| {
        match piece.strip_prefix("instcombine") {
            Some(end @ ("" | "," | ")")) => format!("instcombine<no-verify-fixpoint>{end}"),
            _ => piece.into(),
        }
    });
    pieces.collect()
}
