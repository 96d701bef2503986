//! Pass signatures, RON pipelines, the planner and execution.
