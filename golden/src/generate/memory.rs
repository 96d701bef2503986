//! Allocations, and pointers that alias, move, and are kept in memory.
//!
//! Every cell is written as soon as it is allocated. A pointer is put only where it will be forgotten
//! before its allocation is freed.

use super::calls::Effects;
use super::loops::Counting;
use super::writer::Type::{Bool, Char, Float, Int, Pointer};
use super::writer::{Fact, Type, Var, Writer};

/// How many cells a pointer that is kept in memory points to, at least.
const STORED_CELLS: i64 = 2;

impl Var {
    pub fn cells(self) -> i64 {
        if let Fact::Cells(cells) = self.fact { cells } else { 0 }
    }

    fn element(self) -> Type {
        self.ty.pointee().expect("it is a pointer")
    }

    /// Whether it points to pointers.
    pub fn is_table(self) -> bool {
        self.ty.pointee().is_some_and(|pointee| !pointee.is_scalar())
    }
}

impl Writer {
    pub fn pointer_type(&mut self) -> Type {
        match self.random.u8(..12) {
            0 => Pointer(&Bool),
            1 => Pointer(&Char),
            2 => Pointer(&Float),
            3 | 4 => Pointer(&Pointer(&Int)),
            _ => Pointer(&Int),
        }
    }

    fn any_pointer(&mut self) -> Var {
        let found = self.find(|each| each.cells() > 0);
        found.unwrap_or_else(|| self.pointer(Pointer(&Int), 3))
    }

    /// A pointer in scope to this many cells, whose allocation lasts as long as scope `depth`.
    pub fn lasting_pointer(&mut self, ty: Type, cells: i64, depth: u32) -> Option<Var> {
        let base =
            self.find(|each| each.ty == ty && each.cells() >= cells && each.depth <= depth)?;
        Some(self.within(base, cells))
    }

    /// A pointer to this many cells, in a new allocation if need be.
    pub fn pointer(&mut self, ty: Type, cells: i64) -> Var {
        self.lasting_pointer(ty, cells, self.depth).unwrap_or_else(|| {
            let cells = cells + self.random.i64(0..3);
            let fresh = self.allocate(ty, cells);
            self.own(fresh)
        })
    }

    /// Some place in `base` that has this many cells from there on.
    fn within(&mut self, base: Var, cells: i64) -> Var {
        let place = match self.random.u8(..8) {
            0 | 1 => return base,
            // A pointer may leave its allocation, so long as it is not used there.
            2 => {
                let (away, index) =
                    (self.random.i64(-40..40), self.below(base.cells() - cells + 1));
                let (out, back) = (self.int(away), self.with_constant("sub", index, away));
                let outside = self.temporary(base.ty, "ptradd", &[base, out]);
                self.temporary(base.ty, "ptradd", &[outside, back])
            }
            _ => {
                let index = self.below(base.cells() - cells + 1);
                self.temporary(base.ty, "ptradd", &[base, index])
            }
        };
        self.share(Var { fact: Fact::Cells(cells), depth: base.depth, ..place })
    }

    /// Memory that the caller must free or return.
    pub fn allocate(&mut self, ty: Type, cells: i64) -> Var {
        let element = ty.pointee().expect("it is a pointer");
        let mut first = match element {
            Pointer(_) => self.pointer(element, STORED_CELLS),
            scalar => self.operand(scalar),
        };
        let size = if self.one_in(5) { self.disguised(cells) } else { self.int(cells) };
        let base = Var { fact: Fact::Cells(cells), ..self.temporary(ty, "alloc", &[size]) };
        if cells > 4 || self.one_in(6) {
            let (counter, zero) = (self.variable(Int), self.int(0));
            self.count(counter, Counting::UP, [zero, size], cells as u64, |writer| {
                let value = match element {
                    Int => writer.temporary(Int, "add", &[first, counter]),
                    _ => first,
                };
                let cell = writer.temporary(ty, "ptradd", &[base, counter]);
                writer.effect("store", &[cell, value]);
            });
        } else {
            self.effect("store", &[base, first]);
            for index in 1..cells {
                first = self.storable(base).unwrap_or(first);
                let index = self.int(index);
                let cell = self.temporary(ty, "ptradd", &[base, index]);
                self.effect("store", &[cell, first]);
            }
        }
        base
    }

    /// Takes on the freeing of an allocation, at the end of this scope.
    pub fn own(&mut self, allocation: Var) -> Var {
        self.owned.push(allocation);
        self.share(allocation)
    }

    pub fn allocation(&mut self) {
        let (ty, cells) = (self.pointer_type(), self.pick(&[1, 1, 2, 2, 3, 4, 4, 8, 17, 70, 300]));
        let fresh = self.allocate(ty, cells.min(self.affordable(5).max(1) as i64));
        self.own(fresh);
    }

    /// Makes a pointer variable, or points one somewhere else.
    pub fn alias(&mut self) {
        if let Some(target) = self.find(|each| each.is_mutable && each.cells() > 0)
            && let Some(source) = self.lasting_pointer(target.ty, target.cells(), target.depth)
            && !self.one_in(4)
        {
            return self.assign(target, "id", &[source]);
        }
        let base = self.any_pointer();
        let cells = self.random.i64(1..=base.cells().min(3));
        let source = self.within(base, cells);
        // What may be stored in a table depends on which table it is.
        if !source.is_table() {
            let copy = self.temporary(source.ty, "id", &[source]);
            self.share(Var { is_mutable: true, fact: Fact::Cells(cells), ..copy });
        }
    }

    fn storable(&mut self, base: Var) -> Option<Var> {
        match base.element() {
            pointer @ Pointer(_) => self.lasting_pointer(pointer, STORED_CELLS, base.depth),
            scalar if self.one_in(3) => Some(self.expression(scalar)),
            scalar => Some(self.operand(scalar)),
        }
    }

    fn store_in(&mut self, base: Var) {
        if self.effects != Effects::Reads
            && let Some(value) = self.storable(base)
        {
            let cell = self.within(base, 1);
            self.effect("store", &[cell, value]);
        }
    }

    pub fn store(&mut self) {
        let base = self.any_pointer();
        self.store_in(base);
    }

    /// A scalar from one cell, or from the memory that the cell points to.
    fn read(&mut self, cell: Var) -> Var {
        if !cell.is_table() {
            return self.apply(cell.element(), "load", &[cell]);
        }
        let loaded = self.temporary(cell.element(), "load", &[cell]);
        let loaded = self.share(Var { fact: Fact::Cells(STORED_CELLS), ..loaded });
        let cell = self.within(loaded, 1);
        self.read(cell)
    }

    pub fn load(&mut self) {
        let base = self.any_pointer();
        let cell = self.within(base, 1);
        let value = self.read(cell);
        self.keep(value);
    }

    /// A walk over an array, by an index or by a pointer that moves.
    pub fn array_loop(&mut self) {
        let base = self.any_pointer();
        let cells = base.cells().min(self.affordable(15).max(1) as i64);
        let counter = Var { fact: Fact::Below(cells), ..self.variable(Int) };
        let (ends, one) = ([self.int(0), self.disguised(cells)], self.int(1));
        let cursor = self.one_in(3).then(|| self.temporary(base.ty, "id", &[base]));
        self.count(counter, Counting::UP, ends, cells as u64, |writer| {
            let cell = match cursor {
                Some(cursor) => {
                    let cell = writer.temporary(base.ty, "id", &[cursor]);
                    writer.assign(cursor, "ptradd", &[cursor, one]);
                    cell
                }
                None => writer.temporary(base.ty, "ptradd", &[base, counter]),
            };
            let cell = writer.share(Var { fact: Fact::Cells(1), depth: base.depth, ..cell });
            let value = writer.read(cell);
            writer.keep(value);
            (0..writer.random.u8(..3)).for_each(|_| writer.statement());
            if writer.one_in(2) {
                writer.store_in(cell);
            }
        });
    }

    /// Prints a cell or two of most allocations.
    pub fn print_memory(&mut self) {
        for base in self.owned.clone() {
            for _ in 0..self.random.u8(..3) {
                let cell = self.within(base, 1);
                let value = self.read(cell);
                self.print(&[value]);
            }
        }
    }
}
