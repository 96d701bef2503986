//! How floats print. Integers, `bool` and `char` print as Rust's `Display` has them.

use core::fmt::{self, Debug, Display, Formatter, Write};

/// An `f32` or `f64` as Filo prints it: the fewest digits that read back, but no bare integer.
///
/// ```
/// # use filo_runtime::format::Shortest;
/// let printed = format!("{} {} {}", Shortest(2.0), Shortest(0.1f32), Shortest(1e21));
/// assert_eq!(printed, "2.0 0.1 1e21");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Shortest<F>(pub F);

impl<F: Debug + Into<f64>> Display for Shortest<F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A float as Bril prints it: 17 decimals, with an exponent if it is very large or very small.
///
/// ```
/// # use filo_runtime::format::BrilFloat;
/// assert_eq!(BrilFloat(0.5).to_string(), "0.50000000000000000");
/// assert_eq!(BrilFloat(-2e10).to_string(), "-2.00000000000000000e+10");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BrilFloat(pub f64);

/// Bril uses an exponent when `|log10 |x|| >= 10`. As `log10` rounds, that is from these values on.
const LARGE: f64 = 9999999999.99998;
const SMALL: f64 = 1.000000000000002e-10;

impl Display for BrilFloat {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            f64::INFINITY => f.write_str("Infinity"),
            f64::NEG_INFINITY => f.write_str("-Infinity"),
            value if value.abs() >= LARGE => write!(PlusAfterE(f), "{value:.17e}"),
            value if value.abs() <= SMALL && value != 0.0 => write!(f, "{value:.17e}"),
            value => write!(f, "{value:.17}"),
        }
    }
}

/// Gives a positive exponent the sign that Rust leaves out.
struct PlusAfterE<W>(W);

impl<W: Write> Write for PlusAfterE<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        match text.split_once('e') {
            Some((digits, exponent)) => write!(self.0, "{digits}e+{exponent}"),
            None => self.0.write_str(text),
        }
    }
}
