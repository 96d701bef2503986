//! A conversation with Z3.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

pub(super) enum Answer {
    Impossible,
    /// The bits of each variable.
    Example(Vec<u64>),
    Unknown,
}

pub(super) struct Solver {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Solver {
    pub fn start(program: &str) -> io::Result<Self> {
        let mut process = Command::new(program)
            .arg("-in")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Self { process, input, output: BufReader::new(output) })
    }

    /// Whether a script's assertions can hold. Its work is limited by a count, so that the answer
    /// does not depend on the machine's load.
    pub fn ask(&mut self, script: &str, variables: &[String], steps: u32) -> io::Result<Answer> {
        let question = format!("(reset)\n(set-option :rlimit {steps})\n{script}(check-sat)");
        Ok(match self.reply_to(&question)?.as_str() {
            "unsat" => Answer::Impossible,
            "unknown" => Answer::Unknown,
            "sat" => {
                let values = variables.iter().map(|variable| self.value(variable));
                Answer::Example(values.collect::<io::Result<_>>()?)
            }
            other => return Err(unexpected(other)),
        })
    }

    fn value(&mut self, variable: &str) -> io::Result<u64> {
        let reply = self.reply_to(&format!("(eval {variable} :completion true)"))?;
        let bits = match reply.split_at_checked(2) {
            Some(("#x", digits)) => u64::from_str_radix(digits, 16).ok(),
            Some(("#b", digits)) => u64::from_str_radix(digits, 2).ok(),
            _ => None,
        };
        bits.ok_or_else(|| unexpected(&reply))
    }

    fn reply_to(&mut self, commands: &str) -> io::Result<String> {
        self.input.write_all(format!("{commands}\n").as_bytes())?;
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        Ok(line.trim().to_owned())
    }
}

fn unexpected(reply: &str) -> io::Error {
    io::Error::other(format!("it answered `{reply}`"))
}

impl Drop for Solver {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
