//! What several passes need to know.

mod alias;
mod calls;
mod counter;
mod definitions;
mod effects;

pub use alias::{Aliases, Place};
pub use calls::{Calls, Site, sites};
pub use counter::{Counter, Shape};
pub use definitions::Definitions;
pub use effects::Effects;
