//! What a Cfg or Ssa program must satisfy beyond its grammar.

use filo_ir::{Diagnostic, Id, Item, LabelMap, List, Local, LocalMap, Program, Sort, Span, Symbol};
use rustc_hash::FxHashMap;

use crate::{BlockIndex, Cfg, Dominators, Flow, Op, Signature, Ssa, Type, cfg, signature_of, ssa};

type Verdict = Result<(), Diagnostic>;

/// Checks a Cfg program's names and types, and that no block has parameters.
pub fn verify_cfg(program: &Program<Cfg>) -> Verdict {
    check_types(program)?;
    for function in &program.items {
        let mut blocks = function.each(function.root(), cfg::Function::BLOCKS);
        if let Some(block) =
            blocks.find(|&block| function.each(block, cfg::Block::PARAMS).len() > 0)
        {
            return fail(
                function.name,
                function.span(block),
                "blocks have parameters only in Ssa".to_owned(),
            );
        }
    }
    Ok(())
}

/// Checks an Ssa program's names and types, and that it is in SSA form.
pub fn verify_ssa(program: &Program<Ssa>) -> Verdict {
    check_types(&program.clone().recast())?;
    program.items.iter().try_for_each(check_single_assignment)
}

fn fail(function: Symbol, span: Span, problem: String) -> Verdict {
    Err(Diagnostic::error(format!("in `@{function}`, {problem}")).at(span, ""))
}

fn check_types(program: &Program<Cfg>) -> Verdict {
    let mut signatures = FxHashMap::default();
    for function in &program.items {
        if signatures.insert(function.name, signature_of(function)).is_some() {
            let error = Diagnostic::error(format!("two functions are named `@{}`", function.name));
            return Err(error.at(function.span(function.root()), "the second"));
        }
    }
    program.items.iter().try_for_each(|function| check_function(function, &signatures))?;
    crate::verify_exports(program)
}

/// Checks one function's names and types, given those of the functions that it may call.
pub(crate) fn check_function(
    function: &Item<Cfg>,
    signatures: &FxHashMap<Symbol, Signature>,
) -> Verdict {
    Typing { function, signatures }.function()
}

struct Typing<'a> {
    function: &'a Item<Cfg>,
    signatures: &'a FxHashMap<Symbol, Signature>,
}

impl Typing<'_> {
    fn fail(&self, node: Id<impl Sort<Stage = Cfg>>, problem: String) -> Verdict {
        fail(self.function.name, self.function.span(node), problem)
    }

    fn types(&self, locals: impl IntoIterator<Item = Local>) -> List<Type> {
        locals.into_iter().map(|local| self.function.local_note(local)).collect()
    }

    fn function(&self) -> Verdict {
        let f = self.function;
        let cfg::Function { params, result, blocks, .. } = f.get(f.root());
        if blocks.is_empty() {
            return self.fail(f.root(), "there is no block".to_owned());
        }
        let mut is_param = LocalMap::filled(false);
        if let Some(&twice) =
            params.iter().find(|&&param| std::mem::replace(&mut is_param[param], true))
        {
            return self
                .fail(f.root(), format!("two parameters are named `{}`", f.local_name(twice)));
        }
        let mut by_label = LabelMap::filled(None);
        for &block in &blocks {
            let label = f.field(block, cfg::Block::LABEL);
            if by_label[label].replace(block).is_some() {
                return self
                    .fail(block, format!("two blocks are labelled `.{}`", f.label_name(label)));
            }
        }
        for &block in &blocks {
            for inst in f.each(block, cfg::Block::INSTS) {
                let cfg::Inst { dest, op, args } = f.get(inst);
                self.operation(inst, op, args, dest.map(|dest| f.local_note(dest)))?;
            }
            self.exit(f.field(block, cfg::Block::EXIT), result, &by_label)?;
        }
        Ok(())
    }

    fn operation(
        &self,
        node: Id<impl Sort<Stage = Cfg>>,
        op: Op,
        args: List<Local>,
        result: Option<Type>,
    ) -> Verdict {
        let operands = self.types(args);
        if op.accepts(&operands, result, |name| self.signatures.get(&name)) {
            return Ok(());
        }
        self.fail(
            node,
            match op {
                Op::Call(name) | Op::Address(name) if !self.signatures.contains_key(&name) => {
                    format!("there is no function `@{name}`")
                }
                _ => format!(
                    "`{op}` cannot take {} and give {}",
                    describe(&operands),
                    describe(result.as_slice())
                ),
            },
        )
    }

    fn exit(
        &self,
        exit: Id<cfg::Exit>,
        result: Option<Type>,
        by_label: &LabelMap<Option<Id<cfg::Block>>>,
    ) -> Verdict {
        let f = self.function;
        let agree = |what: &str, given: &[Type], wanted: &[Type]| match given == wanted {
            true => Ok(()),
            false => self.fail(
                exit,
                format!("{what} is given {} but takes {}", describe(given), describe(wanted)),
            ),
        };
        let edge = |edge: Id<cfg::Edge>| {
            let cfg::Edge { label, args } = f.get(edge);
            match by_label[label] {
                Some(block) => agree(
                    "a block",
                    &self.types(args),
                    &self.types(f.each(block, cfg::Block::PARAMS)),
                ),
                None => self.fail(edge, format!("no block is labelled `.{}`", f.label_name(label))),
            }
        };
        match f.get(exit) {
            cfg::Exit::Jump { to } => edge(to),
            cfg::Exit::Branch { test, then, otherwise } => {
                agree("`branch`", &self.types([test]), &[Type::BOOL])
                    .and(edge(then))
                    .and(edge(otherwise))
            }
            cfg::Exit::Return { value } => agree("`return`", &self.types(value), result.as_slice()),
            cfg::Exit::TailCall { op: op @ (Op::Call(_) | Op::CallIndirect), args } => {
                self.operation(exit, op, args, result)
            }
            cfg::Exit::TailCall { op, .. } => {
                self.fail(exit, format!("`tail` takes a call, not `{op}`"))
            }
            cfg::Exit::Trap { .. } | cfg::Exit::Fall => Ok(()),
        }
    }
}

pub(crate) fn describe(types: &[Type]) -> String {
    let names: Vec<_> = types.iter().map(|ty| format!("`{ty}`")).collect();
    if names.is_empty() { "nothing".to_owned() } else { names.join(", ") }
}

fn check_single_assignment(f: &Item<Ssa>) -> Verdict {
    let (flow, dominators) = (f.analysis::<Flow>(), f.analysis::<Dominators>());
    let entry = flow.ids[BlockIndex::ENTRY];
    if !flow.predecessors[BlockIndex::ENTRY].is_empty()
        || f.each(entry, ssa::Block::PARAMS).len() > 0
    {
        return fail(
            f.name,
            f.span(entry),
            "the first block has parameters or is jumped to".to_owned(),
        );
    }
    if let Some(block) =
        flow.blocks().find(|&block| !flow.is_reachable(block)).map(|block| flow.ids[block])
    {
        return fail(
            f.name,
            f.span(block),
            format!("`.{}` is unreachable", f.label_name(f.field(block, ssa::Block::LABEL))),
        );
    }
    let mut home: LocalMap<Option<BlockIndex>> = LocalMap::default();
    let define = |home: &mut LocalMap<Option<BlockIndex>>, local, block, span| match home[local]
        .replace(block)
    {
        Some(_) => fail(f.name, span, format!("`{}` is defined twice", f.local_name(local))),
        None => Ok(()),
    };
    let check = |home: &LocalMap<Option<BlockIndex>>, local, block, span| match home[local] {
        Some(home) if dominators.dominates(home, block) => Ok(()),
        _ => fail(
            f.name,
            span,
            format!("`{}` is not defined on every path to this use", f.local_name(local)),
        ),
    };
    f.each(f.root(), ssa::Function::PARAMS).for_each(|param| home[param] = Some(BlockIndex::ENTRY));
    for &block in &flow.order {
        let ssa::Block { params, insts, exit, .. } = f.get(flow.ids[block]);
        params
            .into_iter()
            .try_for_each(|param| define(&mut home, param, block, f.span(flow.ids[block])))?;
        for inst in insts {
            let (ssa::Inst { dest, op, args }, span) = (f.get(inst), f.span(inst));
            if let Op::Set | Op::Get = op {
                return fail(f.name, span, format!("`{op}` belongs to Cfg; use `copy`"));
            }
            args.into_iter().try_for_each(|arg| check(&home, arg, block, span))?;
            dest.into_iter().try_for_each(|dest| define(&mut home, dest, block, span))?;
        }
        let mut uses = List::new();
        f.for_each_use(exit, |local| uses.push(local));
        uses.into_iter().try_for_each(|local| check(&home, local, block, f.span(exit)))?;
    }
    Ok(())
}
