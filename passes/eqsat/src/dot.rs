//! A picture of the e-graph.

use crate::{Facts, Graph, Operator};

impl<O: Operator, F: Facts<O>> Graph<O, F> {
    /// The graph in Graphviz's language: a box for each class, captioned with its facts, around its
    /// nodes. egg's own drawing does not escape labels.
    pub fn to_dot(&self, name: impl Fn(O) -> String, caption: impl Fn(&F) -> String) -> String {
        let (mut boxes, mut arrows) = (String::new(), String::new());
        for class in self.0.classes() {
            let (id, label) = (class.id, quoted(&caption(&class.data)));
            boxes += &format!("  subgraph cluster_{id} {{\n    style=dashed; label={label}\n");
            for (at, node) in class.iter().enumerate() {
                boxes += &format!("    n{id}_{at} [label={}]\n", quoted(&name(node.operator)));
                for (position, &operand) in node.operands.iter().enumerate() {
                    let to = self.find(operand);
                    // Graphviz cannot end an arrow at the box that it starts in.
                    let end = if to == id { String::new() } else { format!(" lhead=cluster_{to}") };
                    arrows += &format!("  n{id}_{at} -> n{to}_0 [taillabel={position}{end}]\n");
                }
            }
            boxes += "  }\n";
        }
        format!("digraph {{\n  compound=true\n{boxes}{arrows}}}\n")
    }
}

/// Graphviz reads both backslashes and HTML entities in a label.
fn quoted(text: &str) -> String {
    let text = text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", text.replace(char::is_control, " "))
}

#[test]
fn a_label_stays_text() {
    assert_eq!(quoted("a\"]; \\N &lt;\n"), r#""a\"]; \\N &amp;lt; ""#);
}
