//! The C `main`, which hands the command line and the program's own `main` to the runtime.

use filo_ir::{Diagnostic, Item};
use filo_ssa::{Scalar, Ssa, main_parameters};
use inkwell::module::Linkage;
use inkwell::values::FunctionValue;

use super::types::result_in_memory;
use super::{Built, Emitter, error};

impl<'ctx> Emitter<'_, 'ctx> {
    pub(super) fn define_entry(&self, main: &Item<Ssa>) -> Result<(), Diagnostic> {
        let refuse = |problem| Diagnostic::error(problem).at(main.span(main.root()), "");
        let parameters = main_parameters(&self.functions[&main.name].1).map_err(refuse)?;
        self.unpacker(main, &parameters)
            .and_then(|entry| self.c_main(entry, &parameters))
            .map_err(error)
    }

    /// A function that calls `main` with the arguments whose bits are in an array.
    fn unpacker(&self, main: &Item<Ssa>, parameters: &[Scalar]) -> Built<FunctionValue<'ctx>> {
        let (builder, word) = (&self.builder, self.context.i64_type());
        let ty = self.context.void_type().fn_type(&[self.pointer_type().into()], false);
        let entry = self.module.add_function("filo_entry", ty, Some(Linkage::Internal));
        builder.position_at_end(self.context.append_basic_block(entry, ""));
        let array = entry.get_params()[0].into_pointer_value();
        let mut args = Vec::new();
        for (index, &scalar) in (0..).zip(parameters) {
            let bits =
                self.load(filo_ssa::Type::I64, self.offset(word.into(), array, self.word(index))?)?;
            args.push(self.scalar_of_bits(bits.into_int_value(), scalar)?.into());
        }
        let (main, signature) = &self.functions[&main.name];
        if let Some(result) = result_in_memory(signature) {
            args.push(builder.build_alloca(self.ty(result), "")?.into());
        }
        builder.build_call(*main, &args, "")?.set_call_convention(self.convention);
        builder.build_return(None)?;
        Ok(entry)
    }

    fn c_main(&self, entry: FunctionValue<'ctx>, parameters: &[Scalar]) -> Built {
        let int = self.context.i32_type();
        let ty = int.fn_type(&[int.into(), self.pointer_type().into()], false);
        let main = self.module.add_function("main", ty, None);
        self.builder.position_at_end(self.context.append_basic_block(main, ""));
        let names: Vec<_> = parameters.iter().map(|scalar| scalar.name()).collect();
        let [names, _] = self.text(&format!("{}\0", names.join(" ")));
        let (command_line, entry) = (main.get_params(), entry.as_global_value().as_pointer_value());
        let args = [command_line[0].into(), command_line[1].into(), names, entry.into()];
        let status = self.call_runtime("filo_rt_start", &args)?.try_as_basic_value().unwrap_basic();
        self.builder.build_return(Some(&status)).map(drop)
    }
}
