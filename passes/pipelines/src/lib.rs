//! The built-in passes and pipelines: those of the shared back end, and of the Filo language.

use filo_pass::Registry;

const BACK_END: [(&str, &str); 5] = [
    ("debug", "Pipeline()"),
    ("speed", include_str!("../ron/speed.ron")),
    ("size", include_str!("../ron/size.ron")),
    ("count", include_str!("../ron/count.ron")),
    ("backend", include_str!("../ron/backend.ron")),
];

/// Adds every pass from Filo source to Cfg, and the pipeline `debug`, which lists them.
#[cfg(feature = "language")]
pub fn register_language(registry: &mut Registry) {
    filo_front::register(registry);
    filo_kernel::register(registry);
    filo_lower::register(registry);
    registry.pipeline("debug", include_str!("../ron/debug.ron"));
}

/// Adds the passes on Cfg and Ssa, and each of the pipelines `debug`, `speed`, `size`, `count` and
/// `backend` that the registry lacks. They extend each other by name, so a compiler's own `debug`
/// or `speed` carries over to the rest.
pub fn register_back_end(registry: &mut Registry) {
    filo_opt::register(registry);
    for (name, ron) in BACK_END {
        if !registry.pipeline_names().any(|taken| taken == name) {
            registry.pipeline(name, ron);
        }
    }
}
