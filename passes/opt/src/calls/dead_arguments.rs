//! Dead argument elimination.
//!
//! ```text
//! @f(n, unused) -> i64 {          @f(n) {
//!   call @f n, unused       =>      call @f n
//!   return n                        return
//! ```
//!
//! A parameter that is only passed on to its own place counts as unused, and so does a result that
//! no caller reads. A function that can be called from elsewhere keeps its signature.

use filo_ir::{Item, List, LocalMap, Program};
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::ssa::{Function, Inst, Return, TailCall, Trap};
use filo_ssa::{NO_RESULT, Ssa};

use crate::analysis::{Calls, Site};
use crate::edit::use_counts;

/// Removes the parameters and results that are never used.
#[pass(stage = Ssa, scope = program, builds(Return, TailCall))]
pub struct DeadArguments;

impl ProgramPass for DeadArguments {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        let (calls, functions) = (Calls::of(program), &mut program.items);
        let uses: Vec<_> = functions.iter().map(use_counts).collect();
        for callee in (0..functions.len()).filter(|&callee| !calls.is_open[callee]) {
            let (f, sites) = (&functions[callee], &calls.callers[callee]);
            let Function { params, result, .. } = f.get(f.root());
            let mut passed_on = LocalMap::filled(0);
            for (_, site) in sites.iter().filter(|(caller, _)| *caller == callee) {
                let pairs = site.get(f).args.into_iter().zip(&params);
                pairs.for_each(|(arg, &param)| passed_on[param] += u32::from(arg == param));
            }
            let is_used: List<_> =
                params.iter().map(|&it| uses[callee][it] > passed_on[it]).collect();
            let is_read = |&(caller, site): &(usize, Site)| {
                site.get(&functions[caller]).dest.is_none_or(|dest| uses[caller][dest] > 0)
            };
            let drops_result =
                result.is_some() && !sites.iter().any(is_read) && can_return_nothing(f);
            if !drops_result && !is_used.contains(&false) {
                continue;
            }

            let name = f.name;
            for (&param, _) in params.iter().zip(&is_used).filter(|(_, is_used)| !**is_used) {
                report.remark(name, f.span(f.root()), || {
                    format!("`{}` is never used", f.local_name(param))
                });
            }
            let kept = |all: List<_>| {
                all.into_iter().zip(&is_used).filter(|it| *it.1).map(|it| it.0).collect()
            };
            for &(caller, site) in sites {
                let Inst { dest, args, .. } = site.get(&functions[caller]);
                site.set(&mut functions[caller], dest.filter(|_| !drops_result), name, kept(args));
            }
            let f = &mut functions[callee];
            let root = f.root();
            f.set_field(root, Function::PARAMS, kept(params));
            if drops_result {
                report.remark(name, f.span(root), || "its result is never used".into());
                f.set_field(root, Function::RESULT, None);
                let returns: Vec<_> = f.find::<Return>(root).collect();
                returns.into_iter().for_each(|(exit, _)| f.set(exit, Return { value: None }));
            }
        }
    }
}

/// A tail call must keep its type, and only a function with a result can fail to give one.
fn can_return_nothing(f: &Item<Ssa>) -> bool {
    f.find::<TailCall>(f.root()).next().is_none()
        && f.find::<Trap>(f.root()).all(|(_, trap)| trap.message != NO_RESULT)
}
