//! Golden programs and end-to-end tests, and the random programs that test the optimiser.

pub mod differential;
pub mod generate;
