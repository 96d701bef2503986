//! Facts about an item that are computed on demand and kept until an edit could change them.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Aspects, Item, Stage};

/// Something derived from one item, such as its dominators. Ask for it with [`Item::analysis`].
pub trait Analysis: Any + Send + Sync {
    /// The stage that it describes.
    type Stage: Stage;
    /// The fields whose edits leave it true. Any other edit drops it.
    const IGNORES: Aspects = Aspects::NONE;

    /// Computes it afresh.
    fn compute(item: &Item<Self::Stage>) -> Self;
}

#[derive(Default)]
pub(crate) struct Cache(Mutex<Entries>);

#[derive(Clone, Default)]
struct Entries {
    /// Edits only note what they touched, and the next lookup does the dropping.
    edited: Aspects,
    results: Vec<(Aspects, Arc<dyn Any + Send + Sync>)>,
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.current().clone()))
    }
}

impl Cache {
    #[inline]
    pub fn invalidate(&mut self, aspects: Aspects) {
        let entries = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        entries.edited = entries.edited.and(aspects);
    }

    fn current(&self) -> MutexGuard<'_, Entries> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let edited = std::mem::take(&mut entries.edited);
        entries.results.retain(|(ignored, _)| edited.is_within(*ignored));
        entries
    }
}

impl<S: Stage> Item<S> {
    /// The analysis `A` of this item as it is now. The result borrows nothing, so a pass can keep
    /// it while it edits.
    pub fn analysis<A: Analysis<Stage = S>>(&self) -> Arc<A> {
        let cache = &self.tree.cache;
        let cached = cache.current().results.iter().find(|(_, result)| result.is::<A>()).cloned();
        cached.and_then(|(_, result)| result.downcast().ok()).unwrap_or_else(|| {
            let result = Arc::new(A::compute(self));
            cache.current().results.push((A::IGNORES, result.clone()));
            result
        })
    }
}
