//! The kinds of token, and how each is spelt.

macro_rules! tokens {
    (
        spelt { $($fixed:ident = $spelling:literal,)* }
        $($(#[$meta:meta])* $other:ident,)*
    ) => {
        /// What a token is. The lexer itself finds the ends of strings and block comments.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, logos::Logos)]
        pub enum TokenKind {
            $(#[doc = concat!("`", $spelling, "`")] #[token($spelling)] $fixed,)*
            $($(#[$meta])* $other,)*
        }

        impl TokenKind {
            /// The text of a keyword or a mark.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(Self::$fixed => Some($spelling),)*
                    _ => None,
                }
            }
        }
    };
}

tokens! {
    spelt {
        Alias = "alias", As = "as", Await = "await", Break = "break", Const = "const",
        Continue = "continue", Else = "else", Enum = "enum", Extern = "extern", False = "false",
        Fn = "fn", For = "for", If = "if", Impl = "impl", Import = "import", In = "in",
        Inout = "inout", Let = "let", Loop = "loop", Match = "match", New = "new", Pub = "pub",
        Return = "return", SelfValue = "self", Spawn = "spawn", Struct = "struct",
        Trait = "trait", True = "true", Type = "type", Var = "var", While = "while",

        OpenParen = "(", CloseParen = ")", OpenBracket = "[", CloseBracket = "]",
        OpenBrace = "{", CloseBrace = "}", Comma = ",", Semicolon = ";", Colon = ":",
        ColonColon = "::", Dot = ".", DotDot = "..", DotDotEq = "..=", Arrow = "->",
        FatArrow = "=>", Question = "?", Quote = "\"",

        Plus = "+", Minus = "-", Star = "*", Slash = "/", Percent = "%", Amp = "&", Pipe = "|",
        Caret = "^", Shl = "<<", Shr = ">>", Bang = "!", AmpAmp = "&&", PipePipe = "||",
        EqEq = "==", BangEq = "!=", Less = "<", LessEq = "<=", Greater = ">", GreaterEq = ">=",

        Eq = "=", PlusEq = "+=", MinusEq = "-=", StarEq = "*=", SlashEq = "/=", PercentEq = "%=",
        AmpEq = "&=", PipeEq = "|=", CaretEq = "^=", ShlEq = "<<=", ShrEq = ">>=",
    }

    /// A name. `actor`, `own`, `ref`, `scope`, `test` and `with` are keywords only by position.
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Name,
    /// An integer, with any letters that follow it.
    #[regex("[0-9][0-9a-zA-Z_]*")]
    Int,
    /// A number with a fraction or an exponent, and any letters that follow it.
    #[regex(r"[0-9][0-9_]*\.[0-9][0-9_]*([eE][+-][0-9])?[0-9a-zA-Z_]*", priority = 10)]
    #[regex("[0-9][0-9_]*[eE][+-]?[0-9][0-9a-zA-Z_]*", priority = 10)]
    Float,
    /// Text between single quotes.
    #[regex(r"'([^'\\\r\n]|\\[^\r\n])*'")]
    Char,
    /// A run of a string's text, between its quotes and its `{...}` parts.
    Text,

    /// Spaces, tabs, line breaks and byte order marks.
    #[regex(r"[ \t\r\n\x0C\u{FEFF}]+")]
    Whitespace,
    /// `// ...` or `/// ...`, without the line break.
    #[regex(r"//[^\r\n]*", allow_greedy = true)]
    LineComment,
    /// `/* ... */`, which nests.
    #[token("/*")]
    BlockComment,

    /// A character that starts no token.
    Unknown,
    /// A single quote with no partner on its line.
    #[token("'")]
    UnclosedChar,
    /// A string that runs to the end of its line.
    UnclosedString,
    /// A string with a `{` or `}` that has no partner.
    UnbalancedString,
    /// A block comment that runs to the end of the file.
    UnclosedComment,
    /// The empty token that ends every file.
    End,
}

impl TokenKind {
    /// Whether the grammar ignores the token.
    #[inline]
    pub fn is_trivia(self) -> bool {
        matches!(self, Self::Whitespace | Self::LineComment | Self::BlockComment)
    }
}
