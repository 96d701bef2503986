//! Builds the LLVM module of an Ssa program. It names no target, so it is the same on every host.

mod aliasing;
mod arithmetic;
mod entry;
mod export;
mod function;
mod instruction;
mod purity;
mod runtime_function;
mod types;

use std::cell::RefCell;

use filo_ir::{Diagnostic, Item, Program, SourceMap, Symbol};
use filo_ssa::{MAIN, Signature, Ssa, signature_of, ssa};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicMetadataValueEnum, CallSiteValue, FunctionValue, PointerValue};
use rustc_hash::FxHashMap;

use self::purity::Purity;
use super::session::Session;
use super::{error, text};
use crate::FUNCTION_PREFIX;

type Built<T = ()> = Result<T, BuilderError>;

/// `tailcc`, the one convention in which any function can be replaced by any other on the stack.
const TAIL_CONVENTION: u32 = 18;

pub(crate) fn emit(program: &Program<Ssa>, sources: &SourceMap) -> Result<String, Diagnostic> {
    let session = Session::new()?;
    let module = text::parse(&session, include_str!("emit/runtime.ll")).map_err(error)?;
    let runtime: Vec<_> = module.get_functions().collect();
    let main = program.item(MAIN);
    let export = |f: &Item<Ssa>| Some((f.name, f.field(f.root(), ssa::Function::EXPORT)?));
    let exports: Vec<_> = program.items.iter().filter_map(export).collect();
    let mut emitter = Emitter {
        context: session.context(),
        module: &module,
        builder: session.context().create_builder(),
        sources,
        convention: match program.items.iter().any(has_tail_call) {
            true => TAIL_CONVENTION,
            false => LLVMCallConv::LLVMCCallConv as u32,
        },
        // A caller in C may pass two types of pointer to one place.
        has_typed_memory: main.is_some()
            && exports.is_empty()
            && aliasing::keeps_types_apart(program),
        functions: FxHashMap::default(),
        strings: RefCell::default(),
    };
    // Where a program says how it is entered, LLVM may change or drop any other function.
    let is_whole = main.is_some() || !exports.is_empty();
    let linkage = if is_whole { Linkage::Internal } else { Linkage::External };
    for (function, purity) in program.items.iter().zip(purity::infer(program)) {
        emitter.declare(function, linkage, purity);
    }
    program.items.iter().try_for_each(|function| emitter.define(function)).map_err(error)?;
    main.map(|main| emitter.define_entry(main)).transpose()?;
    let prints = !exports.is_empty() && emitter.prints();
    for (name, symbol) in exports {
        emitter.define_export(name, symbol, prints).map_err(error)?;
    }

    for unused in runtime.into_iter().filter(|each| types::is_unused(*each)) {
        // SAFETY: nothing refers to the declaration.
        unsafe { unused.delete() };
    }
    Ok(text::print(&module))
}

fn has_tail_call(f: &Item<Ssa>) -> bool {
    let mut blocks = f.each(f.root(), ssa::Function::BLOCKS);
    blocks.any(|block| f.is::<ssa::TailCall>(f.field(block, ssa::Block::EXIT)))
}

/// What the functions of one module share.
struct Emitter<'a, 'ctx> {
    context: &'ctx Context,
    module: &'a Module<'ctx>,
    builder: Builder<'ctx>,
    sources: &'a SourceMap,
    convention: u32,
    has_typed_memory: bool,
    functions: FxHashMap<Symbol, (FunctionValue<'ctx>, Signature)>,
    strings: RefCell<FxHashMap<String, PointerValue<'ctx>>>,
}

impl<'ctx> Emitter<'_, 'ctx> {
    fn declare(&mut self, item: &Item<Ssa>, linkage: Linkage, purity: Purity) {
        let signature = signature_of(&item.clone().recast());
        let name = symbol(format_args!("{FUNCTION_PREFIX}{}", item.name));
        let function =
            self.module.add_function(&name, self.function_type(&signature), Some(linkage));
        function.set_call_conventions(self.convention);
        let attributes = [
            self.attribute("nounwind"),
            // A large frame must not step over the guard at the end of the stack.
            self.context.create_string_attribute("probe-stack", "inline-asm"),
        ];
        let model = purity.model().and_then(|name| self.module.get_function(name));
        let promises = model.into_iter().flat_map(|model| model.attributes(AttributeLoc::Function));
        for attribute in attributes.into_iter().chain(promises) {
            function.add_attribute(AttributeLoc::Function, attribute);
        }
        self.functions.insert(item.name, (function, signature));
    }

    fn attribute(&self, name: &str) -> Attribute {
        self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0)
    }

    fn call_runtime(
        &self,
        name: &str,
        args: &[BasicMetadataValueEnum<'ctx>],
    ) -> Built<CallSiteValue<'ctx>> {
        let function = self.module.get_function(name).expect("runtime.ll declares it");
        self.builder.build_call(function, args, "")
    }

    /// The address and length of constant text.
    fn text(&self, text: &str) -> [BasicMetadataValueEnum<'ctx>; 2] {
        let mut strings = self.strings.borrow_mut();
        let address = *strings.entry(text.into()).or_insert_with(|| {
            let bytes = self.context.const_string(text.as_bytes(), false);
            let global = self.module.add_global(bytes.get_type(), None, "text");
            global.set_initializer(&bytes);
            global.set_constant(true);
            global.set_linkage(Linkage::Private);
            global.set_unnamed_addr(true);
            global.as_pointer_value()
        });
        [address.into(), self.word(text.len() as u64).into()]
    }
}

/// A name as LLVM's C interface can take it.
fn symbol(name: impl ToString) -> String {
    name.to_string().replace('\0', "\\0")
}
