//! What compiled formulas call.

filo::runtime::functions! {
    /// The square root.
    #[effect(MayTrap)]
    pub fn root(x: f64) -> Result<f64, String> {
        if x < 0.0 { Err(format!("{x} has no square root")) } else { Ok(x.sqrt()) }
    }
}
