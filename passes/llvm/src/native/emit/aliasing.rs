//! Tells LLVM that a store of one type leaves loads of another alone, in programs where that holds.

use filo_ir::{Item, Program};
use filo_ssa::{Op, Ssa, Type, ssa};
use inkwell::values::InstructionValue;

use super::Emitter;

/// Whether every place in memory is reached as one type only. A cast can spoil that, and so can a
/// step from one field of a struct to the next.
pub(super) fn keeps_types_apart(program: &Program<Ssa>) -> bool {
    let puns = |f: &Item<Ssa>| {
        f.find(f.root()).any(|(_, ssa::Inst { dest, op, .. })| match op {
            Op::Bitcast => dest.is_some_and(|dest| !matches!(f.local_note(dest), Type::Scalar(_))),
            op => matches!(op, Op::Field(_)),
        })
    };
    !program.items.iter().any(puns)
}

impl<'ctx> Emitter<'_, 'ctx> {
    /// Gives a load or store its type, as `tbaa`. A struct or array gets none, and so may alias any.
    pub(super) fn tag(&self, access: Option<InstructionValue<'ctx>>, ty: Type) {
        let context = self.context;
        if !self.has_typed_memory || matches!(ty, Type::Struct(_) | Type::Array(..)) {
            return;
        }
        let root = context.metadata_node(&[context.metadata_string("filo").into()]);
        let (name, zero) = (context.metadata_string(&ty.to_string()), self.word(0));
        let scalar = context.metadata_node(&[name.into(), root.into(), zero.into()]);
        let tag = context.metadata_node(&[scalar.into(), scalar.into(), zero.into()]);
        let tagged = access.map(|access| access.set_metadata(tag, context.get_kind_id("tbaa")));
        assert!(matches!(tagged, Some(Ok(()))), "an access to memory takes a tag");
    }
}
