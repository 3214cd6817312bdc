use std::{fmt::Display, path::Path};

/// Why a server could not start. Its message is one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ServerError(String);

impl ServerError {
    pub(super) fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }

    /// A problem with the file that `flag` names.
    pub(super) fn file(flag: &str, path: &Path, cause: impl Display) -> Self {
        Self(format!("cannot use {flag} {path:?}: {cause}"))
    }
}
