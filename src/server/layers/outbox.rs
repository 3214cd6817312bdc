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

use crate::server::admission::Place;

/// A response that another task can end, even while flow control keeps it from being polled.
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
    /// The place is given up before the status is sent, so that the client's next call has it.
    replies: Option<(Body, Place)>,
    /// Takes the place of the remaining replies.
    ending: Option<Status>,
    /// When the last frame was taken, if the connection has not asked for another since.
    blocked_since: Option<Instant>,
    waker: Option<Waker>,
}

impl Outbox {
    pub fn new(replies: Body, place: Place, on_drop: DropGuard) -> (Self, OutboxHandle) {
        let (replies, blocked_since) = (Some((replies, place)), Some(Instant::now()));
        let state = Arc::new(Mutex::new(State { replies, blocked_since, ..State::default() }));
        (Self { state: state.clone(), _on_drop: on_drop }, OutboxHandle(state))
    }
}

impl OutboxHandle {
    /// Drops the replies, and with them the work and memory that they hold.
    pub fn end(&self, status: Status) {
        let mut state = self.0.lock();
        state.ending = state.replies.take().map(|_| status);
        state.waker.take().into_iter().for_each(Waker::wake);
    }

    /// Waits until the client has taken nothing for `patience`.
    pub async fn unread_for(&self, patience: Duration) {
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
        let Some((replies, _)) = &mut state.replies else {
            return Poll::Ready(state.ending.take().map(|status| {
                let mut trailers = HeaderMap::new();
                status.add_header(&mut trailers).map(|()| Frame::trailers(trailers))
            }));
        };
        let frame = Pin::new(replies).poll_frame(context);
        match &frame {
            Poll::Pending => {
                (state.blocked_since, state.waker) = (None, Some(context.waker().clone()))
            }
            Poll::Ready(Some(Ok(frame))) if frame.is_data() => {
                state.blocked_since = Some(Instant::now());
            }
            Poll::Ready(_) => state.replies = None,
        }
        frame
    }
}
