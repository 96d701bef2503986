//! One test: the commands in its comments, and running them.

use std::path::{Path, PathBuf};

use filo_ir::Sources;

use super::Trace;
use crate::cli::Arguments;
use crate::commands::Command;
use crate::input::comment_marker;
use crate::session::Caller;
use crate::{Compiler, Disk, Transcript};

pub(super) struct Case {
    pub path: PathBuf,
    /// Each command as it was written, and as it was understood.
    pub commands: Vec<(String, Command)>,
    /// The program's arguments, from an `ARGS:` comment.
    pub arguments: Vec<String>,
}

impl Case {
    /// The test in this file, if it is one.
    pub fn read(path: &Path, compiler: &dyn Compiler) -> Result<Option<Self>, String> {
        let Some(marker) = comment_marker(compiler, path) else { return Ok(None) };
        let text =
            Disk::default().read(path).map_err(|cause| format!("cannot read it: {cause}"))?;
        let directives = |key: &'static str| {
            let comments = (1..)
                .zip(text.lines())
                .filter_map(|(number, line)| Some((number, line.trim().strip_prefix(marker)?)));
            comments.filter_map(move |(number, comment)| {
                Some((number, comment.trim().strip_prefix(key)?.strip_prefix(':')?.trim()))
            })
        };
        let arguments = directives("ARGS")
            .take(1)
            .flat_map(|(_, line)| line.split_whitespace().map(str::to_owned))
            .collect();
        let mut case = Self { path: path.to_owned(), commands: Vec::new(), arguments };
        for (number, line) in directives(compiler.name()) {
            let command = case
                .command(line, compiler)
                .map_err(|problem| format!("line {number}: {problem}"))?;
            case.commands.push((line.to_owned(), command));
        }
        Ok(Some(case).filter(|case| !case.commands.is_empty()))
    }

    fn command(&self, line: &str, compiler: &dyn Compiler) -> Result<Command, String> {
        let mut words = shlex::split(line).ok_or("a quote is not closed")?;
        if !matches!(words.first().map(String::as_str), Some("check" | "run" | "opt" | "plan")) {
            return Err("a test's command is `check`, `run`, `opt` or `plan`".to_owned());
        }
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        words
            .insert(1, if name.starts_with('-') { format!("./{name}") } else { name.into_owned() });
        words.insert(0, compiler.name().to_owned());
        let mut command =
            Arguments::read(compiler, words).map_err(|error| error.to_string())?.command;
        let flags = match &mut command {
            Command::Opt(opt) if opt.output.is_some() => {
                return Err("a test cannot use `-o`".to_owned());
            }
            Command::Opt(opt) => &opt.compile,
            Command::Run(run) => {
                if run.arguments.is_empty() {
                    run.arguments.clone_from(&self.arguments);
                }
                for link in run.link.iter_mut().filter(|link| !link.starts_with("-l")) {
                    *link = self.folder().join(&link).to_string_lossy().into_owned();
                }
                &run.compile
            }
            _ => return Ok(command),
        };
        if flags.dumps.dump_dir.is_some() || flags.time_passes {
            return Err("a test cannot use `--dump-dir` or `--time-passes`".to_owned());
        }
        Ok(command)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Runs a command in this process, as if from the test's folder, so no path differs by machine.
    pub fn run(
        &self,
        command: &Command,
        compiler: &dyn Compiler,
        trace: Option<&mut Trace>,
    ) -> Transcript {
        crate::capture::command(command, compiler, self.folder(), Caller::Golden { trace })
    }
}
