//! The reference compiler's registry of passes and built-in pipelines.

use filo_pass::Registry;

/// Every pass from Filo source to LLVM, and the pipelines `debug`, `speed`, `size` and `count`.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    filo_front::register(&mut registry);
    filo_kernel::register(&mut registry);
    filo_lower::register(&mut registry);
    filo_opt::register(&mut registry);
    filo_llvm::register(&mut registry);
    registry
        .pipeline("debug", include_str!("../ron/debug.ron"))
        .pipeline("speed", include_str!("../ron/speed.ron"))
        .pipeline("size", include_str!("../ron/size.ron"))
        .pipeline("count", include_str!("../ron/count.ron"));
    registry
}
