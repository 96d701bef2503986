//! Specialisation on constant arguments.
//!
//! ```text
//!   x = call @power n, two          x = call @power.1 n, two
//! @power(n, e) {              =>  @power.1(n, e.1) {
//!   …                               e = const 2
//! ```
//!
//! Where every call agrees on a constant, the function itself takes it. Otherwise the calls that
//! agree get a copy, if a constant is compared or decides a branch there. A parameter that recursion
//! passes on unchanged stays constant. `sccp` and `dead-arguments` do the rest.

use filo_ir::{Item, List, Local, Name, Program, Symbol};
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::ssa::{Block, Branch, Function, Inst};
use filo_ssa::{Op, Ssa, Value};
use indexmap::IndexMap;

use crate::analysis::{Calls, Definitions, Site, sites};
use crate::edit::{instructions, use_counts};
use crate::growth::{Growth, size};

/// Gives a function the constants that it is called with, copying it where its callers differ.
#[pass(stage = Ssa, scope = program)]
pub struct Specialise {
    /// The largest function to copy.
    #[default(60)]
    size: usize,
    /// How much the program may grow.
    #[default((percent: 5, plus: 20))]
    growth: Growth,
}

/// What is known of each argument.
type Known = List<Option<Value>>;

impl ProgramPass for Specialise {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        let (calls, mut budget) = (Calls::of(program), self.growth.of(program, report));
        let functions = &mut program.items;
        let definitions: Vec<_> = functions.iter().map(Item::analysis::<Definitions>).collect();
        for callee in 0..definitions.len() {
            let (own, others): (Vec<_>, Vec<_>) =
                calls.callers[callee].iter().partition(|it| it.0 == callee);
            let known = |&(caller, site): &(usize, Site), functions: &[Item<Ssa>]| -> Known {
                site.get(&functions[caller])
                    .args
                    .iter()
                    .map(|&arg| definitions[caller].constant(arg))
                    .collect()
            };
            let mut given: Vec<_> = others.iter().map(|site| known(site, functions)).collect();
            if given.iter().flatten().all(Option::is_none) {
                continue;
            }
            let f = &functions[callee];
            let (params, uses) = (f.field(f.root(), Function::PARAMS), use_counts(f));
            let own_args: Vec<_> =
                own.iter().map(|(_, site): &(usize, Site)| site.get(f).args).collect();
            for (position, &param) in params.iter().enumerate() {
                if uses[param] == 0 || own_args.iter().any(|args| args[position] != param) {
                    given.iter_mut().for_each(|known| known[position] = None);
                }
            }

            let mut groups = IndexMap::<Known, Vec<(usize, Site)>>::new();
            let agreed: Known = (0..params.len())
                .map(|at| {
                    given[0][at].filter(|_| {
                        !calls.is_open[callee]
                            && given.iter().all(|known| known[at] == given[0][at])
                    })
                })
                .collect();
            let decisive = decisive(f);
            for (known, &site) in given.into_iter().zip(&others) {
                let helps = |at: usize| {
                    known[at].is_some() && agreed[at].is_none() && decisive.contains(&params[at])
                };
                if (0..params.len()).any(helps) {
                    groups.entry(known).or_default().push(site);
                }
            }

            let names = (1..).map(|number| {
                Symbol::new(&Name { base: functions[callee].name, number }.to_string())
            });
            let names: Vec<_> = names.filter(|&name| !calls.has(name)).take(groups.len()).collect();
            let size = size(&functions[callee]);
            for ((known, group), new) in groups.into_iter().zip(names) {
                if size > self.size || !budget.spend(size) {
                    break;
                }
                let mut copy = functions[callee].clone();
                let (old, root) = (copy.name, copy.root());
                copy.set_field(root, Function::EXPORT, None);
                let recursive: Vec<_> =
                    sites(&copy).filter(|(_, op)| *op == Op::Call(old)).collect();
                recursive.into_iter().for_each(|(site, _)| retarget(&mut copy, site, new));
                group
                    .into_iter()
                    .for_each(|(caller, site)| retarget(&mut functions[caller], site, new));
                budget.remark(&copy, root, || format!("`@{new}` is a copy for constant arguments"));
                copy.name = new;
                bind(&mut copy, &known);
                functions.push(copy);
            }
            if agreed.iter().any(Option::is_some) {
                let f = &mut functions[callee];
                budget.remark(f, f.root(), || "every call passes it the same constant".into());
                bind(f, &agreed);
            }
        }
    }
}

/// The locals that are compared or branched on.
fn decisive(f: &Item<Ssa>) -> rustc_hash::FxHashSet<Local> {
    let insts = instructions(f).map(|inst| f.get(inst));
    let compared = insts.filter(|inst| matches!(inst.op, Op::Binary(op) if op.is_comparison()));
    let tests = f.find::<Branch>(f.root()).map(|(_, branch)| branch.test);
    compared.flat_map(|inst| inst.args).chain(tests).collect()
}

fn retarget(f: &mut Item<Ssa>, site: Site, callee: Symbol) {
    let Inst { dest, args, .. } = site.get(f);
    site.set(f, dest, callee, args);
}

/// Defines parameters as constants, and leaves unused ones in their places.
fn bind(f: &mut Item<Ssa>, known: &Known) {
    let (root, mut insts) = (f.root(), List::new());
    let Function { mut params, blocks, .. } = f.get(root);
    let span = f.span(root);
    for (param, value) in params.iter_mut().zip(known) {
        if let Some(value) = *value {
            insts.push(f.at(span).add(Inst {
                dest: Some(*param),
                op: Op::Const(value),
                args: List::new(),
            }));
            *param = f.fresh_local_like(*param);
        }
    }
    insts.extend(f.each(blocks[0], Block::INSTS));
    f.set_field(blocks[0], Block::INSTS, insts);
    f.set_field(root, Function::PARAMS, params);
}
