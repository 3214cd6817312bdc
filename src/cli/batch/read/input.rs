use std::{
    fs::File,
    io::{self, Cursor, Read, Seek, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;

use crate::cli::batch::format::Format;

/// Enough to tell the formats apart, and no more than the shortest query, so a pipe never stalls.
const HEAD_BYTES: u64 = 8;

/// First bytes of files that people will try, with what to do instead.
const FOREIGN_FORMATS: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "a workbook or zip archive; save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"),
    (b"\x1f\x8b", "compressed; pipe it in with: gzip -dc FILE | knight batch -"),
    (b"\x28\xb5\x2f\xfd", "compressed; pipe it in with: zstd -dc FILE | knight batch -"),
    (b"\xff\xfe\0\0", "UTF-32; save it as UTF-8"),
    (b"\0\0\xfe\xff", "UTF-32; save it as UTF-8"),
];

/// A file or standard input.
pub struct Input {
    name: String,
    path: PathBuf,
    /// `None` for standard input.
    file: Option<File>,
    /// The bytes already taken from it.
    head: Vec<u8>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let (name, file) = if path == "-" {
            ("standard input".to_owned(), None)
        } else {
            let name = path.display().to_string();
            let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
            (name, Some(file))
        };
        Ok(Self { name, path: path.to_owned(), file, head: Vec::new() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The length, unless this is a pipe.
    pub fn bytes(&self) -> Option<u64> {
        let metadata = self.file.as_ref()?.metadata().ok()?;
        metadata.is_file().then_some(metadata.len())
    }

    /// Fails if `output`, or standard output for none, is this very file under any name.
    pub fn refuse_as_output(&self, output: Option<&Path>) -> Result<()> {
        let input = self
            .file
            .as_ref()
            .map_or_else(Handle::stdin, |file| Handle::from_file(file.try_clone()?));
        // Opening a named pipe to look at it would wait for its other end.
        let output = match output.filter(|&path| path != "-") {
            Some(path) => path.is_file().then(|| Handle::from_path(path).ok()).flatten(),
            None => Handle::stdout().ok(),
        };
        let output = output.filter(|output| output.as_file().metadata().is_ok_and(|m| m.is_file()));
        ensure!(
            output.is_none() || output != input.ok(),
            "the output would overwrite the input, {}",
            self.name
        );
        Ok(())
    }

    /// Goes by the first bytes, since names lie and a pipe has none. Call it once.
    pub fn format(&mut self) -> Result<Format> {
        match &self.file {
            Some(file) => file.take(HEAD_BYTES).read_to_end(&mut self.head)?,
            None => io::stdin().take(HEAD_BYTES).read_to_end(&mut self.head)?,
        };
        if let Some((_, advice)) = FOREIGN_FORMATS.iter().find(|f| self.head.starts_with(f.0)) {
            bail!("it is {advice}");
        }
        // Skipping what is not ASCII sees past byte-order marks and the zeros of UTF-16.
        let first = self.head.iter().find(|byte| byte.is_ascii_graphic());
        Ok(match Format::by_extension(&self.path) {
            _ if self.head.starts_with(b"PAR1") => Format::Parquet,
            _ if first == Some(&b'{') => Format::Jsonl,
            Some(Format::Parquet) => bail!("it does not start like a Parquet file"),
            Some(format) => format,
            None => Format::Csv,
        })
    }

    pub fn into_stream(self) -> Box<dyn Read + Send> {
        let head = Cursor::new(self.head);
        match self.file {
            Some(file) => Box::new(head.chain(file)),
            None => Box::new(head.chain(io::stdin())),
        }
    }

    /// For formats that are not read in one pass: a pipe is first copied to a temporary file.
    pub fn into_file(mut self) -> Result<File> {
        let is_seekable = self.bytes().is_some();
        let mut file = match self.file.take_if(|_| is_seekable) {
            Some(file) => file,
            None => {
                let copy = tempfile::tempfile().and_then(|mut copy| {
                    io::copy(&mut self.into_stream(), &mut copy)?;
                    copy.flush().map(|()| copy)
                });
                copy.context("cannot copy it to a temporary file")?
            }
        };
        file.rewind()?;
        Ok(file)
    }
}
