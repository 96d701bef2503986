//! One way to optimise and run a program, and how to say that on a command line.

use std::fmt::{self, Display};

/// Which passes run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    /// These, each verified.
    Passes(Vec<&'static str>),
    /// Those of a built-in pipeline.
    Pipeline(&'static str),
}

/// How the optimised program is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// In the evaluator.
    Evaluate,
    /// Written as Bril, read back, and evaluated.
    Export,
    /// As an executable.
    Native,
}

/// An order and a route.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    /// Which passes run.
    pub order: Order,
    /// How the result is run.
    pub route: Route,
}

impl Trial {
    /// The shell command that does the same.
    pub fn command(&self, file: &str, arguments: &[String]) -> String {
        let quote = |word| shlex::try_quote(word).expect("it holds no NUL");
        let arguments: Vec<_> = arguments.iter().map(|word| quote(word)).collect();
        let (file, order, arguments) = (quote(file), &self.order, arguments.join(" "));
        match self.route {
            Route::Evaluate => format!("filo run {file} {order} -- {arguments}"),
            Route::Native => format!("filo run {file} {order} --lane direct -- {arguments}"),
            Route::Export => format!(
                "filo opt {file} {order} --emit bril | filo run - --from bril -- {arguments}"
            ),
        }
    }
}

/// The flags that choose it.
impl Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passes(passes) => write!(f, "--passes={} --verify-each", passes.join(",")),
            Self::Pipeline(name) => write!(f, "-p {name}"),
        }
    }
}

impl Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let route = match self.route {
            Route::Evaluate => "evaluated",
            Route::Export => "exported",
            Route::Native => "native",
        };
        write!(f, "{route} after `{}`", self.order)
    }
}
