//! The writer that hyper gets: it joins a run of frames into one write, and cannot be shut down.

use std::{
    io::{self, IoSlice},
    mem,
    pin::Pin,
    task::{Context, Poll, ready},
};

use tokio::io::{AsyncWrite, BufWriter};

/// Most clients take no longer frames, and h2 flushes after each.
const FULL_FRAME: usize = 16 << 10;
const BUFFER_BYTES: usize = 9 * FULL_FRAME;

pub struct Outlet<W> {
    writer: BufWriter<W>,
    /// Whether the last write was a full frame, after which more is likely.
    expects_more: bool,
}

impl<W: AsyncWrite> Outlet<W> {
    pub fn new(writer: W) -> Self {
        Self { writer: BufWriter::with_capacity(BUFFER_BYTES, writer), expects_more: false }
    }
}

impl<W: AsyncWrite + Unpin> AsyncWrite for Outlet<W> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let written = ready!(Pin::new(&mut self.writer).poll_write_vectored(context, slices))?;
        self.expects_more = written >= FULL_FRAME;
        Poll::Ready(Ok(written))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        if mem::take(&mut self.expects_more) {
            // If no more comes, the connection flushes again when it is next polled.
            context.waker().wake_by_ref();
            return Poll::Ready(Ok(()));
        }
        Pin::new(&mut self.writer).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.writer).poll_flush(context)
    }
}
