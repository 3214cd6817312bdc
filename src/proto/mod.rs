//! The messages of `knight.v1`, with the client and server that tonic generates for them.

mod replies;
mod requests;

pub use generated::*;
pub(crate) use replies::echoed;

#[allow(missing_docs, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/knight.v1.rs"));
}

/// The contract with its comments, for reflection.
pub(crate) const DESCRIPTOR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptor.bin"));
