//! Evaluators for Filo's stages.
