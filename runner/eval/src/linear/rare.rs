//! Runs the instructions that are not worth a place in the machine's loop.

use std::io::{self, Write};

use filo_ir::{List, Span};
use filo_runtime::format::{BrilFloat, Shortest};
use filo_ssa::{Fault, PRINTED_POINTER, Scalar, Value};

use super::code::{Address, Rare, Register, State};
use super::memory::Memory;
use crate::Stop;

/// A trap whose place the machine will fill in.
#[cold]
pub fn trap(message: impl Into<String>) -> Stop {
    Stop::trap(message, Span::NONE)
}

/// The bytes of the stack, from the start of the running frame.
pub struct Registers<'a>(pub &'a mut [u8]);

impl Registers<'_> {
    fn bytes(&mut self, first: Register, size: u64) -> &mut [u8] {
        &mut self.0[first as usize * 8..][..size as usize]
    }

    fn get(&self, register: Register) -> u64 {
        u64::from_le_bytes(self.0.as_chunks().0[register as usize])
    }

    fn set(&mut self, register: Register, bits: u64) {
        self.0.as_chunks_mut().0[register as usize] = bits.to_le_bytes();
    }

    fn value(&self, (register, ty): (Register, Scalar)) -> Value {
        Value::new(ty, self.get(register))
    }

    fn copy(&mut self, to: u64, from: u64, size: u64) {
        self.0.copy_within(from as usize..(from + size) as usize, to as usize);
    }
}

#[inline(never)]
pub fn execute(
    rare: &Rare,
    here: Address,
    mut r: Registers,
    memory: &mut Memory,
    out: &mut impl Write,
) -> Result<(), Stop> {
    let size_of = |ty: Scalar| ty.bits().div_ceil(8) as usize;
    match *rare {
        Rare::Evaluate { op, dest, ref args } => {
            let operands: List<_> = args.iter().map(|&arg| r.value(arg)).collect();
            let result = op.evaluate(&operands, dest.1).expect("its operands decide it");
            r.set(dest.0, result.map_err(Fault::message).map_err(trap)?.bits());
        }
        Rare::CallRuntime { function, dest, ref args } => {
            let arguments: List<_> = args.iter().map(|&arg| r.value(arg)).collect();
            let mut printed = String::new();
            let result = (function.call)(&arguments, &mut printed);
            out.write_all(printed.as_bytes())?;
            r.set(dest, result.map_err(trap)?);
        }
        Rare::Select { dest, test, sources, words } => {
            let [to, from, size] =
                [dest, sources[usize::from(r.get(test) == 0)], words].map(|n| u64::from(n) * 8);
            r.copy(to, from, size);
        }
        Rare::CopyBytes { to, from, size } => r.copy(to, from, size),
        Rare::Widen(register, ty) => r.set(register, r.value((register, ty)).bits()),
        Rare::Require { state, needed, .. } if r.get(state) >= needed as u64 => {}
        Rare::Require { state, name, .. } => {
            let problem = if r.get(state) == State::Undefined as u64 {
                "is `undef`"
            } else {
                "has not been assigned"
            };
            return Err(trap(format!("`{name}` is used, but {problem}")));
        }
        Rare::Reserve { base, size } => r.set(base, memory.reserve(size).map_err(trap)?),
        Rare::Release { base } => memory.release(r.get(base)),
        Rare::Alloc { dest, count, size } => {
            r.set(dest, memory.alloc(r.get(count) as i64, size, here).map_err(trap)?)
        }
        Rare::Free(address) => memory.free(r.get(address)).map_err(trap)?,
        Rare::Load { dest, address, ty } => {
            r.set(
                dest,
                Value::new(ty, memory.load(r.get(address), size_of(ty)).map_err(trap)?).bits(),
            );
        }
        Rare::Store { address, source, ty } => {
            memory.store(r.get(address), size_of(ty), r.get(source)).map_err(trap)?
        }
        Rare::LoadBytes { dest, address, size } => {
            memory.load_bytes(r.get(address), r.bytes(dest, size)).map_err(trap)?
        }
        Rare::StoreBytes { address, source, size } => {
            memory.store_bytes(r.get(address), r.bytes(source, size)).map_err(trap)?
        }
        Rare::Move { to, from, size } => {
            memory.copy(r.get(to), r.get(from), size as usize).map_err(trap)?
        }
        Rare::Print(ref values) => {
            print(values.iter().map(|value| value.map(|value| r.value(value))), out)?
        }
        Rare::Write(register, ty) => write(r.value((register, ty)), out)?,
        Rare::WriteText(text) => out.write_all(text.as_bytes())?,
        Rare::Trap(ref message) => return Err(trap(message)),
    }
    Ok(())
}

fn print(values: impl Iterator<Item = Option<Value>>, out: &mut impl Write) -> io::Result<()> {
    for (index, value) in values.enumerate() {
        if index > 0 {
            out.write_all(b" ")?;
        }
        match value {
            Some(value) if value.ty().is_float() => write!(out, "{}", BrilFloat(value.as_float()))?,
            Some(value) => write(value, out)?,
            None => out.write_all(PRINTED_POINTER.as_bytes())?,
        }
    }
    out.write_all(b"\n")
}

fn write(value: Value, out: &mut impl Write) -> io::Result<()> {
    match value.ty() {
        Scalar::Bool => write!(out, "{}", value.is_true()),
        Scalar::Char => write!(out, "{}", value.as_char()),
        Scalar::F32 => write!(out, "{}", Shortest(value.as_float() as f32)),
        Scalar::F64 => write!(out, "{}", Shortest(value.as_float())),
        ty if ty.is_signed() => write!(out, "{}", value.bits() as i64),
        _ => write!(out, "{}", value.bits()),
    }
}
