//! An edited dump that breaks a rule is refused, with the reason.

use filo_ast::{Resolved, Typed};
use filo_ir::{Program, SourceMap};
use filo_pass::{Report, Translation};

const CONTEXT: &str = "[(Struct @P [(x i64)]) (Distinct @M i64)]";

fn verify(context: &str, statements: &str) -> Result<(), String> {
    let text = format!(
        "stage Typed\ncontext {context}\n\
         @f (Function () [(Param inout n:i64)] Unit:())\n\
         @main (Function () [] (Block [(Let let a:i64 (Literal 1):i64):() {statements}] _):())"
    );
    let sources = SourceMap::default();
    let program = Program::<Typed>::parse(&sources.add("test.ir", text), &sources);
    program.and_then(|program| filo_kernel::verify(&program)).map_err(|error| error.message)
}

#[test]
fn a_sound_dump_is_accepted() {
    assert_eq!(verify(CONTEXT, "(Record [(Init x (Var a):i64)]):@P (Literal 1):@M"), Ok(()));
}

#[test]
fn ill_typed_code_is_refused() {
    for (statements, reason) in [
        ("(Literal 1):bool", "cannot take such operands and give `bool`"),
        ("(Binary + (Var a):i64 (Literal 1):@M):i64", "`M` stands where `i64` belongs"),
        ("(Record []):@P", "cannot take such operands and give `P`"),
        ("Unit:@Q", "`Q` is not a type"),
        ("(Repeat Unit:()):[(); 99999999999]", "at most"),
        ("(Assign (Var a):i64 (Literal 2):i64):()", "not a place that can change"),
        ("(Call @f [(Var a):i64]):()", "can only be bound to a `Borrow`"),
        ("(Call @f []):()", "wrong number of arguments"),
        ("(Call @g []):()", "there is no function `@g`"),
        ("(Global @C):i64", "there is no constant `C`"),
        ("(Break _):()", "there is no loop to leave"),
        ("(Return (Var a):i64):()", "`i64` stands where `()` belongs"),
        ("(Block [(Let let b:() Unit:()):()] _):() (Var b):()", "`b` is not in scope"),
        ("(Let var a:i64 (Literal 1):i64):()", "`a` is bound twice"),
    ] {
        let message = verify(CONTEXT, statements).expect_err(statements);
        assert!(message.contains(reason), "{statements}: {message}");
    }
}

#[test]
fn unsound_definitions_are_refused() {
    for (context, reason) in [
        ("[(Struct @P [(x @P)])]", "`P` is not a type that is defined before this"),
        ("[(Distinct @M i64) (Distinct @M u8)]", "`M` is defined twice"),
        ("[(Const @C [i64; 2] [1])]", "the value of `C` is no `[i64; 2]`"),
    ] {
        assert_eq!(verify(context, ""), Err(reason.to_owned()));
    }
}

#[test]
fn a_marked_mistake_never_passes_in_silence() {
    for item in [
        "@main (Function private [] UnitType Invalid)",
        "@main (Function private [] UnitType (Apply (Overloads [@absent] _) []))",
        "@C (Const private (Primitive i64) (Global @absent))",
        "@S (Struct private [(FieldDef x InvalidType)])",
    ] {
        let sources = SourceMap::default();
        let file = sources.add("test.ir", format!("stage Resolved\n{item}"));
        let program = Program::<Resolved>::parse(&file, &sources).unwrap();
        let errors = filo_kernel::Check.translate(program, &mut Report::new(&sources)).err();
        assert!(errors.expect(item)[0].message.contains("holds a mistake"), "{item}");
    }
}
