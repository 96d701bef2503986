//! Copies that happen all at once, as copies that happen one by one.

use filo_ir::{Id, Item, List, Local, list};
use filo_ssa::ssa::Inst;
use filo_ssa::{Op, Ssa};
use rustc_hash::FxHashMap;

/// Instructions that give each destination the value that its source had before any of them ran.
/// It takes one each, and one more for each cycle.
pub fn in_sequence(
    f: &mut Item<Ssa>,
    moves: impl Iterator<Item = (Local, Local)>,
) -> List<Id<Inst>> {
    let moves: Vec<_> = moves.filter(|(dest, source)| dest != source).collect();
    let mut pending: FxHashMap<Local, Local> = moves.iter().copied().collect();
    let mut readers = FxHashMap::<Local, u32>::default();
    moves.iter().for_each(|(_, source)| *readers.entry(*source).or_default() += 1);

    let mut copies = Vec::new();
    for &(mut dest, _) in &moves {
        while readers.get(&dest).is_none_or(|&count| count == 0)
            && let Some(source) = pending.remove(&dest)
        {
            copies.push((dest, source));
            readers.entry(source).and_modify(|count| *count -= 1);
            dest = source;
        }
    }
    // Only cycles are left.
    for &(first, _) in &moves {
        if pending.contains_key(&first) {
            let (saved, mut dest) = (f.fresh_local_like(first), first);
            copies.push((saved, first));
            while let Some(source) = pending.remove(&dest) {
                copies.push((dest, if source == first { saved } else { source }));
                dest = source;
            }
        }
    }
    copies
        .into_iter()
        .map(|(dest, source)| f.add(Inst { dest: Some(dest), op: Op::Copy, args: list![source] }))
        .collect()
}
