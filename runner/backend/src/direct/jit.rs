//! Calling compiled functions from Rust.

use std::fmt;
use std::io::{self, Write};
use std::marker::PhantomData;

use filo_ir::Diagnostic;
use filo_llvm::{Library, Module};
use filo_runtime::functions::{Output, Primitive};
use filo_runtime::{STACK_SIZE, host};
use filo_ssa::{Scalar, Signature, Type};

/// A program as native code in this process, whose exported functions any thread can call.
pub struct Jit(Library);

/// A function of a [`Jit`], which takes the tuple `A` and gives `R`.
pub struct Function<'jit, A, R> {
    library: &'jit Library,
    index: usize,
    signature: PhantomData<fn(A) -> R>,
}

/// Why a call ended early. The function can be called again, but what it had allocated is lost.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Trap {
    /// The cause and, if it has one, the position: `division by zero at area.calc:2:9`.
    pub message: String,
}

impl Jit {
    /// Compiles a module, and links it to Filo's runtime and the runtime functions that it calls.
    pub fn new(module: &Module) -> Result<Self, Diagnostic> {
        super::with_symbols(module, |symbols| module.load(symbols, STACK_SIZE)).map(Self)
    }

    /// The exported function with this name, if it takes `A` and gives `R`. A value of an opaque
    /// type is passed as what it lowers to.
    pub fn function<A: Arguments, R: Output>(
        &self,
        name: &str,
    ) -> Result<Function<'_, A, R>, Diagnostic> {
        let exports = self.0.exports();
        let index = exports.iter().position(|export| export.name == name).ok_or_else(|| {
            Diagnostic::error(format!("the program exports no function `{name}`"))
                .suggest(name, exports.iter().map(|export| &export.name))
        })?;
        let params = A::TYPES.iter().copied().map(Type::Scalar).collect();
        let wanted = Signature { params, result: R::TYPE.map(Type::Scalar) }.to_string();
        match &exports[index].signature {
            actual if *actual == wanted => {
                Ok(Function { library: &self.0, index, signature: PhantomData })
            }
            actual => Err(Diagnostic::error(format!("`{name}` is a `{actual}`, not a `{wanted}`"))),
        }
    }
}

impl<A: Arguments, R: Output> Function<'_, A, R> {
    /// Calls it. What it prints goes to standard output, even if it then traps.
    #[inline]
    pub fn call(&self, arguments: A) -> Result<R, Trap> {
        self.call_with_output(arguments, &mut io::stdout())
    }

    /// Calls it. What it prints goes to `output`, even if it then traps.
    #[inline]
    pub fn call_with_output(&self, arguments: A, output: &mut dyn Write) -> Result<R, Trap> {
        let mut words = arguments.into_words();
        let words = words.as_mut();
        host::call(output, || self.library.call(self.index, words))
            .map_err(|message| Trap { message })?;
        Ok(R::from_word(words[0]))
    }
}

impl fmt::Debug for Jit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.0.exports().iter().map(|export| &export.name).collect();
        f.debug_tuple("Jit").field(&names).finish()
    }
}

impl<A, R> fmt::Debug for Function<'_, A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Function").field(&self.library.exports()[self.index].name).finish()
    }
}

impl<A, R> Clone for Function<'_, A, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, R> Copy for Function<'_, A, R> {}

/// The arguments of a call: a tuple of up to twelve [`Primitive`]s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of scalars",
    note = "one argument is written `(f64,)`, and none `()`"
)]
pub trait Arguments {
    /// The type of each.
    const TYPES: &[Scalar];

    /// The bits of each, and a spare word, so that there is always one for the result.
    fn into_words(self) -> impl AsMut<[u64]>;
}

macro_rules! tuples {
    ($($first:ident $($rest:ident)*)?) => {
        impl<$($first: Primitive, $($rest: Primitive),*)?> Arguments for ($($first, $($rest),*)?) {
            const TYPES: &[Scalar] = &[$($first::TYPE, $($rest::TYPE),*)?];

            #[inline]
            #[allow(non_snake_case)]
            fn into_words(self) -> impl AsMut<[u64]> {
                let ($($first, $($rest),*)?) = self;
                [$($first.to_bits(), $($rest.to_bits(),)*)? 0]
            }
        }

        $(tuples!($($rest)*);)?
    };
}

tuples!(A B C D E F G H I J K L);
