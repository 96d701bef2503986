//! Markdown tables, and the summary of a column of ratios.

pub fn heading(columns: &[&str]) {
    println!("| {} |\n{}|", columns.join(" | "), "| --- ".repeat(columns.len()));
}

/// A ratio for each of some programs, least first.
pub struct Ratios<'a>(Vec<(f64, &'a str)>);

impl<'a> FromIterator<(f64, &'a str)> for Ratios<'a> {
    fn from_iter<I: IntoIterator<Item = (f64, &'a str)>>(ratios: I) -> Self {
        let mut ratios = Vec::from_iter(ratios);
        ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(ratios)
    }
}

impl Ratios<'_> {
    pub fn geomean(&self) -> f64 {
        self.geomean_with_floor(0.0)
    }

    /// A floor keeps a few huge gains from hiding how the rest do.
    pub fn geomean_with_floor(&self, floor: f64) -> f64 {
        let logs: f64 = self.0.iter().map(|(ratio, _)| ratio.max(floor).ln()).sum();
        (logs / self.0.len() as f64).exp()
    }

    pub fn median(&self) -> f64 {
        let count = self.0.len();
        self.0[(count - 1) / 2].0.midpoint(self.0[count / 2].0)
    }

    /// How many pass a test.
    pub fn count(&self, test: impl Fn(f64) -> bool) -> usize {
        self.0.iter().filter(|(ratio, _)| test(*ratio)).count()
    }

    /// The greatest, with its program's name.
    pub fn worst(&self) -> String {
        self.0.last().map(|(ratio, name)| format!("{ratio:.3} (`{name}`)")).unwrap_or_default()
    }
}

#[test]
fn ratios_are_summarised() {
    let ratios = Ratios::from_iter([(4.0, "a"), (0.01, "b"), (1.0, "c"), (0.04, "d")]);
    let found = [ratios.geomean(), ratios.geomean_with_floor(0.5), ratios.median()];
    assert_eq!(found.map(|figure| format!("{figure:.3}")), ["0.200", "1.000", "0.520"]);
    assert_eq!((ratios.worst(), ratios.count(|ratio| ratio < 1.0)), ("4.000 (`a`)".into(), 2));
}
