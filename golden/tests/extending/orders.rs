//! Random programs with custom operations, under random orders of passes.

use fastrand::Rng;
use rayon::prelude::*;

use crate::Case;

/// Writes Cfg over the integers `v0` to `v3` and the money `m0` and `m1`. Every loop ends.
struct Generator {
    random: Rng,
    labels: u32,
}

impl Generator {
    fn program(seed: u64) -> String {
        let mut generator = Self { random: Rng::with_seed(seed), labels: 0 };
        let body = generator.statements(12, 2);
        format!(
            "@main(v0: i64) {{\n.entry:\nzero: i64 = const 0\none: i64 = const 1\nmask: i64 = const 1023
             v1: i64 = const 12\nv2: i64 = const 18\nv3: i64 = copy v0
             m0: money = const 5\nm1: money = money.earn v0\nw: wallet = wallet.open m0
             {body}print v0, v1, v2, v3\nmoney.show m0\nreturn\n}}"
        )
    }

    fn statements(&mut self, count: usize, depth: u32) -> String {
        (0..count).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let [a, b, c] = [(); 3].map(|()| format!("v{}", self.random.u8(..4)));
        let [m, n] = [(); 2].map(|()| format!("m{}", self.random.u8(..2)));
        self.labels += 1;
        let id = self.labels;
        match self.random.u8(..if depth == 0 { 14 } else { 18 }) {
            0 => format!("{a}: i64 = const {}", self.random.i64(-3..60)),
            1 => format!("{a}: i64 = sub {b}, {c}"),
            2 | 3 => format!("{a}: i64 = gcd {b}, {c}"),
            4 => format!("{a}: i64 = lcm {b}, {c}"),
            5 if self.random.u8(..4) == 0 => format!("{a}: i64 = halve {b}"),
            5 => format!("{a}: i64 = and {b}, mask\n{c}: i64 = halve {a}"),
            6 => format!("{m}: money = money.earn {a}"),
            7 => format!("{m}: money = money.sum {m}, {n}"),
            8 => format!("{a}: i64 = money.cents {m}"),
            9 => format!("money.show {m}"),
            10 => format!("w: wallet = wallet.open {m}"),
            11 => format!("{m}: money = wallet.balance w"),
            12 => format!("{a}: i64 = call-runtime @mix {b}, {c}"),
            13 => format!("{a}: i64 = add {b}, {b}\ncall-runtime @say {a}"),
            14 | 15 => {
                let (then, otherwise) =
                    (self.statements(3, depth - 1), self.statements(2, depth - 1));
                format!(
                    "t: bool = lt {a}, {b}\nbranch t, .yes{id}, .no{id}
                     .yes{id}:\n{then}jump .end{id}\n.no{id}:\n{otherwise}fall\n.end{id}:"
                )
            }
            _ => format!(
                "i{id}: i64 = const 3\nfall\n.loop{id}:\n{}i{id}: i64 = sub i{id}, one
                 t: bool = gt i{id}, zero\nbranch t, .loop{id}, .end{id}\n.end{id}:",
                self.statements(4, depth - 1)
            ),
        }
    }
}

#[test]
fn random_orders_keep_the_behaviour_of_custom_operations() {
    let registry = filo_engine::stock().registry;
    let is_linear = |name: &&str| {
        registry
            .signatures()
            .any(|pass| pass.name == *name && matches!(pass.from.name, "Cfg" | "Ssa"))
    };
    let finished = (0..120).into_par_iter().filter(|&seed| {
        let program = Generator::program(seed);
        let case = Case::new("Cfg", &program);
        let run = |lane, how, which| case.filo("run", &["--lane", lane, how, which, "--", "7"]);
        let expected = run("eval", "-p", "debug");
        assert_ne!(expected.status, 1, "{}", expected.err);
        let orders = (0..6).map(|turn| registry.random_order(seed * 6 + turn, 30));
        let orders: Vec<_> = orders
            .map(|order| order.into_iter().filter(is_linear).collect::<Vec<_>>().join(","))
            .collect();
        for (turn, order) in orders.iter().filter(|order| !order.is_empty()).enumerate() {
            let lane = if turn == 0 && seed % 8 == 0 { "direct" } else { "eval" };
            assert_eq!(run(lane, "--passes", order), expected, "{lane}, {order}:\n{program}");
        }
        expected.status == 0
    });
    assert!((60..120).contains(&finished.count()), "most programs should finish, and some trap");
}
