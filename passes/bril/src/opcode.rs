//! Bril's operations and their spellings.

use std::fmt;

use filo_ir::Symbol;

macro_rules! opcodes {
    ($($variant:ident = $name:literal),* $(,)?) => {
        /// An operation of core Bril or of a supported extension.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opcode {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
            /// Any other word, which the checker refuses.
            Unknown(Symbol),
        }

        impl Opcode {
            /// Every supported operation.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The operation that is spelt `name`.
            pub fn named(name: &str) -> Self {
                match name {
                    $($name => Self::$variant,)*
                    other => Self::Unknown(other.into()),
                }
            }

            /// How it is spelt.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Unknown(name) => name.as_str(),
                }
            }
        }
    };
}

opcodes! {
    Const = "const", Id = "id", Print = "print", Nop = "nop",
    Jmp = "jmp", Br = "br", Call = "call", Ret = "ret",
    Add = "add", Sub = "sub", Mul = "mul", Div = "div",
    Eq = "eq", Lt = "lt", Gt = "gt", Le = "le", Ge = "ge",
    Not = "not", And = "and", Or = "or",
    Fadd = "fadd", Fsub = "fsub", Fmul = "fmul", Fdiv = "fdiv",
    Feq = "feq", Flt = "flt", Fgt = "fgt", Fle = "fle", Fge = "fge",
    Alloc = "alloc", Free = "free", Load = "load", Store = "store", PtrAdd = "ptradd",
    Ceq = "ceq", Clt = "clt", Cgt = "cgt", Cle = "cle", Cge = "cge",
    CharToInt = "char2int", IntToChar = "int2char",
    FloatToBits = "float2bits", BitsToFloat = "bits2float",
    Set = "set", Get = "get", Undef = "undef",
}

impl Opcode {
    /// Whether control never goes on to the next instruction.
    pub fn ends_block(self) -> bool {
        matches!(self, Self::Jmp | Self::Br | Self::Ret)
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
