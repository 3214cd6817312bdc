use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, Waker},
    time::Duration,
};

use bytes::Bytes;
use http::HeaderMap;
use http_body::Frame;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::DropGuard;
use tonic::{Status, body::Body};

/// A response stream that another task can end, even while flow control keeps it from being polled.
///
/// tonic puts only whole messages in a frame, so a status can follow any frame.
pub struct Outbox {
    state: Arc<Mutex<State>>,
    _on_drop: DropGuard,
}

/// The other task's end.
pub struct OutboxHandle(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    replies: Option<Body>,
    /// To be sent once `replies` is gone or has nothing ready.
    ending: Option<Status>,
    /// When the last frame was taken, if the connection has not asked for another since.
    blocked_since: Option<Instant>,
    waker: Option<Waker>,
}

impl Outbox {
    pub fn new(replies: Body, on_drop: DropGuard) -> (Self, OutboxHandle) {
        let state = State {
            replies: Some(replies),
            blocked_since: Some(Instant::now()),
            ..State::default()
        };
        let state = Arc::new(Mutex::new(state));
        (Self { state: state.clone(), _on_drop: on_drop }, OutboxHandle(state))
    }
}

impl OutboxHandle {
    /// Drops the replies, and with them the work and memory that they hold.
    pub fn end_now(&self, status: Status) {
        let replies = self.0.lock().replies.take();
        drop(replies);
        self.end_when_idle(status);
    }

    pub fn end_when_idle(&self, status: Status) {
        let mut state = self.0.lock();
        state.ending = Some(status);
        state.waker.take().into_iter().for_each(Waker::wake);
    }

    /// Waits until the client has taken nothing for `patience`.
    pub async fn stalled_for(&self, patience: Duration) {
        loop {
            let end = self.0.lock().blocked_since.unwrap_or_else(Instant::now) + patience;
            if end <= Instant::now() {
                return;
            }
            sleep_until(end).await;
        }
    }
}

impl http_body::Body for Outbox {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let mut state = self.state.lock();
        if let Some(Poll::Ready(frame)) =
            state.replies.as_mut().map(|replies| Pin::new(replies).poll_frame(context))
        {
            state.blocked_since = Some(Instant::now());
            return Poll::Ready(frame);
        }
        let Some(status) = state.ending.take() else {
            (state.blocked_since, state.waker) = (None, Some(context.waker().clone()));
            return Poll::Pending;
        };
        let mut trailers = HeaderMap::new();
        Poll::Ready(Some(status.add_header(&mut trailers).map(|()| Frame::trailers(trailers))))
    }
}

#[cfg(test)]
mod tests {
    use http_body_util::BodyExt;
    use tokio_util::sync::CancellationToken;

    use super::*;

    #[tokio::test]
    async fn ending_replaces_the_rest_with_a_status() {
        let (mut outbox, handle) =
            Outbox::new(Body::new("unsent".to_owned()), CancellationToken::new().drop_guard());
        handle.end_now(Status::aborted("enough"));
        let trailers = outbox.frame().await.unwrap().unwrap().into_trailers().unwrap();
        assert_eq!(Status::from_header_map(&trailers).unwrap().message(), "enough");
    }
}
