//! Expressions and statements.

use filo_ast::parsed::{Expr, Init, Part};
use filo_ast::syntax::{Node, NodeKind as N, TokenKind as T};
use filo_ast::{BinaryOp, Mode, UnaryOp};
use filo_ir::{Diagnostic, Id, List};

use super::{Builder, claimed_names, literal, parts, path};

impl Builder<'_> {
    pub(super) fn expr(&mut self, node: Node<'_>) -> Id<Expr> {
        filo_ir::deep(|| match node.kind() {
            N::Paren | N::ExprStatement => self.expr(parts::<1>(node)[0]),
            N::If => self.branches(node),
            N::Let => self.binding(node),
            _ => {
                let form = self.form(node).unwrap_or_else(|error| {
                    self.errors.push(*error);
                    Expr::Invalid
                });
                self.item.at(node.span()).add(form)
            }
        })
    }

    /// The first children of a node, as expressions.
    fn operands<const COUNT: usize>(&mut self, node: Node<'_>) -> [Id<Expr>; COUNT] {
        parts(node).map(|part| self.expr(part))
    }

    /// The children of a node after the first `skip`, as expressions.
    fn rest(&mut self, node: Node<'_>, skip: usize) -> List<Id<Expr>> {
        node.children().skip(skip).map(|child| self.expr(child)).collect()
    }

    fn form(&mut self, node: Node<'_>) -> Result<Expr, Box<Diagnostic>> {
        Ok(match node.kind() {
            N::Literal => match node.first_token().kind() {
                T::Int => Expr::Int(literal::integer(node.text(), node.span())?),
                T::Float => Expr::Float(literal::float(node.text(), node.span())?),
                T::Char => Expr::Char(literal::character(node.text(), node.span())?),
                word => Expr::Bool(word == T::True),
            },
            N::String => Expr::Text(node.children().map(|part| self.part(part)).collect()),
            N::Unit => Expr::Unit,
            N::Path | N::Name => Expr::Path(path(node)),
            N::Unary => {
                let op =
                    if node.first_token().kind() == T::Minus { UnaryOp::Neg } else { UnaryOp::Not };
                Expr::Unary { op, operand: self.operands::<1>(node)[0] }
            }
            N::Borrow => Expr::Borrow(self.operands::<1>(node)[0]),
            N::Binary => {
                let (operator, [left, right]) =
                    (parts::<1>(node)[0].next_token(), self.operands(node));
                match BinaryOp::from_word(operator.text()) {
                    Some(op) => Expr::Binary { op, left, right },
                    None if operator.kind() == T::AmpAmp => Expr::And { left, right },
                    None => Expr::Or { left, right },
                }
            }
            N::Assign => {
                let (operator, [place, value]) =
                    (parts::<1>(node)[0].next_token(), self.operands(node));
                match BinaryOp::from_word(operator.text().trim_end_matches('=')) {
                    Some(op) => Expr::Update { op, place, value },
                    None => Expr::Assign { place, value },
                }
            }
            N::Cast => {
                let [value, ty] = parts(node);
                Expr::As { value: self.expr(value), ty: self.ty(ty) }
            }
            N::Call => {
                Expr::Apply { callee: self.operands::<1>(node)[0], arguments: self.rest(node, 1) }
            }
            N::MethodCall => {
                let [receiver, name] = parts(node);
                let receiver = self.expr(receiver);
                Expr::Method { name: name.text().into(), receiver, arguments: self.rest(node, 2) }
            }
            N::Field => {
                let [base, name] = parts(node);
                Expr::Field { name: name.text().into(), base: self.expr(base) }
            }
            N::Index => {
                let [base, index] = self.operands(node);
                Expr::Index { base, index }
            }
            N::Array => Expr::Array(self.rest(node, 0)),
            N::Repeat => {
                let [value, length] = self.operands(node);
                Expr::Repeat { value, length }
            }
            N::StructLiteral => {
                let ty = self.ty(parts::<1>(node)[0]);
                Expr::Record {
                    ty,
                    fields: node.children().skip(1).map(|init| self.init(init)).collect(),
                }
            }
            N::Block => self.block(node),
            N::While => {
                let [condition, body] = self.operands(node);
                Expr::While { condition, body }
            }
            N::Loop => Expr::Loop(self.operands::<1>(node)[0]),
            N::For => self.for_loop(node),
            N::Break => Expr::Break(self.rest(node, 0).pop()),
            N::Continue => Expr::Continue,
            N::Return => Expr::Return(self.rest(node, 0).pop()),
            _ => Expr::Invalid,
        })
    }

    fn part(&mut self, node: Node<'_>) -> Id<Part> {
        let part = match node.kind() {
            N::TextPart => Part::Verbatim(
                literal::unescape(node.text(), node.span()).unwrap_or_else(|error| {
                    self.errors.push(error);
                    String::new()
                }),
            ),
            _ => Part::Hole(self.expr(node)),
        };
        self.item.at(node.span()).add(part)
    }

    fn init(&mut self, node: Node<'_>) -> Id<Init> {
        let [name] = parts(node);
        let value = self.expr(name.next_sibling().unwrap_or(name));
        self.item.at(name.span()).add(Init { name: name.text().into(), value })
    }

    fn block(&mut self, node: Node<'_>) -> Expr {
        let (mut statements, mut value) = (List::new(), None);
        for child in node.children() {
            if child.kind() == N::Error {
                for name in claimed_names(child) {
                    let value = self.invalid(name.span());
                    let name = name.text().into();
                    statements.push(self.item.add(Expr::Let {
                        mode: Mode::Var,
                        name,
                        ty: None,
                        value,
                    }));
                }
            }
            let is_statement = matches!(child.kind(), N::Let | N::Assign | N::ExprStatement);
            if is_statement || child.next_sibling().is_some() {
                statements.push(self.expr(child));
            } else {
                value = Some(self.expr(child));
            }
        }
        Expr::Block { statements, value }
    }

    fn binding(&mut self, node: Node<'_>) -> Id<Expr> {
        let mode = if node.first_token().kind() == T::Var { Mode::Var } else { Mode::Let };
        let [name, second] = parts(node);
        let (ty, value) = match second.next_sibling() {
            Some(value) => (Some(self.ty(second)), self.expr(value)),
            None => (None, self.expr(second)),
        };
        self.item.at(name.span()).add(Expr::Let { mode, name: name.text().into(), ty, value })
    }

    /// Nests each `else if` in the `If` before it.
    fn branches(&mut self, node: Node<'_>) -> Id<Expr> {
        let parts = self.rest(node, 0);
        let (arms, last) = parts.as_chunks();
        let chain = arms.iter().rfold(last.first().copied(), |otherwise, &[condition, then]| {
            let span = self.item.span(condition).to(node.span());
            Some(self.item.at(span).add(Expr::If { condition, then, otherwise }))
        });
        let first = chain.expect("an `if` has a condition and a block");
        self.item.set_span(first, node.span());
        first
    }

    fn for_loop(&mut self, node: Node<'_>) -> Expr {
        let [name, source, body] = parts(node);
        let name = name.text().into();
        if source.kind() != N::Range {
            return Expr::ForEach { name, array: self.expr(source), body: self.expr(body) };
        }
        let inclusive = parts::<1>(source)[0].next_token().kind() == T::DotDotEq;
        let [start, end] = self.operands(source);
        Expr::ForRange { name, inclusive, start, end, body: self.expr(body) }
    }
}
