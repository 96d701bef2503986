//! Random orders, which test the promise that every accepted order keeps a program's behaviour.

use crate::Registry;
use crate::routes::Routes;

impl Registry {
    /// The names of `length` passes, drawn with repetition from all that keep their stage or can
    /// come back to it, and put in an order that their signatures allow. Passes on a foreign IR are
    /// left out. Give the result to [`Pipeline::sequence`](crate::Pipeline::sequence).
    pub fn random_order(&self, seed: u64, length: usize) -> Vec<&'static str> {
        let routes = Routes::new(self);
        let mut random = fastrand::Rng::with_seed(seed);
        let pool: Vec<_> = self
            .signatures()
            .filter(|pass| pass.to.grammar.is_some() && routes.reaches(pass.to, pass.from))
            .collect();
        let mut drawn: Vec<_> = (0..length).filter_map(|_| random.choice(&pool)).collect();
        drawn.sort_by_cached_key(|pass| {
            self.stages().iter().filter(|stage| routes.reaches(stage, pass.from)).count()
        });
        drawn.into_iter().map(|pass| pass.name).collect()
    }
}
