//! The stages of the AST. Each top-level definition is an item, and its span is that of its name.

use filo_ir::{Symbol, language};

use crate::{
    Access, BinaryOp, Builtin, DefId, Definitions, Mode, Scalar, Scopes, Type, UnaryOp, Value,
};

language! {
    /// A program as it is written, with its mistakes marked.
    stage Parsed {
        type Binder = Symbol;
        // Empty until `declare` fills it, which therefore copies no node.
        type Context = Scopes;

        Def = Function { access: Access, params: [Param], result: Ty, body: Expr }
            | Struct { access: Access, fields: [FieldDef] }
            | Const { access: Access, ty: Ty, value: Expr }
            | Distinct { access: Access, base: Ty }
            | Alias { access: Access, target: Ty }
            | /** Whatever the item's name means in another module. */ ImportName(Symbol)
            | /** Another module, under the item's name. */ ImportModule(Symbol)
            | /** Claims the name of an item that has a mistake. */ InvalidItem;
        Param = { mode: Mode, name: bind Binder, ty: Ty };
        FieldDef = { name: Symbol, ty: Ty };

        Ty = TypePath(Symbol) | ArrayOf { element: Ty, length: Expr } | UnitType | InvalidType;

        Expr = Int(u64)
            | /** The digits, as their value depends on their type. */ Float(Symbol)
            | Bool(bool)
            | Char(char)
            | Unit
            | Text([Part])
            | Path(Symbol)
            | Unary { op: UnaryOp, operand: Expr }
            | Binary { op: BinaryOp, left: Expr, right: Expr }
            | And { left: Expr, right: Expr }
            | Or { left: Expr, right: Expr }
            | As { value: Expr, ty: Ty }
            | Apply { callee: Expr, arguments: [Expr] }
            | Method { name: Symbol, receiver: Expr, arguments: [Expr] }
            | /** `&place`, the argument for an `inout` parameter. */ Borrow(Expr)
            | Field { name: Symbol, base: Expr }
            | Index { base: Expr, index: Expr }
            | Array([Expr])
            | Repeat { value: Expr, length: Expr }
            | /** The fields are in the order written, which is that of evaluation. */
              Record { ty: Ty, fields: [Init] }
            | Block { statements: [Expr], value: Expr? }
            | /** A statement of a block. Its span is that of its name. */
              Let { mode: Mode, name: bind Binder, ty: Ty?, value: Expr }
            | Assign { place: Expr, value: Expr }
            | /** `place op= value` */ Update { op: BinaryOp, place: Expr, value: Expr }
            | If { condition: Expr, then: Expr, otherwise: Expr? }
            | While { condition: Expr, body: Expr }
            | Loop(Expr)
            | ForRange { name: bind Binder, inclusive: bool, start: Expr, end: Expr, body: Expr }
            | ForEach { name: bind Binder, array: Expr, body: Expr }
            | Break(Expr?)
            | Continue
            | Return(Expr?)
            | /** Stands for a mistake that has been reported. */ Invalid;
        Init = { name: Symbol, value: Expr };
        Part = Verbatim(String) | Hole(Expr);
    }

    /// Every item has a unique id, and every module a table of its names.
    stage Declared extends Parsed {
        Def -= ImportName | ImportModule | InvalidItem;
    }

    /// Every name is a local, or the list of definitions that it may mean.
    stage Resolved extends Declared {
        type Binder = Local;
        type Context = ();

        Ty -= TypePath;
        Ty += Primitive(Scalar) | Named(DefId);
        Expr -= Path;
        Expr += Var(Local)
            | Global(DefId)
            | /** The kernel chooses among them. */
              Overloads { functions: [DefId], builtin: Builtin? };
    }

    /// A program that the kernel has accepted. Every expression and local has its type.
    ///
    /// An expression that never yields a value, such as `Return`, has the type that its context
    /// wants. Only functions are items; types and constants are in the context.
    stage Typed extends Resolved {
        type Context = Definitions;
        note Expr: Type;
        note Local: Type;

        Def = Function { result: Type, params: [Param], body: Expr };
        Param = { mode: Mode, name: bind Local };
        FieldDef -= FieldDef;
        Ty -= ArrayOf | UnitType | InvalidType | Primitive | Named;

        Expr -= Int | Float | Bool | Char | Text | As | Apply | Method | Overloads | Repeat | Record
            | Let | Invalid;
        Expr += Literal(Value)
            | /** Converts between scalars. */ Convert(Expr)
            | /** Converts between types with one representation. */ Retype(Expr)
            | /** `==` on anything but scalars. */ Equal { left: Expr, right: Expr }
            | Call { function: DefId, arguments: [Expr] }
            | Length(Expr)
            | /** An `Index` that is known to be in range, and is an `i64`. */
              Element { base: Expr, index: Expr }
            | /** An array with this value in every element. */ Repeat(Expr)
            | Record([Init])
            | /** With the mode `inout`, the value is a `Borrow`. */
              Let { mode: Mode, name: bind Local, value: Expr }
            | Print([Part])
            | /** Writes a value of any type. */ Show(Expr)
            | /** Writes a scalar. */ Write(Expr)
            | WriteText(String)
            | Assert(Expr)
            | Trap(String);
    }

    /// A typed program with no sugar and no distinct types, ready to become a graph.
    stage Core extends Typed {
        Expr -= Global | Retype | Equal | Length | Index | And | Or | Update | While | ForRange
            | ForEach | Print | Show | Assert;
    }
}
