//! Random programs that end. They have few names, so that they shadow and capture a great deal.

pub fn program(seed: u64) -> String {
    let mut maker = Maker { random: fastrand::Rng::with_seed(seed), scope: Vec::new() };
    let body = maker.within(&[("a", Sort::Number), ("b", Sort::Number)], |it| it.number(5));
    format!("(let ((a 1) (b 2)) (list {body} a b))")
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Number,
    /// It takes a number and gives one.
    Procedure,
    /// It may not be used, which keeps recursion in hand.
    Hidden,
}

struct Maker {
    random: fastrand::Rng,
    scope: Vec<(&'static str, Sort)>,
}

impl Maker {
    fn within<T>(
        &mut self,
        names: &[(&'static str, Sort)],
        make: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scope.extend(names);
        let made = make(self);
        self.scope.truncate(self.scope.len() - names.len());
        made
    }

    fn variable(&mut self, sort: Sort) -> Option<&'static str> {
        let innermost = |name| self.scope.iter().rfind(|it| it.0 == name).map(|it| it.1);
        let names = NAMES.into_iter().filter(|&name| innermost(name) == Some(sort));
        self.random.choice(names.collect::<Vec<_>>())
    }

    fn two_names(&mut self) -> [&'static str; 2] {
        let first = self.random.usize(..NAMES.len());
        [NAMES[first], NAMES[(first + self.random.usize(1..NAMES.len())) % NAMES.len()]]
    }

    fn number(&mut self, depth: u32) -> String {
        let (variable, [x, f]) = (self.variable(Sort::Number), self.two_names());
        let Some(depth) = depth.checked_sub(1) else {
            return variable.map_or_else(|| self.random.i8(..).to_string(), Into::into);
        };
        let number = |it: &mut Self| it.number(depth);
        let both = [(x, Sort::Number), (f, Sort::Procedure)];
        match (self.random.u8(..9), variable) {
            (0, _) => format!("(- {} {} 1)", number(self), number(self)),
            (1, _) => format!("(if {} {} {})", self.test(depth), number(self), number(self)),
            (2, Some(set)) => format!("(begin (set! {set} {}) {})", number(self), number(self)),
            (3, Some(set)) => format!("(begin (if {} (set! {set} 7)) {set})", self.test(depth)),
            (4, _) => {
                let (value, procedure) = (number(self), self.procedure(depth));
                format!("(let (({x} {value}) ({f} {procedure})) {})", self.within(&both, number))
            }
            (5, _) => {
                let value = self.within(&[(x, Sort::Hidden), (f, Sort::Hidden)], number);
                let inside = [(x, Sort::Number), (f, Sort::Hidden)];
                let step = self.within(&inside, |it| it.number(depth / 2));
                let recursive =
                    format!("(lambda (n) (if (and (< 0 n) (< n 9)) (+ {step} ({f} (- n 3))) 0))");
                format!("(letrec (({f} {recursive}) ({x} {value})) {})", self.within(&both, number))
            }
            _ => format!("({} {})", self.procedure(depth), number(self)),
        }
    }

    fn procedure(&mut self, depth: u32) -> String {
        let [x, y] = self.two_names();
        match (self.random.u8(..5), self.variable(Sort::Procedure)) {
            (0, _) => "add1".into(),
            (1 | 2, Some(name)) => name.into(),
            (3, _) if depth > 0 => {
                let inner = self.within(&[(y, Sort::Number)], |it| it.procedure(depth - 1));
                format!("(let (({y} {})) {inner})", self.number(depth - 1))
            }
            _ => format!(
                "(lambda ({x}) {})",
                self.within(&[(x, Sort::Number)], |it| it.number(depth))
            ),
        }
    }

    fn test(&mut self, depth: u32) -> String {
        let less = depth.saturating_sub(1);
        match self.random.u8(..if depth == 0 { 2 } else { 7 }) {
            0 => ["#t", "#f", "'()"][self.random.usize(..3)].into(),
            1 | 2 => format!("(< {} {})", self.number(less), self.number(less)),
            3 => format!("(not {})", self.test(less)),
            4 => format!("(or {} {})", self.test(less), self.test(less)),
            5 => format!("(and {} {})", self.test(less), self.number(less)),
            _ => format!("(begin {} {})", self.number(less), self.test(less)),
        }
    }
}

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
