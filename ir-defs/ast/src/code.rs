//! The stable codes of the language's errors. `docs/diagnostics.md` describes each.

use filo_ir::{Diagnostic, Span};

macro_rules! codes {
    ($($(#[$doc:meta])* $name:ident = $code:literal,)*) => {
        /// A kind of mistake. A code keeps its meaning for good, and is never reused.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($(#[$doc])* $name,)*
        }

        impl Code {
            /// Every code, in order.
            pub const ALL: &[Code] = &[$(Code::$name),*];

            /// The code as it is shown, such as `E0101`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Code::$name => $code,)*
                }
            }
        }
    };
}

impl Code {
    /// An error with this code and title.
    pub fn error(self, title: impl Into<String>) -> Diagnostic {
        Diagnostic::error(title).code(self.as_str())
    }
}

/// The error for a part of the language that is still to come. `what` is plural.
pub fn unsupported(what: &str, span: Span) -> Diagnostic {
    Code::Unsupported.error(format!("{what} are not supported yet")).at(span, "")
}

codes! {
    /// A token that the grammar does not allow here.
    UnexpectedToken = "E0101",
    /// A character that starts no token.
    UnknownCharacter = "E0102",
    /// A string, character, comment or block that never ends.
    Unclosed = "E0103",
    /// A malformed number, character or escape.
    BadLiteral = "E0104",
    /// A construct of the language that this compiler lacks.
    Unsupported = "E0105",
    /// Nesting past the limit.
    TooDeep = "E0106",

    /// An import whose file cannot be read.
    MissingModule = "E0201",
    /// A name that nothing declares.
    UnknownName = "E0202",
    /// A name that is declared twice.
    Duplicate = "E0203",
    /// A use of another module's private item.
    Private = "E0204",
    /// A name of the wrong kind, such as a type where a value belongs.
    WrongKind = "E0205",

    /// A value of the wrong type.
    Mismatch = "E0301",
    /// An operator on a type that lacks it.
    BadOperand = "E0302",
    /// An `as` between types that do not convert.
    BadCast = "E0303",
    /// A literal that its type cannot hold.
    OutOfRange = "E0304",
    /// A call with too many or too few arguments.
    ArgumentCount = "E0305",
    /// A call that no overload accepts.
    NoOverload = "E0306",
    /// A call that several overloads accept equally.
    Ambiguous = "E0307",
    /// A field or method that the type lacks.
    UnknownField = "E0308",
    /// A struct literal that leaves out a field.
    MissingField = "E0309",
    /// Indexing or looping over something other than an array.
    NotAnArray = "E0310",
    /// An expression whose type nothing decides.
    NeedsType = "E0311",
    /// A function that can end without its result.
    MissingReturn = "E0312",
    /// A `break` or `continue` with no loop to leave.
    MisplacedJump = "E0313",
    /// A `main` with parameters or a result.
    BadMain = "E0314",

    /// A change to something that cannot change.
    Immutable = "E0401",
    /// A missing or needless `&`.
    InoutMismatch = "E0402",
    /// An `inout` argument that may overlap another.
    Overlap = "E0403",

    /// A run-time computation where a constant belongs.
    NotConstant = "E0501",
    /// A constant whose evaluation traps.
    ConstantTraps = "E0502",
    /// A constant or alias that is defined by itself.
    Cycle = "E0503",
    /// A type that contains itself.
    InfiniteSize = "E0504",
    /// A type past the limit of size or depth.
    TooLarge = "E0505",
}
