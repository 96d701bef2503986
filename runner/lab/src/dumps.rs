//! Dumps of the program between passes.

use std::path::PathBuf;

use filo_ir::{Diagnostic, Ir, PrintOptions, write_dump};
use filo_pass::{Event, Plan, Signature, Start};

use crate::selection::Selection;
use crate::session::{Result, Session};
use crate::{diff, files};

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Dumps")]
pub(crate) struct DumpFlags {
    /// Dump the program before these steps, or `all`
    #[arg(long, value_name = "STEP", value_delimiter = ',')]
    dump_before: Vec<String>,
    /// Dump the program after these steps, or `all`
    #[arg(long, value_name = "STEP", value_delimiter = ',')]
    dump_after: Vec<String>,
    /// Dump only after steps that change the program
    #[arg(long)]
    dump_changed: bool,
    /// Show what each step changed, in place of the whole program
    #[arg(long)]
    diff: bool,
    /// Write each dump to a file of its own here, in place of standard error
    #[arg(long, value_name = "DIR")]
    pub dump_dir: Option<PathBuf>,
    /// Dump only the function with this name
    #[arg(long, value_name = "NAME")]
    pub only_fn: Option<String>,
    /// Leave out the `!` lines of metadata
    #[arg(long)]
    bare: bool,
}

impl DumpFlags {
    /// The text of a dump, which has its metadata unless it is for a person or a snapshot.
    pub fn text(
        &self,
        ir: &dyn Ir,
        state: &Start,
        only: Option<&str>,
        session: &Session<'_>,
    ) -> String {
        let sources = (!self.bare && !session.is_golden()).then_some(session.sources);
        write_dump(ir, sources.map(|_| state.progress()).as_ref(), &PrintOptions { sources, only })
    }

    pub fn only(&self) -> Option<&str> {
        self.only_fn.as_deref().map(|name| name.strip_prefix('@').unwrap_or(name))
    }
}

pub(crate) struct Dumper<'a> {
    flags: &'a DumpFlags,
    before: Selection,
    after: Selection,
    /// The bare text before each selected pass or group that is running.
    earlier: Vec<String>,
    written: Vec<PathBuf>,
    /// The names that `--only-fn` could have meant, until it has matched one.
    unmatched: Option<Vec<String>>,
}

impl<'a> Dumper<'a> {
    pub fn new(flags: &'a DumpFlags, plan: &Plan) -> std::result::Result<Self, Diagnostic> {
        let (before, mut after) =
            (Selection::new(&flags.dump_before, plan)?, Selection::new(&flags.dump_after, plan)?);
        let only_says_how = flags.dump_dir.is_some() || flags.only_fn.is_some();
        let wants_something =
            flags.dump_changed || flags.diff || only_says_how && before.is_empty();
        if after.is_empty() && wants_something {
            after = Selection::all();
        }
        if let Some(folder) = &flags.dump_dir {
            std::fs::create_dir_all(folder)
                .map_err(|cause| files::cannot("create", folder, cause))?;
        }
        Ok(Self {
            flags,
            before,
            after,
            earlier: Vec::new(),
            written: Vec::new(),
            unmatched: Some(Vec::new()),
        })
    }

    pub fn watches(&self, id: &str, pass: &Signature) -> bool {
        self.before.picks(id, Some(pass)) || self.after.picks(id, Some(pass))
    }

    fn compares(&self) -> bool {
        self.flags.dump_changed || self.flags.diff
    }

    fn bare(&mut self, ir: &dyn Ir) -> String {
        self.look_for_function(ir);
        write_dump(ir, None, &PrintOptions { sources: None, only: self.flags.only() })
    }

    fn look_for_function(&mut self, ir: &dyn Ir) {
        if let (Some(wanted), Some(_)) = (self.flags.only(), &self.unmatched) {
            let names = ir.item_names();
            if !names.is_empty() {
                self.unmatched = names.iter().all(|name| name != wanted).then_some(names);
            }
        }
    }

    pub fn before(&mut self, event: &Event<'_>, session: &mut Session<'_>) -> Result<()> {
        if self.compares() && self.after.contains(event) {
            let text = self.bare(event.ir);
            self.earlier.push(text);
        }
        if self.before.contains(event) { self.whole("before", event, session) } else { Ok(()) }
    }

    pub fn after(
        &mut self,
        event: &Event<'_>,
        changed: bool,
        session: &mut Session<'_>,
    ) -> Result<()> {
        if !self.after.contains(event) {
            return Ok(());
        }
        let Some(old) = self.earlier.pop() else { return self.whole("after", event, session) };
        let new = if changed { self.bare(event.ir) } else { old.clone() };
        if old == new && (self.flags.dump_changed || self.flags.dump_after.is_empty()) {
            return Ok(());
        }
        if !self.flags.diff {
            return self.whole("after", event, session);
        }
        let colour = session.has_colour() && self.flags.dump_dir.is_none();
        let text = if old == new {
            "// no change\n".to_owned()
        } else {
            diff::unified(&old, &new, colour)
        };
        self.write("after", event.id, "diff", &text, session)
    }

    fn whole(&mut self, when: &str, event: &Event<'_>, session: &mut Session<'_>) -> Result<()> {
        self.look_for_function(event.ir);
        let text = self.flags.text(event.ir, event.state, self.flags.only(), session);
        self.write(when, event.id, "ir", &text, session)
    }

    fn write(
        &mut self,
        when: &str,
        id: &str,
        extension: &str,
        text: &str,
        session: &mut Session<'_>,
    ) -> Result<()> {
        let Some(folder) = &self.flags.dump_dir else {
            return Ok(writeln!(session.err, "// {when} {id}\n{text}")?);
        };
        let path = folder.join(format!(
            "{:03}-{when}-{}.{extension}",
            self.written.len() + 1,
            id.replace('/', "-")
        ));
        files::protect_inputs(&path, [], session.sources)?;
        Ok(files::replace(self.written.push_mut(path), text.as_bytes())?)
    }

    /// Warnings about the dumps as a whole.
    pub fn finish(self) -> impl Iterator<Item = Diagnostic> + use<> {
        self.older_dumps().into_iter().chain(self.unmatched_function())
    }

    /// They are not removed, as they may be what this run is to be compared with.
    fn older_dumps(&self) -> Option<Diagnostic> {
        let folder = self.flags.dump_dir.as_ref()?;
        let is_dump =
            |path: &PathBuf| path.extension().is_some_and(|end| end == "ir" || end == "diff");
        let paths = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        let older = paths
            .filter(is_dump)
            .count()
            .checked_sub(self.written.len())
            .filter(|&older| older > 0)?;
        Some(Diagnostic::warning(format!(
            "`{}` also holds {older} dumps that are not from this run",
            folder.display()
        )))
    }

    fn unmatched_function(self) -> Option<Diagnostic> {
        let (wanted, names) =
            (self.flags.only()?, self.unmatched.filter(|names| !names.is_empty())?);
        Some(
            Diagnostic::warning(format!("no dump has a function `{wanted}`"))
                .suggest(wanted, names),
        )
    }
}
