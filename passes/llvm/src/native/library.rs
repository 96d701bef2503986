//! Loads a module into this process, for Rust to call its exports.
//!
//! Each export gets a thunk that takes its arguments from an array of words. Each function that
//! calls another checks the stack, so that an overflow is a trap with no signal handler.

use std::ffi::CString;

use filo_ir::Diagnostic;
use inkwell::OptimizationLevel;
use inkwell::builder::BuilderError;
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::passes::PassBuilderOptions;
use inkwell::values::{
    BasicMetadataValueEnum, CallSiteValue, FunctionValue, InstructionOpcode, InstructionValue,
};

use super::bits::{from_bits, to_bits};
use super::jit::Jit;
use super::session::{Session, machine};
use super::{codegen, error, text};
use crate::Export;

/// The metadata that has each export's name, symbol and signature.
pub(super) const EXPORTS: &str = "filo.exports";

/// The stack that is left for the runtime and for runtime functions, however deep a program goes.
const RESERVE: u64 = 8 << 20;

type Thunk = unsafe extern "C" fn(words: *mut u64);
type Try = unsafe extern "C" fn(thunk: Thunk, words: *mut u64);

pub(crate) struct Code {
    run: Try,
    /// Each export's thunk, and how many words it uses.
    thunks: Vec<(Thunk, usize)>,
    _jit: Jit,
}

// SAFETY: the JIT has linked everything, and is not used again until it is dropped. The code has no
// state of its own.
unsafe impl Send for Code {}
// SAFETY: as above.
unsafe impl Sync for Code {}

impl Code {
    #[inline]
    pub fn call(&self, export: usize, words: &mut [u64]) {
        let (thunk, used) = self.thunks[export];
        // SAFETY: the code is live, and the thunk has all its words. What the function then does is
        // the program's affair, as it would be in an executable.
        unsafe { (self.run)(thunk, words[..used].as_mut_ptr()) }
    }
}

pub(crate) fn load(
    text: &str,
    symbols: &[(&str, usize)],
    stack_size: usize,
) -> Result<(Code, Vec<Export>), Diagnostic> {
    let session = Session::new()?;
    let module = text::load(&session, &format!("{text}{}", include_str!("library.ll")))?;
    check_stack(session.context(), &module, stack_size as u64)?;
    let (mut exports, mut thunks) = (Vec::new(), Vec::new());
    for (index, entry) in module.get_global_metadata(EXPORTS).into_iter().enumerate() {
        let listed = || {
            let fields =
                entry.get_node_values()?.into_iter().map(string).collect::<Option<Vec<_>>>();
            let [name, symbol, signature] = fields?.try_into().ok()?;
            Some((module.get_function(&symbol)?, Export { name, signature }))
        };
        let (function, export) = listed().ok_or_else(|| error(format!("`!{EXPORTS}` is wrong")))?;
        let name = format!("filo_thunk.{index}");
        define_thunk(session.context(), &module, function, &name).map_err(error)?;
        // Under its own symbol, it could stand in for a function of the C library.
        function.as_global_value().set_name(&format!("filo_export.{index}"));
        function.set_linkage(Linkage::Internal);
        thunks.push((name, function.count_params().max(1) as usize));
        exports.push(export);
    }
    let object = codegen::object_of(&session, &module)?;
    Ok((link(&object, symbols, thunks).map_err(error)?, exports))
}

fn string(value: BasicMetadataValueEnum) -> Option<String> {
    let BasicMetadataValueEnum::MetadataValue(value) = value else { return None };
    Some(String::from_utf8_lossy(value.get_string_value()?).into())
}

fn link(
    object: &[u8],
    symbols: &[(&str, usize)],
    thunks: Vec<(String, usize)>,
) -> Result<Code, String> {
    let jit = Jit::new()?;
    jit.define(symbols)?;
    jit.add(object)?;
    // SAFETY: `library.ll` gives it this type.
    let run = unsafe { std::mem::transmute::<*const (), Try>(jit.address(c"filo_try")?) };
    let thunks = thunks.into_iter().map(|(name, words)| {
        let address = jit.address(&CString::new(name).map_err(|cause| cause.to_string())?)?;
        // SAFETY: `define_thunk` gives it this type.
        Ok((unsafe { std::mem::transmute::<*const (), Thunk>(address) }, words))
    });
    Ok(Code { run, thunks: thunks.collect::<Result<_, String>>()?, _jit: jit })
}

/// A function that calls `export` with the words of an array, and leaves the result in the first.
fn define_thunk<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
    export: FunctionValue<'ctx>,
    name: &str,
) -> Result<(), BuilderError> {
    let (builder, word) = (context.create_builder(), context.i64_type());
    let ty = context.void_type().fn_type(&[context.ptr_type(Default::default()).into()], false);
    let thunk = module.add_function(name, ty, None);
    builder.position_at_end(context.append_basic_block(thunk, ""));
    let words = thunk.get_params()[0].into_pointer_value();
    let mut args = Vec::new();
    for (index, param) in (0..).zip(export.get_param_iter()) {
        // SAFETY: a single index is valid for any element type.
        let address =
            unsafe { builder.build_gep(word, words, &[word.const_int(index, false)], "") };
        let bits = builder.build_load(word, address?, "")?.into_int_value();
        args.push(from_bits(&builder, context, bits, param.get_type())?.into());
    }
    if let Some(result) = builder.build_call(export, &args, "")?.try_as_basic_value().basic() {
        builder.build_store(words, to_bits(&builder, context, result)?)?;
    }
    builder.build_return(None).map(drop)
}

/// Makes each function that calls another trap unless there is room for any frame, and the reserve.
fn check_stack<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
    stack_size: u64,
) -> Result<(), Diagnostic> {
    let machine = machine(OptimizationLevel::None)?;
    let layout = machine.get_target_data();
    let frame = |function| -> u64 {
        let slots = instructions(function).filter_map(|each| each.get_allocated_type().ok());
        slots.map(|ty| layout.get_abi_size(&ty)).sum()
    };
    let largest = module.get_functions().map(frame).max().unwrap_or(0);
    if largest > stack_size / 4 {
        let (needed, most) = (largest >> 20, stack_size >> 22);
        return Err(Diagnostic::error(format!(
            "a function needs {needed} MiB of stack, and the JIT allows one call {most} MiB"
        )));
    }

    let check = module.get_function("filo_check_stack").expect("library.ll defines it");
    let args = [stack_size - 1, largest + RESERVE];
    let args = args.map(|value| context.i64_type().const_int(value, false).into());
    let builder = context.create_builder();
    for function in module.get_functions().filter(|&function| calls_the_program(function)) {
        let mut body =
            instructions(function).filter(|each| each.get_opcode() != InstructionOpcode::Alloca);
        builder.position_before(&body.next().expect("it holds a call"));
        builder.build_call(check, &args, "").map_err(error)?;
    }
    module.run_passes("always-inline", &machine, PassBuilderOptions::create()).map_err(error)
}

fn instructions(function: FunctionValue<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    function.get_basic_block_iter().flat_map(|block| block.get_instructions())
}

fn calls_the_program(function: FunctionValue) -> bool {
    let mut calls = instructions(function).filter_map(|each| CallSiteValue::try_from(each).ok());
    function.get_name().to_bytes().starts_with(crate::FUNCTION_PREFIX.as_bytes())
        && calls.any(|call| {
            call.get_called_fn_value().is_none_or(|callee| callee.count_basic_blocks() > 0)
        })
}
