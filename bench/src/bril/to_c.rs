//! Bril as C, one statement for each instruction, for clang to compile as the baseline.
//!
//! It takes a program that has been checked, and that uses neither imports nor `set` and `get`.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result, bail};
use filo::bril::{Base, Function, Instruction, Item, Literal, Name, Opcode, Program, Type};

const PRELUDE: &str = include_str!("prelude.c");

/// The type of each variable, by its name in C.
type Variables = BTreeMap<String, Type>;

pub fn translate(program: &Program) -> Result<String> {
    let mut c = PRELUDE.to_owned();
    for function in &program.functions {
        writeln!(c, "{};", heading(function))?;
    }
    for function in &program.functions {
        define(function, &mut c)?;
    }
    let main = program.functions.iter().find(|function| function.name.text == "main");
    let main = main.context("it has no `@main`")?;
    let arguments = main.parameters.iter().zip(1..);
    let arguments = arguments.map(|(each, index)| format!("read_{}(argv[{index}])", each.ty));
    writeln!(c, "int main(int argc, char **argv) {{")?;
    writeln!(c, "  if (argc != {}) fail(\"arguments\");", main.parameters.len() + 1)?;
    writeln!(c, "  {}({});\n}}", name("f", &main.name), Vec::from_iter(arguments).join(", "))?;
    Ok(c)
}

/// An identifier that is its own, after a prefix for its kind.
fn name(prefix: &str, name: &Name) -> String {
    let spell = |char: char| match char.is_ascii_alphanumeric() {
        true => char.to_string(),
        false => format!("_{:x}_", u32::from(char)),
    };
    format!("{prefix}_{}", name.text.chars().map(spell).collect::<String>())
}

fn c_type(ty: Type) -> String {
    let base = match ty.base {
        Base::Bool => "_Bool",
        Base::Float => "double",
        Base::Char => "uint32_t",
        _ => "int64_t",
    };
    format!("{base}{}", "*".repeat(ty.pointers.into()))
}

fn heading(function: &Function) -> String {
    let parameters = function.parameters.iter();
    let parameters =
        parameters.map(|each| format!("{} {}", c_type(each.ty), name("v", &each.name)));
    let parameters = parameters.reduce(|list, next| format!("{list}, {next}"));
    let result = function.result.map_or("void".into(), c_type);
    format!(
        "static {result} {}({})",
        name("f", &function.name),
        parameters.unwrap_or("void".into())
    )
}

fn define(function: &Function, c: &mut String) -> Result<()> {
    let parameters: Variables =
        function.parameters.iter().map(|each| (name("v", &each.name), each.ty)).collect();
    let assigned = function.instructions().filter_map(|each| each.dest.zip(each.ty));
    let mut variables: Variables = assigned.map(|(dest, ty)| (name("v", &dest), ty)).collect();

    writeln!(c, "{} {{", heading(function))?;
    for (local, &ty) in variables.iter().filter(|(each, _)| !parameters.contains_key(*each)) {
        writeln!(c, "  {} {local} = 0;", c_type(ty))?;
    }
    variables.extend(parameters);
    for item in &function.body {
        match item {
            Item::Label(label) => writeln!(c, "{}:;", name("l", label))?,
            Item::Instruction(instruction) => {
                let dest = instruction.dest.map(|dest| format!("{} = ", name("v", &dest)));
                writeln!(c, "  {}{};", dest.unwrap_or_default(), code(instruction, &variables)?)?;
            }
        }
    }
    if function.result.is_some() {
        writeln!(c, "  fail(\"no return\");")?;
    }
    Ok(writeln!(c, "}}")?)
}

fn code(instruction: &Instruction, variables: &Variables) -> Result<String> {
    use Opcode::*;
    let Instruction { op, ty, arguments, functions, labels, value, .. } = instruction;
    let args: Vec<_> = arguments.iter().map(|each| name("v", each)).collect();
    let (all, label) = (args.join(", "), |index: usize| name("l", &labels[index]));
    let infix = |symbol| format!("{} {symbol} {}", args[0], args[1]);
    Ok(match op {
        Const => literal(value.context("a `const` has no value")?),
        Add | Fadd | PtrAdd => infix("+"),
        Sub | Fsub => infix("-"),
        Mul | Fmul => infix("*"),
        Fdiv => infix("/"),
        And => infix("&"),
        Or => infix("|"),
        Eq | Feq | Ceq => infix("=="),
        Lt | Flt | Clt => infix("<"),
        Gt | Fgt | Cgt => infix(">"),
        Le | Fle | Cle => infix("<="),
        Ge | Fge | Cge => infix(">="),
        Div => format!("divide({all})"),
        Not => format!("!{all}"),
        Id | CharToInt | Nop => all,
        IntToChar | FloatToBits | BitsToFloat | Free => format!("{op}({all})"),
        Call => format!("{}({all})", name("f", &functions[0])),
        Jmp => format!("goto {}", label(0)),
        Br => format!("if ({all}) goto {}; else goto {}", label(0), label(1)),
        Ret => format!("return {all}"),
        Print => {
            let prints = args.iter().map(|each| format!("print_{}({each}); ", variables[each]));
            Vec::from_iter(prints).join("putchar(' '); ") + "putchar(10)"
        }
        Alloc => {
            let element = ty.and_then(Type::pointee).context("an `alloc` gives no pointer")?;
            format!("malloc({all} * sizeof({}))", c_type(element))
        }
        Load => format!("*{all}"),
        Store => format!("*{}", infix("=")),
        Set | Get | Undef | Unknown(_) => bail!("`{op}` is not translated to C"),
    })
}

fn literal(value: Literal) -> String {
    match value {
        Literal::Int(whole) => format!("(int64_t){}ULL", whole as u64),
        Literal::Bool(truth) => u8::from(truth).to_string(),
        Literal::Float(_) => value.to_string(),
        Literal::Char(char) => u32::from(char).to_string(),
    }
}

#[test]
fn the_c_prints_what_the_evaluator_does() {
    use std::process::Command;

    use filo_golden::{differential::Fuzzer, generate};

    let (fuzzer, scratch) = (Fuzzer::new(filo::stock(), u64::MAX), tempfile::tempdir().unwrap());
    let [c, executable] = ["a.c", "a"].map(|name| scratch.path().join(name));
    for seed in 1..30 {
        let generate::Generated { text, arguments } = generate::program(seed);
        let file = filo::ir::SourceMap::default().add("a.bril", text);
        let program = filo::bril::Format::Text.read(&file).unwrap();
        std::fs::write(&c, translate(&program).unwrap()).unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-w", "-fwrapv"]).arg(&c).arg("-o").arg(&executable).arg("-lm");
        assert!(cc.status().unwrap().success(), "seed {seed}");
        let found = Command::new(&executable).args(arguments).output().unwrap().stdout;
        let expected = fuzzer.check(seed).unwrap_or_else(|difference| panic!("{difference}"));
        assert_eq!(String::from_utf8_lossy(&found), expected.output, "seed {seed}");
    }
}
