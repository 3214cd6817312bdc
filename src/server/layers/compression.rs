use http::HeaderMap;

/// Most clients accept gzip without wanting it, and it costs more than answering. So replies are
/// compressed only for those who compress their requests.
pub fn only_in_kind(headers: &mut HeaderMap) {
    if headers.get("grpc-encoding").is_none_or(|encoding| encoding == "identity") {
        headers.remove("grpc-accept-encoding");
    }
}
