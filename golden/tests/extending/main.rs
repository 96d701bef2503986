//! The shared back end as an outside compiler extends it.

mod definitions;
mod exports;
mod jit;
mod operations;
mod orders;
mod runtime;
mod runtime_functions;

use filo_lab::Transcript;
use tempfile::TempDir;

/// A folder that holds `test.ir`, for the stock compiler with the tests' additions.
struct Case(TempDir);

impl Case {
    fn new(stage: &str, body: &str) -> Self {
        definitions::register();
        runtime::register();
        let case = Self(tempfile::tempdir().expect("there is room for a folder"));
        case.write("test.ir", &format!("stage {stage}\n{body}"));
        case
    }

    fn write(&self, name: &str, text: &str) -> String {
        std::fs::write(self.path(name), text).expect("the folder can be written");
        self.path(name)
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_string_lossy().into()
    }

    /// Runs `filo COMMAND test.ir OPTIONS`.
    fn filo(&self, command: &str, options: &[&str]) -> Transcript {
        let words = [&[command, "test.ir", "--verify-each"], options].concat();
        filo_lab::capture(&filo_engine::stock(), self.0.path(), &words)
    }

    /// What a command that must succeed prints.
    fn output(&self, command: &str, options: &[&str]) -> String {
        let Transcript { out, err, status } = self.filo(command, options);
        assert_eq!((status, err.as_str()), (0, ""), "{command} {options:?}");
        out
    }

    /// What the program does, which must be the same in both lanes, optimised or not.
    fn behaviour(&self, arguments: &[&str]) -> Transcript {
        let run = |lane, pipeline| {
            self.filo("run", &[&["--lane", lane, "-p", pipeline, "--"], arguments].concat())
        };
        let expected = run("eval", "debug");
        for (lane, pipeline) in [("eval", "speed"), ("direct", "debug"), ("direct", "speed")] {
            assert_eq!(run(lane, pipeline), expected, "{lane}, {pipeline}");
        }
        expected
    }
}

#[track_caller]
fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "`{wanted}` is not in:\n{text}");
}
