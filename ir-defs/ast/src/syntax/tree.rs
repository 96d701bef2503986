//! The storage of a syntax tree, the handles that read it, and its builder.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;
use std::{fmt, iter};

use filo_ir::{SourceFile, Span};

use super::{NodeKind, TokenKind};

/// The tokens of a file. Each ends where the next starts, and the last is [`TokenKind::End`].
#[derive(Debug)]
pub struct Tokens {
    file: Arc<SourceFile>,
    kinds: Vec<TokenKind>,
    starts: Vec<u32>,
}

impl Tokens {
    /// No tokens yet.
    pub fn new(file: Arc<SourceFile>) -> Self {
        let estimate = file.text().len() / 3;
        Self { file, kinds: Vec::with_capacity(estimate), starts: Vec::with_capacity(estimate) }
    }

    /// Adds the token that starts at byte `start`.
    #[inline]
    pub fn push(&mut self, kind: TokenKind, start: usize) {
        self.kinds.push(kind);
        self.starts.push(start as u32);
    }

    /// Keeps only the first `count` tokens.
    pub fn truncate(&mut self, count: usize) {
        self.kinds.truncate(count);
        self.starts.truncate(count);
    }

    /// The kind of every token.
    #[inline]
    pub fn kinds(&self) -> &[TokenKind] {
        &self.kinds
    }

    /// The token at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Token<'_> {
        Token { tokens: self, index }
    }

    /// The index of the first token from `index` on that is not trivia.
    #[inline]
    pub fn skip_trivia(&self, mut index: usize) -> usize {
        while self.kinds[index].is_trivia() {
            index += 1;
        }
        index
    }

    #[inline]
    fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let offset = |index: usize| self.starts[index.min(self.starts.len() - 1)] as usize;
        offset(tokens.start)..offset(tokens.end)
    }
}

/// One token.
#[derive(Clone, Copy)]
pub struct Token<'t> {
    tokens: &'t Tokens,
    index: usize,
}

impl<'t> Token<'t> {
    /// What it is.
    #[inline]
    pub fn kind(self) -> TokenKind {
        self.tokens.kinds[self.index]
    }

    /// Where it is.
    #[inline]
    pub fn span(self) -> Span {
        self.tokens.file.span(self.tokens.bytes(self.index..self.index + 1))
    }

    /// Its text.
    #[inline]
    pub fn text(self) -> &'t str {
        &self.tokens.file.text()[self.span().range()]
    }
}

/// One more than a node's index, so that an absent link costs nothing.
type Link = Option<NonZeroU32>;

#[derive(Debug)]
struct NodeData {
    kind: NodeKind,
    tokens: Range<u32>,
    first_child: Link,
    next_sibling: Link,
}

/// A parsed file. It displays as the file's text, byte for byte.
#[derive(Debug)]
pub struct SyntaxTree {
    tokens: Tokens,
    /// Children come before their parents, so the root is last.
    nodes: Vec<NodeData>,
}

impl SyntaxTree {
    /// The file that was parsed.
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.tokens.file
    }

    /// The [`NodeKind::File`] node, which covers every token.
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, data: &self.nodes[self.nodes.len() - 1] }
    }

    #[inline]
    fn follow(&self, link: Link) -> Option<Node<'_>> {
        link.map(|link| Node { tree: self, data: &self.nodes[link.get() as usize - 1] })
    }
}

impl fmt::Display for SyntaxTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(f)
    }
}

/// One node. Apart from the root, it neither starts nor ends with trivia.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t SyntaxTree,
    data: &'t NodeData,
}

/// A direct part of a node.
#[derive(Clone, Copy)]
pub enum Element<'t> {
    /// A child.
    Node(Node<'t>),
    /// A token that belongs to no child.
    Token(Token<'t>),
}

impl<'t> Node<'t> {
    /// What it is.
    #[inline]
    pub fn kind(self) -> NodeKind {
        self.data.kind
    }

    /// Where it is.
    #[inline]
    pub fn span(self) -> Span {
        self.tree.file().span(self.tree.tokens.bytes(self.token_range()))
    }

    /// Its text.
    #[inline]
    pub fn text(self) -> &'t str {
        &self.tree.file().text()[self.span().range()]
    }

    /// Its child nodes, in order.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        iter::successors(self.tree.follow(self.data.first_child), |child| child.next_sibling())
    }

    /// How many nodes are under it.
    pub fn descendant_count(self) -> usize {
        // They are stored together, from the leftmost leaf to the last child.
        let last_of = |next: fn(&NodeData) -> Link| {
            let links = iter::successors(self.data.first_child, |&link| {
                next(self.tree.follow(Some(link))?.data)
            });
            links.last().map(|link| link.get() as usize)
        };
        let ends = last_of(|node| node.first_child).zip(last_of(|node| node.next_sibling));
        ends.map_or(0, |(first, last)| last + 1 - first)
    }

    /// The next child of its parent.
    #[inline]
    pub fn next_sibling(self) -> Option<Node<'t>> {
        self.tree.follow(self.data.next_sibling)
    }

    /// Its children, and the tokens and trivia between them.
    pub fn elements(self) -> impl Iterator<Item = Element<'t>> {
        let mut children = self.children().peekable();
        let mut rest = self.token_range();
        iter::from_fn(move || {
            match children.next_if(|child| child.token_range().start == rest.start) {
                Some(child) => {
                    rest.start = child.token_range().end;
                    Some(Element::Node(child))
                }
                None => rest.next().map(|index| Element::Token(self.tree.tokens.get(index))),
            }
        })
    }

    /// Every token under it that is not trivia.
    pub fn tokens(self) -> impl Iterator<Item = Token<'t>> {
        let all = self.token_range().map(|index| self.tree.tokens.get(index));
        all.filter(|token| !token.kind().is_trivia())
    }

    /// The token that it starts with.
    #[inline]
    pub fn first_token(self) -> Token<'t> {
        self.tree.tokens.get(self.token_range().start)
    }

    /// The token that follows it, trivia aside: the operator, after a left operand.
    #[inline]
    pub fn next_token(self) -> Token<'t> {
        self.tree.tokens.get(self.tree.tokens.skip_trivia(self.token_range().end))
    }

    #[inline]
    fn token_range(self) -> Range<usize> {
        self.data.tokens.start as usize..self.data.tokens.end as usize
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.elements().try_for_each(|element| match element {
            Element::Node(child) => filo_ir::deep(|| child.fmt(f)),
            Element::Token(token) => f.write_str(token.text()),
        })
    }
}

/// Where a node starts. It can be used again, to wrap the node in a larger one.
#[derive(Clone, Copy, Debug)]
pub struct Marker {
    /// The index of the node's first token.
    pub token: usize,
    orphans: usize,
}

/// Builds a [`SyntaxTree`] from the leaves up.
#[derive(Debug, Default)]
pub struct TreeBuilder {
    nodes: Vec<NodeData>,
    /// The nodes that have no parent yet.
    orphans: Vec<usize>,
}

impl TreeBuilder {
    /// Starts a node at the token with this index.
    #[inline]
    pub fn start(&self, token: usize) -> Marker {
        Marker { token, orphans: self.orphans.len() }
    }

    /// Ends a node before the token `end`. It adopts the nodes that ended since `start`.
    #[inline]
    pub fn end(&mut self, start: Marker, kind: NodeKind, end: usize) {
        let mut first_child = None;
        for child in self.orphans.drain(start.orphans..).rev() {
            self.nodes[child].next_sibling = first_child;
            first_child = NonZeroU32::new(child as u32 + 1);
        }
        self.orphans.push(self.nodes.len());
        let tokens = start.token as u32..end.max(start.token) as u32;
        self.nodes.push(NodeData { kind, tokens, first_child, next_sibling: None });
    }

    /// Puts every node under a root.
    pub fn finish(mut self, tokens: Tokens) -> SyntaxTree {
        self.end(Marker { token: 0, orphans: 0 }, NodeKind::File, tokens.kinds.len());
        SyntaxTree { tokens, nodes: self.nodes }
    }
}
