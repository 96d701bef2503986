//! The kinds of node, which are the grammar of the language.

/// What a node is. Capitalised words in a description are its child nodes, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// `Item*`
    File,
    /// An item or a statement that could not be parsed, with whatever parts of it could.
    Error,
    /// A body whose braces do not balance, so that nothing in it can be trusted.
    BrokenBody,
    /// One name.
    Name,
    /// `Name (:: Name)*`
    Path,

    /// `import Path (:: ImportList)? ;`
    Import,
    /// `{ Name,* }`
    ImportList,
    /// `pub? fn Name ( Param,* ) ResultType? Block`
    Function,
    /// `inout? Name : Type`
    Param,
    /// `-> Type`
    ResultType,
    /// `pub? struct Name { FieldDef,* }`
    Struct,
    /// `pub? Name : Type`
    FieldDef,
    /// `pub? const Name : Type = Expr ;`
    Const,
    /// `pub? type Name = Type ;`
    Distinct,
    /// `pub? alias Name = Type ;`
    Alias,

    /// `[ Type ; Expr ]`. A named type is a `Path`, and `()` a `Unit`.
    ArrayType,

    /// `(let | var) Name (: Type)? = Expr ;`
    Let,
    /// `Expr (= | += | ...) Expr ;`
    Assign,
    /// `Expr ;`, or a block-like expression that is not last in its block.
    ExprStatement,

    /// A number, a character, `true` or `false`.
    Literal,
    /// `" (TextPart | { Expr })* "`
    String,
    /// The plain text of a string.
    TextPart,
    /// `( )`
    Unit,
    /// `( Expr )`
    Paren,
    /// `[ Expr,* ]`
    Array,
    /// `[ Expr ; Expr ]`
    Repeat,
    /// `Path { FieldInit,* }`
    StructLiteral,
    /// `Name (: Expr)?`
    FieldInit,
    /// `(- | !) Expr`
    Unary,
    /// `& Expr`
    Borrow,
    /// `Expr op Expr`
    Binary,
    /// `Expr as Type`
    Cast,
    /// `Expr ( Expr,* )`
    Call,
    /// `Expr . Name ( Expr,* )`
    MethodCall,
    /// `Expr . Name`
    Field,
    /// `Expr [ Expr ]`
    Index,
    /// `{ Statement* Expr? }`
    Block,
    /// `if Expr Block (else if Expr Block)* (else Block)?`
    If,
    /// `while Expr Block`
    While,
    /// `loop Block`
    Loop,
    /// `for Name in (Range | Expr) Block`
    For,
    /// `Expr (.. | ..=) Expr`
    Range,
    /// `break Expr?`
    Break,
    /// `continue`
    Continue,
    /// `return Expr?`
    Return,
}
