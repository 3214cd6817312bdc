//! Certificates and keys on disk, and advice on the usual mistakes with them.

use std::{fs, io, path::Path};

/// How rustls names the fault of a certificate from a plain `openssl req -x509`.
pub const AUTHORITY_FAULT: &str = "CaUsedAsEndEntity";
pub const AUTHORITY_ADVICE: &str = "the server's certificate is an authority's (CA:TRUE), which \
    the knight command and other strict clients refuse; make it again, and give openssl req \
    -addext basicConstraints=CA:FALSE";

/// Reads a file that should hold a `kind` of block, such as `CERTIFICATE`.
pub fn read(path: &Path, kind: &str) -> io::Result<Vec<u8>> {
    let pem = fs::read(path)?;
    let holds = |text: &str| String::from_utf8_lossy(&pem).contains(text);
    if !holds(&format!("{kind}-----")) {
        return Err(io::Error::other(format!("it holds no PEM {}", kind.to_lowercase())));
    }
    if kind == "PRIVATE KEY" && (holds("BEGIN ENCRYPTED") || holds("4,ENCRYPTED")) {
        let advice = "the key is encrypted; decrypt it with: openssl pkey -in KEY -out PLAIN_KEY";
        return Err(io::Error::other(advice));
    }
    Ok(pem)
}
