//! The server through real sockets, one behaviour to a module.

mod access;
mod batches;
mod cancelling;
mod classic;
mod exact;
mod fairness;
mod flow;
mod grouping;
mod harness;
mod limits;
mod observing;
#[cfg(unix)]
mod process;
mod queries;
mod shutdown;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod transport;
