//! Reading and editing Ssa, in the ways that several passes share.

use filo_ir::{Id, Item, List, Local, LocalMap, list};
use filo_ssa::ssa::{Block, Edge, Exit, Function, Inst, Jump};
use filo_ssa::{BlockIndex, Cfg, Flow, Link, NO_RESULT, Op, Ssa, Value, cfg};

/// The instructions of a function, in the order written.
pub fn instructions(f: &Item<Ssa>) -> impl Iterator<Item = Id<Inst>> {
    f.each(f.root(), Function::BLOCKS).flat_map(|block| f.each(block, Block::INSTS))
}

/// How a block ends.
pub fn exit_of(f: &Item<Ssa>, block: Id<Block>) -> Exit {
    f.get(f.field(block, Block::EXIT))
}

/// The value of each local that is defined by `const`.
pub fn constants(f: &Item<Ssa>) -> LocalMap<Option<Value>> {
    let mut values = LocalMap::default();
    for inst in instructions(f) {
        if let (Op::Const(value), Some(dest)) = (f.field(inst, Inst::OP), f.field(inst, Inst::DEST))
        {
            values[dest] = Some(value);
        }
    }
    values
}

/// How often each local is used.
pub fn use_counts(f: &Item<Ssa>) -> LocalMap<u32> {
    let mut counts = LocalMap::default();
    f.for_each_use(f.root(), |local| counts[local] += 1);
    counts
}

/// What each edge into a block passes for its parameter at `position`.
pub fn incoming<'a>(
    f: &'a Item<Ssa>,
    flow: &'a Flow,
    block: BlockIndex,
    position: usize,
) -> impl Iterator<Item = Local> + 'a {
    flow.predecessors[block].iter().filter_map(move |link| f.nth(link.edge, Edge::ARGS, position))
}

/// Adds instructions at the end of a block.
pub fn append(f: &mut Item<Ssa>, block: Id<Block>, more: impl IntoIterator<Item = Id<Inst>>) {
    let insts = f.each(block, Block::INSTS).chain(more).collect();
    f.set_field(block, Block::INSTS, insts);
}

/// Gives a block one more parameter, and each link into it the argument for that.
pub fn add_parameter(
    f: &mut Item<Ssa>,
    block: Id<Block>,
    param: Local,
    args: impl IntoIterator<Item = (Link, Local)>,
) {
    let params = f.each(block, Block::PARAMS).chain([param]).collect();
    f.set_field(block, Block::PARAMS, params);
    for (Link { edge, .. }, arg) in args {
        let args = f.each(edge, Edge::ARGS).chain([arg]).collect();
        f.set_field(edge, Edge::ARGS, args);
    }
}

/// An instruction that copies a value.
pub fn copy(dest: Local, source: Local) -> Inst {
    Inst { dest: Some(dest), op: Op::Copy, args: list![source] }
}

/// Drops the instructions of a block that `keep` declines.
pub fn retain_instructions(
    f: &mut Item<Ssa>,
    block: Id<Block>,
    mut keep: impl FnMut(&Item<Ssa>, Id<Inst>) -> bool,
) {
    let kept = f.each(block, Block::INSTS).filter(|&inst| keep(f, inst)).collect();
    f.set_field(block, Block::INSTS, kept);
}

/// Drops the parameters that `keep` declines, and the arguments passed for them.
pub fn retain_parameters(f: &mut Item<Ssa>, keep: impl Fn(Local) -> bool) {
    let flow = f.analysis::<Flow>();
    for block in flow.blocks() {
        let params = f.field(flow.ids[block], Block::PARAMS);
        if params.iter().all(|&param| keep(param)) {
            continue;
        }
        let kept = |values: List<Local>| {
            values
                .into_iter()
                .zip(&params)
                .filter(|(_, param)| keep(**param))
                .map(|(value, _)| value)
                .collect()
        };
        for link in &flow.predecessors[block] {
            f.set_field(link.edge, Edge::ARGS, kept(f.field(link.edge, Edge::ARGS)));
        }
        f.set_field(flow.ids[block], Block::PARAMS, kept(params.clone()));
    }
}

/// Drops the blocks that no path reaches.
pub fn remove_unreachable(f: &mut Item<Ssa>) {
    let flow = f.analysis::<Flow>();
    let reachable =
        flow.blocks().filter(|&block| flow.is_reachable(block)).map(|block| flow.ids[block]);
    f.set_field(f.root(), Function::BLOCKS, reachable.collect());
}

/// Gives a Cfg function the control flow of an Ssa one, so that the analyses apply to it: nothing
/// falls through, every block is reachable, and nothing jumps to the first.
pub fn with_explicit_flow(mut f: Item<Cfg>) -> Item<Ssa> {
    let cfg::Function { result, blocks, .. } = f.get(f.root());
    for (position, &block) in blocks.iter().enumerate() {
        let exit = f.field(block, cfg::Block::EXIT);
        if f.is::<cfg::Fall>(exit) {
            let explicit = match (blocks.get(position + 1), result) {
                (Some(&next), _) => {
                    let edge =
                        cfg::Edge { label: f.field(next, cfg::Block::LABEL), args: List::new() };
                    let span = f.span(exit);
                    cfg::Exit::Jump { to: f.at(span).add(edge) }
                }
                (None, None) => cfg::Exit::Return { value: None },
                (None, Some(_)) => cfg::Exit::Trap { message: NO_RESULT.to_owned() },
            };
            f.set(exit, explicit);
        }
    }
    let mut f = f.recast::<Ssa>();
    remove_unreachable(&mut f);
    let flow = f.analysis::<Flow>();
    if !flow.predecessors[BlockIndex::ENTRY].is_empty() {
        let first = flow.ids[BlockIndex::ENTRY];
        let (label, target) = (f.fresh_label("%entry"), f.field(first, Block::LABEL));
        let span = f.span(first);
        let to = f.at(span).add(Edge { label: target, args: List::new() });
        let exit = f.add(Jump { to });
        let entry = f.add(Block { label, params: List::new(), insts: List::new(), exit });
        let blocks = std::iter::once(entry).chain(f.each(f.root(), Function::BLOCKS)).collect();
        f.set_field(f.root(), Function::BLOCKS, blocks);
    }
    f
}

/// The reverse of [`with_explicit_flow`]: a jump to the next block, and a bare return from the
/// last, become free. No block may have parameters.
pub fn with_fall_through(f: Item<Ssa>) -> Item<Cfg> {
    let mut f = f.recast::<Cfg>();
    let blocks = f.field(f.root(), cfg::Function::BLOCKS);
    for (position, &block) in blocks.iter().enumerate() {
        let exit = f.field(block, cfg::Block::EXIT);
        let falls = match (f.get(exit), blocks.get(position + 1)) {
            (cfg::Exit::Jump { to }, Some(&next)) => {
                f.field(to, cfg::Edge::LABEL) == f.field(next, cfg::Block::LABEL)
            }
            (exit, next) => exit == cfg::Exit::Return { value: None } && next.is_none(),
        };
        if falls {
            f.set(exit, cfg::Fall);
        }
    }
    f
}
