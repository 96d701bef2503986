//! The two linear stages.

use filo_ir::{Symbol, language};

use crate::{Op, Type};

language! {
    /// Basic blocks over mutable locals. No block has parameters.
    stage Cfg {
        note Local: Type;

        /// A function. It starts at its first block. With an `export`, C can call it by that symbol.
        #[syntax("({params:,})[ -> {result}][ export {export}] {{{blocks:\n}\n}}")]
        Function = { params: [bind Local], result: Type?, export: Symbol?, blocks: [Block] };

        /// A straight run of instructions.
        #[syntax("{label}[({params:,})]:{insts:\n  }\n  {exit}")]
        Block = { label: Label, params: [bind Local], insts: [Inst], exit: Exit };

        /// One operation.
        #[syntax("[{dest} = ]{op}[ {args:,}]")]
        Inst = { dest: bind Local?, op: Op, args: [Local] };

        /// How a block ends.
        Exit =
            | #[syntax("jump {to}")] Jump { to: Edge }
            | #[syntax("branch {test}, {then}, {otherwise}")] Branch { test: Local, then: Edge, otherwise: Edge }
            | #[syntax("return[ {value}]")] Return { value: Local? }
            | /// Returns what a `call` or `call-indirect` returns, in constant stack space.
              #[syntax("tail {op}[ {args:,}]")] TailCall { op: Op, args: [Local] }
            | /// Stops the program with this message, the node's position and exit status 2.
              #[syntax("trap {message}")] Trap { message: String }
            | /// Goes on to the next block, at no cost. The last block returns, or traps with
              /// [`NO_RESULT`](crate::NO_RESULT) if the function should have a result.
              #[syntax("fall")] Fall;

        /// A block to go to, with a value for each of its parameters.
        #[syntax("{label}[({args:,})]")]
        Edge = { label: Label, args: [Local] };
    }

    /// Static single assignment with block parameters. Every block is reachable, nothing jumps to
    /// the first, and each local's one definition dominates its uses.
    stage Ssa extends Cfg {
        Exit -= Fall;
    }
}
