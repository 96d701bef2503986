//! The tokens of Bril text. There are no keywords: `add` and `true` are legal variables.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f]+")]
#[logos(skip(r"#[^\r\n]*", allow_greedy = true))]
#[logos(subpattern name = r"[A-Za-z_%][A-Za-z0-9_%.]*")]
pub(super) enum Token {
    #[regex(r"(?&name)")]
    Word,
    #[regex(r"@(?&name)")]
    Function,
    #[regex(r"\.(?&name)")]
    Label,
    #[regex(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")]
    Number,
    /// Any short quoted text, so that the parser can say what is wrong with it.
    #[regex(r"'[^\n]'|'[^'\n;]*'")]
    Char,
    #[regex(r#""[^"\n]*""#)]
    Path,
    #[regex(r"[(){}<>:;,=]")]
    Punctuation,
    /// A character that starts no token.
    Stray,
    End,
}
