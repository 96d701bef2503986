//! Replacing custom operations and opaque types by built-in ones.
//!
//! An operation's lowering is run once for each choice of types, to make a small function of its
//! own. That is checked, and then spliced in wherever the operation stands.

mod erase;
mod splice;

use std::rc::Rc;

use filo_ir::{Diagnostic, Id, Item, List, Program, Span, Symbol};
use rustc_hash::FxHashMap;

use self::erase::Eraser;
use crate::verify::{check_function, describe};
use crate::{Builder, Cfg, Op, Operation, Signature, Ssa, Type, cfg, signature_of};

/// How many lowerings may lie within one another.
const MAX_DEPTH: usize = 64;

/// The same program with no custom operation and no opaque type.
pub fn lower(program: &Program<Cfg>) -> Result<Program<Cfg>, Diagnostic> {
    Lowerer::new(program).run(|_| false)
}

/// As [`lower`], but it keeps the operations that [`Op::evaluate`] can compute. Those may no longer
/// pass their typing rules, so the result is only fit to be run.
pub fn lower_for_evaluation(program: &Program<Cfg>) -> Result<Program<Cfg>, Diagnostic> {
    let is_scalar = |ty: &Type| ty.lowered().scalar().is_some();
    Lowerer::new(program).run(|site| {
        site.operation.evaluate.is_some()
            && site.result.iter().any(is_scalar)
            && site.operands.iter().all(is_scalar)
    })
}

/// As [`lower`], given the way to put a function in SSA form. What follows an operation that
/// always traps is left unreachable.
pub fn lower_ssa(
    program: &Program<Ssa>,
    to_ssa: fn(Item<Cfg>) -> Item<Ssa>,
) -> Result<Program<Ssa>, Diagnostic> {
    let program = program.clone().recast();
    let lowerer = Lowerer { to_ssa: Some(to_ssa), ..Lowerer::new(&program) };
    lowerer.run(|_| false).map(Program::recast)
}

/// Checks that [`lower`] would have nothing to do.
pub fn verify_lowered(program: &Program<Cfg>) -> Result<(), Diagnostic> {
    let mut eraser = Eraser::default();
    for f in &program.items {
        let (what, span) = match (first_custom(f), eraser.first_opaque(f)) {
            (Some(inst), _) => (f.field(inst, cfg::Inst::OP).to_string(), f.span(inst)),
            (None, Some(ty)) => (ty.to_string(), f.span(f.root())),
            (None, None) => continue,
        };
        let message = format!("in `@{}`, `{what}` has not been lowered", f.name);
        return Err(Diagnostic::error(message).at(span, ""));
    }
    Ok(())
}

fn first_custom(f: &Item<Cfg>) -> Option<Id<cfg::Inst>> {
    let blocks = f.each(f.root(), cfg::Function::BLOCKS);
    let mut insts = blocks.flat_map(|block| f.each(block, cfg::Block::INSTS));
    insts.find(|&inst| matches!(f.field(inst, cfg::Inst::OP), Op::Custom(_)))
}

/// An operation at one choice of types.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Site {
    operation: &'static Operation,
    operands: List<Type>,
    result: Option<Type>,
}

impl Site {
    fn of(f: &Item<Cfg>, inst: Id<cfg::Inst>) -> Option<Self> {
        let Op::Custom(operation) = f.field(inst, cfg::Inst::OP) else { return None };
        Some(Self {
            operation,
            operands: f.each(inst, cfg::Inst::ARGS).map(|arg| f.local_note(arg)).collect(),
            result: f.field(inst, cfg::Inst::DEST).map(|dest| f.local_note(dest)),
        })
    }
}

/// A site's lowering, as a function of built-in operations that returns only from its last block.
struct Template {
    written: Item<Cfg>,
    in_ssa: Option<Item<Cfg>>,
}

struct Lowerer<'a> {
    program: &'a Program<Cfg>,
    to_ssa: Option<fn(Item<Cfg>) -> Item<Ssa>>,
    eraser: Eraser,
    templates: FxHashMap<Site, Rc<Template>>,
    /// What a lowering may call. It is filled in when the first one is checked.
    signatures: FxHashMap<Symbol, Signature>,
    /// How many lowerings are being written.
    depth: usize,
}

impl<'a> Lowerer<'a> {
    fn new(program: &'a Program<Cfg>) -> Self {
        let (eraser, templates, signatures) = Default::default();
        Self { program, to_ssa: None, eraser, templates, signatures, depth: 0 }
    }

    fn run(mut self, keep: impl Fn(&Site) -> bool) -> Result<Program<Cfg>, Diagnostic> {
        let mut program = self.program.clone();
        program.items.iter_mut().try_for_each(|f| self.function(f, &keep))?;
        Ok(program)
    }

    fn function(
        &mut self,
        f: &mut Item<Cfg>,
        keep: &dyn Fn(&Site) -> bool,
    ) -> Result<(), Diagnostic> {
        let has_custom = first_custom(f).is_some();
        if has_custom {
            splice::expand(f, |f, inst| {
                let Some(site) = Site::of(f, inst).filter(|site| !keep(site)) else {
                    return Ok(None);
                };
                let template = self.template(site, f.span(inst))?;
                // A lowering is put in SSA form whole, with those that lie within it.
                let in_ssa = template.in_ssa.as_ref().filter(|_| self.depth == 0);
                Ok(Some(in_ssa.unwrap_or(&template.written).clone()))
            })?;
        }
        if has_custom || self.eraser.first_opaque(f).is_some() {
            self.eraser.erase(f);
        }
        Ok(())
    }

    fn template(&mut self, site: Site, span: Span) -> Result<Rc<Template>, Diagnostic> {
        if let Some(template) = self.templates.get(&site) {
            return Ok(Rc::clone(template));
        }
        let written = self.write(&site, span)?;
        let in_ssa = self.to_ssa.map(|to_ssa| to_ssa(written.clone()).recast());
        Ok(Rc::clone(self.templates.entry(site).or_insert(Rc::new(Template { written, in_ssa }))))
    }

    fn write(&mut self, site: &Site, span: Span) -> Result<Item<Cfg>, Diagnostic> {
        let &Site { operation, ref operands, result } = site;
        let refuse = |problem: String| {
            let message = format!("`{}` cannot be lowered", operation.name);
            Diagnostic::error(message).at(span, "").note(problem)
        };
        if !(operation.accepts)(operands, result) {
            let (takes, gives) = (describe(operands), describe(result.as_slice()));
            return Err(refuse(format!("it cannot take {takes} and give {gives}")));
        }
        if self.depth == MAX_DEPTH {
            return Err(refuse(format!("lowerings use one another more than {MAX_DEPTH} deep")));
        }

        let mut b = Builder::new(operation.name);
        b.at(span);
        let params: List<_> = operands.iter().map(|&ty| b.fresh_local("operand", ty)).collect();
        // Nothing can jump to this block, so it can join the one that holds the operation.
        let entry = b.fresh_label("%entry");
        b.label(entry);
        let value = (operation.lower)(&mut b, &params, result);
        b.exit(cfg::Return { value });
        let mut f = b.finish(&params, result);
        if f.find::<cfg::Return>(f.root()).count() + f.find::<cfg::TailCall>(f.root()).count() > 1 {
            return Err(refuse("its lowering returns from the function".to_owned()));
        }

        self.depth += 1;
        self.function(&mut f, &|_| false)?;
        self.depth -= 1;
        if self.signatures.is_empty() {
            let functions = self.program.items.iter();
            self.signatures = functions.map(|f| (f.name, signature_of(f).lowered())).collect();
        }
        check_function(&f, &self.signatures).map_err(|error| refuse(error.message))?;
        Ok(f)
    }
}
