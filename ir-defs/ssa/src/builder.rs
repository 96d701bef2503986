//! Writing a Cfg function from top to bottom.

use std::ops::{Deref, DerefMut};

use filo_ir::{Build, Id, Item, Label, List, Local, Symbol};

use crate::cfg::{Block, Branch, Edge, Exit, Fall, Function, Inst, Jump};
use crate::{Binary, Cfg, Op, Type, Value};

/// A label that starts with this was made up for a block that had none.
pub const UNNAMED: &str = "%";

/// Builds one Cfg function. It dereferences to the item, for fresh names and for
/// [`at`](Item::at), which sets the position of what follows.
///
/// ```
/// # use filo_ssa::{Binary, Builder, Op, Type, cfg::Return};
/// let mut b = Builder::new("double");
/// let n = b.fresh_local("n", Type::I64);
/// let sum = b.value("sum", Type::I64, Op::Binary(Binary::Add), &[n, n]);
/// b.exit(Return { value: Some(sum) });
/// let function = b.finish(&[n], Some(Type::I64));
/// assert!(function.show(function.root()).contains("sum: i64 = add n, n"));
/// ```
pub struct Builder {
    item: Item<Cfg>,
    blocks: List<Id<Block>>,
    label: Option<Label>,
    insts: List<Id<Inst>>,
    export: Option<Symbol>,
}

impl Builder {
    /// Starts a function.
    pub fn new(name: impl Into<Symbol>) -> Self {
        let (blocks, label, insts, export) = Default::default();
        Self { item: Item::new(name), blocks, label, insts, export }
    }

    /// Lets C call the function as `symbol`, and Rust by its own name.
    pub fn export(&mut self, symbol: impl Into<Symbol>) {
        self.export = Some(symbol.into());
    }

    /// Whether a block has been started, and not yet given its exit.
    pub fn is_open(&self) -> bool {
        self.label.is_some() || !self.insts.is_empty()
    }

    /// Starts a block. One that is still open falls into it.
    pub fn label(&mut self, label: Label) {
        if self.is_open() {
            self.exit(Fall);
        }
        self.label = Some(label);
    }

    /// Appends an instruction. After an exit, this starts a block that nothing reaches.
    pub fn inst(&mut self, dest: Option<Local>, op: Op, args: &[Local]) {
        self.insts.push(self.item.add(Inst { dest, op, args: args.into() }));
    }

    /// Appends an instruction whose result goes in a fresh local.
    pub fn value(&mut self, hint: &str, ty: Type, op: Op, args: &[Local]) -> Local {
        let dest = self.item.fresh_local(hint, ty);
        self.inst(Some(dest), op, args);
        dest
    }

    /// Appends a constant.
    pub fn constant(&mut self, value: impl Into<Value>) -> Local {
        let value = value.into();
        self.value("const", value.ty().into(), Op::Const(value), &[])
    }

    /// Appends an operation on two scalars. Its result is a `bool`, or has the type of `a`.
    pub fn binary(&mut self, op: Binary, a: Local, b: Local) -> Local {
        let ty = if op.is_comparison() { Type::BOOL } else { self.item.local_note(a) };
        self.value(op.name(), ty, Op::Binary(op), &[a, b])
    }

    /// Appends a copy into a local that already exists.
    pub fn assign(&mut self, dest: Local, source: Local) {
        self.inst(Some(dest), Op::Copy, &[source]);
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, label: Label) {
        let to = self.edge(label);
        self.exit(Jump { to });
    }

    /// Ends the block with a branch.
    pub fn branch(&mut self, test: Local, then: Label, otherwise: Label) {
        let (then, otherwise) = (self.edge(then), self.edge(otherwise));
        self.exit(Branch { test, then, otherwise });
    }

    fn edge(&mut self, label: Label) -> Id<Edge> {
        self.item.add(Edge { label, args: List::new() })
    }

    /// Ends the block.
    pub fn exit(&mut self, exit: impl Build<Sort = Exit>) {
        let exit = self.item.add(exit);
        let hint = if self.blocks.is_empty() { "%entry" } else { "%dead" };
        let label = self.label.take().unwrap_or_else(|| self.item.fresh_label(hint));
        let insts = std::mem::take(&mut self.insts);
        self.blocks.push(self.item.add(Block { label, params: List::new(), insts, exit }));
    }

    /// The function. A block that is still open falls off its end.
    pub fn finish(mut self, params: &[Local], result: Option<Type>) -> Item<Cfg> {
        if self.is_open() || self.blocks.is_empty() {
            self.exit(Fall);
        }
        let (export, blocks) = (self.export, self.blocks);
        let root = self.item.add(Function { params: params.into(), result, export, blocks });
        self.item.set_root(root);
        self.item
    }
}

impl Deref for Builder {
    type Target = Item<Cfg>;

    fn deref(&self) -> &Item<Cfg> {
        &self.item
    }
}

impl DerefMut for Builder {
    fn deref_mut(&mut self) -> &mut Item<Cfg> {
        &mut self.item
    }
}
