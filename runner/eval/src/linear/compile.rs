//! Compiles Cfg to register code.

mod control;
mod frame;
mod step;

use filo_ir::{Item, LabelMap, Program, Span, Symbol};
use filo_ssa::{Cfg, cfg};
use rustc_hash::FxHashMap;

use self::frame::Frame;
use super::code::{Action, Address, Code, Instruction, Rare};
use super::definedness::doubtful;
use super::simplify::{Block, simplify};

pub fn compile(program: &Program<Cfg>) -> Code {
    let functions = program.items.iter().map(|function| function.name).zip(0..).collect();
    let mut code = Code::default();
    for f in &program.items {
        let doubtful = doubtful(f);
        let blocks = simplify(f, &doubtful);
        let mut by_label = LabelMap::default();
        (0..)
            .zip(&blocks)
            .for_each(|(index, block)| by_label[f.field(block.id, cfg::Block::LABEL)] = index);
        let (frame, span) = (Frame::of(f, &blocks, &doubtful), f.span(f.root()));
        let places = vec![0; blocks.len()];
        let compiler = Compiler {
            f,
            functions: &functions,
            blocks: &blocks,
            by_label,
            frame,
            span,
            places,
            code: &mut code,
        };
        compiler.function();
    }
    for instruction in &mut code.instructions {
        if let Action::Call { entry, .. } = &mut instruction.action {
            *entry = code.entries[*entry as usize];
        }
    }
    code
}

/// Compiles one function. Until it ends, a jump names an index into `places`. Until the program
/// ends, a call names the index of a function.
struct Compiler<'a> {
    f: &'a Item<Cfg>,
    functions: &'a FxHashMap<Symbol, u32>,
    blocks: &'a [Block],
    by_label: LabelMap<u32>,
    frame: Frame,
    /// The place of what is being compiled.
    span: Span,
    /// The address of each block, and then of each edge that needs code of its own.
    places: Vec<Address>,
    code: &'a mut Code,
}

impl Compiler<'_> {
    fn function(mut self) {
        let entry = self.here();
        self.code.entries.push(entry);
        self.prologue();
        let mut runs = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            self.places[index] = self.here();
            block.steps.iter().for_each(|step| self.step(step));
            let run = self.exit(index);
            // An address has one cost, so only a block that adds none can share its address.
            if self.places[index] == self.here() && run.cost > 0 {
                self.emit(Action::Nop);
            }
            runs.push(run);
        }

        let mut cost = 0;
        for (run, &place) in runs.iter().zip(&self.places).rev() {
            cost = run.cost + if run.falls { cost } else { 0 };
            self.code.instructions[place as usize].cost = cost;
        }
        let instructions = &mut self.code.instructions[entry as usize..];
        instructions[0].cost = cost;
        for target in instructions.iter_mut().flat_map(|instruction| instruction.action.targets()) {
            *target = self.places[*target as usize];
        }
        self.code.reach = self.code.reach.max(self.frame.reach);
    }

    fn prologue(&mut self) {
        for (state, initial) in self.frame.initial_states(self.f) {
            self.emit(Action::Const { dest: state, bits: initial as u64 });
        }
        if let Some(size) = self.frame.slot_bytes {
            self.code.has_slots = true;
            self.rare(Rare::Reserve { base: self.frame.slot_base, size });
        }
    }

    fn here(&self) -> Address {
        self.code.instructions.len() as Address
    }

    fn emit(&mut self, action: Action) {
        self.code.instructions.push(Instruction { action, cost: 0 });
        self.code.spans.push(self.span);
    }

    fn rare(&mut self, rare: Rare) {
        self.emit(Action::Rare(self.code.rare.len() as u32));
        self.code.rare.push(rare);
    }
}
