//! The primitive operations: their names, what they take, and how they fail.

use filo::prelude::*;

use crate::datum::Kind;

/// What a program says as it stops, in the evaluator and in compiled code alike.
pub mod trap {
    pub const ARITY: &str = "the procedure takes another number of arguments";
    pub const CALLEE: &str = "only a procedure can be called";
    pub const DIVISION: &str = "division by zero";
    pub const INDEX: &str = "the index is out of range";
    pub const LENGTH: &str = "a length cannot be negative";
    pub const MEMORY: &str = "out of memory";
    pub const OVERFLOW: &str = "the result is too large for a fixnum";
    pub const STACK: &str = "stack overflow";
    pub const TIME: &str = "the program ran past its time limit";
}

/// What a primitive takes. An operand of no kind may be any value.
#[derive(Clone, Copy)]
pub enum Operands {
    Exactly(&'static [Option<Kind>]),
    AtLeast(usize, Option<Kind>),
}

const ANY: Option<Kind> = None;
const FIXNUM: Option<Kind> = Some(Kind::Fixnum);
const PAIR: Option<Kind> = Some(Kind::Pair);
const VECTOR: Option<Kind> = Some(Kind::Vector);

macro_rules! prims {
    ($($prim:ident $name:literal $operands:expr;)*) => {
        /// A primitive operation. Those whose names start with `#` cannot be written in a program.
        #[derive(Atom, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Prim { $(#[doc = $name] $prim,)* }

        impl Prim {
            pub(crate) const NAMES: &[&str] = &[$($name),*];

            pub(crate) fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$prim),)* _ => None }
            }

            pub(crate) fn operands(self) -> Operands {
                use Operands::*;
                match self { $(Self::$prim => $operands,)* }
            }
        }
    };
}

prims! {
    Not "not" Exactly(&[ANY]);
    IsTrue "#true?" Exactly(&[ANY]);
    IsFixnum "fixnum?" Exactly(&[ANY]);
    IsInteger "integer?" Exactly(&[ANY]);
    IsPair "pair?" Exactly(&[ANY]);
    IsVector "vector?" Exactly(&[ANY]);
    IsProcedure "procedure?" Exactly(&[ANY]);
    IsChar "char?" Exactly(&[ANY]);
    IsBoolean "boolean?" Exactly(&[ANY]);
    IsNull "null?" Exactly(&[ANY]);
    IsZero "zero?" Exactly(&[FIXNUM]);
    Eq "eq?" Exactly(&[ANY, ANY]);
    Eqv "eqv?" Exactly(&[ANY, ANY]);
    Less "<" Exactly(&[FIXNUM, FIXNUM]);
    AtMost "<=" Exactly(&[FIXNUM, FIXNUM]);
    Equal "=" Exactly(&[FIXNUM, FIXNUM]);
    AtLeast ">=" Exactly(&[FIXNUM, FIXNUM]);
    Greater ">" Exactly(&[FIXNUM, FIXNUM]);

    Add "+" AtLeast(0, FIXNUM);
    Subtract "-" AtLeast(1, FIXNUM);
    Multiply "*" AtLeast(0, FIXNUM);
    Quotient "quotient" Exactly(&[FIXNUM, FIXNUM]);
    Remainder "remainder" Exactly(&[FIXNUM, FIXNUM]);
    Add1 "add1" Exactly(&[FIXNUM]);
    Sub1 "sub1" Exactly(&[FIXNUM]);
    CharToInteger "char->integer" Exactly(&[Some(Kind::Char)]);
    Void "void" Exactly(&[]);

    Cons "cons" Exactly(&[ANY, ANY]);
    List "list" AtLeast(0, ANY);
    Car "car" Exactly(&[PAIR]);
    Cdr "cdr" Exactly(&[PAIR]);
    SetCar "set-car!" Exactly(&[PAIR, ANY]);
    SetCdr "set-cdr!" Exactly(&[PAIR, ANY]);

    Vector "vector" AtLeast(0, ANY);
    MakeVector "make-vector" Exactly(&[FIXNUM]);
    VectorLength "vector-length" Exactly(&[VECTOR]);
    VectorRef "vector-ref" Exactly(&[VECTOR, FIXNUM]);
    VectorSet "vector-set!" Exactly(&[VECTOR, FIXNUM, ANY]);

    Box "#box" Exactly(&[ANY]);
    Unbox "#unbox" Exactly(&[ANY]);
    SetBox "#set-box!" Exactly(&[ANY, ANY]);
}

impl Prim {
    /// Its name in Scheme.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether its result is always a boolean. Those that are come first.
    pub(crate) fn is_predicate(self) -> bool {
        self as usize <= Self::Greater as usize
    }

    /// The kind of value that it is true of, if it is a test of types.
    pub(crate) fn recognises(self) -> Option<Kind> {
        Some(match self {
            Self::IsFixnum | Self::IsInteger => Kind::Fixnum,
            Self::IsPair => Kind::Pair,
            Self::IsVector => Kind::Vector,
            Self::IsProcedure => Kind::Procedure,
            Self::IsChar => Kind::Char,
            Self::IsBoolean => Kind::Boolean,
            Self::IsNull => Kind::Nil,
            _ => return None,
        })
    }

    /// How many parameters it has as a procedure, all of which take a fixed number.
    pub(crate) fn arity(self) -> usize {
        match self.operands() {
            Operands::Exactly(kinds) => kinds.len(),
            Operands::AtLeast(..) => 2,
        }
    }

    /// Refuses a wrong number of operands.
    pub(crate) fn check_count(self, count: usize, span: Span) -> Result<(), Diagnostic> {
        let (bound, wanted) = match self.operands() {
            Operands::Exactly(kinds) if count != kinds.len() => ("", kinds.len()),
            Operands::AtLeast(least, _) if count < least => ("at least ", least),
            _ => return Ok(()),
        };
        let (name, plural) = (self.name(), if wanted == 1 { "" } else { "s" });
        let message = format!("`{name}` takes {bound}{wanted} argument{plural}");
        Err(Diagnostic::error(message).at(span, format!("this gives it {count}")))
    }

    /// The kind that an operand must have.
    pub(crate) fn needs(self, position: usize) -> Option<Kind> {
        match self.operands() {
            Operands::Exactly(kinds) => kinds[position],
            Operands::AtLeast(_, kind) => kind,
        }
    }

    /// The trap for an operand that lacks it.
    pub(crate) fn refusal(self, kind: Kind) -> String {
        format!("`{}` needs a {}", self.name(), format!("{kind:?}").to_lowercase())
    }
}
