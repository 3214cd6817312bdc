use std::{fs, path::Path};

use http::{HeaderMap, header::AUTHORIZATION};
use subtle::{Choice, ConstantTimeEq};
use tonic::Status;

use super::ServerError;

/// The bearer tokens that are let in. Not `Debug`, so that none can reach a log.
pub struct Tokens(Vec<String>);

impl Tokens {
    pub fn read(path: &Path) -> Result<Self, ServerError> {
        let unusable =
            |cause: &dyn std::fmt::Display| ServerError::file("--token-file", path, cause);
        let bytes = fs::read(path).map_err(|cause| unusable(&cause))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let mut tokens = Vec::new();
        for (index, line) in
            text.replace("\r\n", "\n").split(['\n', '\r']).map(str::trim).enumerate()
        {
            if !line.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err(unusable(&format_args!(
                    "line {} is not a token: ASCII without spaces",
                    index + 1
                )));
            }
            tokens.extend((!line.is_empty()).then(|| line.to_owned()));
        }
        if tokens.is_empty() {
            return Err(unusable(&"it holds no token"));
        }
        Ok(Self(tokens))
    }

    pub fn check(&self, headers: &HeaderMap) -> Result<(), Status> {
        let header =
            headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok()?.split_once(' '));
        let Some((_, offered)) = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Err(Status::unauthenticated(
                "this server needs the header `authorization: Bearer TOKEN`",
            ));
        };
        // Every token is compared, so the time says nothing of which matched, or how far.
        let offered = offered.trim().as_bytes();
        let known = self
            .0
            .iter()
            .fold(Choice::from(0), |known, token| known | token.as_bytes().ct_eq(offered));
        if known.into() {
            Ok(())
        } else {
            Err(Status::unauthenticated("the bearer token is not one of this server's"))
        }
    }
}
