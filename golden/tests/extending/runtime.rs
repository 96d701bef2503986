//! Runtime functions of every kind. `build.rs` compiles this file for the linker.

use std::sync::atomic::{AtomicI64, Ordering};

filo_runtime::functions! {
    #[effect(Pure)]
    pub fn mix(mut a: i64, b: i64) -> i64 {
        a ^= a >> 7;
        a.wrapping_mul(31).wrapping_add(b)
    }

    /// Takes every kind of scalar, and more of them than there are registers.
    #[effect(Acts)]
    #[allow(clippy::too_many_arguments)]
    pub fn describe(a: bool, b: char, c: i8, d: u16, e: i32, f: u64, g: f32, h: f64) -> i8 {
        println!("{a} {b} {c} {d} {e} {f} {g} {h}");
        c / 2
    }

    #[effect(MayTrap)]
    pub fn root(x: f64) -> Result<f64, String> {
        if x < 0.0 { Err(format!("{x} has no root")) } else { Ok(x.sqrt()) }
    }

    #[effect(Acts)]
    pub fn say(n: i64) {
        print!("<{n}>");
        assert!(n != 13, "{n} is unlucky");
    }

    #[effect(Observes)]
    pub fn tick() -> i64 {
        static TICKS: AtomicI64 = AtomicI64::new(0);
        TICKS.fetch_add(1, Ordering::Relaxed)
    }

    #[effect(Pure)]
    pub fn chatter(n: i64) -> i64 {
        println!("{n}");
        n
    }

    #[effect(MayTrap)]
    pub fn successor(n: u8) -> u8 {
        n + 1
    }
}
