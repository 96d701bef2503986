//! Bril to Cfg, one instruction for one, with every name kept.

use filo_ir::{Item, Label, List, Local, Symbol};
use filo_ssa::{Builder, Cfg, Op, Value, cfg};
use rustc_hash::FxHashMap;

use crate::operations::op_of;
use crate::{Checked, Function, Instruction, Item as Line, Literal, Name, Opcode};

/// Ends the name of the local that stands for a shadow variable of `set` and `get`.
pub(crate) const SHADOW: &str = ".shadow";

/// The same program in the Cfg stage.
pub fn import(checked: &Checked) -> filo_ir::Program<Cfg> {
    filo_ir::Program::new(checked.program().functions.iter().map(function).collect())
}

fn function(function: &Function) -> Item<Cfg> {
    let (variables, shadows, labels) = Default::default();
    let mut importer =
        Importer { out: Builder::new(function.name.text), variables, shadows, labels };
    importer.declare(function);
    importer.out.at(function.name.span);
    for line in &function.body {
        match line {
            Line::Label(label) => importer.out.label(importer.labels[&label.text]),
            Line::Instruction(instruction) => importer.instruction(instruction),
        }
    }
    let parameters: List<_> =
        function.parameters.iter().map(|each| importer.local(each.name)).collect();
    importer.out.at(function.name.span);
    importer.out.finish(&parameters, function.result.map(|ty| ty.to_cfg()))
}

struct Importer {
    out: Builder,
    variables: FxHashMap<Symbol, Local>,
    shadows: FxHashMap<Symbol, Local>,
    labels: FxHashMap<Symbol, Label>,
}

impl Importer {
    fn declare(&mut self, function: &Function) {
        let parameters = function.parameters.iter().map(|each| (each.name, each.ty));
        let results = function.instructions().filter_map(|each| each.dest.zip(each.ty));
        for (Name { text, .. }, ty) in parameters.chain(results) {
            self.variables.entry(text).or_insert_with(|| self.out.exact_local(&text, ty.to_cfg()));
        }
        for line in &function.body {
            if let Line::Label(label) = line {
                self.labels.insert(label.text, self.out.exact_label(&label.text));
            }
        }
        for set in function.instructions().filter(|each| each.op == Opcode::Set) {
            let (shadow, ty) =
                (set.arguments[0].text, self.out.local_note(self.local(set.arguments[1])));
            let fresh = || self.out.fresh_local(&format!("{shadow}{SHADOW}"), ty);
            self.shadows.entry(shadow).or_insert_with(fresh);
        }
    }

    fn local(&self, name: Name) -> Local {
        self.variables[&name.text]
    }

    fn instruction(&mut self, instruction: &Instruction) {
        self.out.at(instruction.span);
        let Instruction { op, dest, arguments, .. } = instruction;
        if *op == Opcode::Set {
            let (shadow, source) = (self.shadows[&arguments[0].text], self.local(arguments[1]));
            return self.out.inst(Some(shadow), Op::Set, &[source]);
        }
        let mut args: List<_> = arguments.iter().map(|&name| self.local(name)).collect();
        let label = |index: usize| self.labels[&instruction.labels[index].text];
        let op = match op {
            Opcode::Jmp => return self.out.jump(label(0)),
            Opcode::Br => return self.out.branch(args[0], label(0), label(1)),
            Opcode::Ret => return self.out.exit(cfg::Return { value: args.pop() }),
            Opcode::Call => Op::Call(instruction.functions[0].text),
            Opcode::Const => Op::Const(constant(instruction).expect("constants are checked")),
            Opcode::Get => {
                // With no `set` there is no shadow, so it reads its own, unassigned, variable.
                args.extend(
                    dest.map(|name| *self.shadows.get(&name.text).unwrap_or(&self.local(name))),
                );
                Op::Get
            }
            _ => op_of(*op).expect("opcodes are checked"),
        };
        let dest = dest.map(|name| self.local(name));
        self.out.inst(dest, op, &args);
    }
}

fn constant(instruction: &Instruction) -> Option<Value> {
    Some(match instruction.value?.with_type(instruction.ty?)? {
        Literal::Int(value) => value.into(),
        Literal::Bool(value) => value.into(),
        Literal::Float(value) => value.into(),
        Literal::Char(value) => value.into(),
    })
}
