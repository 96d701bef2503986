//! A function's arithmetic, as an e-graph and as a table of where each value is computed.

use std::ops::{Index, IndexMut};

use filo_eqsat::Class;
use filo_ir::{Id, Item, List, Local, LocalMap};
use filo_ssa::ssa::{Block, Inst};
use filo_ssa::{BlockIndex, Dominators, Flow, Loops, Op, Scalar, Ssa, Type};

use super::Graph;
use super::operator::{ADDRESS, Operator, facing_left, suits_rules};
use crate::analysis::Definitions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueId(u32);

/// A block, and a position in it: 0 for its parameters, and from 1 for its instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub block: BlockIndex,
    pub position: u32,
}

pub struct Value {
    pub class: Class,
    pub operator: Operator,
    pub operands: List<ValueId>,
    pub place: Place,
    /// A new value has none until it is written, unless it takes that of the value it replaces.
    pub local: Option<Local>,
    /// Its instruction, or that of the value for whose sake it is new.
    pub origin: Option<Id<Inst>>,
}

#[derive(Default)]
pub struct Values {
    /// Each comes after its operands.
    table: Vec<Value>,
    pub by_local: LocalMap<Option<ValueId>>,
    /// The destination of each `copy`, which is no value of its own.
    pub copies: Vec<Local>,
    /// Each operation that is used, with the type that it is used on.
    pub operations: Vec<(Op, Scalar)>,
}

impl ValueId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Index<ValueId> for Values {
    type Output = Value;

    fn index(&self, id: ValueId) -> &Value {
        &self.table[id.index()]
    }
}

impl IndexMut<ValueId> for Values {
    fn index_mut(&mut self, id: ValueId) -> &mut Value {
        &mut self.table[id.index()]
    }
}

impl Values {
    pub fn of(f: &Item<Ssa>) -> (Graph, Self) {
        let (flow, dominators, loops) =
            (f.analysis::<Flow>(), f.analysis::<Dominators>(), f.analysis::<Loops>());
        let (mut graph, mut values) = (Graph::default(), Self::default());
        let definitions = f.analysis::<Definitions>();
        let (mut places, mut ranks) = (LocalMap::<Place>::default(), flow.table(1));
        for &block in &dominators.preorder {
            let parent = dominators.parent[block];
            ranks[block] =
                ranks[parent] + u32::from(loops.innermost(block) != loops.innermost(parent));
            let mut place = Place { block, position: 0 };
            f.each(flow.ids[block], Block::PARAMS).for_each(|param| places[param] = place);
            for inst in f.each(flow.ids[block], Block::INSTS) {
                place.position += 1;
                let Inst { dest: Some(dest), op, mut args } = f.get(inst) else { continue };
                places[dest] = place;
                // To use a value that may be `undef` anywhere new could be an error.
                if !args.iter().all(|&arg| definitions.is_sure(arg)) {
                    continue;
                }
                let Some(operator) = operator(f, dest, op, &mut args) else { continue };
                let operands = args.iter().map(|&arg| {
                    values.by_local[arg].unwrap_or_else(|| {
                        let ty = f.local_note(arg).scalar().unwrap_or(ADDRESS);
                        let (number, place) = (values.table.len() as u32, places[arg]);
                        let unknown = Operator::Unknown { number, ty, rank: ranks[place.block] };
                        values.define(&mut graph, arg, unknown, List::new(), place, None)
                    })
                });
                let operands: List<_> = operands.collect();
                if op == Op::Copy {
                    values.by_local[dest] = Some(operands[0]);
                    values.copies.push(dest);
                } else {
                    values.define(&mut graph, dest, operator, operands, place, Some(inst));
                }
            }
        }
        (graph, values)
    }

    fn define(
        &mut self,
        graph: &mut Graph,
        local: Local,
        operator: Operator,
        operands: List<ValueId>,
        place: Place,
        origin: Option<Id<Inst>>,
    ) -> ValueId {
        if let Operator::Typed { op, on, .. } = operator
            && !operands.is_empty()
            && !self.operations.contains(&(op, on))
        {
            self.operations.push((op, on));
        }
        let class = graph.add(operator, operands.iter().map(|&operand| self[operand].class));
        let id = self.push(Value { class, operator, operands, place, local: Some(local), origin });
        *self.by_local[local].insert(id)
    }

    pub fn push(&mut self, value: Value) -> ValueId {
        self.table.push(value);
        ValueId(self.table.len() as u32 - 1)
    }

    pub fn pop(&mut self) -> Option<Value> {
        self.table.pop()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ValueId> + ExactSizeIterator + use<> {
        (0..self.table.len() as u32).map(ValueId)
    }

    /// The types that are operated on.
    pub fn types(&self) -> List<Scalar> {
        let is_used = |ty: &Scalar| self.operations.iter().any(|(_, on)| on == ty);
        Scalar::ALL.into_iter().filter(is_used).collect()
    }

    pub fn name(&self, f: &Item<Ssa>, operator: Operator) -> String {
        let Operator::Unknown { number, .. } = operator else { return operator.to_string() };
        self[ValueId(number)].local.map(|local| f.local_name(local).to_string()).unwrap_or_default()
    }
}

/// The operator for an instruction, if it belongs in the e-graph, with `args` put in its order.
fn operator(f: &Item<Ssa>, dest: Local, op: Op, args: &mut [Local]) -> Option<Operator> {
    if op == Op::Offset {
        return Some(Operator::OFFSET);
    }
    let gives = f.local_note(dest).scalar()?;
    let on = args.last().map_or(Some(gives), |&last| f.local_note(last).scalar())?;
    let is_arithmetic = match op {
        Op::Const(_) | Op::Unary(_) | Op::Binary(_) => true,
        Op::Copy | Op::Select | Op::Convert | Op::Bitcast => true,
        Op::Custom(operation) => {
            suits_rules(operation) && args.iter().all(|&arg| f.local_note(arg) == Type::Scalar(on))
        }
        _ => false,
    };
    is_arithmetic.then(|| Operator::Typed { op: facing_left(op, args), on, gives })
}
