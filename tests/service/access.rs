use std::{fs, path::PathBuf};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tempfile::TempDir;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;

use crate::harness::*;

fn file(folder: &TempDir, name: &str, text: &str) -> Option<PathBuf> {
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    Some(path)
}

fn authority() -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

/// A certificate for localhost, and its key.
fn issue(authority: &CertifiedIssuer<KeyPair>) -> (String, String) {
    let key = KeyPair::generate().unwrap();
    let certificate =
        CertificateParams::new(["localhost".into()]).unwrap().signed_by(&key, authority).unwrap();
    (certificate.pem(), key.serialize_pem())
}

async fn is_served(server: &TestServer, tls: ClientTlsConfig) -> bool {
    let endpoint =
        Endpoint::new(format!("https://{}", server.address)).unwrap().tls_config(tls).unwrap();
    Client::new(endpoint.connect_lazy()).solve_one(query(3, 2, 0, 0)).await.is_ok()
}

#[tokio::test]
async fn tls_serves_anyone_and_mutual_tls_only_known_clients() {
    let (folder, ours, theirs) = (TempDir::new().unwrap(), authority(), authority());
    let (certificate, key) = issue(&ours);
    let anonymous = ClientTlsConfig::new()
        .domain_name("localhost")
        .ca_certificate(Certificate::from_pem(ours.pem()));
    let signed_by = |authority| {
        let (certificate, key) = issue(authority);
        anonymous.clone().identity(Identity::from_pem(certificate, key))
    };
    for mutual in [false, true] {
        let server = server_with(|config| {
            (config.tls_cert, config.tls_key) =
                (file(&folder, "cert", &certificate), file(&folder, "key", &key));
            config.tls_client_ca = file(&folder, "ca", &ours.pem()).filter(|_| mutual);
        })
        .await;
        assert!(is_served(&server, signed_by(&ours)).await);
        assert_eq!(is_served(&server, signed_by(&theirs)).await, !mutual);
        assert_eq!(is_served(&server, anonymous.clone()).await, !mutual);
        let plain = Endpoint::new(format!("http://{}", server.address)).unwrap().connect_lazy();
        assert!(Client::new(plain).solve_one(query(3, 2, 0, 0)).await.is_err());
    }
}

#[tokio::test]
async fn everything_but_health_needs_a_token() {
    let folder = TempDir::new().unwrap();
    let server = server_with(|config| {
        config.token_file = file(&folder, "tokens", "\u{feff}first\r\n\r\n second \r\n")
    })
    .await;
    for (header, is_let_in) in [
        ("Bearer first", true),
        ("bearer second", true),
        ("Bearer firs", false),
        ("Bearer ", false),
        ("first", false),
    ] {
        let mut request = Request::new(query(3, 2, 0, 0));
        request.metadata_mut().insert("authorization", header.parse().unwrap());
        let code = server
            .client()
            .await
            .solve_one(request)
            .await
            .map_or_else(|status| status.code(), |_| Code::Ok);
        assert_eq!(code, if is_let_in { Code::Ok } else { Code::Unauthenticated }, "{header}");
    }
    let channel = channel(server.address).await;
    let status = ServerReflectionClient::new(channel.clone())
        .server_reflection_info(stream::empty())
        .await
        .unwrap_err();
    assert_status(&status, Code::Unauthenticated, "Bearer TOKEN");
    HealthClient::new(channel).check(HealthCheckRequest::default()).await.unwrap();
}

#[tokio::test]
async fn a_reload_changes_the_certificate_unless_the_new_one_is_unusable() {
    let (folder, old, new) = (TempDir::new().unwrap(), authority(), authority());
    let ((certificate, key), (new_certificate, new_key)) = (issue(&old), issue(&new));
    let server = server_with(|config| {
        (config.tls_cert, config.tls_key) =
            (file(&folder, "cert", &certificate), file(&folder, "key", &key))
    })
    .await;
    let trusting = |authority: &CertifiedIssuer<KeyPair>| {
        ClientTlsConfig::new()
            .domain_name("localhost")
            .ca_certificate(Certificate::from_pem(authority.pem()))
    };
    for (name, text, is_renewed) in [("cert", new_certificate, false), ("key", new_key, true)] {
        file(&folder, name, &text);
        (server.reload)();
        assert_eq!(is_served(&server, trusting(&old)).await, !is_renewed);
        assert_eq!(is_served(&server, trusting(&new)).await, is_renewed);
    }
}
