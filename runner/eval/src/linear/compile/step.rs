//! Compiles one instruction.

use filo_ir::{List, Local};
use filo_ssa::{Binary, Op, Scalar, Type, Unary};

use super::Compiler;
use crate::linear::code::{Action, Operands, Rare, Register, State};
use crate::linear::simplify::{Step, acts_as_i64};

impl Compiler<'_> {
    pub(super) fn step(&mut self, step: &Step) {
        self.span = step.span;
        self.require(&step.args, if step.op.is_copy() { State::Undefined } else { State::Defined });
        self.operation(step);
        let Some(dest) = step.dest.and_then(|dest| self.frame.states[dest]) else { return };
        let copied =
            step.args.first().filter(|_| step.op.is_copy()).and_then(|&arg| self.frame.states[arg]);
        self.emit(match (copied, step.op) {
            (Some(source), _) => Action::Copy { dest, source },
            (None, Op::Undef) => Action::Const { dest, bits: State::Undefined as u64 },
            (None, _) => Action::Const { dest, bits: State::Defined as u64 },
        });
    }

    pub(super) fn require(&mut self, locals: &[Local], needed: State) {
        for &local in locals {
            if let Some(state) = self.frame.states[local] {
                self.rare(Rare::Require { state, needed, name: self.f.local_name(local) });
            }
        }
    }

    fn operation(&mut self, step: &Step) {
        let Step { op, ref args, .. } = *step;
        let dest = step.dest.map_or(self.frame.scratch, |dest| self.frame.register(dest));
        let at: List<_> = args.iter().map(|&arg| self.frame.register(arg)).collect();
        let f = self.f;
        let operand = |index: usize| f.local_note(args[index]);
        let result = || f.local_note(step.dest.expect("the operation has a result"));
        let scalars = || (0..at.len()).map(|index| (at[index], scalar(operand(index)))).collect();
        match op {
            Op::Nop | Op::Undef => {}
            Op::Const(value) => self.emit(Action::Const { dest, bits: value.bits() }),
            Op::Copy | Op::Set | Op::Get => self.copy(dest, at[0], self.words(args[0])),
            Op::Bitcast if operand(0) == Type::F64 => {
                let args = [(at[0], Scalar::F64)].into();
                self.rare(Rare::Evaluate {
                    op,
                    dest: (dest, result().scalar().unwrap_or(Scalar::U64)),
                    args,
                });
            }
            Op::Bitcast if result().layout().size == 8 => self.copy(dest, at[0], 1),
            Op::Unary(Unary::Not) if result() == Type::BOOL => {
                self.emit(Action::Not { dest, source: at[0] })
            }
            Op::Binary(op) => self.binary(op, step, (dest, scalar(result())), &at),
            Op::Unary(_) | Op::Convert | Op::Bitcast | Op::ToChar | Op::Custom(_) => {
                self.rare(Rare::Evaluate { op, dest: (dest, scalar(result())), args: scalars() });
            }
            Op::Runtime(function) => {
                self.rare(Rare::CallRuntime { function, dest, args: scalars() })
            }
            Op::Select => self.rare(Rare::Select {
                dest,
                test: at[0],
                sources: [at[1], at[2]],
                words: self.words(args[1]),
            }),
            Op::Pack => {
                for (index, &member) in (0..).zip(&at) {
                    let (to, size) = (
                        bytes(dest) + offset(result(), index),
                        operand(index as usize).layout().size,
                    );
                    self.rare(Rare::CopyBytes { to, from: bytes(member), size });
                }
            }
            Op::Extract(index) => {
                let (from, size) =
                    (bytes(at[0]) + offset(operand(0), index), result().layout().size);
                self.rare(Rare::CopyBytes { to: bytes(dest), from, size });
                result().scalar().into_iter().for_each(|ty| self.rare(Rare::Widen(dest, ty)));
            }
            Op::Slot => {
                let offset = self.frame.next_slot(result());
                self.emit(Action::AddConst(Operands {
                    dest,
                    a: self.frame.slot_base,
                    b: offset as i32,
                }));
            }
            Op::Alloc => self.rare(Rare::Alloc { dest, count: at[0], size: target_size(result()) }),
            Op::Free => self.rare(Rare::Free(at[0])),
            Op::Load => self.load(dest, at[0], result()),
            Op::Store => self.store(at[0], at[1], operand(1)),
            Op::Move => {
                self.rare(Rare::Move { to: at[0], from: at[1], size: target_size(operand(0)) })
            }
            Op::Offset | Op::Element => {
                self.emit(Action::Offset(
                    Operands { dest, a: at[0], b: at[1] },
                    target_size(result()) as u32,
                ));
            }
            Op::Field(index) => {
                let b = operand(0).pointee().map_or(0, |whole| offset(whole, index)) as i32;
                self.emit(Action::AddConst(Operands { dest, a: at[0], b }));
            }
            Op::Call(_) | Op::CallIndirect => self.call(op, args, dest),
            Op::Address(function) => self.address(dest, function),
            Op::Print => self.rare(Rare::Print(
                (0..at.len()).map(|index| Some((at[index], operand(index).scalar()?))).collect(),
            )),
            Op::Write => self.rare(Rare::Write(at[0], scalar(operand(0)))),
            Op::WriteText(text) => self.rare(Rare::WriteText(text)),
        }
    }

    fn binary(
        &mut self,
        op: Binary,
        step: &Step,
        (dest, result): (Register, Scalar),
        at: &[Register],
    ) {
        use Binary::*;
        let (ty, a) = (scalar(self.f.local_note(step.args[0])), at[0]);
        let b = match (step.constant, op) {
            (Some(b), Add) => return self.emit(Action::AddConst(Operands { dest, a, b })),
            (Some(b), Mul) => return self.emit(Action::MulConst(Operands { dest, a, b })),
            (Some(b), Div) => return self.emit(Action::DivConst(Operands { dest, a, b })),
            (Some(b), _) => {
                self.emit(Action::Const { dest: self.frame.scratch, bits: i64::from(b) as u64 });
                self.frame.scratch
            }
            (None, _) => at[1],
        };
        let (straight, swapped) = (Operands { dest, a, b }, Operands { dest, a: b, b: a });
        let has_own_action = if ty.is_float() { ty == Scalar::F64 } else { acts_as_i64(op, ty) };
        let action = match Some(op).filter(|_| has_own_action) {
            Some(Add) => Action::Add(straight),
            Some(Sub) => Action::Sub(straight),
            Some(Mul) => Action::Mul(straight),
            Some(Div) => Action::Div(straight),
            Some(Rem) => Action::Rem(straight),
            Some(And) => Action::And(straight),
            Some(Or) => Action::Or(straight),
            Some(Xor) => Action::Xor(straight),
            Some(Shl) => Action::Shl(straight),
            Some(Shr) => Action::Shr(straight),
            Some(Eq) => Action::Eq(straight),
            Some(Ne) => Action::Ne(straight),
            Some(Lt) => Action::Lt(straight),
            Some(Le) => Action::Le(straight),
            Some(Gt) => Action::Lt(swapped),
            Some(Ge) => Action::Le(swapped),
            Some(FAdd) => Action::FAdd(straight),
            Some(FSub) => Action::FSub(straight),
            Some(FMul) => Action::FMul(straight),
            Some(FDiv) => Action::FDiv(straight),
            Some(FEq) => Action::FEq(straight),
            Some(FLt) => Action::FLt(straight),
            Some(FLe) => Action::FLe(straight),
            Some(FGt) => Action::FLt(swapped),
            Some(FGe) => Action::FLe(swapped),
            Some(FRem | FNe) | None => {
                let args = [(a, ty), (b, ty)].into();
                return self.rare(Rare::Evaluate {
                    op: Op::Binary(op),
                    dest: (dest, result),
                    args,
                });
            }
        };
        self.emit(action);
    }

    pub(super) fn copy(&mut self, dest: Register, source: Register, words: u32) {
        match words {
            1 => self.emit(Action::Copy { dest, source }),
            _ => self.rare(Rare::CopyBytes {
                to: bytes(dest),
                from: bytes(source),
                size: bytes(words),
            }),
        }
    }

    fn load(&mut self, dest: Register, address: Register, ty: Type) {
        match ty {
            Type::Struct(_) | Type::Array(..) => {
                self.rare(Rare::LoadBytes { dest, address, size: ty.layout().size })
            }
            Type::Scalar(ty) if ty.bits() < 64 => self.rare(Rare::Load { dest, address, ty }),
            _ => self.emit(Action::Load { dest, address }),
        }
    }

    fn store(&mut self, address: Register, source: Register, ty: Type) {
        match ty {
            Type::Struct(_) | Type::Array(..) => {
                self.rare(Rare::StoreBytes { address, source, size: ty.layout().size })
            }
            Type::Scalar(ty) if ty.bits() < 64 => self.rare(Rare::Store { address, source, ty }),
            _ => self.emit(Action::Store { address, source }),
        }
    }
}

fn bytes(words: u32) -> u64 {
    u64::from(words) * 8
}

fn scalar(ty: Type) -> Scalar {
    ty.scalar().expect("arithmetic is on scalars")
}

fn offset(whole: Type, member: u32) -> u64 {
    whole.offset_of(member).expect("the member exists")
}

fn target_size(address: Type) -> u64 {
    address.pointee().expect("memory is reached through a pointer").layout().size
}
