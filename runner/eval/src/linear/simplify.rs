//! Takes out the instructions that need no time of their own: constants that fit in their user,
//! copies, and comparisons that only steer a branch. Each block still costs its written length.

use filo_ir::{Id, Item, List, Local, LocalMap, Span};
use filo_ssa::{Binary, Cfg, Effect, Op, Scalar, Type, Value, cfg};

pub struct Block {
    pub id: Id<cfg::Block>,
    pub steps: Vec<Step>,
    /// The comparison that the exit branches on, if it can be made there.
    pub test: Option<Step>,
    pub exit: Id<cfg::Exit>,
    pub cost: u32,
}

#[derive(Clone)]
pub struct Step {
    pub dest: Option<Local>,
    pub op: Op,
    pub args: List<Local>,
    /// The second operand, in place of a local.
    pub constant: Option<i32>,
    pub span: Span,
}

/// The blocks of `f`. No use or assignment of a `doubtful` local is touched.
pub fn simplify(f: &Item<Cfg>, doubtful: &LocalMap<bool>) -> Vec<Block> {
    let (reads, constants, known, versions) = Default::default();
    let mut simplifier = Simplifier { f, doubtful, reads, constants, known, versions };
    simplifier.survey();
    let ids = f.each(f.root(), cfg::Function::BLOCKS);
    let mut blocks: Vec<_> = ids.map(|id| simplifier.block(id)).collect();

    let mut read = LocalMap::filled(false);
    for block in &blocks {
        block
            .steps
            .iter()
            .chain(&block.test)
            .flat_map(|step| &step.args)
            .for_each(|&arg| read[arg] = true);
        match block.test {
            Some(_) => f
                .get(block.exit)
                .edges()
                .into_iter()
                .for_each(|edge| f.for_each_use(edge, |arg| read[arg] = true)),
            None => f.for_each_use(block.exit, |local| read[local] = true),
        }
    }
    for block in &mut blocks {
        let is_needed =
            |step: &Step| step.dest.is_some_and(|dest| read[dest]) || !simplifier.is_certain(step);
        block.steps.retain(|step| step.op.effect() != Effect::Pure || is_needed(step));
    }
    blocks
}

/// Whether `op` on this type works on the bits of registers as it does on `i64`.
pub fn acts_as_i64(op: Binary, ty: Scalar) -> bool {
    use Binary::*;
    match op {
        And | Or | Xor | Eq | Ne => true,
        Lt | Le | Gt | Ge => ty != Scalar::U64,
        Add | Sub | Mul | Shl => ty.bits() == 64,
        _ => ty == Scalar::I64,
    }
}

struct Simplifier<'a> {
    f: &'a Item<Cfg>,
    doubtful: &'a LocalMap<bool>,
    reads: LocalMap<u32>,
    /// The locals whose one assignment is a constant.
    constants: LocalMap<Option<Value>>,
    /// What each local was last given, and in which block.
    known: LocalMap<Option<(Id<cfg::Block>, Known)>>,
    /// How many assignments to each local have been passed.
    versions: LocalMap<u32>,
}

#[derive(Clone, Copy)]
enum Known {
    Constant(Value),
    Copy { source: Local, version: u32 },
}

impl Simplifier<'_> {
    fn survey(&mut self) {
        let f = self.f;
        let mut written = LocalMap::filled(false);
        let mut write = |local: Local, value: Option<Value>| {
            let is_first = !std::mem::replace(&mut written[local], true);
            self.constants[local] = value.filter(|_| is_first && !self.doubtful[local]);
        };
        f.each(f.root(), cfg::Function::PARAMS).for_each(|param| write(param, None));
        for block in f.each(f.root(), cfg::Function::BLOCKS) {
            f.each(block, cfg::Block::PARAMS).for_each(|param| write(param, None));
            for cfg::Inst { dest, op, .. } in
                f.each(block, cfg::Block::INSTS).map(|inst| f.get(inst))
            {
                let value = if let Op::Const(value) = op { Some(value) } else { None };
                dest.into_iter().for_each(|dest| write(dest, value));
            }
        }
        f.for_each_use(f.root(), |local| self.reads[local] += 1);
    }

    fn block(&mut self, id: Id<cfg::Block>) -> Block {
        let f = self.f;
        let cfg::Block { insts, exit, .. } = f.get(id);
        let cost = insts.len() as u32 + u32::from(!f.is::<cfg::Fall>(exit));
        let mut written = insts
            .into_iter()
            .map(|inst| {
                let cfg::Inst { dest, op, args } = f.get(inst);
                Step { dest, op, args, constant: None, span: f.span(inst) }
            })
            .peekable();
        let mut steps = Vec::new();
        while let Some(mut step) = written.next() {
            // `t = add a, b` and `x = copy t` are `x = add a, b`.
            while let Some(copy) = written.next_if(|next| self.only_passes_on(step.dest, next)) {
                step.dest = copy.dest;
            }
            self.forward(&mut step, id);
            self.record(&step, id);
            steps.push(step);
        }
        let test = f.get_as::<cfg::Branch>(exit).and_then(|branch| {
            steps
                .last()
                .filter(|last| last.dest == Some(branch.test) && self.can_steer(last))
                .cloned()
        });
        Block { id, steps, test, exit, cost }
    }

    fn is_certain(&self, step: &Step) -> bool {
        step.dest.iter().chain(&step.args).all(|&local| !self.doubtful[local])
    }

    fn only_passes_on(&self, local: Option<Local>, next: &Step) -> bool {
        next.op.is_copy()
            && local == Some(next.args[0])
            && self.reads[next.args[0]] == 1
            && self.is_certain(next)
    }

    fn operand_type(&self, step: &Step) -> Option<(Binary, Scalar)> {
        match (step.op, self.f.local_note(*step.args.first()?)) {
            (Op::Binary(op), Type::Scalar(ty)) if acts_as_i64(op, ty) => Some((op, ty)),
            _ => None,
        }
    }

    /// A comparison of `bool`s could overwrite its own operand, and so cannot be made twice.
    fn can_steer(&self, step: &Step) -> bool {
        self.is_certain(step)
            && self
                .operand_type(step)
                .is_some_and(|(op, ty)| op.is_comparison() && ty != Scalar::Bool)
    }

    fn constant(&self, local: Local, block: Id<cfg::Block>) -> Option<Value> {
        match self.known[local] {
            Some((home, Known::Constant(value))) if home == block => Some(value),
            _ => self.constants[local],
        }
    }

    /// Reads each operand from where it was copied from, or as the constant that it is.
    fn forward(&self, step: &mut Step, block: Id<cfg::Block>) {
        for arg in &mut step.args {
            if let Some((home, Known::Copy { source, version })) = self.known[*arg]
                && (home, version) == (block, self.versions[source])
            {
                *arg = source;
            }
        }
        if step.op.is_copy()
            && let Some(value) = self.constant(step.args[0], block)
        {
            (step.op, step.args) = (Op::Const(value), List::new());
        }
        let Some((op, _)) = self.operand_type(step) else { return };
        let small = |local| i32::try_from(self.constant(local, block)?.bits() as i64).ok();
        let (op, kept, constant) = match (small(step.args[0]), small(step.args[1]), op.swapped()) {
            (_, Some(b), _) if op == Binary::Sub && b != i32::MIN => (Binary::Add, 0, -b),
            (_, Some(b), _) => (op, 0, b),
            (Some(a), _, Some(swapped)) => (swapped, 1, a),
            _ => return,
        };
        if op.is_comparison() || matches!(op, Binary::Add | Binary::Mul | Binary::Div) {
            step.args.remove(1 - kept);
            (step.op, step.constant) = (Op::Binary(op), Some(constant));
        }
    }

    fn record(&mut self, step: &Step, block: Id<cfg::Block>) {
        let Some(dest) = step.dest else { return };
        let known = match (step.op, &step.args[..]) {
            (Op::Const(value), _) => Some(Known::Constant(value)),
            (op, &[source]) if op.is_copy() => {
                Some(Known::Copy { source, version: self.versions[source] })
            }
            _ => None,
        };
        self.known[dest] = known.filter(|_| self.is_certain(step)).map(|known| (block, known));
        self.versions[dest] += 1;
    }
}
