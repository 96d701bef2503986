//! Calls to runtime functions. Each takes the bits of its arguments, and returns those of its
//! result with a report, which is null unless it printed or trapped.

use filo_ir::Local;
use filo_ssa::{Effect, RuntimeFunction};
use inkwell::attributes::AttributeLoc;
use inkwell::values::{BasicValueEnum, FunctionValue};

use super::Built;
use super::function::FunctionEmitter;
use crate::native::bits::{from_bits, to_bits};

impl<'ctx> FunctionEmitter<'_, 'ctx> {
    pub(super) fn call_runtime_function(
        &self,
        callee: &RuntimeFunction,
        args: &[Local],
    ) -> Built<Option<BasicValueEnum<'ctx>>> {
        let builder = &self.builder;
        let args =
            args.iter().map(|&arg| Ok(to_bits(builder, self.context, self.value(arg))?.into()));
        let answer =
            builder.build_call(self.declaration(callee), &args.collect::<Built<Vec<_>>>()?, "")?;
        let answer = answer.try_as_basic_value().unwrap_basic().into_struct_value();
        let bits = builder.build_extract_value(answer, 0, "")?.into_int_value();
        let report = builder.build_extract_value(answer, 1, "")?.into_pointer_value();

        let (fine, reporting) = (self.next_block("fine"), self.last_block("report"));
        builder.build_conditional_branch(builder.build_is_null(report, "")?, fine, reporting)?;
        builder.position_at_end(reporting);
        let [place, length] = self.text(&self.placed(""));
        self.call_runtime("filo_rt_report", &[report.into(), place, length])?;
        // Only a function that acts may print, so any other has trapped.
        match callee.effect {
            Effect::Acts => builder.build_unconditional_branch(fine)?,
            _ => builder.build_unreachable()?,
        };
        builder.position_at_end(fine);
        callee
            .result
            .map(|ty| from_bits(builder, self.context, bits, self.ty(ty.into())))
            .transpose()
    }

    fn declaration(&self, callee: &RuntimeFunction) -> FunctionValue<'ctx> {
        let symbol = callee.symbol();
        self.module.get_function(&symbol).unwrap_or_else(|| {
            let word = self.context.i64_type();
            let answer =
                self.context.struct_type(&[word.into(), self.pointer_type().into()], false);
            let ty = answer.fn_type(&vec![word.into(); callee.params.len()], false);
            let function = self.module.add_function(&symbol, ty, None);
            // With no value, `memory` says that the function touches none.
            let promises: &[_] = match callee.effect {
                Effect::Pure | Effect::MayTrap => &["nounwind", "willreturn", "memory"],
                Effect::Observes | Effect::Acts => &["nounwind"],
            };
            for promise in promises {
                function.add_attribute(AttributeLoc::Function, self.attribute(promise));
            }
            function
        })
    }
}
