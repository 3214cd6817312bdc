//! A stream's incoming bytes, moved out of h2 as soon as they arrive.
//!
//! A client that sends queries one by one makes a tiny frame of each. Left unread, each costs h2
//! some 200 bytes and counts towards closing the connection; packed here, it costs its length.

use std::{
    collections::VecDeque,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use bytes::{Bytes, BytesMut};
use http_body::{Body, Frame};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{Shared, shutdown::Shutdown};

const PAGE_BYTES: usize = 64 << 10;
/// Pages that a stream may always hold, and the most that it may: 256 KiB and 8 MiB.
const OWN_PAGES: usize = 4;
const MOST_PAGES: usize = 128;
/// Pages beyond their own that all streams share: 64 MiB.
pub const SHARED_PAGES: usize = 1024;

/// The reading end, which stands in for the request's body.
pub struct Inbox(Arc<Queue>);

#[derive(Default)]
struct Queue {
    state: Mutex<State>,
    page_taken: Notify,
}

#[derive(Default)]
struct State {
    pages: VecDeque<(BytesMut, Option<OwnedSemaphorePermit>)>,
    end: Option<Result<(), Status>>,
    reader: Option<Waker>,
    reader_left: bool,
}

impl Inbox {
    /// Drains `body` on a task of its own until the call has `finished`.
    pub fn drain(mut body: Incoming, shared: &Shared, finished: CancellationToken) -> Self {
        let queue = Arc::new(Queue::default());
        let (inbox, pool, draining) =
            (Self(queue.clone()), shared.inbox_pages.clone(), shared.shutdown.draining.clone());
        tokio::spawn(finished.run_until_cancelled_owned(async move {
            let end = draining.run_until_cancelled(queue.fill(&mut body, pool)).await;
            queue.update(|state| state.end = Some(end.unwrap_or_else(|| Err(Shutdown::status()))));
            // A client that is blocked in sending gets to read its status only if this goes on.
            while let Some(Ok(_)) = body.frame().await {}
        }));
        inbox
    }
}

impl Queue {
    async fn fill(&self, body: &mut Incoming, pool: Arc<Semaphore>) -> Result<(), Status> {
        while let Some(frame) = body.frame().await {
            // Never CANCELLED, which tonic would take for a clean end.
            let frame = frame
                .map_err(|cause| Status::aborted(format!("the request stream broke: {cause}")))?;
            let Ok(data) = frame.into_data() else { continue };
            while !self.update(|state| state.append(&data, &pool)) {
                self.page_taken.notified().await;
            }
        }
        Ok(())
    }

    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let (result, reader) = (change(&mut state), state.reader.take());
        drop(state);
        reader.into_iter().for_each(Waker::wake);
        result
    }
}

impl State {
    /// Takes one frame, which is no longer than a page, unless there is no room.
    fn append(&mut self, data: &[u8], pool: &Arc<Semaphore>) -> bool {
        if self.reader_left {
            return true;
        }
        if let Some((page, _)) =
            self.pages.back_mut().filter(|(page, _)| page.len() + data.len() <= PAGE_BYTES)
        {
            page.extend_from_slice(data);
            return true;
        }
        let permit = (OWN_PAGES..MOST_PAGES)
            .contains(&self.pages.len())
            .then(|| pool.clone().try_acquire_owned().ok());
        let permit = permit.flatten();
        let has_room = self.pages.len() < OWN_PAGES || permit.is_some();
        if has_room {
            self.pages.push_back((data.into(), permit));
        }
        has_room
    }
}

impl Body for Inbox {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let mut state = self.0.state.lock();
        if let Some((page, _)) = state.pages.pop_front() {
            self.0.page_taken.notify_one();
            return Poll::Ready(Some(Ok(Frame::data(page.freeze()))));
        }
        let Some(end) = state.end.clone() else {
            state.reader = Some(context.waker().clone());
            return Poll::Pending;
        };
        Poll::Ready(end.err().map(Err))
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.0.update(|state| (state.pages, state.reader_left) = (VecDeque::new(), true));
        self.0.page_taken.notify_one();
    }
}
