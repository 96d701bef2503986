//! What programs compiled by Filo link against.
