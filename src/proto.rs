//! The contract of release 0.1.0, with the client and server that tonic generates for it.
//!
//! It never changes, because one more field or RPC would break struct literals, matches and
//! implementations of the server trait. [`v1`](crate::v1) is the same on the wire, and grows.

#![allow(missing_docs, clippy::all)]

include!(concat!(env!("OUT_DIR"), "/released/knight.v1.rs"));
