//! The register code.
//!
//! A frame is a row of 64-bit registers. A scalar or address takes one, and holds its
//! [`Value::bits`](filo_ssa::Value::bits). A struct or array takes several, and is laid out as in
//! memory. Parameters come first, so a caller puts arguments just past the end of its own frame.

use filo_ir::{Name, Span, Symbol};
use filo_ssa::{Op, RuntimeFunction, Scalar};

/// A register of the running frame.
pub type Register = u32;

/// An index into [`Code::instructions`].
pub type Address = u32;

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    /// The place of each instruction.
    pub spans: Vec<Span>,
    pub rare: Vec<Rare>,
    /// Where each function starts.
    pub entries: Vec<Address>,
    /// More than any register that an instruction names.
    pub reach: u64,
    pub has_slots: bool,
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub action: Action,
    /// The steps that a jump to here pays in advance: all of those up to the next jump.
    pub cost: u32,
}

/// `dest = a OP b`
#[derive(Clone, Copy)]
pub struct Operands<B = Register> {
    pub dest: Register,
    pub a: Register,
    pub b: B,
}

/// `if a OP b { goto to[0] } else { goto to[1] }`
#[derive(Clone, Copy)]
pub struct Test<B = Register> {
    pub a: Register,
    pub b: B,
    pub to: [Address; 2],
}

/// What programs spend their time on. Integer arithmetic here is on `i64`, and float on `f64`.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Action {
    Nop,
    Const {
        dest: Register,
        bits: u64,
    },
    Copy {
        dest: Register,
        source: Register,
    },
    Add(Operands),
    Sub(Operands),
    Mul(Operands),
    Div(Operands),
    Rem(Operands),
    And(Operands),
    Or(Operands),
    Xor(Operands),
    Shl(Operands),
    Shr(Operands),
    Eq(Operands),
    Ne(Operands),
    Lt(Operands),
    Le(Operands),
    AddConst(Operands<i32>),
    MulConst(Operands<i32>),
    DivConst(Operands<i32>),
    FAdd(Operands),
    FSub(Operands),
    FMul(Operands),
    FDiv(Operands),
    FEq(Operands),
    FLt(Operands),
    FLe(Operands),
    Not {
        dest: Register,
        source: Register,
    },
    /// `dest = a + b * size`
    Offset(Operands, u32),
    /// Reads eight bytes.
    Load {
        dest: Register,
        address: Register,
    },
    /// Writes eight bytes.
    Store {
        address: Register,
        source: Register,
    },
    Jump(Address),
    If(Register, [Address; 2]),
    IfEq(Test),
    IfLt(Test),
    IfEqConst(Test<i32>),
    IfLtConst(Test<i32>),
    IfLeConst(Test<i32>),
    /// Copies the first two words of the arguments itself. The rest are in place.
    Call {
        entry: Address,
        frame: u32,
        dest: Register,
        args: [Register; 2],
    },
    CallIndirect {
        callee: Register,
        frame: u32,
        dest: Register,
    },
    /// Replaces this frame by `words` words of arguments, which are at `frame`.
    TailCall {
        callee: Register,
        frame: u32,
        words: u32,
    },
    Return(Register),
    ReturnWords {
        source: Register,
        words: u32,
    },
    /// An index into [`Code::rare`].
    Rare(u32),
}

/// Everything else. None of it changes the flow of control, except to stop.
pub enum Rare {
    /// An operation on scalars of any type.
    Evaluate {
        op: Op,
        dest: (Register, Scalar),
        args: Box<[(Register, Scalar)]>,
    },
    CallRuntime {
        function: &'static RuntimeFunction,
        dest: Register,
        args: Box<[(Register, Scalar)]>,
    },
    Select {
        dest: Register,
        test: Register,
        sources: [Register; 2],
        words: u32,
    },
    /// Copies bytes within the frame.
    CopyBytes {
        to: u64,
        from: u64,
        size: u64,
    },
    /// Makes the low bytes of a register into a whole value.
    Widen(Register, Scalar),
    /// Traps unless the [`State`] in `state` is at least `needed`.
    Require {
        state: Register,
        needed: State,
        name: Name,
    },
    /// Takes room for all of a function's slots, and puts its address in `base`.
    Reserve {
        base: Register,
        size: u64,
    },
    Release {
        base: Register,
    },
    Alloc {
        dest: Register,
        count: Register,
        size: u64,
    },
    Free(Register),
    Load {
        dest: Register,
        address: Register,
        ty: Scalar,
    },
    Store {
        address: Register,
        source: Register,
        ty: Scalar,
    },
    LoadBytes {
        dest: Register,
        address: Register,
        size: u64,
    },
    StoreBytes {
        address: Register,
        source: Register,
        size: u64,
    },
    Move {
        to: Register,
        from: Register,
        size: u64,
    },
    /// `None` stands for a pointer.
    Print(Box<[Option<(Register, Scalar)>]>),
    Write(Register, Scalar),
    WriteText(Symbol),
    Trap(String),
}

/// How much of a value a local has, for the few of which that is in doubt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Unassigned,
    Undefined,
    Defined,
}

/// What the address of the first function looks like, so that no small number is one.
pub const FIRST_FUNCTION: u64 = 1 << 63;

impl Action {
    /// The addresses in its own function that it may go to.
    pub fn targets(&mut self) -> &mut [Address] {
        match self {
            Self::Jump(to) => std::slice::from_mut(to),
            Self::If(_, to) | Self::IfEq(Test { to, .. }) | Self::IfLt(Test { to, .. }) => to,
            Self::IfEqConst(test) | Self::IfLtConst(test) | Self::IfLeConst(test) => &mut test.to,
            _ => &mut [],
        }
    }
}
