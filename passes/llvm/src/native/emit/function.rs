//! The blocks and exits of one function.

use std::ops::Deref;

use filo_ir::{Id, Item, Local, LocalMap, Span};
use filo_ssa::{Flow, Op, PerBlock, Ssa, Type, ssa};
use inkwell::basic_block::BasicBlock;
use inkwell::llvm_sys::LLVMTailCallKind;
use inkwell::values::{
    BasicValue, BasicValueEnum, CallSiteValue, FunctionValue, IntValue, PhiValue, PointerValue,
};

use super::types::result_in_memory;
use super::{Built, Emitter, symbol};

/// How many scalar arguments every supported target passes in registers.
const ARGUMENT_REGISTERS: u32 = 6;

pub(super) struct FunctionEmitter<'a, 'ctx> {
    emitter: &'a Emitter<'a, 'ctx>,
    pub item: &'a Item<Ssa>,
    flow: &'a Flow,
    function: FunctionValue<'ctx>,
    /// Where the result goes, if it is returned in memory.
    out: Option<PointerValue<'ctx>>,
    blocks: PerBlock<Option<(BasicBlock<'ctx>, Vec<PhiValue<'ctx>>)>>,
    values: LocalMap<Option<BasicValueEnum<'ctx>>>,
    /// The place of what is being emitted.
    span: Span,
}

impl<'a, 'ctx> Deref for FunctionEmitter<'a, 'ctx> {
    type Target = Emitter<'a, 'ctx>;

    fn deref(&self) -> &Self::Target {
        self.emitter
    }
}

impl Emitter<'_, '_> {
    pub(super) fn define(&self, item: &Item<Ssa>) -> Built {
        let (flow, &(function, ref signature)) =
            (item.analysis::<Flow>(), &self.functions[&item.name]);
        let out = result_in_memory(signature).and(function.get_last_param());
        let mut emitter = FunctionEmitter {
            emitter: self,
            item,
            flow: &flow,
            function,
            out: out.map(BasicValueEnum::into_pointer_value),
            blocks: flow.table(None),
            values: LocalMap::default(),
            span: Span::NONE,
        };
        emitter.body()
    }
}

impl<'ctx> FunctionEmitter<'_, 'ctx> {
    fn body(&mut self) -> Built {
        let (f, flow) = (self.item, self.flow);
        for (param, value) in
            f.each(f.root(), ssa::Function::PARAMS).zip(self.function.get_param_iter())
        {
            self.bind(param, value);
        }
        for index in flow.blocks() {
            let ssa::Block { label, params, .. } = f.get(flow.ids[index]);
            let name = symbol(f.label_name(label));
            let block =
                self.context.append_basic_block(self.function, name.trim_start_matches('%'));
            self.builder.position_at_end(block);
            let phis = params.into_iter().map(|param| {
                let phi = self.builder.build_phi(self.ty(f.local_note(param)), "")?;
                self.bind(param, phi.as_basic_value());
                Ok(phi)
            });
            self.blocks[index] = Some((block, phis.collect::<Built<_>>()?));
        }
        // In this order, every value is made before it is used.
        for &index in &flow.order {
            self.builder.position_at_end(self.blocks[index].as_ref().expect("it was made above").0);
            let ssa::Block { insts, exit, .. } = f.get(flow.ids[index]);
            for inst in insts {
                self.span = f.span(inst);
                let ssa::Inst { dest, op, args } = f.get(inst);
                let value = self.instruction(op, &args, dest.map(|dest| f.local_note(dest)))?;
                if let Some((dest, value)) = dest.zip(value) {
                    self.bind(dest, value);
                }
            }
            self.span = f.span(exit);
            self.exit(f.get(exit))?;
        }
        Ok(())
    }

    fn bind(&mut self, local: Local, value: BasicValueEnum<'ctx>) {
        if value.get_name().is_empty() {
            value.set_name(&symbol(self.item.local_name(local)));
        }
        self.values[local] = Some(value);
    }

    pub fn value(&self, local: Local) -> BasicValueEnum<'ctx> {
        self.values[local].expect("in Ssa a definition dominates its uses")
    }

    fn exit(&self, exit: ssa::Exit) -> Built {
        let builder = &self.builder;
        match exit {
            ssa::Exit::Jump { to } => builder.build_unconditional_branch(self.edge(to))?,
            ssa::Exit::Branch { test, then, otherwise } => {
                let (then, test) = (self.edge(then), self.value(test).into_int_value());
                if self.target(otherwise).0 != then {
                    builder.build_conditional_branch(test, then, self.edge(otherwise))?
                } else {
                    // A phi has one value for each predecessor, so the second edge needs a block.
                    let second = self.next_block("edge");
                    builder.build_conditional_branch(test, then, second)?;
                    builder.position_at_end(second);
                    builder.build_unconditional_branch(self.edge(otherwise))?
                }
            }
            ssa::Exit::Return { value } => match (value, self.out) {
                (Some(value), None) => builder.build_return(Some(&self.value(value)))?,
                (Some(value), Some(out)) => {
                    self.store(self.item.local_note(value), out, self.value(value))?;
                    builder.build_return(None)?
                }
                (None, _) => builder.build_return(None)?,
            },
            ssa::Exit::TailCall { op, args } => {
                let call = self.call(op, &args, self.out)?;
                // LLVM 22 drops the stack arguments of a `musttail` call on x86. `tailcc` promises
                // a plain tail call too, though passes are then free to put code after it.
                let all_in_registers = self.function.get_param_iter().all(is_scalar)
                    && self.function.count_params().max(call.count_arguments())
                        <= ARGUMENT_REGISTERS
                    && args.iter().all(|&arg| is_scalar(self.value(arg)));
                call.set_tail_call_kind(match all_in_registers {
                    true => LLVMTailCallKind::LLVMTailCallKindMustTail,
                    false => LLVMTailCallKind::LLVMTailCallKindTail,
                });
                let result = call.try_as_basic_value().basic();
                builder.build_return(result.as_ref().map(|result| result as &dyn BasicValue))?
            }
            ssa::Exit::Trap { message } => return self.trap(&message),
        };
        Ok(())
    }

    fn target(&self, edge: Id<ssa::Edge>) -> &(BasicBlock<'ctx>, Vec<PhiValue<'ctx>>) {
        let index = self.flow.block(self.item.field(edge, ssa::Edge::LABEL));
        self.blocks[index].as_ref().expect("every block has been made")
    }

    /// Passes an edge's arguments from the current block, and gives the block that it enters.
    fn edge(&self, edge: Id<ssa::Edge>) -> BasicBlock<'ctx> {
        let (block, phis) = self.target(edge);
        for (phi, arg) in phis.iter().zip(self.item.each(edge, ssa::Edge::ARGS)) {
            phi.add_incoming(&[(&self.value(arg), self.current_block())]);
        }
        *block
    }

    /// A `call` or `call-indirect`, with the place for a result that is returned in memory.
    pub fn call(
        &self,
        op: Op,
        args: &[Local],
        out: Option<PointerValue<'ctx>>,
    ) -> Built<CallSiteValue<'ctx>> {
        let (callee, ty, args) = match op {
            Op::Call(name) => {
                let (function, _) = self.functions[&name];
                (function.as_global_value().as_pointer_value(), function.get_type(), args)
            }
            _ => match self.item.local_note(args[0]) {
                Type::Function(signature) => (
                    self.value(args[0]).into_pointer_value(),
                    self.function_type(&signature),
                    &args[1..],
                ),
                other => unreachable!("a `{other}` cannot be called"),
            },
        };
        let args: Vec<_> =
            args.iter().map(|&arg| self.value(arg).into()).chain(out.map(Into::into)).collect();
        let call = self.builder.build_indirect_call(ty, callee, &args, "")?;
        call.set_call_convention(self.convention);
        Ok(call)
    }

    /// Room in the frame. It is reserved in the first block, so a loop does not grow the stack.
    pub fn slot(&self, ty: Type) -> Built<PointerValue<'ctx>> {
        let (builder, entry) =
            (self.context.create_builder(), self.function.get_first_basic_block());
        let entry = entry.expect("a function has a block");
        match entry.get_first_instruction() {
            Some(first) => builder.position_before(&first),
            None => builder.position_at_end(entry),
        }
        let slot = builder.build_alloca(self.ty(ty), "")?;
        super::instruction::align(slot.as_instruction(), ty);
        Ok(slot)
    }

    pub fn current_block(&self) -> BasicBlock<'ctx> {
        self.builder.get_insert_block().expect("a block is being filled")
    }

    /// A new block after the current one.
    pub fn next_block(&self, name: &str) -> BasicBlock<'ctx> {
        self.context.insert_basic_block_after(self.current_block(), name)
    }

    /// A new block at the end of the function, for what seldom runs.
    pub fn last_block(&self, name: &str) -> BasicBlock<'ctx> {
        self.context.append_basic_block(self.function, name)
    }

    pub fn trap_if(&self, failed: IntValue<'ctx>, message: &str) -> Built {
        if failed.get_zero_extended_constant() == Some(0) {
            return Ok(());
        }
        let (fine, trap) = (self.next_block("fine"), self.last_block("trap"));
        self.builder.build_conditional_branch(failed, trap, fine)?;
        self.builder.position_at_end(trap);
        self.trap(message)?;
        self.builder.position_at_end(fine);
        Ok(())
    }

    fn trap(&self, message: &str) -> Built {
        self.call_runtime("filo_rt_trap", &self.text(&self.placed(message)))?;
        self.builder.build_unreachable().map(drop)
    }

    /// A trap's message, with the position of what is being emitted.
    pub fn placed(&self, message: &str) -> String {
        match self.sources.position(self.span) {
            Some(position) => format!("{message} at {position}"),
            None => message.to_owned(),
        }
    }
}

fn is_scalar(value: BasicValueEnum) -> bool {
    !value.is_struct_value() && !value.is_array_value()
}
