//! A small language, through everything that `language!` gives it.

#![allow(missing_docs)]

use filo_ir::{
    Atom, Id, Ir, Item, Local, PrintOptions, Program, Progress, Renaming, SourceMap, Stage, Symbol,
    language, write_dump,
};

#[derive(Atom, Clone, Debug, PartialEq, Hash)]
pub enum Datum {
    Nil,
    Int(i64),
    Text(String),
}

language! {
    stage Source {
        type Var = Symbol;
        Expr = Const(Datum) | Ref(Var) | Not(Expr) | Stop
             | Let { bindings: [Binding], body: Expr }
             | If { test: Expr, then: Expr, otherwise: Expr? };
        Binding = { name: bind Var, value: Expr };
    }
    stage Resolved extends Source { type Var = Local; }
    stage Typed extends Resolved { note Expr: u8; note Local: u8; }
    stage Plain extends Typed { Expr -= Not; }
}

fn parse<S: Stage>(body: &str) -> Program<S> {
    let sources = SourceMap::default();
    let file = sources.add("test.ir", format!("stage {}\n\n{body}\n", S::info().name));
    Program::parse(&file, &sources).unwrap_or_else(|error| panic!("{}", error.render(&sources)))
}

fn item<S: Stage>(expr: &str) -> Item<S> {
    parse(&format!("@f {expr}")).items.remove(0)
}

#[derive(Default)]
struct Resolver(Vec<(Symbol, Local)>);

impl resolved::Transform for Resolver {
    fn var(&mut self, name: Symbol, _: &mut resolved::Target) -> Local {
        self.0.iter().rev().find(|(known, _)| *known == name).expect("the test binds its names").1
    }

    fn on_binding(
        &mut self,
        form: source::Binding,
        cx: &mut resolved::Target,
    ) -> Id<resolved::Binding> {
        let (value, name) = (self.expr(form.value, cx), cx.fresh_local(form.name, ()));
        self.0.push((form.name, name));
        cx.add(resolved::Binding { name, value })
    }
}

fn resolve(item: &Item<Source>) -> Item<Resolved> {
    resolved::Transform::transform(&mut Resolver::default(), item)
}

#[test]
fn a_transform_writes_only_what_changes() {
    let source = item("(Let [(Binding x (Const Nil)) (Binding x (Ref x))] (If (Ref x) Stop _))");
    let resolved = resolve(&source);
    assert_eq!(
        resolved.show(resolved.root()),
        "(Let [(Binding x (Const Nil)) (Binding x.1 (Ref x))] (If (Ref x.1) Stop _))"
    );
    assert_eq!(resolved.span(resolved.root()), source.span(source.root()));
}

#[test]
fn long_nodes_break_and_read_back() {
    let long = format!("(Const (Text \"{}\"))", "é\\n".repeat(15));
    let text =
        parse::<Source>(&format!("module \"a b\"\n@f (If {long} {long} (Not Stop))")).to_string();
    assert_eq!(
        text,
        format!("stage Source\n\nmodule \"a b\"\n\n@f (If\n  {long}\n  {long}\n  (Not Stop))\n")
    );
    assert_eq!(parse::<Source>(text.trim_start_matches("stage Source")).to_string(), text);
}

#[test]
fn a_replacement_inherits_the_span_and_note() {
    let mut typed = item::<Typed>("(Let [(Binding x:7 Stop:7)] (Not (Ref x):7):1):1");
    let (not, _) = typed.find::<typed::Not>(typed.root()).next().unwrap();
    let (span, shared) = (typed.span(not), typed.clone());
    typed.rewrite(|_, _: typed::Not, item| item.add(typed::Stop));
    let plain = typed.recast::<Plain>();
    plain.verify().unwrap();
    assert_eq!(plain.show(plain.root()), "(Let [(Binding x:7 Stop:7)] Stop:1):1");
    assert_eq!(plain.span(plain.field(plain.root(), plain::Let::BODY)), span);
    assert!(
        shared.is::<typed::Not>(shared.field(shared.root(), typed::Let::BODY)),
        "a clone is unaffected"
    );
}

#[test]
fn a_form_put_in_place_is_found_by_a_later_rewrite() {
    let mut item = item::<Source>("(Not (Not (Const Nil)))");
    let (leaf, _) = item.find::<source::Const>(item.root()).next().unwrap();
    item.set(leaf, source::Stop);
    item.rewrite(|_, source::Stop, item| item.add(source::Ref("x".into())));
    assert_eq!(item.show(item.root()), "(Not (Not (Ref x)))");
}

#[test]
fn the_verifier_finds_a_shared_node() {
    let mut item = item::<Source>("Stop");
    let (stop, copy) = (item.root(), item.copy(item.root()));
    let root = item.add(source::If { test: stop, then: copy, otherwise: None });
    item.set_root(root);
    item.verify().unwrap();
    item.set_field(root, source::If::OTHERWISE, Some(stop));
    assert!(item.verify().unwrap_err().message.contains("two parents"));
}

#[test]
fn the_hash_ignores_slots_and_spelling_but_not_meaning() {
    let hash = |expr| item::<Resolved>(expr).content_hash();
    let mut moved = item::<Resolved>("(Let [(Binding a Stop) (Binding b Stop)] (Ref a))");
    let root = moved.import(&moved.clone(), moved.root(), &mut Renaming::default());
    moved.set_root(root);
    assert_eq!(moved.show(root), "(Let [(Binding a.1 Stop) (Binding b.1 Stop)] (Ref a.1))");
    assert_eq!(moved.content_hash(), hash("(Let [(Binding x Stop) (Binding y Stop)] (Ref x))"));
    assert_ne!(moved.content_hash(), hash("(Let [(Binding x Stop) (Binding y Stop)] (Ref y))"));
}

#[test]
fn a_dump_keeps_positions_and_used_names_until_it_is_edited() {
    let sources = SourceMap::default();
    let original = sources.add("a.ir", "stage Resolved\n\n@f (Not\n Stop)");
    let mut program = Program::<Resolved>::parse(&original, &sources).unwrap();
    program.items[0].fresh_local("t", ());
    let options = PrintOptions { sources: Some(&sources), only: None };
    let dump = write_dump(&program, Some(&Progress::default()), &options);
    let reload =
        |text: &str| Program::<Resolved>::parse(&sources.add("b.ir", text), &sources).unwrap();
    let position = |program: &Program<Resolved>| {
        let item = &program.items[0];
        sources
            .position(item.span(item.children::<resolved::Expr>(item.root())[0]))
            .unwrap()
            .to_string()
    };
    let mut resumed = reload(&dump.replace('\n', "\r\n"));
    assert_eq!(write_dump(&resumed, Some(&Progress::default()), &options), dump);
    assert_eq!(position(&resumed), "a.ir:4:2");
    let fresh = resumed.items[0].fresh_local("t", ());
    assert_eq!(resumed.items[0].local_name(fresh).to_string(), "t.1");
    assert!(position(&reload(&dump.replace("Stop", "(Not Stop)"))).starts_with("b.ir:"));
}

#[test]
fn compaction_changes_nothing_that_shows() {
    let mut item = item::<Typed>("(Let [(Binding x.3:7 (Const (Int 4)):7)] (Ref x.3):7):7");
    let before = (item.show(item.root()), item.revision());
    (0..5000).for_each(|_| _ = item.fresh_local("t", 0));
    (0..5000).for_each(|_| _ = item.copy(item.root()));
    item.compact();
    assert_eq!((item.show(item.root()), item.revision()), before);
    assert_eq!(item.local_count(), 1);
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let depth = 100_000;
    let program =
        parse::<Source>(&format!("@f {}Stop{}", "(Not ".repeat(depth), ")".repeat(depth)));
    let reread = parse::<Source>(program.to_string().trim_start_matches("stage Source"));
    assert_eq!(reread.content_hash(), program.content_hash());
    let mut item = resolve(&program.items[0]);
    item.rewrite(|_, resolved::Not(inner), _| inner);
    assert_eq!(item.show(item.root()), "Stop");
}
