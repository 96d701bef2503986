//! Filo's side: the programs, and the passes as a library call.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use filo::passes::Prepared;
use filo::prelude::*;
use filo_scheme::stages::{Flat, Source, flat, source};
use heck::ToKebabCase;

use super::Census;
use crate::refusal;

/// Programs, as text and as trees.
pub struct Subject {
    pub texts: Vec<String>,
    programs: Vec<Program<Source>>,
    sources: SourceMap,
}

impl Subject {
    /// A program for each text.
    pub fn each(texts: &[String]) -> Result<Self> {
        let sources = SourceMap::default();
        let programs = texts.iter().map(|text| {
            let mut report = Report::new(&sources);
            let program = filo_scheme::parse(&sources.add("case.scm", text), &mut report);
            program.ok_or_else(|| refusal(&report.diagnostics, &sources))
        });
        Ok(Self { texts: texts.to_vec(), programs: programs.collect::<Result<_>>()?, sources })
    }

    /// One program of at least this many expressions: a tree of `cons` over the texts, repeated.
    pub fn joined(texts: &[String], nodes: usize) -> Result<Self> {
        fn tree(leaves: &[&String]) -> String {
            match leaves.split_at(leaves.len() / 2) {
                ([], [leaf]) => (*leaf).clone(),
                (left, right) => format!("(cons {} {})", tree(left), tree(right)),
            }
        }
        // Each leaf brings a call and its callee.
        let copies = nodes.div_ceil(Self::each(texts)?.nodes() + 2 * texts.len());
        Self::each(&[tree(&texts.iter().cycle().take(copies * texts.len()).collect::<Vec<_>>())])
    }

    pub fn nodes(&self) -> usize {
        let items = self.programs.iter().flat_map(|program| &program.items);
        items.map(|item| item.descendants::<source::Expr>(item.root()).count()).sum()
    }
}

pub struct Passes(Prepared<Source, Flat>);

impl Passes {
    pub fn new() -> Result<Self> {
        let sources = SourceMap::default();
        let prepared = filo_scheme::toolchain().registry.prepare("speed", &sources);
        prepared.map(Self).map_err(|error| refusal(&[error], &sources))
    }

    fn compile<'a>(&'a self, subject: &'a Subject) -> impl Iterator<Item = Result<Program<Flat>>> {
        subject.programs.iter().map(|program| match self.0.run(program.clone(), &subject.sources) {
            Ok(compiled) => Ok(compiled.program),
            Err(errors) => Err(refusal(&errors, &subject.sources)),
        })
    }

    /// The least time that the whole subject takes.
    pub fn best(&self, subject: &Subject, repeats: u32, rounds: usize) -> Result<Duration> {
        (0..rounds).try_fold(Duration::MAX, |best, _| {
            let start = Instant::now();
            for program in (0..repeats).flat_map(|_| self.compile(subject)) {
                drop(black_box(program?));
            }
            Ok(best.min(start.elapsed() / repeats))
        })
    }

    /// A variable is no node in Chez Scheme, so `Ref` is left out.
    pub fn census(&self, subject: &Subject) -> Result<Census> {
        let mut census = Census::new();
        for program in self.compile(subject) {
            for item in program?.items {
                let statements = item.descendants::<flat::Statement>(item.root()).map(Id::key);
                let exprs = item.descendants::<flat::Expr>(item.root()).map(Id::key);
                for key in exprs.chain(statements) {
                    *census.entry(item.form_name(key).to_kebab_case()).or_default() += 1;
                }
            }
        }
        census.remove("ref");
        Ok(census)
    }
}
