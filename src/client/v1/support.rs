//! Keeps newer rules from a server that would silently ignore them.

use tonic::Status;

use super::Client;
use crate::v1::{Edges, Info, Rules};

/// Whether release 0.1.0 would read `rules` as they are meant.
pub fn are_released(rules: &Option<Rules>) -> bool {
    rules.as_ref().is_none_or(|rules| {
        rules.moves.iter().all(|jump| jump.weight.is_none())
            && (0..=Edges::Fall as i32).contains(&rules.edges)
            && !(rules.wrap_rows || rules.wrap_columns)
            && [&rules.walls, &rules.pits, &rules.targets].iter().all(|list| list.is_empty())
    })
}

impl Client {
    /// Asked before every call that needs it, since a retry may reach another server.
    pub(super) async fn require_newer_fields(&self) -> Result<(), Status> {
        let info: Info = self.unary(super::GET_INFO, ()).await?;
        if info.limits.is_some_and(|limits| limits.marked_squares > 0) {
            return Ok(());
        }
        Err(Status::unimplemented(format!(
            "the server is version {}, which would ignore weights, edges, wrapping, marked squares and a distribution's last_k; upgrade it to 0.2.0 or later",
            info.version
        )))
    }
}
