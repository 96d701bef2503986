//! Bril import and export.
