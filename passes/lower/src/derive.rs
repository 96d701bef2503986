//! Makes one function for each type that needs it, such as `show<[Point; 2]>`.

use filo_ast::typed::{Expr, Function, Param};
use filo_ast::{DefId, Definitions, Mode, Type, Typed};
use filo_ir::{Atom, Id, Item, Local, Symbol};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub struct Deriver<'a> {
    pub definitions: &'a Definitions,
    family: &'static str,
    /// In the order first asked for, which is the order of their definitions.
    wanted: IndexMap<Type, DefId, FxBuildHasher>,
}

impl<'a> Deriver<'a> {
    pub fn new(family: &'static str, definitions: &'a Definitions) -> Self {
        Self { definitions, family, wanted: IndexMap::default() }
    }

    /// The function for `ty`, which [`define`](Self::define) will make.
    pub fn function_for(&mut self, ty: Type) -> DefId {
        let name = || DefId(Symbol::new(&format!("{}<{}>", self.family, ty.to_text())));
        *self.wanted.entry(ty).or_insert_with(name)
    }

    /// Makes every function that was asked for, and those that their bodies ask for. Each
    /// parameter has the type that the function is for.
    pub fn define<const ARITY: usize>(
        mut self,
        params: [&str; ARITY],
        body: impl Fn(Type, [Local; ARITY], &mut Item<Typed>, &mut Self) -> Id<Expr>,
    ) -> Vec<Item<Typed>> {
        let mut functions = Vec::new();
        while let Some((&ty, &DefId(name))) = self.wanted.get_index(functions.len()) {
            let mut item = Item::<Typed>::new(name);
            let locals = params.map(|param| item.fresh_local(param, ty));
            let params =
                locals.iter().map(|&name| item.add(Param { mode: Mode::Let, name })).collect();
            let body = body(ty, locals, &mut item, &mut self);
            let root = item.add(Function { result: item.note(body), params, body });
            item.set_root(root);
            functions.push(item);
        }
        functions
    }
}
