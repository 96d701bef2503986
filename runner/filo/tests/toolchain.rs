//! Each part of a toolchain reaches the command that it is for.

mod support;

use filo::prelude::*;
use support::{Folder, Plain, Sugared, assert_says, sums};

/// Refuses every program.
#[pass(from = Plain, to = Refused, scope = program)]
struct Refuse;

language! {
    /// A stage that no program reaches.
    stage Refused { Expr = Nothing; }
}

impl Translation for Refuse {
    fn translate(
        &self,
        _: Program<Plain>,
        _: &mut Report<'_>,
    ) -> Result<Program<Refused>, Vec<Diagnostic>> {
        Err(vec![Diagnostic::error("found late")])
    }
}

fn folder() -> Folder {
    Folder::with(&[("a.sum", "2 triple")])
}

#[test]
fn run_takes_the_furthest_evaluator_and_stop_after_an_earlier_one() {
    let mut sums = sums();
    sums.evaluator::<Sugared>(|_, run| run.answer("sugared"));
    assert_eq!(folder().command(&sums, "run a.sum").out, "6\n");
    assert_eq!(folder().command(&sums, "run a.sum --stop-after remove-triple").out, "sugared\n");

    sums.registry.pass::<Refuse>();
    sums.evaluator::<Refused>(|_, _| Ok(Outcome::success()));
    assert_says(&folder().command(&sums, "run a.sum").err, &["found late"]);
}

#[test]
fn a_later_part_replaces_an_earlier_one() {
    let mut sums = sums();
    sums.evaluator::<Plain>(|_, _| Ok(Outcome::trap("too big")));
    let run = folder().command(&sums, "run a.sum");
    assert_eq!((run.status, &*run.err), (2, "error: too big\n"));

    sums.format::<Plain>("items", |_, _| Ok("old".into()));
    sums.format::<Plain>("items", |program, _| Ok(program.items.len().to_string()));
    assert_eq!(folder().command(&sums, "opt a.sum --emit items").out, "1");
}

#[test]
fn check_runs_every_lowering_unless_told_where_to_stop() {
    let mut sums = sums();
    sums.registry.pass::<Refuse>();
    assert_says(&folder().command(&sums, "check a.sum").err, &["found late"]);
    sums.checked_at::<Plain>();
    assert_eq!(folder().command(&sums, "check a.sum").status, 0);
}

#[test]
fn a_back_end_of_ones_own_gives_the_direct_lane_and_build() {
    let (mut sums, folder) = (sums(), folder());
    assert_says(&folder.command(&sums, "build a.sum -o DIR/a").err, &["no direct lane"]);

    sums.default_lane(Lane::Direct).runner::<Plain>(Lane::Direct, |_, run| run.answer("direct"));
    sums.linker::<Plain>(|_, links, path| {
        std::fs::write(path, links.concat()).map_err(|cause| Diagnostic::error(cause.to_string()))
    });
    assert_eq!(folder.command(&sums, "run a.sum").out, "direct\n");
    assert_eq!(folder.command(&sums, "run a.sum --lane eval").out, "6\n");
    assert_eq!(folder.command(&sums, "build a.sum -o DIR/a --link -lm").status, 0);
    assert_eq!(folder.read("a").as_deref(), Some("-lm"));
}
