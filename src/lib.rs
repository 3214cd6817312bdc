//! The chance that a randomly moving knight stays on the board, as a gRPC service.
//!
//! - [`Walk`] solves a table directly.
//! - [`server`] runs the service, on sockets or inside this process.
//! - [`client`] calls it, and resends what a lost connection left unanswered.
//! - [`proto`] has the messages, and the generated client and server.

#![forbid(unsafe_code)]

pub mod client;
mod engine;
mod model;
pub mod proto;
pub mod server;
mod solver;
mod walk;

pub use model::{Error, ErrorKind};
pub use walk::{Table, Walk};
