//! Stage and pass declarations for Filo.
