//! Finding where rules match.
//!
//! egg searches the whole graph once for each rule. This visits each node once, and tries only the
//! rules that start with its operator and whose operands could fit, which a mask tells at a glance.

use std::hash::BuildHasher;
use std::ops::Range;

use egg::EClass;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::node::Node;
use crate::{Class, Facts, Graph, Guard, Operator, Pattern, Rewrite, RuleSet};

/// How many nodes all rules together may look at, to match at one node.
const STEPS_PER_NODE: u32 = 512;

/// How many of an operand's nodes with one operator are tried. A value that much of a function
/// uses has many users and many forms, and to try them all would take quadratic time.
const FORMS_PER_OPERAND: usize = 6;

/// How many matches are taken at one node in one round.
const MATCHES_PER_NODE: usize = 64;

/// The operands of a pattern as a list of tests on numbered registers, which hold classes.
pub(crate) struct Matcher<O> {
    /// The operands are in the first registers.
    arity: usize,
    /// The operator that each of the first two must have a node for, as a [`bit`].
    wanted: [u64; 2],
    tests: Vec<Test<O>>,
    /// The register of each variable.
    variables: SmallVec<[usize; 4]>,
}

enum Test<O> {
    /// The register's class has such a node, whose operands go in the next free registers.
    Has {
        register: usize,
        operator: O,
        bit: u64,
        arity: usize,
    },
    Same(usize, usize),
}

fn bit<O: Operator>(operator: O) -> u64 {
    1 << (FxBuildHasher.hash_one(operator) % 64)
}

impl<O: Operator> Matcher<O> {
    pub fn of(pattern: &Pattern<O>) -> Self {
        let mut registers: Vec<_> = match pattern {
            Pattern::Apply(_, operands) => operands.iter().collect(),
            Pattern::Variable(_) => Vec::new(),
        };
        let wanted = [0, 1].map(|register| match registers.get(register) {
            Some(Pattern::Apply(operator, _)) => bit(*operator),
            _ => 0,
        });
        let (arity, mut tests) = (registers.len(), Vec::new());
        let mut bound = SmallVec::<[(u32, usize); 4]>::new();
        let mut register = 0;
        while let Some(&pattern) = registers.get(register) {
            match pattern {
                Pattern::Apply(operator, operands) => {
                    let (operator, arity) = (*operator, operands.len());
                    tests.push(Test::Has { register, operator, bit: bit(operator), arity });
                    registers.extend(operands);
                }
                Pattern::Variable(number) => match bound.iter().find(|seen| seen.0 == *number) {
                    Some(&(_, first)) => tests.push(Test::Same(first, register)),
                    None => bound.push((*number, register)),
                },
            }
            register += 1;
        }
        bound.sort_unstable();
        Self { arity, wanted, tests, variables: bound.iter().map(|seen| seen.1).collect() }
    }
}

/// The matches of one round.
pub(crate) struct Matches<'r, O, F> {
    /// Each one's rule, class, and part of `bindings`.
    pub found: Vec<(&'r Rewrite<O, F>, Class, Range<usize>)>,
    pub bindings: Vec<Class>,
    /// Whether a limit cut the search short.
    pub is_partial: bool,
}

/// The rules for each operator that has been met.
pub(crate) type Index<'r, O, F> = FxHashMap<O, Vec<&'r Rewrite<O, F>>>;

struct Entry<'g, O, F> {
    class: &'g EClass<Node<O>, F>,
    /// A constant has nothing to gain from its other nodes, so they are left out.
    nodes: &'g [Node<O>],
    operators: u64,
    is_touched: bool,
}

struct Search<'g, 'r, O: Operator, F: Facts<O>> {
    graph: &'g Graph<O, F>,
    /// Where each class is in `entries`, by its number.
    places: Vec<u32>,
    entries: Vec<Entry<'g, O, F>>,
    root: Class,
    registers: Vec<Class>,
    steps_left: u32,
    most_matches: usize,
    matches: Matches<'r, O, F>,
}

/// At most `limit` matches, leaving out those that lie wholly in classes untouched since last time.
pub(crate) fn search<'r, O: Operator, F: Facts<O>>(
    graph: &Graph<O, F>,
    rules: &'r impl RuleSet<O, F>,
    index: &mut Index<'r, O, F>,
    limit: usize,
) -> Matches<'r, O, F> {
    let mut search = Search::of(graph);
    for place in 0..search.entries.len() {
        let Entry { class, nodes, is_touched, .. } = search.entries[place];
        search.root = class.id;
        for node in nodes.iter().filter(|node| !node.operands.is_empty()) {
            let rules =
                index.entry(node.operator).or_insert_with(|| rules.starting_with(node.operator));
            search.steps_left = STEPS_PER_NODE;
            search.most_matches = limit.min(search.matches.found.len() + MATCHES_PER_NODE);
            search.at(node, rules, is_touched);
        }
    }
    search.matches
}

impl<'g, 'r, O: Operator, F: Facts<O>> Search<'g, 'r, O, F> {
    fn of(graph: &'g Graph<O, F>) -> Self {
        let mut places = vec![0; graph.size()];
        let entries = graph.0.classes().zip(0..).map(|(class, place)| {
            places[usize::from(class.id)] = place;
            let is = |constant| class.nodes.iter().find(|node| node.operator == constant);
            let nodes =
                class.data.constant().and_then(is).map_or(&class.nodes[..], std::slice::from_ref);
            let operators = nodes.iter().fold(0, |mask, node| mask | bit(node.operator));
            Entry { class, nodes, operators, is_touched: false }
        });
        let mut entries: Vec<_> = entries.collect();
        for &class in &graph.0.analysis.touched {
            entries[places[usize::from(graph.find(class))] as usize].is_touched = true;
        }
        Self {
            graph,
            places,
            entries,
            root: Class::default(),
            registers: Vec::new(),
            steps_left: 0,
            most_matches: 0,
            matches: Matches { found: Vec::new(), bindings: Vec::new(), is_partial: false },
        }
    }

    fn entry(&self, class: Class) -> &Entry<'g, O, F> {
        &self.entries[self.places[usize::from(class)] as usize]
    }

    fn at(&mut self, node: &Node<O>, rules: &[&'r Rewrite<O, F>], is_new: bool) {
        let held = |at: usize| node.operands.get(at).map_or(0, |&id| self.entry(id).operators);
        let (first, second) = (held(0), held(1));
        let swaps = node.commutes && node.operands[0] != node.operands[1];
        for &rule in rules {
            let Matcher { arity, wanted: [a, b], .. } = rule.matcher;
            if arity != node.operands.len() {
                continue;
            }
            if a & !first == 0 && b & !second == 0 {
                self.enter(rule, &rule.matcher.tests, node.operands.iter(), is_new);
            }
            if swaps && a & !second == 0 && b & !first == 0 {
                self.enter(rule, &rule.matcher.tests, node.operands.iter().rev(), is_new);
            }
        }
    }

    fn enter<'n>(
        &mut self,
        rule: &'r Rewrite<O, F>,
        tests: &[Test<O>],
        operands: impl Iterator<Item = &'n Class>,
        is_new: bool,
    ) {
        let filled = self.registers.len();
        self.registers.extend(operands);
        self.test(rule, tests, is_new);
        self.registers.truncate(filled);
    }

    fn test(&mut self, rule: &'r Rewrite<O, F>, tests: &[Test<O>], is_new: bool) {
        match *tests {
            [] => self.accept(rule, is_new),
            [Test::Same(a, b), ref rest @ ..] => {
                if self.registers[a] == self.registers[b] {
                    self.test(rule, rest, is_new || self.entry(self.registers[a]).is_touched);
                }
            }
            [Test::Has { register, operator, bit, arity }, ref rest @ ..] => {
                let &Entry { nodes, operators, is_touched, .. } =
                    self.entry(self.registers[register]);
                if operators & bit == 0 {
                    return;
                }
                // egg keeps a class's nodes sorted.
                let nodes = &nodes[nodes.partition_point(|node| node.operator < operator)..];
                for (tried, node) in
                    nodes.iter().take_while(|node| node.operator == operator).enumerate()
                {
                    if self.steps_left == 0 || tried == FORMS_PER_OPERAND {
                        self.matches.is_partial = true;
                        return;
                    }
                    self.steps_left -= 1;
                    if node.operands.len() == arity {
                        self.enter(rule, rest, node.operands.iter(), is_new || is_touched);
                        if node.commutes && node.operands[0] != node.operands[1] {
                            self.enter(
                                rule,
                                rest,
                                node.operands.iter().rev(),
                                is_new || is_touched,
                            );
                        }
                    }
                }
            }
        }
    }

    fn accept(&mut self, rule: &'r Rewrite<O, F>, is_new: bool) {
        let bound = |variable: usize| self.registers[rule.matcher.variables[variable]];
        let variables = 0..rule.matcher.variables.len();
        // What a guard looks for may be new when the match is not.
        let may_have_changed = |guard: &Guard<O, F>| match guard {
            Guard::Known(..) => variables.clone().any(|at| self.entry(bound(at)).is_touched),
            Guard::Computed(_) => true,
        };
        if !(is_new || rule.guards.iter().any(may_have_changed))
            || !rule.guards.iter().all(|guard| self.allows(guard, &bound))
        {
            return;
        }
        if self.matches.found.len() >= self.most_matches {
            self.matches.is_partial = true;
            return;
        }
        let Matches { found, bindings, .. } = &mut self.matches;
        let start = bindings.len();
        bindings.extend(rule.matcher.variables.iter().map(|&register| self.registers[register]));
        found.push((rule, self.root, start..bindings.len()));
    }

    fn allows(&self, guard: &Guard<O, F>, bound: &impl Fn(usize) -> Class) -> bool {
        match guard {
            Guard::Known(test, terms) => {
                let variable = |variable| self.entry(bound(variable)).class.data;
                let apply = |operator, operands: &[F]| Some(F::of(operator, operands));
                let facts = |term: &Pattern<O>| term.evaluate(&variable, &apply);
                match &terms[..] {
                    [a] => facts(a).is_some_and(|a| test(&[a])),
                    [a, b] => facts(a).zip(facts(b)).is_some_and(|(a, b)| test(&[a, b])),
                    _ => test(&terms.iter().filter_map(facts).collect::<Vec<_>>()),
                }
            }
            Guard::Computed(term) => {
                let find = |operator: O, operands: &[Class]| {
                    let constants: Option<SmallVec<[O; 3]>> =
                        operands.iter().map(|&id| self.entry(id).class.data.constant()).collect();
                    let constant = constants.and_then(|constants| operator.fold(&constants));
                    let node = || self.graph.node(operator, operands.into());
                    self.graph.0.lookup(constant.map_or_else(node, Node::leaf))
                };
                term.evaluate(bound, &find).is_some()
            }
        }
    }
}
