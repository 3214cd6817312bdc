//! What surrounds every RPC, in the order in which a call meets it.

mod deadline;
mod inbox;
mod outbox;
mod protocol;
mod stall;

use std::sync::Arc;

use http::{Request, Response};
use hyper::body::Incoming;
use tokio_util::sync::CancellationToken;
use tonic::{Status, body::Body};
use tracing::{Instrument, info};

use self::{inbox::Inbox, outbox::Outbox, stall::Timed};
use super::{refusal::Refusal, route::Route, rpc, shared::Peer};

pub async fn handle(peer: Arc<Peer>, request: Request<Incoming>) -> Response<Body> {
    if !protocol::is_grpc(request.headers()) {
        return protocol::unsupported_media_type();
    }
    let response = admit_and_serve(&peer, request).await;
    response.unwrap_or_else(|refusal| peer.server.metrics.refuse(refusal).into_http())
}

async fn admit_and_serve(
    peer: &Arc<Peer>,
    mut request: Request<Incoming>,
) -> Result<Response<Body>, Refusal> {
    let (server, route) = (peer.server.clone(), Route::of(request.uri().path()));
    if let Some(tokens) = server.tokens.as_ref().filter(|_| !route.is_some_and(Route::is_health)) {
        tokens.check(request.headers())?;
    }
    let Some(route) = route else {
        return Ok(Status::unimplemented("the server has no such method").into_http());
    };
    let place = server.admission.admit(route)?;

    let (deadline, place_lost) = (deadline::passed(request.headers()), place.lost());
    let closing = server.shutdown.closing.clone();
    let mut cut_short = Box::pin(async move {
        tokio::select! {
            refusal = deadline => refusal,
            refusal = place_lost => refusal,
            () = closing.cancelled() => Refusal::Shutdown,
        }
    });

    protocol::compress_only_in_kind(request.headers_mut());
    let finished = CancellationToken::new();
    let on_drop = finished.clone().drop_guard();
    let request = request.map(|body| {
        if route.streams_requests() {
            Body::new(Timed::new(Inbox::drain(body, &server, finished.clone()), route, &server))
        } else {
            Body::new(Timed::new(Body::new(body), route, &server))
        }
    });
    let response = tokio::select! {
        biased;
        response = rpc::serve(route, peer.clone(), request) => response,
        refusal = &mut cut_short => return Err(refusal),
    };
    if response.headers().contains_key(Status::GRPC_STATUS) {
        return Ok(response);
    }

    // A task of its own, since a reply that flow control blocks is not polled.
    Ok(response.map(|replies| {
        let (outbox, handle) = Outbox::new(replies, place, on_drop);
        let patience = stall::patience(route, &server.config);
        let watch = async move {
            let refusal = tokio::select! {
                refusal = cut_short => refusal,
                () = handle.unread_for(patience) => {
                    info!(?patience, "ending a call whose client does not read");
                    Refusal::Unread(patience)
                }
            };
            handle.end(server.metrics.refuse(refusal));
        };
        tokio::spawn(finished.run_until_cancelled_owned(watch).instrument(peer.span.clone()));
        Body::new(outbox)
    }))
}
