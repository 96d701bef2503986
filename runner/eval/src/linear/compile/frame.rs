//! Gives each local of a function its registers.

use filo_ir::{Item, Local, LocalMap, NameId};
use filo_ssa::{Cfg, Op, Type, cfg};

use crate::linear::code::{Register, State};
use crate::linear::simplify::Block;

#[derive(Default)]
pub struct Frame {
    registers: LocalMap<Option<Register>>,
    /// The register that holds the [`State`] of each doubtful local.
    pub states: LocalMap<Option<Register>>,
    /// A register that holds nothing for longer than one step.
    pub scratch: Register,
    /// The register for the address of the function's slots.
    pub slot_base: Register,
    /// The room that they take, if there are any.
    pub slot_bytes: Option<u64>,
    /// The room that the slots compiled so far take.
    slot_bytes_used: u64,
    /// The number of registers. Arguments are gathered after them.
    pub size: u32,
    /// More than any register handed out. The machine refuses a program in which this passes the
    /// size of its stack, so it does not matter that a [`Register`] would wrap.
    pub reach: u64,
}

/// How many registers a value takes.
pub fn words(ty: Type) -> u32 {
    ty.layout().size.div_ceil(8).clamp(1, u32::MAX.into()) as u32
}

impl Frame {
    pub fn of(f: &Item<Cfg>, blocks: &[Block], doubtful: &LocalMap<bool>) -> Self {
        let mut frame = Self::default();
        let mut place = |local: Local| {
            if frame.registers[local].is_none() {
                frame.registers[local] = Some(frame.take(words(f.local_note(local))));
            }
        };
        f.each(f.root(), cfg::Function::PARAMS).for_each(&mut place);
        let steps = || blocks.iter().flat_map(|block| &block.steps);
        steps().flat_map(|step| step.dest.iter().chain(&step.args)).copied().for_each(&mut place);
        for block in blocks {
            f.each(block.id, cfg::Block::PARAMS).for_each(&mut place);
            block.test.iter().flat_map(|test| &test.args).copied().for_each(&mut place);
            f.for_each_use(block.exit, &mut place);
        }
        for local in (0..f.local_count()).map(Local::from_index).filter(|&local| doubtful[local]) {
            frame.states[local] = Some(frame.take(1));
        }
        (frame.scratch, frame.slot_base) = (frame.take(1), frame.take(1));
        let slots = steps().filter(|step| step.op == Op::Slot).filter_map(|step| step.dest);
        frame.slot_bytes =
            slots.map(|slot| slot_size(f.local_note(slot))).reduce(u64::saturating_add);
        frame.size = frame.reach as u32;
        frame.outgoing(0, 2);
        frame
    }

    fn take(&mut self, words: u32) -> Register {
        self.reach += u64::from(words);
        (self.reach - u64::from(words)) as Register
    }

    pub fn register(&self, local: Local) -> Register {
        self.registers[local].expect("every local in use has been placed")
    }

    /// The first of `words` registers, `offset` past the end of the frame.
    pub fn outgoing(&mut self, offset: u32, words: u32) -> Register {
        self.reach = self.reach.max(u64::from(self.size) + u64::from(offset) + u64::from(words));
        self.size.wrapping_add(offset)
    }

    /// How far from `slot_base` the next slot is, given the type of its address.
    pub fn next_slot(&mut self, ty: Type) -> u64 {
        let offset = self.slot_bytes_used;
        self.slot_bytes_used = offset.saturating_add(slot_size(ty));
        offset
    }

    /// Each state register, with what it holds when the function starts.
    pub fn initial_states(&self, f: &Item<Cfg>) -> Vec<(Register, State)> {
        let mut initial = LocalMap::filled(State::Unassigned);
        f.each(f.root(), cfg::Function::PARAMS).for_each(|param| initial[param] = State::Defined);
        let locals = (0..f.local_count()).map(Local::from_index);
        locals.filter_map(|local| Some((self.states[local]?, initial[local]))).collect()
    }
}

fn slot_size(address: Type) -> u64 {
    address.pointee().map_or(0, |ty| u64::from(words(ty)) * 8)
}
