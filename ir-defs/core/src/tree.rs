//! The arenas of one item. Nodes of all stages have one representation, which is why passing a
//! checkpoint copies nothing; [`Item`](crate::Item) puts the types on it.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use branches::prefetch_read_data;
use slotmap::{Key, KeyData, SlotMap};
use smallvec::SmallVec;

use crate::analysis::Cache;
use crate::grammar::{Arity, Aspects, FieldInfo, FormSet, Grammar, Tag};
use crate::names::Names;
use crate::{Span, Store, Word};

slotmap::new_key_type! {
    /// A node of any sort.
    pub struct NodeKey;
}

// No slot is ever freed, so every key has the first version, and its index says it all.
impl NodeKey {
    #[inline]
    pub(crate) fn to_word(self) -> Word {
        (self.data().as_ffi() as u32).into()
    }

    #[inline]
    pub(crate) fn from_word(word: Word) -> Self {
        KeyData::from_ffi((word as u32).into()).into()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub tag: Tag,
    /// Where its fields start in the store, one word each.
    pub fields: u32,
    /// One past where its note is in the store, which keeps a node to 32 bytes.
    pub note: Option<NonZeroU32>,
    pub span: Span,
    /// The forms of this node and all below it, unless [`Tree::stale_masks`].
    pub mask: FormSet,
}

/// The nodes, fields and names of one item, with no stage attached.
#[derive(Clone)]
pub struct Tree {
    pub(crate) nodes: SlotMap<NodeKey, Node>,
    pub(crate) store: Store,
    pub(crate) locals: Names,
    pub(crate) labels: Names,
    pub(crate) root: NodeKey,
    /// Nodes have no parent links, so an edit in place cannot update the masks above it.
    pub(crate) stale_masks: bool,
    /// The masks of the children of the node being encoded.
    pub(crate) pending_mask: FormSet,
    pub(crate) revision: u64,
    /// The size after the last compaction.
    pub(crate) settled_size: usize,
    pub(crate) cache: Cache,
}

impl Default for Tree {
    fn default() -> Self {
        static TREES: AtomicU64 = AtomicU64::new(0);
        Self {
            nodes: SlotMap::default(),
            store: Store::default(),
            locals: Names::default(),
            labels: Names::default(),
            root: NodeKey::null(),
            stale_masks: false,
            pending_mask: FormSet::NONE,
            // Far apart, so that swapping one tree for another also counts as a change.
            revision: TREES.fetch_add(1, Ordering::Relaxed) << 32,
            settled_size: 0,
            cache: Cache::default(),
        }
    }
}

impl Tree {
    pub(crate) fn reserve(&mut self, nodes: usize) {
        self.nodes.reserve(nodes);
        self.store.words.reserve(nodes * 5 / 2);
    }

    /// A node that a walk has come to. Nodes lie roughly in the order of a walk, which skips too
    /// much for the processor to notice, so this asks for the memory that comes next.
    #[inline]
    pub(crate) fn arrive(&self, key: NodeKey) -> &Node {
        const AHEAD: usize = 32;
        let node = &self.nodes[key];
        let words = self.store.words.as_ptr().wrapping_add(node.fields as usize + 2 * AHEAD);
        prefetch_read_data::<_, 0>(std::ptr::from_ref(node).wrapping_add(AHEAD));
        prefetch_read_data::<_, 0>(words);
        node
    }

    /// Makes a node of fields that were just encoded.
    #[inline]
    pub(crate) fn node(&mut self, tag: Tag, fields: u32, span: Span) -> Node {
        let mask = std::mem::take(&mut self.pending_mask).and(FormSet::of(&[tag]));
        Node { tag, fields, note: None, span, mask }
    }

    /// Adds a node, given one word for each of its fields.
    pub(crate) fn insert(
        &mut self,
        grammar: &Grammar,
        tag: Tag,
        fields: &[Word],
        span: Span,
    ) -> NodeKey {
        let fields = self.store.append(fields);
        let mut node = self.node(tag, fields, span);
        node.mask = self.mask_from_children(grammar, &node);
        self.nodes.insert(node)
    }

    #[inline]
    pub(crate) fn mask_from_children(&self, grammar: &Grammar, node: &Node) -> FormSet {
        let mut mask = FormSet::of(&[node.tag]);
        for &(index, arity) in grammar.form(node.tag).children {
            for slot in self.range(node.fields, index, arity) {
                mask |= self.nodes[self.child(slot)].mask;
            }
        }
        mask
    }

    #[inline]
    pub(crate) fn changed(&mut self, aspects: Aspects) {
        self.revision += 1;
        self.cache.invalidate(aspects);
    }

    /// Where the elements of a node's field are in the store.
    #[inline]
    pub(crate) fn slots(&self, node: &Node, index: usize, field: &FieldInfo) -> Range<usize> {
        self.range(node.fields, index as u16, field.arity)
    }

    #[inline]
    pub(crate) fn range(&self, fields: u32, index: u16, arity: Arity) -> Range<usize> {
        let at = fields as usize + usize::from(index);
        match arity {
            Arity::One => at..at + 1,
            Arity::Maybe | Arity::Many => Store::range(self.store.words[at]),
        }
    }

    /// Each field of a node, with its elements.
    #[inline]
    pub(crate) fn fields<'a>(
        &'a self,
        grammar: &'a Grammar,
        key: NodeKey,
    ) -> impl DoubleEndedIterator<Item = (&'a FieldInfo, &'a [Word])> {
        let node = &self.nodes[key];
        let fields = grammar.form(node.tag).fields.iter().enumerate();
        fields.map(move |(index, field)| (field, &self.store.words[self.slots(node, index, field)]))
    }

    #[inline]
    pub(crate) fn child(&self, slot: usize) -> NodeKey {
        NodeKey::from_word(self.store.words[slot])
    }

    /// `top` and the nodes below it, parents first, left to right.
    pub(crate) fn preorder<'a>(
        &'a self,
        grammar: &'a Grammar,
        top: NodeKey,
    ) -> impl Iterator<Item = NodeKey> {
        let mut stack: SmallVec<[NodeKey; 32]> = SmallVec::from_elem(top, 1);
        std::iter::from_fn(move || {
            let key = stack.pop()?;
            let node = &self.nodes[key];
            for &(index, arity) in grammar.form(node.tag).children.iter().rev() {
                let slots = self.range(node.fields, index, arity);
                slots.rev().for_each(|slot| stack.push(self.child(slot)));
            }
            Some(key)
        })
    }

    #[inline]
    pub(crate) fn note(&self, key: NodeKey) -> Option<Word> {
        Some(self.store.words[self.nodes[key].note?.get() as usize - 1])
    }

    #[inline]
    pub(crate) fn set_note(&mut self, key: NodeKey, note: Word) {
        self.nodes[key].note = NonZeroU32::new(self.store.append(&[note]) + 1);
    }
}
