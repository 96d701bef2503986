//! Dumps, golden tests and the command line, for any compiler made with Filo.
