//! Passes on one item at a time: a group leaves out those that are settled, and threads share them.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use filo::passes::{Pipeline, Report};
use filo::prelude::*;

use crate::language::source::{Binding, Expr, Let, Num, Ref};
use crate::language::{Source, in_full, parse, with_rules};

language! {
    stage Counter { type Context = u8; Expr = Count(u8); }
}
use counter::Count;

thread_local! {
    /// The names of the items that `CountDown` has been given.
    static VISITS: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Takes one step down towards the context.
#[pass(stage = Counter, scope = function)]
struct CountDown;

impl FunctionPass for CountDown {
    fn run(&self, cx: &mut Cx<Self>) {
        VISITS.with_borrow_mut(|visits| visits.push_str(&cx.name));
        let (root, Count(n)) = (cx.root(), cx.get_as(cx.root()).unwrap());
        if n > *cx.context {
            Item::set(cx, root, Count(n - 1));
        }
    }
}

/// Lowers the context to 0 once the last item has come down to it.
#[pass(stage = Counter, scope = program)]
struct LowerFloor;

impl ProgramPass for LowerFloor {
    fn run(&self, program: &mut Program<Counter>, _: &mut Report<'_>) {
        let last = program.items.last().unwrap();
        let Count(n) = last.get_as(last.root()).unwrap();
        if n > 0 && n == *program.context {
            program.context = Arc::new(0);
        }
    }
}

/// Removes the first item once it is 0.
#[pass(stage = Counter, scope = program)]
struct Retire;

impl ProgramPass for Retire {
    fn run(&self, program: &mut Program<Counter>, _: &mut Report<'_>) {
        if program.items.first().is_some_and(|f| f.show(f.root()) == "(Count 0)") {
            program.items.remove(0);
        }
    }
}

/// The visits that a group makes to items `a`, `b`… with these counts, and the counts that it leaves.
fn in_group(passes: &str, floor: u8, counts: &[u8]) -> (String, Vec<u8>) {
    let (mut registry, sources) = (Registry::default(), SourceMap::default());
    registry.pass::<CountDown>().pass::<LowerFloor>().pass::<Retire>();
    let file = sources.add("p.ron", format!("Pipeline(steps: [Fixpoint(run: [{passes}])])"));
    let pipeline = Pipeline::read(&file, &registry, &sources).unwrap();
    let items = counts.iter().zip(["a", "b", "c"]).map(|(&n, name)| {
        let mut item = Item::new(name);
        let root = item.add(Count(n));
        item.set_root(root);
        item
    });
    let program = Program { context: Arc::new(floor), items: items.collect() };
    let prepared = pipeline.prepare::<Counter, Counter>(&registry, &sources).unwrap();
    let items = prepared.run(program, &sources).unwrap().program.items;
    (VISITS.take(), items.iter().map(|f| f.get_as::<Count>(f.root()).unwrap().0).collect())
}

#[test]
fn a_group_revisits_only_the_items_that_changed() {
    assert_eq!(in_group(r#""count-down""#, 0, &[0, 3, 1]), ("abcbcbb".into(), vec![0, 0, 0]));
}

#[test]
fn a_changed_context_unsettles_every_item() {
    assert_eq!(in_group(r#""count-down", "lower-floor""#, 1, &[1, 3]).1, [0, 0]);
}

#[test]
fn an_item_that_moves_to_a_settled_position_is_still_visited() {
    assert_eq!(in_group(r#""count-down", "retire""#, 0, &[0, 3, 0]).1, [0; 0]);
}

static THREADS: Mutex<Vec<std::thread::ThreadId>> = Mutex::new(Vec::new());

/// Names each number, and says so.
#[pass(stage = Source, rewrites(Num), builds(Let, Ref))]
struct NameNumbers;

impl Rewrite<Num> for NameNumbers {
    fn rewrite(&self, id: Id<Expr>, Num(n): Num, cx: &mut Cx<Self>) -> Id<Expr> {
        THREADS.lock().unwrap().push(std::thread::current().id());
        let (name, span) = (cx.fresh_local("n", ()), cx.span(id));
        cx.diagnose(Diagnostic::warning(n.to_string()).at(span, ""));
        cx.remark(id, |_| n.to_string());
        build!(cx, Let { bindings: [Binding { name, value: id }], body: Ref(name) })
    }
}

#[test]
fn any_number_of_threads_gives_the_same_program_warnings_and_remarks() {
    const ITEMS: usize = 3_000;
    let mut registry = with_rules::<Source>(&[("(Not ?x)", "(Lambda [t] (Add (Ref t) ?x))")]);
    registry.pass::<NameNumbers>();
    let sources = SourceMap::default();
    let items = (0..ITEMS).map(|n| format!("\n@f{n} (Not (Add (Num {n}) (Not Void)))"));
    let program = parse::<Source>(&format!("Void{}", items.collect::<String>()), &sources);
    let pipeline = Pipeline::sequence(&["rules", "name-numbers"], &registry, &sources).unwrap();
    let plan = pipeline.prepare::<Source, Source>(&registry, &sources).unwrap().plan;

    let on = |threads| {
        let mut report = Report { remarks: Some(Vec::new()), ..Report::new(&sources) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let ir = pool.install(|| plan.run(Box::new(program.clone()), &mut report)).unwrap();
        (in_full(&*ir, &sources), report.diagnostics, report.remarks.unwrap())
    };
    let (text, warnings, remarks) = on(1);
    assert!(warnings.iter().map(|each| each.message.parse()).eq((0..ITEMS).map(Ok)));
    assert_eq!(remarks.len(), 3 * ITEMS);

    // The scheduler decides who does what, so go on until more than one thread has had a share.
    let was_shared = (0..100).any(|_| {
        THREADS.lock().unwrap().clear();
        assert!(on(8) == (text.clone(), warnings.clone(), remarks.clone()));
        THREADS.lock().unwrap().iter().collect::<HashSet<_>>().len() > 1
    });
    assert!(was_shared, "one thread did all the work");
}
