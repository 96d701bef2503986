//! Runtime functions: Rust that a compiler's programs call.
//!
//! The file that declares them is compiled twice. In the compiler it serves the evaluator and the
//! JIT, and [`compile`] builds it on its own for the linker. `shared.rs` is part of both.

mod compile;
mod shared;

pub use compile::compile;
pub use filo_ssa::{Effect, Op, RuntimeFunction, Value};
pub use shared::*;

/// The part of [`functions!`](crate::functions!) that is for the compiler. `standalone.rs` has the
/// linker's.
#[doc(hidden)]
#[macro_export]
macro_rules! __declare {
    ($($vis:vis $name:ident $effect:ident ($([$($param:ident)+] $ty:ty),*) [$($result:ty)?])*) => {
        /// Lets dumps name this module's runtime functions, and native code link to them.
        pub fn register() {
            $($name::FUNCTION.register();)*
        }

        #[allow(unexpected_cfgs)]
        static RUNTIME_OBJECT: Option<&[u8]> = {
            #[cfg(filo_runtime_object)]
            const OBJECT: Option<&[u8]> = Some(include_bytes!(env!("FILO_RUNTIME_OBJECT")));
            #[cfg(not(filo_runtime_object))]
            const OBJECT: Option<&[u8]> = None;
            OBJECT
        };

        $(
            #[doc = concat!("The runtime function `", stringify!($name), "`, as programs see it.")]
            #[allow(non_camel_case_types)]
            $vis enum $name {}

            #[allow(dead_code, unused_mut, unused_variables, unused_parens)]
            impl $name {
                /// The operation that calls it.
                pub const CALL: $crate::functions::Op = $crate::functions::Op::Runtime(Self::FUNCTION);

                /// Its declaration.
                pub const FUNCTION: &'static $crate::functions::RuntimeFunction = {
                    static FUNCTION: $crate::functions::RuntimeFunction = $crate::functions::RuntimeFunction {
                        name: stringify!($name),
                        effect: $crate::functions::Effect::$effect,
                        params: &[$(<$ty as $crate::functions::Primitive>::TYPE),*],
                        result: <<($($result)?) as $crate::functions::Returned>::Output
                            as $crate::functions::Output>::TYPE,
                        call: |arguments, printed| {
                            let mut bits = arguments.iter().map(|argument| argument.bits());
                            $crate::__callee!($name $effect).call(printed, || {
                                self::$name($(<$ty as $crate::functions::Primitive>::from_bits(
                                    bits.next().expect("the call has been verified"),
                                )),*)
                            })
                        },
                        address: || {
                            $crate::__entry!([] $name $effect $([$($param)+] $ty),*);
                            (entry as *const ()).expose_provenance()
                        },
                        object: RUNTIME_OBJECT,
                        file: file!(),
                    };
                    &FUNCTION
                };
            }
        )*
    };
}
