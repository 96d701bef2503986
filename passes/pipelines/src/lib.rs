//! The reference compiler's registry of passes and built-in pipelines.
