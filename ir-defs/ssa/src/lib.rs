//! The Cfg and Ssa stages, and what each primitive operation means.
