//! The operations of an instruction.

use std::fmt;

use filo_ir::{Atom, Parsed, Parser, Printer, Symbol};

use crate::custom::unknown;
use crate::{
    Binary, Fault, Operation, RuntimeFunction, Scalar, Unary, Value, bitcast, convert, to_char,
};

/// What an instruction does. Its types are those of its locals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Op {
    /// `x = const 1`, where `x` may have an opaque type that lowers to the constant's.
    Const(Value),
    /// `x = undef`: no value. It may be copied or passed to a block, and not otherwise used.
    Undef,
    /// `x = copy a`
    Copy,
    /// `nop`
    Nop,
    /// `shadow = set a`: a copy that Bril spells `set`. Only in Cfg.
    Set,
    /// `x = get shadow`: a copy that Bril spells `get`. Only in Cfg.
    Get,
    /// `x = neg a`
    Unary(Unary),
    /// `x = add a, b`
    Binary(Binary),
    /// `x = select test, a, b`
    Select,
    /// `x = convert a`, by [`convert`].
    Convert,
    /// `x = bitcast a`: the same bits, between numbers and addresses of one size, by [`bitcast`].
    Bitcast,
    /// `c = to-char n`, which traps unless `n` is a Unicode scalar value.
    ToChar,
    /// `s = pack a, b`: a struct or array of these members.
    Pack,
    /// `x = extract 0 s`: a member of a struct or array.
    Extract(u32),
    /// `p = slot`: uninitialised room for one value, which lasts until the function returns. One
    /// call has one slot for the instruction, however often it runs.
    Slot,
    /// `p = alloc n`: uninitialised heap room for `n` values, where `n` is a positive `i64`.
    Alloc,
    /// `free p`
    Free,
    /// `x = load p`
    Load,
    /// `store p, x`
    Store,
    /// `move to, from`: copies one value between places that may overlap, initialised or not.
    Move,
    /// `q = offset p, n`: the address `n` values on, which may be out of bounds.
    Offset,
    /// `q = field 0 p`: the address of a field of the struct at `p`.
    Field(u32),
    /// `q = element p, n`: the address of an element of the array at `p`, unchecked.
    Element,
    /// `x = call @f a, b`, with a result exactly if `@f` has one.
    Call(Symbol),
    /// `f = address @f`
    Address(Symbol),
    /// `x = call-indirect f, a, b`
    CallIndirect,
    /// `print a, b`: a line of values, as Bril formats them.
    Print,
    /// `write a`: one scalar, as the Filo language formats it.
    Write,
    /// `write-text "hello"`
    WriteText(Symbol),
    /// `x = call-runtime @f a, b`: a call to a function written in Rust.
    Runtime(&'static RuntimeFunction),
    /// `x = gcd a, b`: an operation that another crate defines.
    Custom(&'static Operation),
}

/// What an optimiser may do with an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result depends on the operands alone: it may be shared, moved or dropped.
    Pure,
    /// As `Pure`, but it may trap, so it may only be replaced by an equal one that ran earlier.
    MayTrap,
    /// It reads or reserves memory: it may be dropped if unused, but not shared or moved.
    Observes,
    /// It must run, in order.
    Acts,
}

const BARE: [(&str, Op); 21] = [
    ("undef", Op::Undef),
    ("copy", Op::Copy),
    ("nop", Op::Nop),
    ("set", Op::Set),
    ("get", Op::Get),
    ("select", Op::Select),
    ("convert", Op::Convert),
    ("bitcast", Op::Bitcast),
    ("to-char", Op::ToChar),
    ("pack", Op::Pack),
    ("slot", Op::Slot),
    ("alloc", Op::Alloc),
    ("free", Op::Free),
    ("load", Op::Load),
    ("store", Op::Store),
    ("move", Op::Move),
    ("offset", Op::Offset),
    ("element", Op::Element),
    ("call-indirect", Op::CallIndirect),
    ("print", Op::Print),
    ("write", Op::Write),
];

/// The words that start an operation which is more than one word.
const PREFIXES: [&str; 7] =
    ["const", "extract", "field", "write-text", "call", "address", "call-runtime"];

/// The words that start an exit, which can stand where an operation could.
const EXITS: [&str; 6] = ["jump", "branch", "return", "tail", "trap", "fall"];

impl Op {
    /// The built-in or registered operation that is spelt with just this word.
    pub fn from_name(name: &str) -> Option<Op> {
        Self::built_in(name).or_else(|| Operation::named(name).map(Op::Custom))
    }

    /// Whether the text form gives this word a meaning of its own.
    pub(crate) fn is_reserved(name: &str) -> bool {
        Self::built_in(name).is_some() || PREFIXES.contains(&name) || EXITS.contains(&name)
    }

    fn built_in(name: &str) -> Option<Op> {
        let bare = || BARE.iter().find(|(known, _)| *known == name).map(|(_, op)| *op);
        Binary::from_name(name)
            .map(Op::Binary)
            .or_else(|| Unary::from_name(name).map(Op::Unary))
            .or_else(bare)
    }

    /// Every name that [`from_name`](Op::from_name) knows.
    pub fn names() -> impl Iterator<Item = &'static str> {
        let arithmetic =
            Binary::ALL.iter().map(|op| op.name()).chain(Unary::ALL.iter().map(|op| op.name()));
        arithmetic.chain(BARE.iter().map(|(name, _)| *name)).chain(Operation::names())
    }

    /// Whether the result is just the operand.
    pub fn is_copy(self) -> bool {
        matches!(self, Op::Copy | Op::Set | Op::Get)
    }

    /// What an optimiser may do with it.
    pub fn effect(self) -> Effect {
        use Op::*;
        match self {
            Binary(self::Binary::Div | self::Binary::Rem) | ToChar => Effect::MayTrap,
            Const(_) | Undef | Copy | Nop | Set | Get | Unary(_) | Binary(_) | Select | Convert
            | Bitcast | Pack | Extract(_) | Offset | Field(_) | Element | Address(_) => {
                Effect::Pure
            }
            Slot | Alloc | Load => Effect::Observes,
            Free | Store | Move | Call(_) | CallIndirect | Print | Write | WriteText(_) => {
                Effect::Acts
            }
            Runtime(function) => function.effect,
            Custom(operation) => operation.effect,
        }
    }

    /// The scalar of type `result` that it computes from these operands, if they alone decide it.
    #[inline]
    pub fn evaluate(self, operands: &[Value], result: Scalar) -> Option<Result<Value, Fault>> {
        Some(match (self, operands) {
            (Op::Const(value), []) | (Op::Copy | Op::Set | Op::Get, &[value]) => Ok(value),
            (Op::Unary(op), &[a]) => Ok(op.apply(a)),
            (Op::Binary(op), &[a, b]) => op.apply(a, b),
            (Op::Select, &[test, a, b]) => Ok(if test.is_true() { a } else { b }),
            (Op::Convert, &[a]) => Ok(convert(a, result)),
            (Op::Bitcast, &[a]) => Ok(bitcast(a, result)),
            (Op::ToChar, &[a]) => to_char(a),
            (Op::Custom(operation), _) => operation.apply(operands, result)?,
            _ => return None,
        })
    }

    /// As [`evaluate`](Op::evaluate), for an optimiser: it declines where the operation traps or has
    /// another effect, and where the result is not finite, as Bril cannot spell that and a `NaN`'s
    /// bits vary by machine.
    pub fn fold(self, operands: &[Value], result: Scalar) -> Option<Value> {
        let value = match (self, self.effect()) {
            (_, Effect::Observes | Effect::Acts) => return None,
            (Op::Runtime(function), _) => function.fold(operands)?,
            _ => self.evaluate(operands, result)?.ok()?,
        };
        (matches!(self, Op::Const(_)) || !result.is_float() || value.as_float().is_finite())
            .then_some(value)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text())
    }
}

impl Atom for Op {
    fn print(&self, out: &mut Printer) {
        match *self {
            Op::Const(value) => out.display(format_args!("const {value}")),
            Op::Unary(op) => out.text(op.name()),
            Op::Binary(op) => out.text(op.name()),
            Op::Extract(index) => out.display(format_args!("extract {index}")),
            Op::Field(index) => out.display(format_args!("field {index}")),
            Op::Call(function) | Op::Address(function) => {
                out.text(if matches!(self, Op::Call(_)) { "call @" } else { "address @" });
                out.name(&function);
            }
            Op::WriteText(text) => {
                out.text("write-text ");
                out.quoted(&text, '"');
            }
            Op::Runtime(function) => out.display(format_args!("call-runtime @{}", function.name)),
            Op::Custom(operation) => out.text(operation.name),
            op => out.text(BARE.iter().find(|(_, bare)| *bare == op).expect("the rest are bare").0),
        }
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        let function =
            |input: &mut Parser<'_>| input.expect("@").and_then(|()| Symbol::parse(input));
        let rest: fn(&mut Parser<'_>) -> Parsed<Op> = match input.peek_word() {
            "const" => |input| Value::parse(input).map(Op::Const),
            "extract" => |input| u32::parse(input).map(Op::Extract),
            "field" => |input| u32::parse(input).map(Op::Field),
            "write-text" => |input| Ok(Op::WriteText(Symbol::new(&input.quoted('"')?))),
            "call-runtime" => runtime_function,
            _ if input.eat("call") => return function(input).map(Op::Call),
            _ if input.eat("address") => return function(input).map(Op::Address),
            _ => return named_operation(input),
        };
        input.eat(input.peek_word());
        rest(input)
    }
}

fn runtime_function(input: &mut Parser<'_>) -> Parsed<Op> {
    input.expect("@")?;
    let start = input.mark();
    let name = input.name()?;
    RuntimeFunction::named(&name).map(Op::Runtime).map_err(|problem| input.refuse(start, problem))
}

fn named_operation(input: &mut Parser<'_>) -> Parsed<Op> {
    let start = input.mark();
    let is_operation = |word: &&str| word.starts_with(char::is_alphabetic) && !EXITS.contains(word);
    let name = input.word_as("an operation", |word| Some(word).filter(is_operation))?;
    Op::from_name(name).ok_or_else(|| {
        // This was meant as a destination, whose own error says more.
        if input.peek(":") || input.peek("=") {
            return input.expected("a destination's `:` and type");
        }
        input.refuse(start, unknown("operation", name, Op::names().chain(PREFIXES).chain(EXITS)))
    })
}
