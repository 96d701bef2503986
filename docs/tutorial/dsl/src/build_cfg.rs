//! From a tree to basic blocks, where the shared back end takes over.

use filo::prelude::*;
use filo::ssa::cfg::Return;
use filo::ssa::{Builder, Cfg, MAIN, Op};

use crate::stages::Typed;
use crate::stages::typed::{Expr, Formula, Param};

/// Makes each formula a function. `main` prints its value, and the others are exported.
#[pass(from = Typed, to = Cfg, scope = function)]
pub struct BuildCfg;

impl FunctionTranslation for BuildCfg {
    fn translate(&self, formula: Item<Typed>, _: &(), _: &mut Report) -> Option<Item<Cfg>> {
        let Formula { params, body } = formula.get(formula.root());
        let (b, locals) = (Builder::new(formula.name), LocalMap::default());
        let mut emitter = Emitter { formula: &formula, b, locals };
        let params: Vec<_> = params.into_iter().map(|param| emitter.param(param)).collect();
        let (value, mut b) = (emitter.expr(body), emitter.b);
        if formula.name == MAIN {
            b.inst(None, Op::Write, &[value]);
            b.inst(None, Op::WriteText("\n".into()), &[]);
            return Some(b.finish(&params, None));
        }
        b.export(&*format!("calc_{}", formula.name));
        b.exit(Return { value: Some(value) });
        Some(b.finish(&params, Some(formula.note(body))))
    }
}

struct Emitter<'a> {
    formula: &'a Item<Typed>,
    b: Builder,
    /// What each of the formula's locals is in the function.
    locals: LocalMap<Option<Local>>,
}

impl Emitter<'_> {
    fn param(&mut self, id: Id<Param>) -> Local {
        let Param { name, ty } = self.formula.get(id);
        *self.locals[name].insert(self.b.fresh_local(self.formula.local_name(name).base, ty))
    }

    fn expr(&mut self, id: Id<Expr>) -> Local {
        let (span, ty) = (self.formula.span(id), self.formula.note(id));
        let (op, operands) = match self.formula.get(id) {
            Expr::Ref(local) => return self.locals[local].expect("`check` resolved it"),
            Expr::If { test, then, otherwise } => {
                return deep(|| self.branch(test, then, otherwise));
            }
            Expr::Number(value) => (Op::Const(value), vec![]),
            Expr::Infix(op, left, right) => (Op::Binary(op), vec![left, right]),
            Expr::Call(op, argument) => (op, vec![argument]),
        };
        let operands: Vec<_> = operands.into_iter().map(|id| deep(|| self.expr(id))).collect();
        self.b.at(span);
        self.b.value("v", ty, op, &operands)
    }

    fn branch(&mut self, test: Id<Expr>, then: Id<Expr>, otherwise: Id<Expr>) -> Local {
        let (test, result) = (self.expr(test), self.b.fresh_local("if", self.formula.note(then)));
        let [yes, no, end] = ["then", "else", "end"].map(|name| self.b.fresh_label(name));
        self.b.branch(test, yes, no);
        for (label, arm) in [(yes, then), (no, otherwise)] {
            self.b.label(label);
            let value = self.expr(arm);
            self.b.assign(result, value);
            self.b.jump(end);
        }
        self.b.label(end);
        result
    }
}
