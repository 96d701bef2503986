//! Cfg to Bril. What came from Bril goes back unchanged.

mod expand;
mod naming;

use filo_ir::{Diagnostic, Id, Item, Label, List, Local, Span, Symbol};
use filo_ssa::{Cfg, NO_RESULT, Op, Scalar, Value, cfg};
use rustc_hash::FxHashMap;

use self::naming::{Naming, spell_all};
use crate::operations::opcode_of;
use crate::{Function, Instruction, Item as Line, Literal, Name, Opcode, Parameter, Program, Type};

type Exported<T = ()> = Result<T, Diagnostic>;

/// The same program in Bril, with any custom operations lowered, or the first thing in it that
/// Bril cannot express.
pub fn export(program: &filo_ir::Program<Cfg>) -> Result<Program, Diagnostic> {
    let program = &filo_ssa::lower(program)?;
    let names = || program.items.iter().map(|function| function.name);
    let (spellings, _) = spell_all(names().collect());
    let callees = names().zip(spellings).collect();
    let functions = program.items.iter().map(|function| {
        let (naming, span) = (Naming::of(function), function.span(function.root()));
        Exporter { function, callees: &callees, naming, span, end: None, body: Vec::new() }.run()
    });
    Ok(Program { imports: Vec::new(), functions: functions.collect::<Exported<_>>()? })
}

/// A Bril variable.
#[derive(Clone, Copy)]
struct Variable {
    name: Symbol,
    ty: Type,
}

struct Exporter<'a> {
    function: &'a Item<Cfg>,
    callees: &'a FxHashMap<Symbol, Symbol>,
    naming: Naming,
    /// The place of what is being exported.
    span: Span,
    /// The label of the end of the function, once something jumps to it.
    end: Option<Symbol>,
    body: Vec<Line>,
}

impl Exporter<'_> {
    fn run(mut self) -> Exported<Function> {
        let f = self.function;
        let cfg::Function { params, result, blocks, .. } = f.get(f.root());
        let name = self.name(self.callees[&f.name]);
        let result = result.map(|ty| self.ty(ty)).transpose()?;
        let parameters = self.variables(&params)?.into_iter();
        let parameters =
            parameters.map(|each| Parameter { name: self.name(each.name), ty: each.ty }).collect();
        for (index, &block) in blocks.iter().enumerate() {
            self.block(block, result, index + 1 == blocks.len())?;
        }
        self.end_function(result);
        Ok(Function { name, parameters, result, body: self.body })
    }

    fn block(&mut self, block: Id<cfg::Block>, result: Option<Type>, is_last: bool) -> Exported {
        let f = self.function;
        let cfg::Block { label, insts, exit, .. } = f.get(block);
        if let Some(label) = self.naming.labels[label] {
            self.label(label);
        }
        for inst in insts {
            self.span = f.span(inst);
            self.inst(f.get(inst))?;
        }
        self.span = f.span(exit);
        match f.get(exit) {
            cfg::Exit::Fall => {}
            cfg::Exit::Jump { to } => self.jump(Opcode::Jmp, &[], &[self.target(to)]),
            cfg::Exit::Branch { test, then, otherwise } => {
                let labels = [self.target(then), self.target(otherwise)];
                self.jump(Opcode::Br, &[self.variable(test)?], &labels);
            }
            cfg::Exit::Return { value } => {
                self.jump(Opcode::Ret, &self.variables(value.as_slice())?, &[])
            }
            cfg::Exit::TailCall { op, args } => {
                let dest = result.map(|ty| self.temporary(ty));
                self.operation(dest, op, &self.variables(&args)?)?;
                self.jump(Opcode::Ret, dest.as_slice(), &[]);
            }
            cfg::Exit::Trap { message } if message == NO_RESULT && result.is_some() => {
                if !is_last {
                    let end = *self
                        .end
                        .get_or_insert_with(|| self.naming.label_names.fresh("end".into()));
                    self.jump(Opcode::Jmp, &[], &[end]);
                }
            }
            cfg::Exit::Trap { message } => {
                self.fault(&message).ok_or_else(|| self.refuse(format!("the trap `{message}`")))?;
            }
        }
        Ok(())
    }

    /// Bril wants a `ret` in a function with a result, even if optimisation has left none.
    fn end_function(&mut self, result: Option<Type>) {
        let is = |line: &Line, test: fn(Opcode) -> bool| match line {
            Line::Instruction(instruction) => test(instruction.op),
            Line::Label(_) => false,
        };
        let falls_off = self.end.is_some()
            || !self.body.last().is_some_and(|last| is(last, Opcode::ends_block));
        if let Some(ty) = result
            && falls_off
            && !self.body.iter().any(|line| is(line, |op| op == Opcode::Ret))
        {
            let end = *self.end.get_or_insert_with(|| self.naming.label_names.fresh("end".into()));
            self.jump(Opcode::Jmp, &[], &[end]);
            let nothing = self.value(Opcode::Undef, ty, &[]);
            self.jump(Opcode::Ret, &[nothing], &[]);
        }
        if let Some(end) = self.end {
            self.label(end);
        }
    }

    fn inst(&mut self, cfg::Inst { dest, op, args }: cfg::Inst) -> Exported {
        let is_shadow = |local: Local| self.naming.shadows[local];
        let (sets, gets) =
            (dest.is_some_and(is_shadow), args.first().is_some_and(|&arg| is_shadow(arg)));
        let reads_itself = op == Op::Get && dest == args.first().copied();
        let (dest, args) =
            (dest.map(|dest| self.variable(dest)).transpose()?, self.variables(&args)?);
        match (op, dest) {
            (Op::Set, Some(shadow)) if sets => _ = self.push(Opcode::Set, None, &[shadow, args[0]]),
            (Op::Get, _) if gets || reads_itself => _ = self.push(Opcode::Get, dest, &[]),
            (Op::Set | Op::Get, _) => _ = self.push(Opcode::Id, dest, &args),
            _ => self.operation(dest, op, &args)?,
        }
        Ok(())
    }

    fn operation(&mut self, dest: Option<Variable>, op: Op, args: &[Variable]) -> Exported {
        let operand = args.first().map(|first| first.ty);
        match (op, dest, opcode_of(op, operand, dest.map(|dest| dest.ty))) {
            (_, _, Some(opcode)) => _ = self.push(opcode, dest, args),
            (Op::Const(value), Some(dest), _) => self.constant(dest, value),
            (Op::Call(callee), ..) => {
                let callee = self.name(self.callees[&callee]);
                self.push(Opcode::Call, dest, args).functions.push(callee);
            }
            _ => {
                dest.and_then(|dest| self.expand(dest, op, args)).ok_or_else(|| match operand {
                    Some(ty) => self.refuse(format!("`{op}` on `{ty}`")),
                    None => self.refuse(format!("`{op}`")),
                })?
            }
        }
        Ok(())
    }

    fn constant(&mut self, dest: Variable, value: Value) {
        let literal = match value.ty() {
            Scalar::Bool => Literal::Bool(value.is_true()),
            Scalar::Char => Literal::Char(value.as_char()),
            Scalar::F64 if value.as_float().is_nan() => {
                let bits = self.literal(value.bits() as i64);
                self.push(Opcode::BitsToFloat, Some(dest), &[bits]);
                return;
            }
            Scalar::F64 => Literal::Float(value.as_float()),
            _ => Literal::Int(value.bits() as i64),
        };
        self.push(Opcode::Const, Some(dest), &[]).value = Some(literal);
    }

    fn push(&mut self, op: Opcode, dest: Option<Variable>, args: &[Variable]) -> &mut Instruction {
        let instruction = Instruction {
            dest: dest.map(|dest| self.name(dest.name)),
            ty: dest.map(|dest| dest.ty),
            arguments: args.iter().map(|arg| self.name(arg.name)).collect(),
            ..Instruction::new(op, self.span)
        };
        match self.body.push_mut(Line::Instruction(instruction)) {
            Line::Instruction(instruction) => instruction,
            Line::Label(_) => unreachable!("an instruction was pushed"),
        }
    }

    fn jump(&mut self, op: Opcode, args: &[Variable], labels: &[Symbol]) {
        let labels = labels.iter().map(|&label| self.name(label)).collect();
        self.push(op, None, args).labels = labels;
    }

    fn label(&mut self, label: Symbol) {
        self.body.push(Line::Label(self.name(label)));
    }

    fn target(&self, edge: Id<cfg::Edge>) -> Symbol {
        let label: Label = self.function.field(edge, cfg::Edge::LABEL);
        self.naming.labels[label].expect("a block that is jumped to has a name")
    }

    fn name(&self, text: Symbol) -> Name {
        Name { text, span: self.span }
    }

    fn variable(&self, local: Local) -> Exported<Variable> {
        Ok(Variable {
            name: self.naming.variables[local],
            ty: self.ty(self.function.local_note(local))?,
        })
    }

    fn variables(&self, locals: &[Local]) -> Exported<List<Variable>> {
        locals.iter().map(|&local| self.variable(local)).collect()
    }

    fn ty(&self, ty: filo_ssa::Type) -> Exported<Type> {
        Type::from_cfg(ty).ok_or_else(|| self.refuse(format!("the type `{ty}`")))
    }

    fn refuse(&self, what: String) -> Diagnostic {
        let error = Diagnostic::error(format!("Bril cannot express {what}"));
        error.at(self.span, "").note(format!("it is needed in `@{}`", self.function.name))
    }
}
