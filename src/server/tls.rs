use std::{error::Error, io, path::Path, sync::Arc};

use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        self, RootCertStore,
        crypto::CryptoProvider,
        pki_types::{CertificateDer, PrivateKeyDer, UnixTime, pem::PemObject},
        server::{WebPkiClientVerifier, danger::ClientCertVerifier},
    },
};

use super::{ServerConfig, ServerError};
use crate::pem;

/// Loads the files that `config` names. `None` means plain text.
pub fn acceptor(config: &ServerConfig) -> Result<Option<TlsAcceptor>, ServerError> {
    let (cert_path, key_path) = match (&config.tls_cert, &config.tls_key, &config.tls_client_ca) {
        (Some(cert), Some(key), _) => (cert, key),
        (None, None, None) => return Ok(None),
        _ => return Err(ServerError::new("TLS needs both --tls-cert and --tls-key")),
    };
    let chain = certificates("--tls-cert", cert_path)?;
    let key = pem::read(key_path, "PRIVATE KEY")
        .and_then(|pem| PrivateKeyDer::from_pem_slice(&pem).map_err(io::Error::other))
        .map_err(|cause| ServerError::file("--tls-key", key_path, cause))?;
    let verifier = match &config.tls_client_ca {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(path) => trusting(certificates("--tls-client-ca", path)?)
            .map_err(|cause| ServerError::file("--tls-client-ca", path, cause))?,
    };
    let mut tls = rustls::ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .and_then(|builder| {
            builder.with_client_cert_verifier(verifier).with_single_cert(chain, key)
        })
        .map_err(|cause| {
            ServerError::new(format_args!(
                "cannot use --tls-key {key_path:?} with --tls-cert {cert_path:?}: {cause}"
            ))
        })?;
    tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Some(Arc::new(tls).into()))
}

/// Whether the server's certificate is an authority's, which only some clients accept.
pub fn is_authority(path: &Path) -> bool {
    let Ok(chain) = certificates("--tls-cert", path) else { return false };
    let Ok(verifier) = trusting(chain.clone()) else { return false };
    let verdict = verifier.verify_client_cert(&chain[0], &[], UnixTime::now());
    verdict.is_err_and(|fault| fault.to_string().contains(pem::AUTHORITY_FAULT))
}

fn trusting(
    authorities: Vec<CertificateDer>,
) -> Result<Arc<dyn ClientCertVerifier>, Box<dyn Error>> {
    let mut roots = RootCertStore::empty();
    authorities.into_iter().try_for_each(|authority| roots.add(authority))?;
    Ok(WebPkiClientVerifier::builder_with_provider(roots.into(), provider()).build()?)
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds quickly anywhere")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn certificates(flag: &str, path: &Path) -> Result<Vec<CertificateDer<'static>>, ServerError> {
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => {
            Err(ServerError::file(flag, path, "it holds no PEM certificate"))
        }
        found => found.map_err(|cause| ServerError::file(flag, path, cause)),
    }
}
