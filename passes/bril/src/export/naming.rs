//! Chooses the Bril names of a function's locals and labels.

use filo_ir::{Item, LabelMap, Local, LocalMap, Symbol};
use filo_ssa::{Cfg, Op, UNNAMED, cfg};

use crate::import::SHADOW;
use crate::names::Names;

#[derive(Default)]
pub(super) struct Naming {
    pub variables: LocalMap<Symbol>,
    /// Whether a local is a shadow variable: only `set` writes it, and at most one `get` reads it.
    pub shadows: LocalMap<bool>,
    /// `None` for a made-up label that nothing jumps to.
    pub labels: LabelMap<Option<Symbol>>,
    pub variable_names: Names,
    pub label_names: Names,
}

/// How a function uses one local.
#[derive(Clone, Copy, Default)]
struct Usage {
    seen: bool,
    /// Whether anything but a `set` writes it, or anything but one `get` reads it.
    ordinary: bool,
    /// Where a `get` copies it to.
    got_into: Option<Local>,
    /// How many `get`s write it.
    gets: u32,
}

impl Naming {
    pub fn of(function: &Item<Cfg>) -> Self {
        let mut naming = Self::default();
        naming.name_locals(function);
        naming.name_labels(function);
        naming
    }

    fn name_locals(&mut self, f: &Item<Cfg>) {
        let (mut locals, usage) = usage(f);
        let shadows: Vec<_> = locals
            .extract_if(.., |&mut local| {
                !usage[local].ordinary
                    && usage[local].got_into.is_none_or(|into| usage[into].gets == 1)
            })
            .collect();
        let spellings;
        (spellings, self.variable_names) = spell_all(
            locals.iter().map(|&local| Symbol::new(&f.local_name(local).to_string())).collect(),
        );
        locals.into_iter().zip(spellings).for_each(|(local, name)| self.variables[local] = name);
        for shadow in shadows {
            self.shadows[shadow] = true;
            self.variables[shadow] = match usage[shadow].got_into {
                Some(variable) => self.variables[variable],
                None => self
                    .variable_names
                    .fresh(legal(f.local_name(shadow).base.trim_end_matches(SHADOW))),
            };
        }
    }

    fn name_labels(&mut self, f: &Item<Cfg>) {
        let blocks = f.each(f.root(), cfg::Function::BLOCKS);
        let mut jumped_to = LabelMap::filled(false);
        for block in blocks.clone() {
            let edges = f.get(f.field(block, cfg::Block::EXIT)).edges();
            edges.into_iter().for_each(|edge| jumped_to[f.field(edge, cfg::Edge::LABEL)] = true);
        }
        let labels = blocks.map(|block| f.field(block, cfg::Block::LABEL));
        let labels = labels
            .filter(|&label| jumped_to[label] || !f.label_name(label).base.starts_with(UNNAMED));
        let spellings;
        (spellings, self.label_names) = spell_all(
            labels.clone().map(|label| Symbol::new(&f.label_name(label).to_string())).collect(),
        );
        labels.zip(spellings).for_each(|(label, name)| self.labels[label] = Some(name));
    }
}

/// The locals in the order of their first appearance, and how each is used.
fn usage(f: &Item<Cfg>) -> (Vec<Local>, LocalMap<Usage>) {
    let (mut locals, mut usage) = (Vec::new(), LocalMap::<Usage>::default());
    let mut see = |usage: &mut LocalMap<Usage>, local: Local, ordinary: bool| {
        if !std::mem::replace(&mut usage[local].seen, true) {
            locals.push(local);
        }
        usage[local].ordinary |= ordinary;
    };
    f.each(f.root(), cfg::Function::PARAMS).for_each(|param| see(&mut usage, param, true));
    for block in f.each(f.root(), cfg::Function::BLOCKS) {
        for inst in f.each(block, cfg::Block::INSTS) {
            let cfg::Inst { dest, op, args } = f.get(inst);
            let got_into = dest.filter(|_| op == Op::Get);
            for arg in args {
                let first_get =
                    got_into.is_some_and(|into| usage[arg].got_into.replace(into).is_none());
                see(&mut usage, arg, !first_get);
            }
            if let Some(dest) = dest {
                usage[dest].gets += u32::from(op == Op::Get);
                see(&mut usage, dest, op != Op::Set);
            }
        }
        f.for_each_use(f.field(block, cfg::Block::EXIT), |local| see(&mut usage, local, true));
    }
    (locals, usage)
}

/// Distinct spellings that Bril text allows. A name that it already allows is kept.
pub(super) fn spell_all(mut wanted: Vec<Symbol>) -> (Vec<Symbol>, Names) {
    let mut names = Names::default();
    let (kept, changed): (Vec<_>, Vec<_>) =
        wanted.iter_mut().partition(|name| legal(name) == **name);
    for name in kept.into_iter().chain(changed) {
        *name = names.fresh(legal(name));
    }
    (wanted, names)
}

fn legal(name: &str) -> Symbol {
    let text = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"%.".contains(c), "_");
    match text.starts_with(|c: char| c != '.' && !c.is_ascii_digit()) {
        true => Symbol::new(&text),
        false => Symbol::new(&format!("_{text}")),
    }
}
