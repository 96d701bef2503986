//! Golden programs and end-to-end tests.
