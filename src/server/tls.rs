use std::{path::Path, sync::Arc};

use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        self, RootCertStore,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
        server::WebPkiClientVerifier,
    },
};

use super::{ServerConfig, ServerError};

/// Loads the files that `config` names. `None` means plain text.
pub fn acceptor(config: &ServerConfig) -> Result<Option<TlsAcceptor>, ServerError> {
    let (cert_path, key_path) = match (&config.tls_cert, &config.tls_key, &config.tls_client_ca) {
        (Some(cert), Some(key), _) => (cert, key),
        (None, None, None) => return Ok(None),
        _ => return Err(ServerError::new("TLS needs both --tls-cert and --tls-key")),
    };
    let chain = certificates("--tls-cert", cert_path)?;
    let key = PrivateKeyDer::from_pem_file(key_path)
        .map_err(|cause| ServerError::file("--tls-key", key_path, cause))?;

    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but it builds quickly and anywhere"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = match &config.tls_client_ca {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(path) => {
            let mut roots = RootCertStore::empty();
            for authority in certificates("--tls-client-ca", path)? {
                roots
                    .add(authority)
                    .map_err(|cause| ServerError::file("--tls-client-ca", path, cause))?;
            }
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                .build()
                .map_err(|cause| ServerError::file("--tls-client-ca", path, cause))?
        }
    };
    let mut tls = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(|builder| {
            builder.with_client_cert_verifier(verifier).with_single_cert(chain, key)
        })
        .map_err(|cause| {
            ServerError::new(format_args!(
                "cannot use --tls-key {key_path:?} with --tls-cert {cert_path:?}: {cause}"
            ))
        })?;
    tls.alpn_protocols = vec![b"h2".to_vec()];
    Ok(Some(Arc::new(tls).into()))
}

fn certificates(flag: &str, path: &Path) -> Result<Vec<CertificateDer<'static>>, ServerError> {
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => {
            Err(ServerError::file(flag, path, "it holds no PEM certificate"))
        }
        Ok(found) => Ok(found),
        Err(cause) => Err(ServerError::file(flag, path, cause)),
    }
}
