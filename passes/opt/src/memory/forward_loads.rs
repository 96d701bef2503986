//! Load forwarding.
//!
//! ```text
//! store p, x                store p, x
//! store q, y          =>    store q, y
//! z = load p                z = copy x
//! ```
//!
//! A load takes its value from the last store or load of the same place, on every path, if nothing
//! since may have written there. Where paths bring different values, their join gets a parameter.

use filo_ir::{Item, List, Local};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Inst};
use filo_ssa::{BlockIndex, Flow, Loops, Op, PerBlock, Ssa};

use crate::analysis::{Aliases, Place};
use crate::edit::{add_parameter, copy, instructions};

/// Nothing is remembered into a loop that is larger than this, in blocks.
const MAX_LOOP: usize = 64;

/// Replaces loads with the values that are known to be there.
#[pass(stage = Ssa, scope = function)]
pub struct ForwardLoads {
    /// How many places to remember at once.
    #[default(64)]
    places: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Local(Local),
    /// A position among the [`Merge`]s.
    Merged(usize),
}

/// What the ways into a join bring for one place. It becomes a parameter only if a load wants it.
struct Merge {
    join: BlockIndex,
    contents: List<Content>,
    param: Option<Local>,
}

type Memory = Vec<(Place, Content)>;

impl FunctionPass for ForwardLoads {
    fn run(&self, f: &mut Cx<Self>) {
        if !instructions(f).any(|inst| f.field(inst, Inst::OP) == Op::Load) {
            return;
        }
        let (flow, loops, aliases) =
            (f.analysis::<Flow>(), f.analysis::<Loops>(), f.analysis::<Aliases>());
        let (mut at_end, mut merges) = (flow.table(None), Vec::new());
        for &block in &flow.order {
            let mut memory = on_entry(&flow, &loops, block, &at_end, &mut merges);
            if loops.blocks(block).len() > MAX_LOOP {
                memory.clear();
            }
            for &inside in loops.blocks(block).iter().take(MAX_LOOP) {
                f.each(flow.ids[inside], Block::INSTS)
                    .for_each(|inst| forget(&mut memory, f, &aliases, &f.get(inst)));
            }
            for id in f.field(flow.ids[block], Block::INSTS) {
                let inst = f.get(id);
                forget(&mut memory, f, &aliases, &inst);
                let (pointer, value) = match (inst.op, inst.dest) {
                    (Op::Store, _) => (inst.args[0], inst.args[1]),
                    (Op::Load, Some(dest)) => (inst.args[0], dest),
                    _ => continue,
                };
                let place = aliases.place(f, pointer);
                if let Some(&(_, content)) =
                    memory.iter().find(|(known, _)| inst.op == Op::Load && *known == place)
                {
                    let source = materialise(f, &flow, &mut merges, content, value);
                    f.remark(id, |f| format!("`{}` is `{}`", f.show(id), f.local_name(source)));
                    f.set(id, copy(value, source));
                } else {
                    memory.push((place, Content::Local(value)));
                    memory.drain(..memory.len().saturating_sub(self.places.into()));
                }
            }
            at_end[block] = Some(memory);
        }
    }
}

fn forget(memory: &mut Memory, f: &Item<Ssa>, aliases: &Aliases, inst: &Inst) {
    if Aliases::writes(inst.op) {
        memory.retain(|(place, _)| !aliases.may_write(f, inst, place));
    }
}

/// What is known on every way into a block, but for those round its own loop.
fn on_entry(
    flow: &Flow,
    loops: &Loops,
    block: BlockIndex,
    at_end: &PerBlock<Option<Memory>>,
    merges: &mut Vec<Merge>,
) -> Memory {
    let ways = flow.predecessors[block].iter().filter(|link| !loops.contains(block, link.from));
    let Some(ways) = ways.map(|link| at_end[link.from].as_ref()).collect::<Option<List<_>>>()
    else {
        return Memory::new();
    };
    let common = ways.first().into_iter().copied().flatten().filter_map(|&(place, first)| {
        let each = ways
            .iter()
            .skip(1)
            .map(|way| way.iter().find(|(known, _)| *known == place).map(|it| it.1));
        let contents: List<_> = std::iter::once(Some(first)).chain(each).collect::<Option<_>>()?;
        if contents.iter().all(|&content| content == first) {
            return Some((place, first));
        }
        (!loops.is_header(block)).then(|| {
            merges.push(Merge { join: block, contents, param: None });
            (place, Content::Merged(merges.len() - 1))
        })
    });
    common.collect()
}

/// A local that holds the content, named and typed like `model` if it is new.
fn materialise(
    f: &mut Item<Ssa>,
    flow: &Flow,
    merges: &mut [Merge],
    content: Content,
    model: Local,
) -> Local {
    let index = match content {
        Content::Local(local) => return local,
        Content::Merged(index) => index,
    };
    merges[index].param.unwrap_or_else(|| {
        let (join, contents) = (merges[index].join, std::mem::take(&mut merges[index].contents));
        let args = contents
            .into_iter()
            .map(|it| filo_ir::deep(|| materialise(f, flow, merges, it, model)));
        let (args, param): (List<_>, _) = (args.collect(), f.fresh_local_like(model));
        add_parameter(f, flow.ids[join], param, flow.predecessors[join].iter().copied().zip(args));
        *merges[index].param.insert(param)
    })
}
