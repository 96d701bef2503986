//! Compiles exits, edges and calls.

use filo_ir::{Id, List, Local};
use filo_ssa::{Binary, NO_RESULT, Op, cfg};

use super::Compiler;
use super::frame::words;
use crate::linear::code::{Action, Address, FIRST_FUNCTION, Rare, Register, State, Test};
use crate::linear::simplify::{Block, Step};

/// What one block adds to the straight run of code that it is part of.
pub struct Run {
    pub cost: u32,
    /// Whether the run goes on into the next block.
    pub falls: bool,
}

/// One of a set of copies that happen at once.
struct Transfer {
    dest: Register,
    source: Register,
    words: u32,
}

impl Compiler<'_> {
    pub(super) fn exit(&mut self, index: usize) -> Run {
        let (f, block) = (self.f, &self.blocks[index]);
        let run = |extra, falls| Run { cost: block.cost + extra, falls };
        self.span = f.span(block.exit);
        let to = match f.get(block.exit) {
            cfg::Exit::Fall if index + 1 < self.blocks.len() => return run(0, true),
            cfg::Exit::Jump { to } => to,
            _ => {
                self.leave(block);
                return run(0, false);
            }
        };
        let place = self.pass_arguments(to);
        let target = &self.blocks[place as usize];
        if place as usize == index + 1 {
            run(0, true)
        } else if target.steps.is_empty() && f.is::<cfg::Branch>(target.exit) {
            // Testing a loop's condition at its end saves a jump each time round.
            self.leave(target);
            run(target.cost, false)
        } else {
            self.emit(Action::Jump(place));
            run(0, false)
        }
    }

    /// Any exit but one that goes on to a single block.
    fn leave(&mut self, block: &Block) {
        let f = self.f;
        self.span = f.span(block.exit);
        match f.get(block.exit) {
            cfg::Exit::Branch { test, then, otherwise } => {
                self.branch(test, block.test.as_ref(), [then, otherwise])
            }
            cfg::Exit::Return { value } => self.give_back(value),
            cfg::Exit::TailCall { op, args } => self.tail_call(op, &args),
            cfg::Exit::Trap { message } => self.trap(message),
            _ if f.field(f.root(), cfg::Function::RESULT).is_some() => self.trap(NO_RESULT.into()),
            _ => self.give_back(None),
        }
    }

    fn trap(&mut self, message: String) {
        self.rare(Rare::Trap(message));
    }

    fn give_back(&mut self, value: Option<Local>) {
        self.require(value.as_slice(), State::Defined);
        self.release_slots();
        let source = value.map_or(self.frame.scratch, |value| self.frame.register(value));
        self.emit(match value.map_or(1, |value| self.words(value)) {
            1 => Action::Return(source),
            words => Action::ReturnWords { source, words },
        });
    }

    fn release_slots(&mut self) {
        if self.frame.slot_bytes.is_some() {
            self.rare(Rare::Release { base: self.frame.slot_base });
        }
    }

    fn branch(&mut self, flag: Local, test: Option<&Step>, edges: [Id<cfg::Edge>; 2]) {
        let has_code = edges.map(|edge| self.f.each(edge, cfg::Edge::ARGS).len() > 0);
        let to = [0, 1].map(|side| match has_code[side] {
            true => self.new_place(),
            false => self.by_label[self.f.field(edges[side], cfg::Edge::LABEL)],
        });
        self.require(&[flag], State::Defined);
        self.emit(
            test.map_or(Action::If(self.frame.register(flag), to), |test| self.compare(test, to)),
        );
        for side in (0..2).filter(|&side| has_code[side]) {
            self.places[to[side] as usize] = self.here();
            let place = self.pass_arguments(edges[side]);
            self.emit(Action::Jump(place));
        }
    }

    fn new_place(&mut self) -> Address {
        self.places.push(0);
        self.places.len() as Address - 1
    }

    fn compare(&self, test: &Step, [yes, no]: [Address; 2]) -> Action {
        use Binary::*;
        let Op::Binary(op) = test.op else { unreachable!("a test is a comparison") };
        let a = self.frame.register(test.args[0]);
        if let Some(b) = test.constant {
            let to = if matches!(op, Eq | Lt | Le) { [yes, no] } else { [no, yes] };
            return match op {
                Eq | Ne => Action::IfEqConst(Test { a, b, to }),
                Lt | Ge => Action::IfLtConst(Test { a, b, to }),
                _ => Action::IfLeConst(Test { a, b, to }),
            };
        }
        let (b, to) = (
            self.frame.register(test.args[1]),
            if matches!(op, Eq | Lt | Gt) { [yes, no] } else { [no, yes] },
        );
        match op {
            Eq | Ne => Action::IfEq(Test { a, b, to }),
            Lt | Ge => Action::IfLt(Test { a, b, to }),
            _ => Action::IfLt(Test { a: b, b: a, to }),
        }
    }

    /// Assigns the parameters of the block that an edge enters, and gives that block's index.
    fn pass_arguments(&mut self, edge: Id<cfg::Edge>) -> u32 {
        let cfg::Edge { label, args } = self.f.get(edge);
        let place = self.by_label[label];
        let pairs = self.f.each(self.blocks[place as usize].id, cfg::Block::PARAMS).zip(args);
        let (mut transfers, mut defined) = (Vec::new(), Vec::new());
        for (param, arg) in pairs.filter(|(param, arg)| param != arg) {
            let (dest, source) = (self.frame.register(param), self.frame.register(arg));
            transfers.push(Transfer { dest, source, words: self.words(arg) });
            match (self.frame.states[param], self.frame.states[arg]) {
                (Some(dest), Some(source)) => transfers.push(Transfer { dest, source, words: 1 }),
                (state, _) => defined.extend(state),
            }
        }
        self.copy_at_once(transfers);
        defined
            .into_iter()
            .for_each(|dest| self.emit(Action::Const { dest, bits: State::Defined as u64 }));
        place
    }

    fn copy_at_once(&mut self, mut transfers: Vec<Transfer>) {
        let mut overwritten = rustc_hash::FxHashSet::default();
        let mut saved = 0u32;
        for transfer in &mut transfers {
            if overwritten.contains(&transfer.source) {
                let aside = self.frame.outgoing(saved, transfer.words);
                self.copy(aside, transfer.source, transfer.words);
                (transfer.source, saved) = (aside, saved.saturating_add(transfer.words));
            }
            overwritten.insert(transfer.dest);
        }
        transfers
            .into_iter()
            .for_each(|Transfer { dest, source, words }| self.copy(dest, source, words));
    }

    pub(super) fn call(&mut self, op: Op, args: &[Local], dest: Register) {
        let frame = self.frame.size;
        let Op::Call(name) = op else {
            self.gather(&args[1..], 0);
            return self.emit(Action::CallIndirect {
                callee: self.frame.register(args[0]),
                frame,
                dest,
            });
        };
        let narrow = args.iter().take(2).take_while(|&&arg| self.words(arg) == 1);
        let inline: List<_> = narrow.map(|&arg| self.frame.register(arg)).collect();
        self.gather(&args[inline.len()..], inline.len() as u32);
        // A word that is already in place is copied to itself.
        let args = [0, 1]
            .map(|index| inline.get(index as usize).copied().unwrap_or(frame.wrapping_add(index)));
        self.emit(Action::Call { entry: self.functions[&name], frame, dest, args });
    }

    fn tail_call(&mut self, op: Op, args: &[Local]) {
        self.require(args, State::Defined);
        let (callee, args) = match op {
            Op::Call(name) => {
                self.address(self.frame.scratch, name);
                (self.frame.scratch, args)
            }
            _ => (self.frame.register(args[0]), &args[1..]),
        };
        let words = self.gather(args, 0);
        self.release_slots();
        self.emit(Action::TailCall { callee, frame: self.frame.size, words });
    }

    pub(super) fn address(&mut self, dest: Register, function: filo_ir::Symbol) {
        self.emit(Action::Const {
            dest,
            bits: FIRST_FUNCTION + u64::from(self.functions[&function]),
        });
    }

    /// Copies arguments past the end of the frame, from `offset` on, and says where they end.
    fn gather(&mut self, args: &[Local], offset: u32) -> u32 {
        args.iter().fold(offset, |offset, &arg| {
            let words = self.words(arg);
            let dest = self.frame.outgoing(offset, words);
            self.copy(dest, self.frame.register(arg), words);
            offset.saturating_add(words)
        })
    }

    pub(super) fn words(&self, local: Local) -> u32 {
        words(self.f.local_note(local))
    }
}
