//! ```text
//! @program (labels ((program.f (f x) code)) body)   =>   @program body   @program.f (f x) code
//! ```

use filo::prelude::*;

use crate::stages::{Pure, pure::*};

/// Makes each piece of code an item of its own.
#[pass(stage = Pure, scope = program, removes(Labels), gone(Fix, Closures))]
pub struct LiftCode;

impl ProgramPass for LiftCode {
    fn run(&self, program: &mut Program<Pure>, _: &mut Report) {
        let mut lifted = Vec::new();
        for item in &mut program.items {
            let mut roots = List::new();
            item.rewrite(|_, Labels { codes, body }, item| {
                let codes = codes.into_iter().map(|code| item.get(code));
                roots.extend(codes.map(|Code { label, procedure }| (label, procedure)));
                body
            });
            lifted.extend(item.extract(roots));
        }
        program.items.append(&mut lifted);
    }
}
