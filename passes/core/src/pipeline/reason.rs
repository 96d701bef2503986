//! Why one step comes before another.

use filo_ir::{Span, StageInfo};

use crate::Fact;

/// An edge of the DAG, from an earlier step to a later one.
#[derive(Clone, Copy, Debug)]
pub enum Reason {
    /// The later step lists the earlier in its `after`, here.
    After(Span),
    /// The earlier step lists the later in its `before`, here.
    Before(Span),
    /// The earlier step gives the stage that the later takes.
    Gives(&'static StageInfo),
    /// The earlier step takes a stage that is gone once the later has run, which gives the second.
    Leaves(&'static StageInfo, &'static StageInfo),
    /// The earlier step establishes what the later needs.
    Provides(Fact),
    /// The earlier step builds the form that the later removes.
    Builds(&'static str),
}

impl Reason {
    /// Where the pipeline's author asked for it, unless it comes from signatures.
    pub fn written_at(self) -> Option<Span> {
        if let Self::After(span) | Self::Before(span) = self { Some(span) } else { None }
    }

    /// The reason in a sentence, given the ids of the two steps.
    pub fn explain(self, earlier: &str, later: &str) -> String {
        match self {
            Self::After(_) => format!("`{later}` is declared to run after `{earlier}`"),
            Self::Before(_) => format!("`{earlier}` is declared to run before `{later}`"),
            Self::Gives(stage) => format!("`{earlier}` gives {stage}, which `{later}` takes"),
            Self::Leaves(stage, next) => {
                format!("`{earlier}` takes {stage}, but after `{later}` the program is {next}")
            }
            Self::Provides(Fact::Absent(form)) => {
                format!("`{earlier}` removes `{form}`, which `{later}` cannot take")
            }
            Self::Provides(property) => {
                format!("`{earlier}` establishes `{property}`, which `{later}` needs")
            }
            Self::Builds(form) => format!("`{earlier}` builds `{form}`, which `{later}` removes"),
        }
    }
}
