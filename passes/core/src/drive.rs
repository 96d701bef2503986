//! [`Pass::apply`] for each kind of pass.

use std::any::Any;
use std::sync::Arc;

use filo_ir::grammar::Tag;
use filo_ir::{Form, Id, Ir, Item, NodeKey, Program, Recast, Sort, Stage};
use rayon::prelude::*;

use crate::{
    Applied, ContextOf, Cx, FunctionPass, FunctionTranslation, ModulePass, Pass, ProgramPass,
    Report, Representation, Rewrite, Translation,
};

/// Items go to threads in batches of this many, and a program with no more stays on its own.
const BATCH: usize = 64;

type Input<P> = <<P as Pass>::From as Representation>::Program;

fn take<T: Ir>(ir: Box<dyn Ir>) -> Box<T> {
    (ir as Box<dyn Any>).downcast().expect("the planner gives a pass its own stage")
}

fn applied(ir: Box<dyn Ir>, changed: bool) -> Applied {
    if changed { Applied::Changed(ir) } else { Applied::Unchanged(ir) }
}

/// Runs `work` on every batch, and gathers results and reports in order, whatever the threads do.
fn in_batches<T: Send, R: Send>(
    items: &mut [T],
    report: &mut Report<'_>,
    work: impl Fn(&mut [T], &mut Report<'_>) -> R + Sync,
    mut gather: impl FnMut(R),
) {
    if items.len() <= BATCH {
        return gather(work(items, report));
    }
    let batches = items.par_chunks_mut(BATCH).map(|batch| {
        let mut fork = report.fork();
        (work(batch, &mut fork), fork)
    });
    for (result, fork) in batches.collect::<Vec<_>>() {
        report.join(fork);
        gather(result);
    }
}

fn each_item<S: Stage>(
    ir: Box<dyn Ir>,
    report: &mut Report<'_>,
    edit: impl Fn(&mut Item<S>, &S::Context, &mut Report<'_>) + Sync,
) -> Applied {
    let mut program = take::<Program<S>>(ir);
    let Program { context, items } = &mut *program;
    let edit_batch = |batch: &mut [Item<S>], report: &mut Report<'_>| {
        batch.iter_mut().fold(false, |changed, item| {
            let before = item.revision();
            edit(item.at(item.span(item.root())), context, report);
            changed || item.revision() != before
        })
    };
    let mut changed = false;
    in_batches(items, report, edit_batch, |batch_changed| changed |= batch_changed);
    applied(program, changed)
}

/// A pass's [`Rewrite`] for one form, with the form's type erased.
pub type Case<P> = fn(&P, NodeKey, &mut Cx<'_, P>) -> NodeKey;

/// The [`Case`] for the form `F`.
pub fn case<P: Rewrite<F>, F: Form<Sort: Sort<Stage = P::From>>>(
    pass: &P,
    key: NodeKey,
    cx: &mut Cx<'_, P>,
) -> NodeKey {
    let id = Id::from_key(key);
    pass.rewrite(id, cx.get_as::<F>(id).expect("a case is called for its own form"), cx).key()
}

/// Runs each case on the nodes with the matching tag.
pub fn rewrite<P: Pass<From: Stage>, const N: usize>(
    pass: &P,
    ir: Box<dyn Ir>,
    report: &mut Report<'_>,
    tags: [Tag; N],
    cases: [Case<P>; N],
) -> Applied {
    each_item(ir, report, |item: &mut Item<P::From>, context, report| {
        item.rewrite(&tags, &mut |item, tag, key| {
            let case = tags.iter().position(|&known| known == tag).map(|index| cases[index]);
            case.map_or(key, |case| case(pass, key, &mut Cx::new(item, context, report)))
        });
    })
}

/// Runs a [`FunctionPass`].
pub fn functions<P: FunctionPass>(pass: &P, ir: Box<dyn Ir>, report: &mut Report<'_>) -> Applied {
    each_item(ir, report, |item, context, report| pass.run(&mut Cx::new(item, context, report)))
}

/// Runs a [`ModulePass`] on each run of items that share a module.
pub fn modules<P: ModulePass>(pass: &P, ir: Box<dyn Ir>, report: &mut Report<'_>) -> Applied {
    let mut program = take::<Program<P::From>>(ir);
    let before = program.revision();
    let mut items = std::mem::take(&mut program.items).into_iter().peekable();
    while let Some(module) = items.peek().map(|item| item.module) {
        let mut members =
            std::iter::from_fn(|| items.next_if(|item| item.module == module)).collect();
        pass.run(&mut members, &program.context, report);
        program.items.extend(members);
    }
    let changed = program.revision() != before;
    applied(program, changed)
}

/// Runs a [`ProgramPass`].
pub fn program<P: ProgramPass>(pass: &P, ir: Box<dyn Ir>, report: &mut Report<'_>) -> Applied {
    let mut program = take::<Input<P>>(ir);
    let before = program.revision();
    pass.run(&mut program, report);
    let changed = program.revision() != before;
    applied(program, changed)
}

/// Runs a [`FunctionTranslation`].
pub fn translate_functions<P: FunctionTranslation>(
    pass: &P,
    ir: Box<dyn Ir>,
    report: &mut Report<'_>,
) -> Applied {
    let Program { context, items } = *take::<Program<P::From>>(ir);
    let mut old: Vec<_> = items.into_iter().map(Some).collect();
    let mut items = Vec::with_capacity(old.len());
    let translate_batch = |batch: &mut [Option<Item<P::From>>],
                           report: &mut Report<'_>|
     -> Vec<_> {
        batch.iter_mut().filter_map(|item| pass.translate(item.take()?, &context, report)).collect()
    };
    in_batches(&mut old, report, translate_batch, |batch| items.extend(batch));
    let context = (context as Arc<dyn Any + Send + Sync>).downcast().unwrap_or_default();
    Applied::Changed(Box::new(Program::<P::To> { context, items }))
}

/// Runs a [`Translation`].
pub fn translate<P: Translation>(pass: &P, ir: Box<dyn Ir>, report: &mut Report<'_>) -> Applied {
    match pass.translate(*take::<Input<P>>(ir), report) {
        Ok(program) => Applied::Changed(Box::new(program)),
        Err(errors) => {
            report.diagnostics.extend(errors);
            Applied::Failed
        }
    }
}

/// Passes a checkpoint. The planner has seen to it that no form remains which the new stage lacks.
pub fn checkpoint<P>(_: &P, ir: Box<dyn Ir>, _: &mut Report<'_>) -> Applied
where
    P: Pass<From: Recast<P::To>, To: Stage<Context = ContextOf<P>>>,
{
    Applied::Changed(Box::new(take::<Program<P::From>>(ir).recast::<P::To>()))
}
