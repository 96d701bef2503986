//! Runs register code.
//!
//! The loop checks neither addresses nor registers. The compiler ends every function with a jump,
//! return or trap and keeps every register below [`Code::reach`], and no frame starts nearer than
//! that to the end of the stack.

#![allow(unsafe_code, reason = "bounds checks would take most of the time")]

use std::hint::cold_path;
use std::io::{BufWriter, Write};

use filo_runtime::{OUT_OF_MEMORY, STACK_OVERFLOW, STACK_SIZE};
use filo_ssa::{Binary, Scalar, Unary, Value};

use super::code::{Action, Address, Code, FIRST_FUNCTION, Instruction, Operands, Test};
use super::memory::Memory;
use super::rare::{self, Registers, trap};
use super::zeroed::Zeroed;
use crate::{Meter, Outcome, Run, Stop};

const _: () =
    assert!(cfg!(target_endian = "little"), "registers are read both as words and as bytes");

/// Calls the function with index `main`.
pub fn run(code: &Code, main: usize, arguments: &[u64], run: Run<'_>) -> Outcome {
    let memory = match Memory::new(code.has_slots) {
        Ok(memory) => memory,
        Err(message) => return Outcome { result: Err(trap(message)), steps: 0 },
    };
    let (output, meter) = (BufWriter::with_capacity(1 << 16, run.output), Meter::start(run.limits));
    let mut machine = Machine { code, memory, output, meter, granted: 0 };
    let result =
        machine.start(code.entries[main], arguments).and_then(|()| match machine.memory.leak() {
            Some(origin) => Err(Stop::trap(
                "memory is never freed after its allocation",
                code.spans[origin as usize],
            )),
            None => Ok(()),
        });
    let flushed = machine.output.flush();
    Outcome { result: result.and(flushed.map_err(Stop::from)), steps: machine.granted }
}

struct Machine<'a, 'out> {
    code: &'a Code,
    memory: Memory,
    output: BufWriter<&'out mut dyn Write>,
    meter: Meter,
    /// The steps taken, plus the fuel that the loop still holds.
    granted: u64,
}

/// A call that is waiting for its result.
struct Caller {
    resume: *const Instruction,
    frame: *mut u64,
    dest: *mut u64,
}

impl Machine<'_, '_> {
    fn start(&mut self, entry: Address, arguments: &[u64]) -> Result<(), Stop> {
        if self.code.reach >= STACK_SIZE as u64 / 8 {
            return Err(trap(STACK_OVERFLOW));
        }
        let mut stack = Zeroed::new(STACK_SIZE).ok_or_else(|| trap(OUT_OF_MEMORY))?;
        stack
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(arguments)
            .for_each(|(word, bits)| *word = bits.to_le_bytes());
        // SAFETY: the stack is aligned, and holds more than `reach` words.
        unsafe { self.interpret(entry, &mut stack) }
    }

    /// Takes the fuel that the loop has overdrawn, and gives it more.
    #[cold]
    fn refuel(&mut self, fuel: i64) -> Result<i64, Stop> {
        let steps = self.granted.wrapping_add_signed(-fuel);
        let allowance = self.meter.allowance(steps)?;
        // Someone may be watching a long run.
        self.output.flush()?;
        self.granted = steps + allowance;
        Ok(allowance as i64)
    }

    /// # Safety
    ///
    /// `stack` is aligned for `u64`, and holds more than [`Code::reach`] of them.
    #[allow(unsafe_op_in_unsafe_fn, reason = "the module's invariant covers every line")]
    unsafe fn interpret(&mut self, entry: Address, stack: &mut [u8]) -> Result<(), Stop> {
        use Binary::*;
        use Scalar::{F64, I64};

        let (code, reach) = (self.code.instructions.as_ptr(), self.code.reach as usize);
        let mut frame = stack.as_mut_ptr().cast::<u64>();
        let last_frame = frame.add(stack.len() / 8 - reach);
        let mut callers = Vec::<Caller>::new();
        let mut at = code.add(entry as usize);
        let mut fuel = -i64::from((*at).cost);

        let mut result = 'run: loop {
            macro_rules! r {
                ($register:expr) => {
                    *frame.add($register as usize)
                };
            }
            macro_rules! check {
                ($result:expr, $stop:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(error) => {
                            cold_path();
                            break 'run Err($stop(error));
                        }
                    }
                };
            }
            macro_rules! apply {
                ($op:ident, $ty:ident, $a:expr, $b:expr) => {
                    check!(
                        $op.apply(Value::new($ty, $a), Value::new($ty, $b as u64)),
                        |fault: filo_ssa::Fault| trap(fault.message())
                    )
                };
            }
            macro_rules! go {
                ($address:expr) => {{
                    at = code.add($address as usize);
                    fuel -= i64::from((*at).cost);
                    if fuel < 0 {
                        fuel = check!(self.refuel(fuel), std::convert::identity);
                    }
                    continue;
                }};
            }
            macro_rules! branch {
                ($test:expr, $to:expr) => {
                    if $test {
                        // Keeps this a branch, which the processor predicts, and not a select.
                        std::hint::black_box(());
                        go!($to[0])
                    } else {
                        go!($to[1])
                    }
                };
            }
            macro_rules! call {
                ($entry:expr, $size:expr, $dest:expr) => {{
                    callers.push(Caller {
                        resume: at.add(1),
                        frame,
                        dest: frame.add($dest as usize),
                    });
                    frame = frame.add($size as usize);
                    if frame > last_frame {
                        break Err(trap(STACK_OVERFLOW));
                    }
                    go!($entry)
                }};
            }
            macro_rules! entry_of {
                ($callee:expr) => {{
                    let entry =
                        self.code.entries.get(r!($callee).wrapping_sub(FIRST_FUNCTION) as usize);
                    *check!(entry.ok_or("call of something that is not a function"), trap)
                }};
            }

            match (*at).action {
                Action::Nop => {}
                Action::Const { dest, bits } => r!(dest) = bits,
                Action::Copy { dest, source } => r!(dest) = r!(source),
                Action::Add(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Add, I64, r!(a), r!(b)).bits()
                }
                Action::Sub(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Sub, I64, r!(a), r!(b)).bits()
                }
                Action::Mul(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Mul, I64, r!(a), r!(b)).bits()
                }
                Action::Div(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Div, I64, r!(a), r!(b)).bits()
                }
                Action::Rem(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Rem, I64, r!(a), r!(b)).bits()
                }
                Action::And(Operands { dest, a, b }) => {
                    r!(dest) = apply!(And, I64, r!(a), r!(b)).bits()
                }
                Action::Or(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Or, I64, r!(a), r!(b)).bits()
                }
                Action::Xor(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Xor, I64, r!(a), r!(b)).bits()
                }
                Action::Shl(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Shl, I64, r!(a), r!(b)).bits()
                }
                Action::Shr(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Shr, I64, r!(a), r!(b)).bits()
                }
                Action::Eq(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Eq, I64, r!(a), r!(b)).bits()
                }
                Action::Ne(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Ne, I64, r!(a), r!(b)).bits()
                }
                Action::Lt(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Lt, I64, r!(a), r!(b)).bits()
                }
                Action::Le(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Le, I64, r!(a), r!(b)).bits()
                }
                Action::AddConst(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Add, I64, r!(a), b).bits()
                }
                Action::MulConst(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Mul, I64, r!(a), b).bits()
                }
                Action::DivConst(Operands { dest, a, b }) => {
                    r!(dest) = apply!(Div, I64, r!(a), b).bits()
                }
                Action::FAdd(Operands { dest, a, b }) => {
                    r!(dest) = apply!(FAdd, F64, r!(a), r!(b)).bits()
                }
                Action::FSub(Operands { dest, a, b }) => {
                    r!(dest) = apply!(FSub, F64, r!(a), r!(b)).bits()
                }
                Action::FMul(Operands { dest, a, b }) => {
                    r!(dest) = apply!(FMul, F64, r!(a), r!(b)).bits()
                }
                Action::FDiv(Operands { dest, a, b }) => {
                    r!(dest) = apply!(FDiv, F64, r!(a), r!(b)).bits()
                }
                Action::FEq(Operands { dest, a, b }) => {
                    r!(dest) = apply!(FEq, F64, r!(a), r!(b)).bits()
                }
                Action::FLt(Operands { dest, a, b }) => {
                    r!(dest) = apply!(FLt, F64, r!(a), r!(b)).bits()
                }
                Action::FLe(Operands { dest, a, b }) => {
                    r!(dest) = apply!(FLe, F64, r!(a), r!(b)).bits()
                }
                Action::Not { dest, source } => {
                    r!(dest) = Unary::Not.apply(Value::new(Scalar::Bool, r!(source))).bits()
                }
                Action::Offset(Operands { dest, a, b }, size) => {
                    r!(dest) = r!(a).wrapping_add(r!(b).wrapping_mul(size.into()))
                }
                Action::Load { dest, address } => {
                    r!(dest) = check!(self.memory.load(r!(address), 8), trap)
                }
                Action::Store { address, source } => {
                    check!(self.memory.store(r!(address), 8, r!(source)), trap)
                }
                Action::Jump(to) => go!(to),
                Action::If(test, ref to) => branch!(r!(test) != 0, to),
                Action::IfEq(Test { a, b, ref to }) => {
                    branch!(apply!(Eq, I64, r!(a), r!(b)).is_true(), to)
                }
                Action::IfLt(Test { a, b, ref to }) => {
                    branch!(apply!(Lt, I64, r!(a), r!(b)).is_true(), to)
                }
                Action::IfEqConst(Test { a, b, ref to }) => {
                    branch!(apply!(Eq, I64, r!(a), b).is_true(), to)
                }
                Action::IfLtConst(Test { a, b, ref to }) => {
                    branch!(apply!(Lt, I64, r!(a), b).is_true(), to)
                }
                Action::IfLeConst(Test { a, b, ref to }) => {
                    branch!(apply!(Le, I64, r!(a), b).is_true(), to)
                }
                Action::Call { entry, frame: size, dest, args } => {
                    r!(size) = r!(args[0]);
                    r!(size + 1) = r!(args[1]);
                    call!(entry, size, dest)
                }
                Action::CallIndirect { callee, frame: size, dest } => {
                    let entry = entry_of!(callee);
                    call!(entry, size, dest)
                }
                Action::TailCall { callee, frame: size, words } => {
                    let entry = entry_of!(callee);
                    frame.copy_from(frame.add(size as usize), words as usize);
                    go!(entry)
                }
                Action::Return(source) => {
                    let Some(caller) = callers.pop() else { break Ok(()) };
                    *caller.dest = r!(source);
                    (at, frame) = (caller.resume, caller.frame);
                    continue;
                }
                Action::ReturnWords { source, words } => {
                    let Some(caller) = callers.pop() else { break Ok(()) };
                    caller.dest.copy_from(frame.add(source as usize), words as usize);
                    (at, frame) = (caller.resume, caller.frame);
                    continue;
                }
                Action::Rare(index) => {
                    let registers =
                        Registers(std::slice::from_raw_parts_mut(frame.cast(), reach * 8));
                    let (rare, here) =
                        (&self.code.rare[index as usize], at.offset_from_unsigned(code) as Address);
                    check!(
                        rare::execute(rare, here, registers, &mut self.memory, &mut self.output),
                        std::convert::identity
                    );
                }
            }
            at = at.add(1);
        };

        self.granted = self.granted.wrapping_add_signed(-fuel);
        // Native code cannot say where the stack overflowed, and the lanes should agree.
        if let Err(Stop::Trap(trap)) = &mut result
            && ![STACK_OVERFLOW, OUT_OF_MEMORY].contains(&trap.message.as_str())
        {
            trap.span = self.code.spans[at.offset_from_unsigned(code)];
        }
        result
    }
}
