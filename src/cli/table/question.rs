use knight_service::{
    client::v1::{Client, TableChunks},
    v1::{DistributionRequest, Region, Rules, Square, TableRequest},
};

use crate::cli::question::Quantity;

/// What is asked for, and of which board.
pub struct Question {
    pub n: i64,
    pub columns: i64,
    pub quantity: Quantity,
    pub from: Option<Square>,
    pub region: Option<Region>,
    pub rules: Option<Rules>,
    pub piece: String,
}

impl Question {
    /// For the first and last k of a range.
    pub fn ask(&self, client: &Client, range: Option<(i64, i64)>) -> TableChunks {
        let (rules, region) = (self.rules.clone(), self.region);
        let k = range.map(|range| range.0);
        let last_k = range.filter(|(first, last)| first < last).map(|range| range.1);
        let Some((from, k)) = self.from.zip(k) else {
            let mut request = TableRequest::new(self.n, k);
            (request.quantity, request.rules) = (self.quantity.code(), rules);
            (request.region, request.last_k, request.with_log) = (region, last_k, true);
            return client.tables(request);
        };
        let mut request = DistributionRequest::new(self.n, k, from.row, from.column);
        (request.rules, request.region, request.with_log) = (rules, region, true);
        request.last_k = last_k;
        client.distribution(request)
    }

    pub fn region(&self) -> Region {
        self.region.unwrap_or(Region::new(0, 0, self.n, self.columns))
    }

    pub fn title(&self, k: Option<i64>) -> String {
        let (piece, board) = (&self.piece, format!("the {} x {} board", self.n, self.columns));
        let moves = k.map(|k| format!("{k} move{}", if k == 1 { "" } else { "s" }));
        match (self.quantity, moves, self.from) {
            (_, Some(moves), Some(Square { row, column, .. })) => {
                format!("Where the {piece} is on {board} after {moves} from ({row}, {column})")
            }
            (Quantity::Arrival, Some(moves), _) => {
                format!("Chance that the {piece} reaches a target on {board} within {moves}")
            }
            (_, Some(moves), _) => {
                format!("Chance that the {piece} is still on {board} after {moves}")
            }
            (Quantity::Arrival, ..) => {
                format!("Chance that the {piece} ever reaches a target on {board}")
            }
            (Quantity::Variance, ..) => format!("Variance of the moves of the {piece} on {board}"),
            (Quantity::ReturnMoves, ..) => {
                format!("Expected moves until the {piece} returns, on {board}")
            }
            _ => format!("Expected moves of the {piece} on {board}"),
        }
    }
}
