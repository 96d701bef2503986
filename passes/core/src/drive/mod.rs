//! How each kind of pass is run. `#[pass]` picks one of these functions for [`Pass::work`].

mod expand;
mod items;
mod rewrite;

use std::any::Any;
use std::sync::Arc;

pub(crate) use expand::{Expansion, Node, PanicIn};
pub use expand::{Expansions, expand, expansion};
use filo_ir::{Ir, Item, Program, Recast, Stage};
pub(crate) use items::Settled;
use items::{each_item, in_batches};
pub use rewrite::{Case, Cases, Directs, Order, Reach, form_case, rewrite, sort_case};
use smallvec::SmallVec;

use crate::{
    Applied, ContextOf, Cx, FunctionPass, FunctionTranslation, ModulePass, Pass, ProgramPass,
    Report, Representation, Translation,
};

/// A configured pass with its type erased.
#[derive(Clone)]
pub struct Work(pub(crate) Kind);

/// Edits items in place, and says whether any changed.
type Edit = dyn Fn(&mut dyn Ir, &mut Report<'_>, Option<&mut Settled>) -> bool + Send + Sync;

type Whole = dyn Fn(Box<dyn Ir>, &mut Report<'_>) -> Applied + Send + Sync;

#[derive(Clone)]
pub(crate) enum Kind {
    /// It takes one node at a time, and so can share a walk.
    Nodes(Arc<dyn Expansion>),
    /// It takes one item at a time, and so can leave out those that it has settled.
    Items(Arc<Edit>),
    Whole(Arc<Whole>),
}

impl Work {
    /// Work that takes the whole program.
    pub fn new(
        work: impl Fn(Box<dyn Ir>, &mut Report<'_>) -> Applied + Send + Sync + 'static,
    ) -> Self {
        Self(Kind::Whole(Arc::new(work)))
    }

    /// Runs it alone on a program of its stage, as a unit test might.
    pub fn apply(&self, ir: Box<dyn Ir>, report: &mut Report<'_>) -> Applied {
        self.apply_with([].into_iter(), None, ir, report)
    }

    /// Runs it, and in the same walk those that are `fused` after it.
    #[inline]
    pub(crate) fn apply_with<'a>(
        &'a self,
        fused: impl Iterator<Item = &'a Work>,
        settled: Option<&mut Settled>,
        mut ir: Box<dyn Ir>,
        report: &mut Report<'_>,
    ) -> Applied {
        let changed = match &self.0 {
            Kind::Whole(work) => return work(ir, report),
            Kind::Items(edit) => edit(&mut *ir, report, settled),
            Kind::Nodes(_) => {
                let mut passes = SmallVec::<[_; 8]>::new();
                for work in std::iter::once(self).chain(fused) {
                    let Kind::Nodes(pass) = &work.0 else { panic!("only passes on nodes fuse") };
                    passes.push((pass.forms(), &**pass));
                }
                expand::fused(&passes, &mut *ir, report, settled)
            }
        };
        if changed { Applied::Changed(ir) } else { Applied::Unchanged(ir) }
    }

    fn on_items<S: Stage>(
        edit: impl Fn(&mut Item<S>, &S::Context, &mut Report<'_>) + Send + Sync + 'static,
    ) -> Self {
        Self(Kind::Items(Arc::new(move |ir, report, settled| {
            let Program { context, items } = ir.as_stage_mut::<S>().expect(OWN_STAGE);
            each_item(items, report, settled, |item, report| edit(item, context, report))
        })))
    }

    /// Work on a whole program in place.
    fn on_program<T: Ir>(edit: impl Fn(&mut T, &mut Report<'_>) + Send + Sync + 'static) -> Self {
        Self::new(move |ir, report| {
            let mut program = take::<T>(ir);
            let before = program.revision();
            edit(&mut program, report);
            let changed = program.revision() != before;
            if changed { Applied::Changed(program) } else { Applied::Unchanged(program) }
        })
    }
}

const OWN_STAGE: &str = "the planner gives a pass its own stage";

type Input<P> = <<P as Pass>::From as Representation>::Program;

fn take<T: Ir>(ir: Box<dyn Ir>) -> Box<T> {
    (ir as Box<dyn Any>).downcast().expect(OWN_STAGE)
}

/// Runs a [`FunctionPass`].
pub fn functions<P: FunctionPass>(pass: P) -> Work {
    Work::on_items(move |item, context, report| {
        pass.run(&mut Cx::new(&pass, item.at(item.span(item.root())), context, report));
    })
}

/// Runs a [`ModulePass`] on each run of items that share a module.
pub fn modules<P: ModulePass>(pass: P) -> Work {
    Work::on_program(move |program: &mut Program<P::From>, report| {
        let mut items = std::mem::take(&mut program.items).into_iter().peekable();
        while let Some(module) = items.peek().map(|item| item.module) {
            let mut members =
                std::iter::from_fn(|| items.next_if(|item| item.module == module)).collect();
            pass.run(&mut members, &program.context, report);
            program.items.extend(members);
        }
    })
}

/// Runs a [`ProgramPass`].
pub fn program<P: ProgramPass>(pass: P) -> Work {
    Work::on_program(move |program: &mut Input<P>, report| pass.run(program, report))
}

/// Runs a [`FunctionTranslation`].
pub fn translate_functions<P: FunctionTranslation>(pass: P) -> Work {
    Work::new(move |ir, report| {
        let Program { context, items } = *take::<Program<P::From>>(ir);
        let size = items::size(&items);
        let mut old: Vec<_> = items.into_iter().map(Some).collect();
        let mut items = Vec::new();
        let translate = |batch: &mut [Option<Item<P::From>>], report: &mut Report<'_>| -> Vec<_> {
            let new = batch.iter_mut().map(|item| pass.translate(item.take()?, &context, report));
            new.flatten().collect()
        };
        in_batches(&mut old, size, report, translate, |batch| match items.is_empty() {
            true => items = batch,
            false => items.extend(batch),
        });
        let context = (context as Arc<dyn Any + Send + Sync>).downcast().unwrap_or_default();
        Applied::Changed(Box::new(Program::<P::To> { context, items }))
    })
}

/// Runs a [`Translation`].
pub fn translate<P: Translation>(pass: P) -> Work {
    Work::new(move |ir, report| match pass.translate(*take::<Input<P>>(ir), report) {
        Ok(program) => Applied::Changed(Box::new(program)),
        Err(errors) => {
            report.diagnostics.extend(errors);
            Applied::Failed
        }
    })
}

/// Passes a checkpoint. The planner has seen to it that no form remains which the new stage lacks.
pub fn checkpoint<P>(_: P) -> Work
where
    P: Pass<From: Recast<P::To>, To: Stage<Context = ContextOf<P>>>,
{
    Work::new(|ir, _| Applied::Changed(Box::new(take::<Program<P::From>>(ir).recast::<P::To>())))
}
