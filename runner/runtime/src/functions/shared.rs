//! Calling a runtime function, in the compiler and in an executable alike.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt::{self, Display};
use std::panic::{self, AssertUnwindSafe};
use std::string::{String, ToString};
use std::{format, ptr, thread_local};

#[doc(hidden)]
pub use crate::report::Answer;
use crate::report::{Report, Text};

/// Declares runtime functions: ordinary safe Rust that compiled programs can call.
///
/// Each takes [`Primitive`]s, gives one or nothing, and has the `#[effect]` that the optimiser is
/// to assume. An `Err` or a panic is a trap. In the body, `print!` and `println!` write to the
/// program's output. Beside a function `f`, `f::CALL` is the operation that calls it, and the
/// module gets a function `register`.
///
/// ```
/// mod runtime {
///     filo_runtime::functions! {
///         /// The square root.
///         #[effect(MayTrap)]
///         pub fn root(x: f64) -> Result<f64, &'static str> {
///             if x < 0.0 { Err("a negative number has no root") } else { Ok(x.sqrt()) }
///         }
///     }
/// }
///
/// runtime::register();
/// assert_eq!(runtime::root::CALL.to_string(), "call-runtime @root");
/// assert_eq!(runtime::root(9.0), Ok(3.0));
/// ```
#[macro_export]
macro_rules! functions {
    ($(
        $(#[doc = $doc:literal])* #[effect($effect:ident)] $(#[$attribute:meta])*
        $vis:vis fn $name:ident($($($param:ident)+: $ty:ty),* $(,)?) $(-> $result:ty)? { $($body:tt)* }
    )*) => {
        $(
            $(#[doc = $doc])* $(#[$attribute])*
            $vis fn $name($($($param)+: $ty),*) $(-> $result)? {
                #[allow(unused_imports)]
                use $crate::{print, println};
                $($body)*
            }
        )*
        $crate::__declare!($($vis $name $effect ($([$($param)+] $ty),*) [$($result)?])*);
    };
}

/// The function that native code calls. Every argument is passed as its bits.
#[doc(hidden)]
#[macro_export]
macro_rules! __entry {
    (@name [$name:ident]) => { $name };
    (@name [mut $name:ident]) => { $name };
    ([$($attribute:tt)*] $name:ident $effect:ident $([$($param:ident)+] $ty:ty),*) => {
        $($attribute)*
        extern "C" fn entry($($($param)+: u64),*) -> $crate::functions::Answer {
            $crate::__callee!($name $effect).answer(|| {
                self::$name($(<$ty as $crate::functions::Primitive>::from_bits(
                    $crate::__entry!(@name [$($param)+]),
                )),*)
            })
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __callee {
    ($name:ident $effect:ident) => {
        $crate::functions::Callee { name: stringify!($name), acts: stringify!($effect) == "Acts" }
    };
}

/// Rust's `print!`, to the output of the program that called the running runtime function.
#[macro_export]
macro_rules! print {
    ($($format:tt)*) => { $crate::functions::print(format_args!($($format)*)) };
}

/// Rust's `println!`, to the output of the program that called the running runtime function.
#[macro_export]
macro_rules! println {
    () => { $crate::functions::print(format_args!("\n")) };
    ($($format:tt)*) => {
        $crate::functions::print(format_args!("{}\n", format_args!($($format)*)))
    };
}

/// A Rust type that is one of the IR's scalars: `bool`, `char`, `i8` to `u64`, `f32` or `f64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed between Rust and a compiled program",
    note = "the types that can are `bool`, `char`, `i8` to `i64`, `u8` to `u64`, `f32` and `f64`"
)]
pub trait Primitive: Copy {
    /// The scalar.
    #[cfg(not(standalone))]
    const TYPE: filo_ssa::Scalar;

    /// The value that has the low bits of `bits`.
    fn from_bits(bits: u64) -> Self;

    /// Its bits, sign-extended if it is a signed integer.
    fn to_bits(self) -> u64;
}

macro_rules! primitives {
    ($($rust:ty: $scalar:ident, $from:expr, $to:expr;)*) => {$(
        impl Primitive for $rust {
            #[cfg(not(standalone))]
            const TYPE: filo_ssa::Scalar = filo_ssa::Scalar::$scalar;

            #[inline]
            fn from_bits(bits: u64) -> Self {
                $from(bits as _)
            }

            #[inline]
            fn to_bits(self) -> u64 {
                $to(self) as u64
            }
        }
    )*};
    ($($integer:ident: $scalar:ident),*) => {
        primitives!($($integer: $scalar, std::convert::identity, std::convert::identity;)*);
    };
}

primitives!(i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64);
primitives! {
    bool: Bool, |bits: u8| bits & 1 == 1, u8::from;
    char: Char, |bits| char::from_u32(bits).unwrap_or(char::REPLACEMENT_CHARACTER), u32::from;
    f32: F32, f32::from_bits, f32::to_bits;
    f64: F64, f64::from_bits, f64::to_bits;
}

/// What a function gives: a [`Primitive`], or `()`.
pub trait Output {
    /// The scalar, if it is one.
    #[cfg(not(standalone))]
    const TYPE: Option<filo_ssa::Scalar>;

    /// As [`Primitive::from_bits`].
    fn from_word(bits: u64) -> Self;

    /// As [`Primitive::to_bits`].
    fn into_word(self) -> u64;
}

impl<T: Primitive> Output for T {
    #[cfg(not(standalone))]
    const TYPE: Option<filo_ssa::Scalar> = Some(T::TYPE);

    fn from_word(bits: u64) -> Self {
        T::from_bits(bits)
    }

    fn into_word(self) -> u64 {
        self.to_bits()
    }
}

impl Output for () {
    #[cfg(not(standalone))]
    const TYPE: Option<filo_ssa::Scalar> = None;

    fn from_word(_: u64) {}

    fn into_word(self) -> u64 {
        0
    }
}

/// What a runtime function may return: an [`Output`], or a `Result` of one whose `Err` is a trap.
pub trait Returned {
    /// What the program gets.
    type Output: Output;

    /// That, or the message of the trap.
    fn into_result(self) -> Result<Self::Output, String>;
}

impl<T: Output> Returned for T {
    type Output = T;

    fn into_result(self) -> Result<T, String> {
        Ok(self)
    }
}

impl<T: Output, E: Display> Returned for Result<T, E> {
    type Output = T;

    fn into_result(self) -> Result<T, String> {
        self.map_err(|error| error.to_string())
    }
}

thread_local! {
    /// What the running runtime function has printed, if one is running.
    static PRINTED: Cell<Option<String>> = const { Cell::new(None) };
    /// The latest report, with the strings that it points into.
    static REPORTED: RefCell<Option<(Report, String, Option<String>)>> = const { RefCell::new(None) };
}

#[doc(hidden)]
pub fn print(text: fmt::Arguments<'_>) {
    let text = text.to_string();
    match PRINTED.take() {
        Some(printed) => PRINTED.set(Some(printed + &text)),
        #[allow(clippy::print_stdout, reason = "Rust has called the function for itself")]
        None => std::print!("{text}"),
    }
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Callee {
    pub name: &'static str,
    pub acts: bool,
}

impl Callee {
    /// Calls it for the evaluator.
    #[inline]
    pub fn call<R: Returned>(
        self,
        printed: &mut String,
        function: impl FnOnce() -> R,
    ) -> Result<u64, String> {
        let outer = PRINTED.replace(Some(String::new()));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| function().into_result()));
        let text = PRINTED.replace(outer).unwrap_or_default();
        if !text.is_empty() {
            // An optimiser may drop or share any other call, and with it the output.
            if !self.acts {
                return Err(format!("`{}` printed, but its effect is not `Acts`", self.name));
            }
            printed.push_str(&text);
        }
        outcome.unwrap_or_else(|payload| Err(self.panicked(&*payload))).map(Output::into_word)
    }

    /// Calls it for native code.
    #[inline]
    pub fn answer<R: Returned>(self, function: impl FnOnce() -> R) -> Answer {
        #[cfg(standalone)]
        let function = || crate::as_in_the_compiler(self, function);
        let mut printed = String::new();
        match self.call(&mut printed, function) {
            Ok(bits) if printed.is_empty() => Answer { bits, report: ptr::null() },
            Ok(bits) => Answer { bits, report: report(printed, None) },
            Err(trap) => Answer { bits: 0, report: report(printed, Some(trap)) },
        }
    }

    #[cold]
    fn panicked(self, payload: &(dyn Any + Send)) -> String {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        match formatted.or(payload.downcast_ref::<&str>().copied()) {
            Some(message) => format!("`{}` panicked: {message}", self.name),
            None => format!("`{}` panicked", self.name),
        }
    }
}

#[cold]
fn report(printed: String, trap: Option<String>) -> *const Report {
    let text = |text: &str| Text { start: text.as_ptr(), length: text.len() };
    let none = Text { start: ptr::null(), length: 0 };
    let report = Report { printed: text(&printed), trap: trap.as_deref().map_or(none, text) };
    REPORTED.with_borrow_mut(|latest| ptr::from_ref(&latest.insert((report, printed, trap)).0))
}
