//! Reading and writing files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use filo_ir::{Diagnostic, MAX_FILE_SIZE, SourceMap, Sources};

/// The file system, seen from one folder.
#[derive(Clone, Debug, Default)]
pub struct Disk {
    /// What relative paths start from. Empty means the current folder.
    pub folder: PathBuf,
}

impl Sources for Disk {
    fn read(&self, path: &Path) -> io::Result<String> {
        read_text(File::open(self.folder.join(path))?)
    }

    fn identify(&self, path: &Path) -> PathBuf {
        let path = self.folder.join(path);
        path.canonicalize().unwrap_or(path)
    }
}

/// UTF-8, or whatever a byte-order mark says.
pub(crate) fn read_text(from: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if from.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes)? > MAX_FILE_SIZE {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {MAX_FILE_SIZE} bytes"
        )));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, encoding, true) => {
            let line = text
                .split(char::REPLACEMENT_CHARACTER)
                .next()
                .map_or(1, |good| good.split('\n').count());
            Err(io::Error::other(format!(
                "line {line} is not valid {}; save the file as UTF-8",
                encoding.name()
            )))
        }
    }
}

pub(crate) fn cannot(verb: &str, path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot {verb} `{}`: {cause}", path.display()))
}

/// Refuses to write over any file that has been read, or over one of `others`.
pub(crate) fn protect_inputs<'a>(
    output: &Path,
    others: impl IntoIterator<Item = &'a Path>,
    sources: &SourceMap,
) -> Result<(), Diagnostic> {
    let identity = sources.identify(output);
    let is_output = |input: &Path| sources.identify(input) == identity;
    if output.is_file()
        && (others.into_iter().any(is_output)
            || sources.files().iter().any(|file| is_output(file.path())))
    {
        return Err(cannot("write", output, "it is one of the inputs"));
    }
    Ok(())
}

/// Replaces a file whole, or not at all.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        // A device such as /dev/stdout must be written to, and a link must stay a link.
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return fs::write(path, contents);
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::metadata(folder)?;
        let mut file =
            tempfile::Builder::new().make_in(folder, |scratch| File::create_new(scratch))?;
        file.write_all(contents)?;
        existing
            .map_or(Ok(()), |existing| file.as_file().set_permissions(existing.permissions()))?;
        file.persist(&path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|cause| cannot("write", path, cause))
}

/// The files at or under `path`, by name, leaving out hidden folders and Cargo's `target`.
pub(crate) fn under(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let is_skipped = |entry: &walkdir::DirEntry| {
        entry.depth() > 0
            && (entry.file_name().as_encoded_bytes().starts_with(b".")
                || entry.path().join("CACHEDIR.TAG").exists())
    };
    let mut files = Vec::new();
    fs::metadata(path).map_err(|cause| cannot("read", path, cause))?;
    for entry in walkdir::WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| !is_skipped(entry))
    {
        let entry = entry.map_err(|cause| cannot("read", path, cause))?;
        files.extend(entry.path().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}
