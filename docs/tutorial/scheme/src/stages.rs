//! The languages between source text and Cfg.

use filo::prelude::*;

use crate::{Datum, Prim};

/// The item whose value is the program's.
pub const PROGRAM: &str = "program";

language! {
    /// Scheme as it is written. Operands and bindings are evaluated from left to right.
    stage Source {
        type Var = Symbol;

        /// An item. A whole program is one with no parameters.
        Procedure = { params: [bind Var], body: Expr };

        Expr = Literal(Datum)
             | Quote(Datum)
             | /// A quoted pair or vector, which is the same object each time.
               Structure(Data)
             | Ref(Var)
             | Set { name: Var, value: Expr }
             | If { test: Expr, then: Expr, otherwise: Expr }
             | When { test: Expr, then: Expr }
             | And([Expr])
             | Or([Expr])
             | Body { first: Expr, rest: [Expr] }
             | Lambda { params: [bind Var], body: Expr }
             | Let { bindings: [Binding], body: Expr }
             | NamedLet { name: bind Var, bindings: [Binding], body: Expr }
             | Letrec { bindings: [Binding], body: Expr }
             | Call { callee: Expr, args: [Expr] };

        Binding = { name: bind Var, value: Expr };

        Data = Leaf(Datum) | Pair(Data, Data) | Vector([Data]);
    }

    /// No two variables share a name, and the primitives have been told from the rest.
    stage Sugared extends Source {
        type Var = Local;
        Expr += Primitive(Prim)
              | Apply { prim: Prim, args: [Expr] }
              | Begin { effects: [Expr], value: Expr };
    }

    /// The forms that the sugar stands for.
    stage Core extends Sugared {
        Expr -= Literal | Structure | When | And | Or | Body | NamedLet | Primitive;
        Data -= Leaf | Pair | Vector;

        Expr += /// Wraps the body of a form that binds these variables, to say that they are set.
                Assigned { names: [Var], body: Expr }
              | /// A `letrec` of procedures that are never set.
                Fix { functions: [Function], body: Expr };
        Function = { name: bind Var, params: [bind Var], body: Expr };
    }

    /// No variable is set, and every procedure has a name.
    stage Pure extends Core {
        Expr -= Set | Assigned | Letrec | Lambda;

        Expr += /// A `Fix` whose procedures list their free variables.
                Closures { closures: [Closure], body: Expr }
              | /// Makes closures, which may capture each other.
                Close { captures: [Capture], body: Expr }
              | /// Defines code, which has no free variables, and takes its own closure first.
                Labels { codes: [Code], body: Expr }
              | /// Binds what a closure captured.
                Unpack { closure: Var, names: [bind Var], body: Expr }
              | /// A call whose first argument is a closure of this code.
                CallKnown { code: Symbol, args: [Expr] }
              | /// A closure with `size` empty slots.
                Allocate { code: Symbol, arity: usize, size: usize }
              | Fill { closure: Var, index: usize, value: Var }
              | Slot { closure: Var, index: usize };
        Closure = { name: bind Var, free: [Var], params: [bind Var], body: Expr };
        Capture = { name: bind Var, code: Symbol, arity: usize, free: [Var] };
        Code = { label: Symbol, procedure: Procedure };
    }

    /// Each procedure is an item, and a closure is an object like any other.
    stage Lifted extends Pure {
        Expr -= Fix | Closures | Close | Labels | Unpack;
        Function -= Function;
        Closure -= Closure;
        Capture -= Capture;
        Code -= Code;

        Expr += /// An `if` whose test ends in a `Truth` or a predicate on every path.
                Branch { test: Expr, then: Expr, otherwise: Expr }
              | Truth(bool)
              | Test { prim: Prim, args: [Expr] };
    }

    /// A test only decides a branch, and is never a value.
    stage Normal extends Lifted {
        Expr -= If;

        Expr += Operate { prim: Prim, operands: [Var] }
              | Check { prim: Prim, operands: [Var] }
              | /// Calls the first operand, which is a closure of `code` if that is known.
                Invoke { code: Symbol?, operands: [Var] }
              | InnerCall { code: Symbol?, operands: [Var] }
              | TailCall { code: Symbol?, operands: [Var] }
              | Block { statements: [Statement], value: Expr };
        Statement = { name: bind Var?, value: Expr };
    }

    /// Sequences of statements, whose operands are all variables.
    stage Flat extends Normal {
        Expr -= Apply | Test | Call | CallKnown | Invoke | Let | Begin;
        Binding -= Binding;
    }

    /// Every form that a program can have once its variables are renamed.
    stage Any joins Sugared, Core, Pure, Lifted, Normal, Flat;
}
