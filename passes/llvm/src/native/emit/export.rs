//! The functions through which C calls a program's exports, and the list of them for the JIT.

use filo_ir::Symbol;
use filo_ssa::{Scalar, Type};
use inkwell::attributes::AttributeLoc;
use inkwell::values::BasicValue;

use super::types::is_unused;
use super::{Built, Emitter};
use crate::native::library::EXPORTS;

impl Emitter<'_, '_> {
    /// Whether the functions defined so far can leave text in the runtime's buffer.
    pub(super) fn prints(&self) -> bool {
        self.module.get_functions().filter(|&function| !is_unused(function)).any(|function| {
            let name = function.get_name().to_bytes();
            name.starts_with(b"filo_rt_print") || name == b"filo_rt_report"
        })
    }

    pub(super) fn define_export(&self, name: Symbol, symbol: Symbol, prints: bool) -> Built {
        let (function, signature) = &self.functions[&name];
        let export = self.module.add_function(&symbol, function.get_type(), None);
        export.add_attribute(AttributeLoc::Function, self.attribute("nounwind"));
        if let Some(Type::Scalar(ty)) = signature.result.filter(|ty| ty.layout().size < 4) {
            let widen = if Scalar::is_signed(ty) { "signext" } else { "zeroext" };
            export.add_attribute(AttributeLoc::Return, self.attribute(widen));
        }
        self.builder.position_at_end(self.context.append_basic_block(export, ""));
        let args: Vec<_> = export.get_param_iter().map(Into::into).collect();
        let call = self.builder.build_call(*function, &args, "")?;
        call.set_call_convention(self.convention);
        // No `main` of ours will end, and write out what is pending.
        if prints {
            self.call_runtime("filo_rt_flush", &[])?;
        }
        let result = call.try_as_basic_value().basic();
        self.builder.build_return(result.as_ref().map(|result| result as &dyn BasicValue))?;

        let entry = [name.as_str(), &symbol, &signature.to_string()];
        let entry = entry.map(|text| self.context.metadata_string(text).into());
        let listed = self.module.add_global_metadata(EXPORTS, &self.context.metadata_node(&entry));
        listed.expect("the entry is a node");
        Ok(())
    }
}
