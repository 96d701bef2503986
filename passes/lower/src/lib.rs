//! Desugaring of the Filo language, down to the Cfg stage.
