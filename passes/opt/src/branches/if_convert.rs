//! If-conversion.
//!
//! ```text
//!   branch test, .side, .join(x)        y = add x, one
//! .side:                          =>    z = select test, y, x
//!   y = add x, one                      jump .join(z)
//!   jump .join(y)
//! ```
//!
//! Both arms must be pure, and able to run where they would not have. A choice between booleans
//! becomes logic where it can.

use filo_ir::{Id, Item, List, Local};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Branch, Edge, Inst, Jump};
use filo_ssa::{Binary, Flow, Link, Op, Ssa, Type, Unary};

use crate::analysis::Definitions;
use crate::blocks::decide;
use crate::code::Code;
use crate::edit::{append, remove_unreachable};

/// Replaces short branches with straight code.
#[pass(stage = Ssa, scope = function, builds(Jump))]
pub struct IfConvert {
    /// The most instructions that may stand for a branch: both arms, and the choices.
    #[default(4)]
    size: usize,
    /// Whether it may use `select`, which in Bril is itself a branch.
    #[default(true)]
    select: bool,
}

/// How one of two values is chosen.
enum Choice {
    Same(Local),
    Test,
    NotTest,
    Logic(Binary, Local),
    Select(Local, Local),
}

impl FunctionPass for IfConvert {
    fn run(&self, f: &mut Cx<Self>) {
        let (flow, definitions) = (f.analysis::<Flow>(), f.analysis::<Definitions>());
        for &block in &flow.order {
            let exit = f.field(flow.ids[block], Block::EXIT);
            let (Some(Branch { test, .. }), &[then, otherwise]) =
                (f.get_as(exit), &flow.successors[block][..])
            else {
                continue;
            };
            let [(first, yes), (second, no)] =
                [then, otherwise].map(|link| arm(f, &flow, &definitions, link));
            if yes.to != no.to {
                continue;
            }
            let pairs = f.each(yes.edge, Edge::ARGS).zip(f.each(no.edge, Edge::ARGS));
            let Some(choices) =
                pairs.map(|(a, b)| self.choice(&definitions, a, b)).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let cost = choices
                .iter()
                .filter(|choice| !matches!(choice, Choice::Same(_) | Choice::Test))
                .count();
            let is_constant = |inst: &&Id<Inst>| matches!(f.field(**inst, Inst::OP), Op::Const(_));
            if cost + first.iter().chain(&second).filter(|inst| !is_constant(inst)).count()
                > self.size
            {
                continue;
            }
            f.remark(exit, |_| "this branch became straight code".into());
            append(f, flow.ids[block], first.into_iter().chain(second));
            let span = f.span(exit);
            let mut code = Code::new(f.at(span), "chosen");
            let args = choices.into_iter().map(|choice| match choice {
                Choice::Same(value) => value,
                Choice::Test => test,
                Choice::NotTest => code.value(Type::BOOL, Op::Unary(Unary::Not), &[test]),
                Choice::Logic(op, other) => code.binary(op, test, other),
                Choice::Select(a, b) => code.value(code.f.local_note(a), Op::Select, &[test, a, b]),
            });
            let args = args.collect();
            code.append_to(flow.ids[block]);
            let to = f.add(Edge { label: f.field(yes.edge, Edge::LABEL), args });
            decide(f, flow.ids[block], to);
        }
        remove_unreachable(f);
    }
}

impl IfConvert {
    fn choice(&self, definitions: &Definitions, a: Local, b: Local) -> Option<Choice> {
        let truth = |local| {
            definitions
                .constant(local)
                .filter(|it| Type::BOOL == it.ty().into())
                .map(|it| it.is_true())
        };
        Some(match (truth(a), truth(b)) {
            _ if a == b => Choice::Same(a),
            _ if !definitions.is_sure(a) || !definitions.is_sure(b) => return None,
            (Some(true), Some(false)) => Choice::Test,
            (Some(false), Some(true)) => Choice::NotTest,
            (Some(true), _) => Choice::Logic(Binary::Or, b),
            (_, Some(false)) => Choice::Logic(Binary::And, a),
            _ => self.select.then_some(Choice::Select(a, b))?,
        })
    }
}

/// The instructions of one arm of a branch, and the link by which it leaves them.
fn arm(
    f: &Item<Ssa>,
    flow: &Flow,
    definitions: &Definitions,
    link: Link,
) -> (List<Id<Inst>>, Link) {
    let Block { params, insts, .. } = f.get(flow.ids[link.to]);
    match flow.successors[link.to][..] {
        [onward]
            if flow.predecessors[link.to].len() == 1
                && params.is_empty()
                && insts.iter().all(|&inst| definitions.can_speculate(&f.get(inst))) =>
        {
            (insts, onward)
        }
        _ => (List::new(), link),
    }
}
