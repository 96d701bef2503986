//! `--time-passes`.

use std::fmt;
use std::time::Duration;

/// The time that each pass took, in the order first run.
#[derive(Default)]
pub(crate) struct Timings(Vec<(&'static str, u32, Duration)>);

impl Timings {
    pub fn add(&mut self, pass: &'static str, time: Duration) {
        match self.0.iter_mut().find(|(known, ..)| *known == pass) {
            Some((_, runs, total)) => (*runs, *total) = (*runs + 1, *total + time),
            None => self.0.push((pass, 1, time)),
        }
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total: Duration = self.0.iter().map(|(.., time)| *time).sum();
        let all = ("total", self.0.iter().map(|(_, runs, _)| runs).sum(), total);
        writeln!(f, "{:>10} {:>6} {:>5}  pass", "ms", "share", "runs")?;
        for (pass, runs, time) in self.0.iter().chain([&all]) {
            let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
            writeln!(f, "{:>10.3} {share:>5.1}% {runs:>5}  {pass}", time.as_secs_f64() * 1e3)?;
        }
        Ok(())
    }
}
