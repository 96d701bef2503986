//! Turns each function's tree into basic blocks.
//!
//! ```text
//! fn f(inout p: Point, n: i64) -> Point   =>   @f(result: *(i64, i64), p: *(i64, i64), n: i64)
//! ```
//!
//! A scalar lives in a local, unless its address is taken. A struct or an array lives in a slot and
//! travels by address: it is returned through one that the caller gives, and is copied for a call
//! only if the call could change the original. A value of no size does not exist at all.
//!
//! Each expression is told where its value should go, so most are built where they will stay.

mod aggregate;
mod changes;
mod control;
mod expr;
mod place;

use filo_ast::core::{Def, Expr};
use filo_ast::{Core, Definitions, Mode, Type};
use filo_ir::{Id, Item, List, Local, LocalMap};
use filo_pass::{FunctionTranslation, Report, pass};
use filo_ssa::{Builder, Cfg, Op};
use rustc_hash::FxHashMap;

use changes::Changes;
use control::LoopTargets;
use place::Place;

/// Turns trees into basic blocks, and places variables in locals or memory.
#[pass(from = Core, to = Cfg, scope = function)]
pub struct BuildCfg;

impl FunctionTranslation for BuildCfg {
    fn translate(
        &self,
        item: Item<Core>,
        definitions: &Definitions,
        _: &mut Report<'_>,
    ) -> Option<Item<Cfg>> {
        let lowering = Lowering {
            item: &item,
            definitions,
            changes: Changes::of(&item.clone().recast()),
            cfg: Builder::new(item.name),
            variables: LocalMap::filled(Place::Nowhere),
            addresses: FxHashMap::default(),
            loops: Vec::new(),
            result: None,
        };
        Some(lowering.function())
    }
}

struct Lowering<'a> {
    item: &'a Item<Core>,
    definitions: &'a Definitions,
    changes: Changes,
    /// It has an open block exactly while the code being lowered can be reached.
    cfg: Builder,
    variables: LocalMap<Place>,
    /// The pointer type for each type so far, as interning one takes a lock.
    addresses: FxHashMap<Type, filo_ssa::Type>,
    loops: Vec<LoopTargets>,
    /// The address to build the function's result at, if that is a struct or an array.
    result: Option<Local>,
}

impl Lowering<'_> {
    fn function(mut self) -> Item<Cfg> {
        let Def::Function { result, params, body } = self.item.get(self.item.root());
        let span = self.item.span(self.item.root());
        self.cfg.module = self.item.module;
        let entry = self.cfg.at(span).fresh_label("entry");
        self.cfg.label(entry);
        if self.is_aggregate(result) {
            let address = self.address_type(result);
            self.result = Some(self.cfg.fresh_local("result", address));
        }
        let mut locals: List<Local> = self.result.into_iter().collect();
        for param in params.iter().map(|&param| self.item.get(param)) {
            let ty = self.item.local_note(param.name);
            if self.is_empty(ty) {
                continue;
            }

            let by_address = param.mode == Mode::Inout || self.is_aggregate(ty);
            let lowered = if by_address { self.address_type(ty) } else { self.lower_type(ty) };
            let local = self.cfg.fresh_local(self.item.local_name(param.name).base, lowered);
            self.variables[param.name] =
                if by_address { Place::Memory(local) } else { Place::Local(local) };
            locals.push(local);
        }
        self.leave_function(Some(body));
        self.cfg.finish(&locals, self.definitions.scalar(result).map(Into::into))
    }

    /// Appends an instruction, unless nothing reaches it.
    fn emit(&mut self, dest: Option<Local>, op: Op, args: &[Local]) {
        if self.cfg.is_open() {
            self.cfg.inst(dest, op, args);
        }
    }

    /// Appends an instruction whose result goes in a fresh local.
    fn compute(&mut self, hint: &str, ty: filo_ssa::Type, op: Op, args: &[Local]) -> Local {
        let dest = self.cfg.fresh_local(hint, ty);
        self.emit(Some(dest), op, args);
        dest
    }

    /// Gives the instructions that follow the position of an expression.
    fn at(&mut self, id: Id<Expr>) -> &mut Self {
        self.cfg.at(self.item.span(id));
        self
    }
}
