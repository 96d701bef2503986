//! Every error code is documented, and shown by a golden test.

use std::fs;
use std::path::Path;

use filo_ast::Code;

fn snapshots(folder: &Path) -> String {
    let paths =
        fs::read_dir(folder).expect("the folder exists").flatten().map(|entry| entry.path());
    let texts = paths.map(|path| match path.extension() {
        None => snapshots(&path),
        Some(extension) if extension == "snap" => fs::read_to_string(path).expect("it is text"),
        Some(_) => String::new(),
    });
    texts.collect()
}

#[test]
fn every_code_has_a_row_and_a_golden() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let manual = fs::read_to_string(root.join("docs/diagnostics.md")).unwrap();
    let shown = snapshots(&root.join("golden/filo/reject"));
    for code in Code::ALL.iter().map(|code| code.as_str()) {
        assert!(manual.contains(&format!("| {code} |")), "{code} is not documented");
        assert!(shown.contains(&format!("error[{code}]")), "no golden shows {code}");
    }
    assert_eq!(manual.matches("\n| E0").count(), Code::ALL.len());
}
