//! Holding one test to its `.out` file and its snapshot.

use std::io::ErrorKind;

use filo_ir::Sources;

use super::behaviour::{self, Behaviour, same_output};
use super::case::Case;
use super::snapshot::{self, Stored};
use super::trace::INPUT;
use super::{Mode, Trace, Verdict};
use crate::commands::Command;
use crate::session::{FAULT, REFUSED};
use crate::{Compiler, Disk, Transcript, diff, files};

pub(super) fn judge(case: &Case, compiler: &dyn Compiler, mode: Mode) -> Verdict {
    let verdict = Verdict { path: case.path.clone(), ..Verdict::default() };
    let mut judge = Judge { case, compiler, mode, expected: None, verdict };
    if let Err(failure) = judge.test() {
        judge.verdict.failures.push(failure);
    }
    judge.verdict
}

struct Judge<'a> {
    case: &'a Case,
    compiler: &'a dyn Compiler,
    mode: Mode,
    /// The `.out` file.
    expected: Option<String>,
    verdict: Verdict,
}

impl Judge<'_> {
    fn test(&mut self) -> Result<(), String> {
        let path = self.case.path.with_extension("out");
        self.expected = match Disk::default().read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            read => Some(read.map_err(|cause| files::cannot("read", &path, cause).message)?),
        };
        let mut sections = Vec::new();
        for (line, command) in &self.case.commands {
            let transcript = self.case.run(command, self.compiler, None);
            if transcript.status == FAULT {
                return Err(format!("`{line}` failed\n{}", transcript.err));
            }
            match command {
                Command::Run(_) if transcript.status != REFUSED => {
                    self.output(line, command, &transcript)?
                }
                Command::Run(_) if self.expected.is_some() => {
                    return Err(format!(
                        "`{line}` is refused, but {} expects output\n{}",
                        path.display(),
                        transcript.err
                    ));
                }
                Command::Opt(_) if self.expected.is_some() && self.has_no_run() => {
                    self.verdict.failures.extend(self.require_same_behaviour(line, command).err());
                }
                _ => {}
            }
            sections.push(self.section(line, command, &transcript));
        }
        self.snapshot(&sections)
    }

    fn has_no_run(&self) -> bool {
        !self.case.commands.iter().any(|(_, command)| matches!(command, Command::Run(_)))
    }

    /// What the snapshot holds for one command, which is nothing if it had nothing to say.
    fn section(
        &self,
        line: &str,
        command: &Command,
        Transcript { out, err, status }: &Transcript,
    ) -> String {
        let out = if let Command::Run(_) = command { "" } else { out };
        let status = if *status == 0 { String::new() } else { format!("exit status {status}\n") };
        let body = format!("{err}{out}{status}");
        if body.is_empty() {
            body
        } else {
            format!("{}{}\n\n", self.heading(line), body.trim_end())
        }
    }

    fn heading(&self, line: &str) -> String {
        format!("$ {} {line}\n", self.compiler.name())
    }

    fn output(
        &mut self,
        line: &str,
        command: &Command,
        transcript: &Transcript,
    ) -> Result<(), String> {
        let path = self.case.path.with_extension("out");
        match &self.expected {
            Some(expected) if !same_output(expected, &transcript.out) => {
                let culprit = behaviour::culprit(self.case, command, expected, self.compiler);
                let (path, difference) =
                    (path.display(), diff::unified(expected, &transcript.out, false));
                let failure = format!(
                    "behaviour changed: the output of `{line}` differs from {path}{culprit}\n{difference}{}",
                    transcript.err
                );
                self.verdict.failures.push(failure);
            }
            None if self.mode == Mode::Bless && !transcript.out.is_empty() => {
                if let Behaviour::Changed(how) =
                    behaviour::compare(self.case, command, None, self.compiler)
                {
                    return Err(format!(
                        "`{line}` changes behaviour, so its output is not kept: {how}"
                    ));
                }
                files::replace(&path, transcript.out.as_bytes()).map_err(|error| error.message)?;
                self.verdict.updates.push(format!("wrote {}", path.display()));
                self.expected = Some(transcript.out.clone());
            }
            None if !transcript.out.is_empty() => {
                return Err(format!(
                    "there is no {}; `--bless` writes this to it\n{}",
                    path.display(),
                    transcript.out
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn require_same_behaviour(&self, line: &str, command: &Command) -> Result<(), String> {
        match behaviour::compare(self.case, command, self.expected.as_deref(), self.compiler) {
            Behaviour::Changed(how) => Err(format!("behaviour changed under `{line}`: {how}")),
            Behaviour::Same(_) | Behaviour::Unknown(_) => Ok(()),
        }
    }

    fn snapshot(&mut self, sections: &[String]) -> Result<(), String> {
        let (path, text) = (snapshot::path_of(&self.case.path), sections.concat());
        let stored = Stored::read(&path)
            .or_else(|failure| if self.mode == Mode::Bless { Ok(None) } else { Err(failure) })?;
        if stored.as_ref().map_or(text.is_empty(), |stored| stored.matches(&text)) {
            snapshot::discard_pending(&path);
            return Ok(());
        }
        if text.is_empty() {
            let old = stored.map(|stored| stored.text()).unwrap_or_default();
            snapshot::stale(
                &path,
                "the test's commands now print nothing for it",
                self.mode,
                &mut self.verdict,
            );
            if let Some(failure) =
                self.verdict.failures.last_mut().filter(|_| self.mode == Mode::Compare)
            {
                *failure += &format!("\n{}", diff::unified(&format!("{old}\n"), "", false));
            }
            return Ok(());
        }

        let trace = |((_, command), section): (&(String, Command), &String)| {
            let mut trace = Trace::default();
            if !section.is_empty() {
                self.case.run(command, self.compiler, Some(&mut trace));
            }
            trace
        };
        let traces: Vec<_> = self.case.commands.iter().zip(sections).map(trace).collect();
        if self.mode == Mode::Compare {
            // The difference is the failure to report, even in a folder that cannot be written to.
            _ = snapshot::write(&self.case.path, &text, &traces, self.mode);
            let missing =
                || format!("there is no {}; `--bless` writes this to it\n{text}", path.display());
            return Err(
                stored.map_or_else(missing, |stored| self.explain(&stored, sections, &traces))
            );
        }
        // Without a `.out` file, nothing would find a miscompilation once its IR had been blessed.
        if self.expected.is_none() {
            let mut compilations =
                self.case.commands.iter().filter(|(_, command)| matches!(command, Command::Opt(_)));
            compilations
                .try_for_each(|(line, command)| self.require_same_behaviour(line, command))?;
        }
        snapshot::write(&self.case.path, &text, &traces, self.mode)?;
        self.verdict.updates.push(format!("wrote {}", path.display()));
        Ok(())
    }

    /// Says which command differs first, after which pass, and whether the program still works.
    fn explain(&self, stored: &Stored, sections: &[String], traces: &[Trace]) -> String {
        let (old, new) = (stored.text() + "\n", snapshot::normalised(&sections.concat()) + "\n");
        let difference = diff::unified(&old, &new, false);
        let same_lines = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
        // The line that differs, or else the last, as a position in the sections.
        let lines = sections
            .iter()
            .enumerate()
            .flat_map(|(position, section)| section.lines().map(move |line| (position, line)));
        let lines: Vec<_> = lines.take(same_lines + 1).collect();
        let position = lines.last().map_or(0, |(position, _)| *position);
        let ((line, command), trace) = (&self.case.commands[position], &traces[position]);

        let pinned =
            pinned_step(lines.iter().filter(|(at, _)| *at == position).map(|(_, line)| *line));
        let old_trace = stored.trace(position);
        let is_diagnostic =
            sections[position].trim_end().ends_with(&format!("exit status {REFUSED}"));
        let what = match trace.divergence(&old_trace, pinned).or(pinned).or(trace.last()) {
            _ if is_diagnostic => "the diagnostics differ".to_owned(),
            Some(INPUT) => "the IR differs before any pass has run".to_owned(),
            Some(step) => format!("the IR first differs after `{step}`"),
            None => "the output differs".to_owned(),
        };
        let behaviour =
            match behaviour::compare(self.case, command, self.expected.as_deref(), self.compiler) {
                Behaviour::Same(how) => format!("behaviour is unchanged: {how}"),
                Behaviour::Changed(how) => format!("behaviour changed too: {}", how.trim_end()),
                Behaviour::Unknown(why) => format!("behaviour was not checked: {why}"),
            };
        format!("under `{line}`, {what}\n{behaviour}\n{difference}")
    }
}

/// The step whose dump the last of these lines is in, unless that dump has ended.
fn pinned_step<'a>(lines: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (mut step, mut previous) = (None, "");
    for line in lines {
        if line.starts_with("stage ") && !previous.starts_with("// ")
            || line.starts_with("// before ")
        {
            step = None;
        }
        (step, previous) = (line.strip_prefix("// after ").or(step), line);
    }
    step
}
