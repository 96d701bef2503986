//! Turns a syntax tree into `Parsed` items.
//!
//! The parser completes a node only when it has all its parts, so those can be relied on. Anything
//! else is under an `Error` node, of which only the names that it seems to declare are kept.

mod expr;
mod literal;

use filo_ast::parsed::{Def, Expr, FieldDef, Param, Ty};
use filo_ast::syntax::{Node, NodeKind as N, SyntaxTree, Token, TokenKind as T};
use filo_ast::{Access, Mode, Parsed};
use filo_ir::{Diagnostic, Id, Item, Span, Symbol};

/// What one file holds.
#[derive(Default)]
pub struct Contents {
    pub items: Vec<Item<Parsed>>,
    pub imports: Vec<Import>,
    pub errors: Vec<Diagnostic>,
}

/// An import as it is written. Only the files can tell which of its names are modules.
pub struct Import {
    pub path: (Symbol, Span),
    pub list: Option<Vec<(Symbol, Span)>>,
}

pub fn convert(tree: &SyntaxTree) -> Contents {
    let mut contents = Contents::default();
    for node in tree.root().children() {
        match node.kind() {
            N::Import => contents.imports.push(import(node)),
            N::Error | N::BrokenBody => contents.items.extend(
                claimed_names(node)
                    .map(|name| leaf_item(name.text().into(), name.span(), Def::InvalidItem)),
            ),
            _ => {
                let [name] = parts(node);
                let mut builder =
                    Builder { item: Item::new(name.text()), errors: &mut contents.errors };
                // A name in an expression is two nodes of syntax, and one of the AST.
                builder.item.reserve(node.descendant_count() * 3 / 4 + 1);
                let definition = builder.definition(node, name);
                let root = builder.item.at(name.span()).add(definition);
                builder.item.set_root(root);
                contents.items.push(builder.item);
            }
        }
    }
    contents
}

/// An item that is a single node.
pub fn leaf_item(name: Symbol, span: Span, definition: Def) -> Item<Parsed> {
    let mut item = Item::new(name);
    let root = item.at(span).add(definition);
    item.set_root(root);
    item
}

/// The first children of a node.
fn parts<const COUNT: usize>(node: Node<'_>) -> [Node<'_>; COUNT] {
    let mut children = node.children();
    [(); COUNT].map(|()| children.next().expect("a completed node has all its parts"))
}

/// A path without any trivia between its names.
fn path(node: Node<'_>) -> Symbol {
    if node.text().contains(':') {
        Symbol::new(&node.tokens().map(Token::text).collect::<String>())
    } else {
        Symbol::new(node.text())
    }
}

fn import(node: Node<'_>) -> Import {
    let named = |node: Node<'_>| (path(node), node.span());
    let [module] = parts(node);
    let list = module.next_sibling().map(|list| list.children().map(named).collect());
    Import { path: named(module), list }
}

/// The names that a broken item or statement seems to declare: all those of an import, and
/// otherwise those outside braces that follow a word, as in `fn name` or a misspelt `lett name`.
fn claimed_names(node: Node<'_>) -> impl Iterator<Item = Token<'_>> {
    let is_import = node.tokens().take(2).any(|token| matches!(token.text(), "import" | "use"));
    let is_pattern = node.tokens().nth(1).is_some_and(|token| token.kind() == T::OpenParen)
        && matches!(node.first_token().kind(), T::Let | T::Var);
    let (mut previous, mut braces) = (T::Semicolon, 0);
    node.tokens().filter(move |token| {
        braces +=
            i32::from(token.kind() == T::OpenBrace) - i32::from(token.kind() == T::CloseBrace);
        let follows_word = matches!(
            std::mem::replace(&mut previous, token.kind()),
            T::Name
                | T::Let
                | T::Var
                | T::Inout
                | T::Fn
                | T::Struct
                | T::Const
                | T::Type
                | T::Alias
                | T::Enum
                | T::Trait
        );
        token.kind() == T::Name && (is_import || is_pattern || (follows_word && braces <= 0))
    })
}

struct Builder<'a> {
    item: Item<Parsed>,
    errors: &'a mut Vec<Diagnostic>,
}

impl Builder<'_> {
    fn definition(&mut self, node: Node<'_>, name: Node<'_>) -> Def {
        let access =
            if node.first_token().kind() == T::Pub { Access::Public } else { Access::Private };
        match node.kind() {
            N::Function => self.function(node, name, access),
            N::Struct => {
                let fields = node.children().skip(1).map(|field| {
                    let [name, ty] = parts(field);
                    let ty = self.ty(ty);
                    self.item.at(name.span()).add(FieldDef { name: name.text().into(), ty })
                });
                Def::Struct { access, fields: fields.collect() }
            }
            N::Const => {
                let [_, ty, value] = parts(node);
                Def::Const { access, ty: self.ty(ty), value: self.expr(value) }
            }
            N::Distinct => Def::Distinct { access, base: self.ty(parts::<2>(node)[1]) },
            _ => Def::Alias { access, target: self.ty(parts::<2>(node)[1]) },
        }
    }

    fn function(&mut self, node: Node<'_>, name: Node<'_>, access: Access) -> Def {
        let child = |kind| node.children().filter(move |child| child.kind() == kind);
        let params = child(N::Param).map(|param| self.param(param)).collect();
        let result = match child(N::ResultType).next() {
            Some(result) => self.ty(parts::<1>(result)[0]),
            None => self.item.at(name.span()).add(Ty::UnitType),
        };
        let is_cut_short = node.next_sibling().is_some_and(|rest| rest.kind() == N::BrokenBody);
        let body = match child(N::Block).next() {
            Some(body) if !is_cut_short => self.expr(body),
            _ => self.invalid(name.span()),
        };
        Def::Function { access, params, result, body }
    }

    fn param(&mut self, node: Node<'_>) -> Id<Param> {
        let [name, ty] = parts(node);
        let mode = if node.first_token().kind() == T::Inout { Mode::Inout } else { Mode::Let };
        let ty = self.ty(ty);
        self.item.at(name.span()).add(Param { mode, name: name.text().into(), ty })
    }

    fn ty(&mut self, node: Node<'_>) -> Id<Ty> {
        let ty = match node.kind() {
            N::Path => Ty::TypePath(path(node)),
            N::ArrayType => {
                let [element, length] = parts(node);
                Ty::ArrayOf {
                    element: filo_ir::deep(|| self.ty(element)),
                    length: self.expr(length),
                }
            }
            _ => Ty::UnitType,
        };
        self.item.at(node.span()).add(ty)
    }

    fn invalid(&mut self, span: Span) -> Id<Expr> {
        self.item.at(span).add(Expr::Invalid)
    }
}
