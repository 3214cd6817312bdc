//! What a request's headers say of how to talk.

use http::{HeaderMap, Response, StatusCode, header::CONTENT_TYPE};
use tonic::body::Body;

pub fn is_grpc(headers: &HeaderMap) -> bool {
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let base = content_type.and_then(|text| text.split(['+', ';']).next());
    base.is_some_and(|base| base.trim().eq_ignore_ascii_case("application/grpc"))
}

/// gRPC's own errors come with HTTP 200, which any other client would take for success.
pub fn unsupported_media_type() -> Response<Body> {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = StatusCode::UNSUPPORTED_MEDIA_TYPE;
    response
}

/// Most clients accept gzip without wanting it, and it costs more than answering. So replies are
/// compressed only for those who compress their requests.
pub fn compress_only_in_kind(headers: &mut HeaderMap) {
    if headers.get("grpc-encoding").is_none_or(|encoding| encoding == "identity") {
        headers.remove("grpc-accept-encoding");
    }
}
