use std::ops::RangeInclusive;

use knight_service::v1::{Region, Rules, TableRequest};

/// One file of a data set, and the one request that fills it.
pub struct Part {
    pub n: i64,
    pub k: RangeInclusive<i64>,
    pub region: Region,
    /// Whether `region` is the whole board.
    pub is_whole: bool,
}

impl Part {
    pub fn rows(&self) -> u64 {
        ((self.k.end() - self.k.start() + 1) * self.region.height * self.region.width) as u64
    }

    pub fn file_name(&self) -> String {
        let Region { row, column, .. } = self.region;
        let corner = if self.is_whole { String::new() } else { format!("-r{row:06}-c{column}") };
        format!("n{:06}-k{:06}-{:06}{corner}.parquet", self.n, self.k.start(), self.k.end())
    }

    pub fn request(&self, rules: Option<Rules>) -> TableRequest {
        let mut request = TableRequest::new(self.n, *self.k.start());
        (request.last_k, request.rules) = (Some(*self.k.end()), rules);
        (request.region, request.with_log) = ((!self.is_whole).then_some(self.region), true);
        request
    }
}
