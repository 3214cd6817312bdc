use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use parquet::file::metadata::ParquetMetaDataReader;

use super::{manifest::Manifest, part::Part};
use crate::cli::output::{self, Output};

/// Readers of data sets skip names that start with an underscore or a dot.
const MANIFEST: &str = "_knight.json";
const LOCK: &str = ".knight.lock";

/// The directory of a data set, held by one process at a time.
pub struct Directory {
    path: PathBuf,
    pub manifest: Manifest,
    /// The system releases it however the process ends.
    _lock: File,
}

impl Directory {
    /// Takes over a directory that is new, empty or holds part of the same data set.
    pub fn claim(path: &Path, manifest: Manifest) -> Result<Self> {
        fs::create_dir_all(path)?;
        let manifest_path = path.join(MANIFEST);
        if !manifest_path.exists() {
            let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
            let is_empty =
                entries(path)?.iter().all(|entry| entry.file_name().is_some_and(is_hidden));
            ensure!(is_empty, "it holds other files and no {MANIFEST}; give a new or empty one");
        }

        let lock = File::create(path.join(LOCK))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!("another knight precompute is writing to it"),
            Err(TryLockError::Error(error)) => return Err(error).context("cannot lock it"),
        }

        if manifest_path.exists() {
            let found = serde_json::from_slice(&fs::read(&manifest_path)?);
            manifest.check(&found.with_context(|| format!("cannot read its {MANIFEST}"))?)?;
        } else {
            let mut file = Output::open(Some(&manifest_path))?;
            writeln!(file, "{}", serde_json::to_string(&manifest)?)?;
            file.commit()?;
        }
        entries(path)?
            .iter()
            .filter(|entry| output::is_draft(entry))
            .try_for_each(fs::remove_file)?;
        Ok(Self { path: path.to_owned(), manifest, _lock: lock })
    }

    pub fn path_of(&self, part: &Part) -> PathBuf {
        self.path.join(part.file_name())
    }

    /// Whether the part's file is there and whole. One cut short, say by a copy, is not.
    pub fn holds(&self, part: &Part) -> Result<bool> {
        let path = self.path_of(part);
        let file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
            file => file.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let Ok(footer) = ParquetMetaDataReader::new().parse_and_finish(&file) else {
            return Ok(false);
        };
        let found = footer.file_metadata().key_value_metadata().map_or(&[][..], Vec::as_slice);
        let is_ours = self.manifest.metadata().iter().all(|entry| found.contains(entry));
        ensure!(is_ours, "{} was made with other rules", path.display());
        Ok(footer.file_metadata().num_rows() as u64 == part.rows())
    }
}

fn entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect()
}
