//! Instructions on tagged words and on the heap.
//!
//! A pair is two words, a box one, a vector its length and then its elements, and a closure its
//! code, its arity and then what it captured.

use std::ops::{Deref, DerefMut};

use filo::prelude::*;
use filo::ssa::{Binary, Builder, Cfg, Op, Type, cfg};

use crate::Datum;
use crate::datum::{Kind, TAG_BITS, TAG_MASK};

pub const CLOSURE_CODE: usize = 0;
pub const CLOSURE_ARITY: usize = 1;
pub const CLOSURE_SLOTS: usize = 2;

/// A function being built, and its parameter for the heap.
pub struct Words {
    builder: Builder,
    pub heap: Local,
}

impl Words {
    pub fn new(mut builder: Builder) -> Self {
        Self { heap: builder.fresh_local("heap", Type::I64.pointer()), builder }
    }

    pub fn finish(self, params: &[Local]) -> Item<Cfg> {
        self.builder.finish(params, Some(Type::I64))
    }

    pub fn datum(&mut self, datum: Datum) -> Local {
        self.constant(datum.word())
    }

    /// An operation whose second operand is a constant.
    pub fn with(&mut self, op: Binary, word: Local, constant: i64) -> Local {
        let constant = self.constant(constant);
        self.binary(op, word, constant)
    }

    pub fn untag(&mut self, word: Local) -> Local {
        self.with(Binary::Shr, word, TAG_BITS)
    }

    pub fn has_kind(&mut self, word: Local, kind: Kind) -> Local {
        let tag = self.with(Binary::And, word, TAG_MASK);
        self.with(Binary::Eq, tag, kind as i64)
    }

    /// Traps unless `test` holds.
    pub fn require(&mut self, test: Local, message: impl Into<String>) {
        let [sound, wrong] = ["sound", "wrong"].map(|hint| self.fresh_label(hint));
        self.branch(test, sound, wrong);
        self.label(wrong);
        self.exit(cfg::Trap { message: message.into() });
        self.label(sound);
    }

    /// Calls a function of `runtime.ir`.
    pub fn runtime(&mut self, name: Symbol, result: Type, args: &[Local]) -> Local {
        self.value(&name, result, Op::Call(name), args)
    }

    /// A new object of this many words.
    pub fn allocate(&mut self, kind: Kind, size: Local) -> Local {
        let word = self.runtime(symbol!("allocate"), Type::I64, &[self.heap, size]);
        self.with(Binary::Or, word, kind as i64)
    }

    /// A new object with these words, and room for more.
    pub fn object(&mut self, kind: Kind, words: &[Local], more: usize) -> Local {
        let size = self.constant(words.len().saturating_add(more) as i64);
        let object = self.allocate(kind, size);
        words.iter().enumerate().for_each(|(index, &word)| _ = self.store(object, index, word));
        object
    }

    fn address(&mut self, object: Local, index: usize) -> Local {
        let start = self.untag(object);
        let (heap, index) = (self.heap, self.with(Binary::Add, start, index as i64));
        let pointer = self.local_note(heap);
        self.value("address", pointer, Op::Offset, &[heap, index])
    }

    pub fn load(&mut self, object: Local, index: usize) -> Local {
        let address = self.address(object, index);
        self.value("word", Type::I64, Op::Load, &[address])
    }

    /// Writes a word of an object, and gives the void value.
    pub fn store(&mut self, object: Local, index: usize, word: Local) -> Local {
        let address = self.address(object, index);
        self.inst(None, Op::Store, &[address, word]);
        self.datum(Datum::Void)
    }
}

impl Deref for Words {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}
