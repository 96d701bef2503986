//! Flat to Cfg. Every value is an `i64`, and every function takes the heap first.
//!
//! An expression is compiled towards a destination, so that a branch in a test or at the end of a
//! procedure needs no variable for its result.

mod primitives;
mod words;

use filo::prelude::*;
use filo::ssa::{Binary, Builder, Cfg, Op, Signature, Type, cfg};
use words::{CLOSURE_ARITY, CLOSURE_CODE, CLOSURE_SLOTS, Words};

use crate::datum::Kind;
use crate::prim::trap;
use crate::stages::Flat;
use crate::stages::flat::{Expr, Procedure, Statement};

/// Lays values out in words, checks their types, and adds the runtime library.
#[pass(from = Flat, to = Cfg, scope = program)]
pub struct BuildCfg;

impl Translation for BuildCfg {
    fn translate(
        &self,
        program: Program<Flat>,
        _: &mut Report,
    ) -> Result<Program<Cfg>, Vec<Diagnostic>> {
        static RUNTIME: std::sync::LazyLock<Program<Cfg>> =
            std::sync::LazyLock::new(|| Program::embedded(include_str!("runtime.ir")));
        let functions =
            program.items.iter().map(|item| function(item).map_err(|error| vec![error]));
        let items = functions.chain(RUNTIME.items.iter().cloned().map(Ok));
        items.collect::<Result<_, _>>().map(Program::new)
    }
}

/// What becomes of an expression's result.
#[derive(Clone, Copy)]
enum Destination {
    Return,
    Assign(Local),
    Discard,
    Branch(Label, Label),
}

struct Compiler<'a> {
    item: &'a Item<Flat>,
    b: Words,
    locals: LocalMap<Option<Local>>,
}

fn function(item: &Item<Flat>) -> Result<Item<Cfg>, Diagnostic> {
    let Procedure { params, body } = item.get(item.root());
    let b = Words::new(Builder::new(item.name));
    let mut compiler = Compiler { item, b, locals: LocalMap::default() };
    let params = compiler.with_heap(&params);
    compiler.expr(body, Destination::Return)?;
    Ok(compiler.b.finish(&params))
}

impl Compiler<'_> {
    fn local(&mut self, old: Local) -> Local {
        let hint = self.item.local_name(old).base;
        *self.locals[old].get_or_insert_with(|| self.b.fresh_local(hint, Type::I64))
    }

    fn operands(&mut self, old: &[Local]) -> List<Local> {
        old.iter().map(|&old| self.local(old)).collect()
    }

    fn with_heap(&mut self, old: &[Local]) -> List<Local> {
        std::iter::once(self.b.heap).chain(self.operands(old)).collect()
    }

    fn expr(&mut self, id: Id<Expr>, to: Destination) -> Result<(), Diagnostic> {
        let span = self.item.span(id);
        self.b.at(span);
        match (self.item.get(id), to) {
            (Expr::Block { statements, value }, _) => {
                for statement in statements {
                    let Statement { name, value } = self.item.get(statement);
                    let to = name.map(|name| Destination::Assign(self.local(name)));
                    deep(|| self.expr(value, to.unwrap_or(Destination::Discard)))?;
                }
                deep(|| self.expr(value, to))?;
            }
            (Expr::Branch { test, then, otherwise }, _) => {
                let [yes, no, done] = ["then", "else", "done"].map(|hint| self.b.fresh_label(hint));
                deep(|| self.expr(test, Destination::Branch(yes, no)))?;
                let goes_on = matches!(to, Destination::Assign(_) | Destination::Discard);
                for (label, arm) in [(yes, then), (no, otherwise)] {
                    self.b.label(label);
                    deep(|| self.expr(arm, to))?;
                    if goes_on {
                        self.b.jump(done);
                    }
                }
                if goes_on {
                    self.b.label(done);
                }
            }
            (Expr::Truth(truth), Destination::Branch(yes, no)) => {
                self.b.jump(if truth { yes } else { no });
            }
            (Expr::Check { prim, operands }, Destination::Branch(yes, no))
                if prim.is_predicate() =>
            {
                let operands = self.operands(&operands);
                let test = self.b.primitive(prim, &operands);
                self.b.branch(test, yes, no);
            }
            (Expr::TailCall { code, operands }, Destination::Return) => {
                let (op, args) = self.call(code, &operands);
                self.b.exit(cfg::TailCall { op, args });
            }
            (expr, _) => match (self.value(expr), to) {
                (Some(value), Destination::Return) => {
                    self.b.exit(cfg::Return { value: Some(value) })
                }
                (Some(value), Destination::Assign(name)) => self.b.assign(name, value),
                (Some(_), Destination::Discard) => {}
                _ => {
                    let form = self.item.form_name(id.key());
                    return Err(
                        Diagnostic::error(format!("this `{form}` is out of place")).at(span, "")
                    );
                }
            },
        }
        Ok(())
    }

    /// The result of an expression that gives one and goes on.
    fn value(&mut self, expr: Expr) -> Option<Local> {
        Some(match expr {
            Expr::Quote(datum) => self.b.datum(datum),
            Expr::Ref(name) => self.local(name),
            Expr::Operate { prim, operands } if !prim.is_predicate() => {
                let operands = self.operands(&operands);
                self.b.primitive(prim, &operands)
            }
            Expr::InnerCall { code, operands } => {
                let (op, args) = self.call(code, &operands);
                self.b.value("result", Type::I64, op, &args)
            }
            Expr::Allocate { code, arity, size } => {
                let address = self.b.value("code", code_type(arity), Op::Address(code), &[]);
                let address = self.b.value("code", Type::I64, Op::Bitcast, &[address]);
                let header = [address, self.b.constant(arity as i64)];
                self.b.object(Kind::Procedure, &header, size)
            }
            Expr::Fill { closure, index, value } => {
                let (closure, value) = (self.local(closure), self.local(value));
                self.b.store(closure, CLOSURE_SLOTS.saturating_add(index), value)
            }
            Expr::Slot { closure, index } => {
                let closure = self.local(closure);
                self.b.load(closure, CLOSURE_SLOTS.saturating_add(index))
            }
            _ => return None,
        })
    }

    /// The operation and arguments of a call, once its closure has been checked.
    fn call(&mut self, code: Option<Symbol>, operands: &[Local]) -> (Op, List<Local>) {
        let mut args = self.with_heap(operands);
        if let Some(code) = code {
            return (Op::Call(code), args);
        }
        let (closure, arity) = (args[1], operands.len() - 1);
        let is_procedure = self.b.has_kind(closure, Kind::Procedure);
        self.b.require(is_procedure, trap::CALLEE);
        let wanted = self.b.load(closure, CLOSURE_ARITY);
        let agrees = self.b.with(Binary::Eq, wanted, arity as i64);
        self.b.require(agrees, trap::ARITY);
        let address = self.b.load(closure, CLOSURE_CODE);
        args.insert(0, self.b.value("code", code_type(arity), Op::Bitcast, &[address]));
        (Op::CallIndirect, args)
    }
}

/// The type of code, which takes the heap and its closure before its arguments.
fn code_type(arity: usize) -> Type {
    let params = std::iter::once(Type::I64.pointer()).chain(vec![Type::I64; arity + 1]).collect();
    Type::Function(filo::ir::Interned::new(Signature { params, result: Some(Type::I64) }))
}
