use http::{HeaderValue, Response, StatusCode, header::CONTENT_TYPE};
use tonic::body::Body;

/// An HTTP response whose body is text.
pub fn respond(status: StatusCode, content_type: &'static str, body: String) -> Response<Body> {
    let mut response = Response::new(Body::new(body));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
