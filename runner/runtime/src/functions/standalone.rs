// The root of the crate that `compile` builds for the linker. It stands in for `filo::runtime`,
// and for `filo_runtime` in a crate that depends on that directly.

extern crate self as filo;
extern crate self as filo_runtime;

pub mod runtime {
    pub use crate::functions::Primitive;
    pub use crate::{functions, print, println};
}

#[macro_export]
macro_rules! __declare {
    ($($vis:vis $name:ident $effect:ident ($([$($param:ident)+] $ty:ty),*) [$($result:ty)?])*) => {$(
        const _: () = {
            $crate::__entry!(
                [#[unsafe(export_name = concat!("filo_runtime_", stringify!($name)))]]
                $name $effect $([$($param)+] $ty),*
            );
        };
    )*};
}

/// Does what Rust's own `main` is not there to do. A panic says no more than its trap does, and
/// what was written straight to Rust's standard output does not stay in its buffer.
#[inline]
fn as_in_the_compiler<R>(callee: functions::Callee, function: impl FnOnce() -> R) -> R {
    static QUIET: std::sync::Once = std::sync::Once::new();
    QUIET.call_once(|| std::panic::set_hook(Box::new(|_| {})));
    let result = function();
    if callee.acts {
        _ = std::io::Write::flush(&mut std::io::stdout());
    }
    result
}
