//! Random Bril programs that are valid and that end.
//!
//! No program leaks, reads what it has not written, or strays outside an allocation, so all that it
//! does must survive optimisation. A few trap. The constructs are those that optimisers get wrong,
//! and each file here writes one family of them.

mod branches;
mod calls;
mod functions;
mod loops;
mod memory;
mod values;
mod writer;

use fastrand::Rng;
use writer::Writer;

/// A program, and what to run it on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generated {
    /// Its Bril text, which opens with an `ARGS:` comment.
    pub text: String,
    /// The arguments of `@main`. The program may not end on others.
    pub arguments: Vec<String>,
}

/// The small program that a seed stands for.
pub fn program(seed: u64) -> Generated {
    let mut random = Rng::with_seed(seed);
    let (functions, statements, may_trap) = (random.u8(0..4), random.u8(2..8), random.u8(..4) == 0);
    let mut writer = Writer::new(random, may_trap);
    (0..functions).for_each(|_| writer.functions());
    writer.main(|writer| {
        (0..statements).for_each(|_| writer.statement());
        (0..writer.callees.len()).for_each(|callee| writer.call_and_print(callee));
    })
}

/// Where the bulk of a large program is.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// In `@main`, which calls a few small functions.
    OneFunction,
    /// In small functions, each of which `@main` calls.
    ManyFunctions,
}

/// A program of a little over this many instructions, for timing the compiler.
pub fn large(shape: Shape, instructions: usize) -> Generated {
    let mut writer = Writer::new(Rng::with_seed(0), false);
    let in_functions = match shape {
        Shape::OneFunction => 500,
        Shape::ManyFunctions => instructions * 2 / 3,
    };
    while writer.instructions < in_functions {
        writer.functions();
    }
    writer.main(|writer| {
        (0..12).for_each(|_| writer.definition());
        let mut uncalled = 0..writer.callees.len();
        while writer.instructions < instructions || !uncalled.is_empty() {
            // The test is of an argument, so that no `ret` is seen to make all that follows dead.
            let (argument, bound) = (writer.scope[0], writer.integer());
            let test = writer.with_constant("le", argument, bound);
            writer.when(test, |writer| match uncalled.next() {
                Some(callee) => writer.call_and_print(callee),
                None => (0..6).for_each(|_| writer.statement()),
            });
        }
    })
}

/// Writes one construct.
type Construct = fn(&mut Writer);

/// Each with its share of the draws.
const STRAIGHT: &[(u8, Construct)] = &[
    (8, Writer::assignment),
    (3, Writer::definition),
    (3, Writer::repetition),
    (1, Writer::rotation),
    (3, Writer::print_some),
    (2, Writer::allocation),
    (2, Writer::alias),
    (4, Writer::store),
    (3, Writer::load),
    (4, Writer::call),
];

const NESTING: &[(u8, Construct)] = &[
    (6, Writer::conditional),
    (2, Writer::correlated_branches),
    (1, Writer::guarded_trap),
    (3, Writer::early_exit),
    (7, Writer::counted_loop),
    (2, Writer::array_loop),
    (1, Writer::tangle),
    (1, Writer::state_machine),
];

impl Writer {
    fn statement(&mut self) {
        // Deeper statements are simpler, which keeps a program small.
        let nests = self.depth < 7 && self.one_in(self.depth.max(2));
        let table = if nests { NESTING } else { STRAIGHT };
        let shares = table.iter().flat_map(|&(share, each)| (0..share).map(move |_| each));
        self.pick(&shares.collect::<Vec<_>>())(self);
    }

    /// A few statements in a scope of their own.
    fn block(&mut self) {
        self.scoped(|writer| (0..writer.random.u8(1..4)).for_each(|_| writer.statement()));
    }
}
