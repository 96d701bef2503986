//! Running a pass on each item: on several threads where that pays, and only where it is needed.

use std::ops::{BitOr, Deref, DerefMut};
use std::sync::Arc;

use filo_ir::{AnyContext, AnyItem, Symbol};
use rayon::prelude::*;

use crate::Report;

/// Fewer nodes than this are done sooner than another thread could wake.
const WORTH_THREADS: usize = 8_192;

/// Enough batches for threads to share uneven items fairly.
const BATCHES: usize = 256;

/// Whether items are worth more than one thread.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Size {
    Small,
    Large,
}

pub(super) fn size(items: &[impl Deref<Target = AnyItem>]) -> Size {
    let mut nodes = 0;
    let is_large = items.len() > 1
        && items.iter().any(|item| {
            nodes += item.node_count();
            nodes >= WORTH_THREADS
        });
    if is_large { Size::Large } else { Size::Small }
}

/// Runs `work` on every batch, and gathers results and reports in order, whatever the threads do.
#[inline]
pub(super) fn in_batches<T: Send, R: Send>(
    items: &mut [T],
    size: Size,
    report: &mut Report<'_>,
    work: impl Fn(&mut [T], &mut Report<'_>) -> R + Sync,
    mut gather: impl FnMut(R),
) {
    if size == Size::Small {
        return gather(work(items, report));
    }
    let batches = items.par_chunks_mut(items.len().div_ceil(BATCHES)).map(|batch| {
        let mut fork = report.fork();
        (work(batch, &mut fork), fork)
    });
    for (result, fork) in batches.collect::<Vec<_>>() {
        report.join(fork);
        gather(result);
    }
}

/// The items that one pass of a fixpoint group last ran on and left as they were. A pass on items
/// sees only an item and the context, so it would leave them again.
#[derive(Default)]
pub(crate) struct Settled {
    context: Option<Arc<AnyContext>>,
    passes: usize,
    /// By position: the name and revision.
    items: Vec<Option<(Symbol, u64)>>,
}

impl Settled {
    /// Forgets everything if the context, or how many passes share the walk, has changed.
    pub fn under(&mut self, context: Option<Arc<AnyContext>>, passes: usize) -> &mut Self {
        let contexts = self.context.as_ref().zip(context.as_ref());
        if passes != self.passes || !contexts.is_some_and(|(a, b)| Arc::ptr_eq(a, b)) {
            *self = Self { context, passes, items: Vec::new() };
        }
        self
    }
}

/// Edits every item that is not settled, and says whether any changed.
#[inline]
pub(super) fn each_item<T: DerefMut<Target = AnyItem> + Send>(
    items: &mut [T],
    report: &mut Report<'_>,
    settled: Option<&mut Settled>,
    edit: impl Fn(&mut T, &mut Report<'_>) + Sync,
) -> bool {
    let state = |item: &T| (item.name, item.revision());
    let changes = |item: &mut T, report: &mut Report<'_>| {
        let before = state(item);
        edit(item, report);
        state(item) != before
    };
    let Some(Settled { items: settled, .. }) = settled else {
        return any_in_batches(items, size(items), report, changes);
    };
    settled.resize(items.len(), None);
    let pairs = items.iter_mut().zip(settled);
    let mut due: Vec<_> = pairs.filter(|(item, last)| **last != Some(state(item))).collect();
    let size = size(&due.iter().map(|(item, _)| &***item).collect::<Vec<_>>());
    any_in_batches(&mut due, size, report, |(item, last), report| {
        let changed = changes(item, report);
        **last = (!changed).then(|| state(item));
        changed
    })
}

#[inline]
fn any_in_batches<T: Send>(
    items: &mut [T],
    size: Size,
    report: &mut Report<'_>,
    test: impl Fn(&mut T, &mut Report<'_>) -> bool + Sync,
) -> bool {
    let mut any = false;
    let work = |batch: &mut [T], report: &mut Report<'_>| {
        batch.iter_mut().map(|item| test(item, report)).fold(false, BitOr::bitor)
    };
    in_batches(items, size, report, work, |found| any |= found);
    any
}
