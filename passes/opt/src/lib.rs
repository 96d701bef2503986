//! SSA construction, analyses and optimisations.
